"""Google Trends scales each export so that its peak is 100. Two exports of a term must be brought to one scale."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from workbench.errors import Fix
from workbench.ingest.history import retire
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
# Items, such as regions, each have their own scale for a term.
_LINE = "[query, coalesce(item_id, '')]"
_IS_STAGED = f"{_LINE} IN (SELECT DISTINCT {_LINE} FROM {STAGED} WHERE query IS NOT NULL) AND query IS NOT NULL"
_IS_SAME_ROW = (
    "new.query = old.query AND new.item_id IS NOT DISTINCT FROM old.item_id AND new.occurred_at = old.occurred_at"
)


class _Overlap(NamedTuple):
    """Of one term, or of several together."""

    periods: int
    # The stored and the new volumes of the finished periods that both have.
    old: list[float]
    new: list[float]


def scaled_terms(job: Job, terms: Terms) -> Terms:
    """All the terms, if the file names regions as Trends does or is a wide table that peaks at exactly 100. Else none.

    A term that is stored for another region, under the same item or under none, is another series, and is renamed.
    """
    peaks_at_100 = f"SELECT min(volume) >= 0 AND max(volume) = 100 FROM {STAGED}"
    if not terms or not (any(terms.values()) or job.session.value(peaks_at_100)):
        return {}
    renamed = dict(terms)
    for term, region in job.session.rows(
        f"""SELECT DISTINCT query, region FROM store.search_scales JOIN store.query_logs USING (import_id, query)
        WHERE {_IS_STAGED} ORDER BY ALL"""
    ):
        if region and renamed.get(term) not in (None, region):
            name = f"{term} ({renamed[term]})"
            renamed[name] = renamed.pop(term)
            job.session.execute(f"UPDATE {STAGED} SET query = ? WHERE query = ?", [name, term])
            job.note(f"{shown(term)} is stored for {region}, so this one is called {shown(name)}.")
    return renamed


def join_scales(job: Job, scaled_terms: Terms) -> Changes:
    """Put the staged terms on the scale of their stored rows, of which only unfinished periods are replaced."""
    session, count = job.session, 0
    is_shared = _IS_STAGED + ("" if scaled_terms else " AND query IN (SELECT query FROM store.search_scales)")
    shared = session.column(f"SELECT DISTINCT query FROM store.query_logs WHERE {is_shared} ORDER BY query")
    if shared and job.request.on_overlap == "replace":
        count = retire(job, "query_logs", is_shared)
        retire(job, "search_scales", "query NOT IN (SELECT query FROM store.query_logs WHERE query IS NOT NULL)")
        job.note(f"Removed {counted(count, 'stored row')} of {some(shared)}, which had another scale.")
    elif shared and job.request.on_overlap == "append":
        _refuse_repeats(job, is_shared)
    elif shared:
        _rescale(job, is_shared, is_one_export=bool(scaled_terms))
        count = _retire_unfinished(job, is_shared)
    if scaled_terms:
        rows = ", ".join(
            f"({job.import_id}, {literal(term)}, {literal(region) if region else 'NULL'})"
            for term, region in scaled_terms.items()
        )
        session.execute(f"INSERT INTO store.search_scales VALUES {rows}")
    return Changes(replaced=count, on_overlap="skip" if shared else None)


def _refuse_repeats(job: Job, is_shared: str) -> None:
    for term, periods in job.session.rows(
        f"""SELECT query, count(*) FROM (FROM store.query_logs WHERE {is_shared}) AS old
        SEMI JOIN {STAGED} AS new ON {_IS_SAME_ROW}
        GROUP BY query ORDER BY query LIMIT 1"""
    ):
        raise job.error(
            f"appending would count {counted(periods, 'period')} of {shown(term)} twice. Drop --on-overlap."
        )


def _rescale(job: Job, is_shared: str, *, is_one_export: bool) -> None:
    """An export's terms share one factor, unless they were first stored from several exports, each with its own.

    Each side's last period may have been unfinished, so it has no say.
    """
    is_last = "occurred_at = max(occurred_at) OVER (PARTITION BY query, item_id) AS is_last"
    rows = job.session.rows(
        f"""SELECT old.item_id, min(import_id), old.query, count(new.volume),
            coalesce(list(old.volume ORDER BY old.occurred_at) FILTER (NOT old.is_last AND NOT new.is_last), []),
            coalesce(list(new.volume ORDER BY old.occurred_at) FILTER (NOT old.is_last AND NOT new.is_last), [])
        FROM (SELECT *, {is_last} FROM store.query_logs WHERE {is_shared}) AS old
        LEFT JOIN (SELECT *, {is_last} FROM {STAGED}) AS new
            ON {_IS_SAME_ROW}
        GROUP BY old.item_id, old.query ORDER BY old.item_id, old.query"""
    )
    items: dict[str | None, dict[int, dict[str, _Overlap]]] = defaultdict(lambda: defaultdict(dict))
    for item, source, term, *overlap in rows:
        items[item][source][term] = _Overlap(*overlap)
    for item, sources in items.items():
        whole = {term: overlap for terms in sources.values() for term, overlap in terms.items()}
        # Terms that are new, or too small to tell their own factor, follow the rest.
        factors = {source: _factor(job, terms) for source, terms in sources.items() if _is_enough(_pooled(terms))}
        common = factors[min(factors)] if factors else _factor(job, whole)
        by_term = {term: factors.get(source, common) for source, terms in sources.items() for term in terms}
        own = f"SELECT DISTINCT query FROM {STAGED} WHERE item_id IS NOT DISTINCT FROM ? ORDER BY query"
        if is_one_export:
            by_term = dict.fromkeys(job.session.column(own, [item]), common) | by_term
        for factor in sorted(set(by_term.values()) - {1}):
            terms = [term for term in by_term if by_term[term] == factor]
            job.session.execute(
                f"""UPDATE {STAGED} SET volume = volume * ?
                WHERE item_id IS NOT DISTINCT FROM ? AND list_contains(?, query)""",
                [factor, item, terms],
            )
            job.note(f"Rescaled to the stored export: {some(terms)} ×{factor:.3g}.")


def _pooled(terms: Mapping[str, _Overlap]) -> _Overlap:
    periods, old, new = zip(*terms.values(), strict=True)
    return _Overlap(max(periods), list(chain(*old)), list(chain(*new)))


def _is_enough(overlap: _Overlap) -> bool:
    old, new = sum(overlap.old), sum(overlap.new)
    is_same = overlap.old == overlap.new and old > 0
    return overlap.periods >= _LEAST_PERIODS and (is_same or min(old, new) >= _LEAST_TOTAL)


def _factor(job: Job, terms: Mapping[str, _Overlap]) -> float:
    """The ratio of the totals over all these terms."""
    overlap = _pooled(terms)
    cause = f"they share {counted(overlap.periods, 'period')}, with too little volume to rescale by"
    if _is_enough(overlap):
        factor = sum(overlap.old) / sum(overlap.new)
        misfit = sum(abs(old - new * factor) for old, new in zip(overlap.old, overlap.new, strict=True))
        # Rounding each figure to a whole number explains this much.
        rounding = len(overlap.old) * (1 + factor) / 4
        if misfit <= _MOST_DISAGREEMENT * sum(overlap.old) + rounding:
            return round(factor, 12)
        cause = f"they disagree on the {overlap.periods:,} periods that they share"
    raise job.error(
        f"{some([shown(term) for term in terms])} {'is' if len(terms) == 1 else 'are'} stored from another export, "
        f"with its own 0 to 100 scale, and {cause}. Export a longer overlap, or add --on-overlap replace to drop the "
        "stored rows of these terms. If both files are parts of one export, add --on-overlap append.",
        fixes=[
            Fix("Drop the stored rows of these terms", on_overlap="replace"),
            Fix("Both files are parts of one export", on_overlap="append"),
        ],
    )


def _retire_unfinished(job: Job, is_shared: str) -> int:
    """An export does not say whether its last period was over, so a later value takes that period's place."""
    count = retire(
        job,
        "query_logs",
        f"""rowid IN (
            SELECT id FROM (
                SELECT rowid AS id, * FROM store.query_logs WHERE {is_shared}
                QUALIFY occurred_at = max(occurred_at) OVER (PARTITION BY query, item_id)) AS old
            JOIN {STAGED} AS new
                ON {_IS_SAME_ROW}
            WHERE new.volume <> old.volume)""",
    )
    if count:
        job.note(f"Replaced {counted(count, 'value')} of the last stored period, which may have been unfinished.")
    return count
