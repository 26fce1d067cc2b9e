"""Google Trends scales each export so that its peak is 100. Two exports of a term must be brought to one scale."""

from collections.abc import Mapping

from workbench.ingest.job import STAGED, Job, shown, some
from workbench.ingest.steps import Changes
from workbench.store.quoting import literal
from workbench.words import counted

# Values are rounded to whole numbers, so a few small ones cannot fix a ratio.
_LEAST_PERIODS = 3
_LEAST_TOTAL = 30
# The most that the two may differ after rescaling, as a share of their level. Trends' own sampling noise is below it.
_MOST_DISAGREEMENT = 0.25
# Each term, with its region where the file names one.
Terms = Mapping[str, str | None]


def scaled_terms(job: Job, terms: Terms) -> Terms:
    """All the terms, if the file names regions as Trends does or is a wide table that peaks at exactly 100. Else none.

    A term that is stored for another region is another series, and is renamed.
    """
    peaks_at_100 = f"SELECT min(volume) >= 0 AND max(volume) = 100 FROM {STAGED}"
    if not terms or not (any(terms.values()) or job.session.value(peaks_at_100)):
        return {}
    renamed = dict(terms)
    for term, region in job.session.rows("SELECT DISTINCT query, region FROM store.search_scales ORDER BY ALL"):
        if region and renamed.get(term) not in (None, region):
            name = f"{term} ({renamed[term]})"
            renamed[name] = renamed.pop(term)
            job.session.execute(f"UPDATE {STAGED} SET query = ? WHERE query = ?", [name, term])
            job.note(f"{shown(term)} is stored for {region}, so this one is called {shown(name)}.")
    return renamed


def join_scales(job: Job, scaled_terms: Terms) -> tuple[Changes, str | None]:
    """Put the staged terms on the scale of their stored rows. Also returns what to do with the overlap, if clear."""
    session, choice, count = job.session, job.request.on_overlap, 0
    scaled = "true" if scaled_terms else "query IN (SELECT query FROM store.search_scales)"
    shared = session.column(
        f"""SELECT DISTINCT query FROM store.query_logs
        WHERE query IN (SELECT query FROM {STAGED}) AND {scaled} ORDER BY query"""
    )
    if shared and choice == "replace":
        names = f"[{', '.join(map(literal, shared))}]"
        count = session.value(f"DELETE FROM store.query_logs WHERE query IN {names}")
        session.execute(f"DELETE FROM store.search_scales WHERE query IN {names}")
        job.note(f"Removed {counted(count, 'stored row')} of {some(shared)}, which had another scale.")
    elif shared:
        _rescale(job, shared)
    if scaled_terms:
        rows = ", ".join(
            f"({job.import_id}, {literal(term)}, {literal(region) if region else 'NULL'})"
            for term, region in scaled_terms.items()
        )
        session.execute(f"INSERT INTO store.search_scales VALUES {rows}")
    return Changes(replaced=count), "skip" if shared else None


def _rescale(job: Job, terms: list[str]) -> None:
    rows = job.session.rows(
        f"""SELECT query, count(*), sum(old), sum(new), sum(abs(old - new * ratio)), bool_and(old = new) FROM (
            SELECT *, sum(old) OVER term / sum(new) OVER term AS ratio FROM (
                SELECT query, old.volume AS old, new.volume AS new
                FROM {STAGED} AS new JOIN store.query_logs AS old USING (query, occurred_at))
            WINDOW term AS (PARTITION BY query))
        GROUP BY query"""
    )
    overlaps, factors = {row[0]: row[1:] for row in rows}, {}
    for term in terms:
        periods, old, new, misfit, is_same = overlaps.get(term, (0, 0, 0, 0, False))
        if job.request.on_overlap == "append":
            if periods:
                raise job.error(
                    f"appending would count {counted(periods, 'period')} of {shown(term)} twice. Drop --on-overlap."
                )
            continue
        if is_same and periods >= _LEAST_PERIODS and old > 0:
            continue
        if periods < _LEAST_PERIODS or min(old, new) < _LEAST_TOTAL:
            cause = f"they share {counted(periods, 'period')}, with too little volume to rescale by"
        elif misfit > _MOST_DISAGREEMENT * old:
            cause = f"they disagree on the {periods:,} periods that they share"
        else:
            factors[term] = round(old / new, 12)
            continue
        raise job.error(
            f"{shown(term)} is stored from another export, with its own 0 to 100 scale, and {cause}. Export a longer "
            "overlap, or add --on-overlap replace to drop the stored rows of these terms. "
            "If both files are parts of one export, add --on-overlap append."
        )
    for term, factor in factors.items():
        job.session.execute(f"UPDATE {STAGED} SET volume = volume * ? WHERE query = ?", [factor, term])
    if factors:
        job.note(
            f"Rescaled to the stored export: {some([f'{term} ×{factor:.3g}' for term, factor in factors.items()])}."
        )
