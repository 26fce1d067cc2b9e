"""Search logs and volumes."""

from datetime import UTC, datetime

from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers import scales
from workbench.ingest.writers.periods import settle_periods
from workbench.ingest.writers.traits import check_repeats
from workbench.words import counted


def check_searches(job: Job, staged: Staged) -> None:
    """In a wide table, a term has one volume for each period."""
    if staged.facts.terms:
        check_repeats(job, ["query", "item_id", "url", "occurred_at"], ["volume"], "term and period")


def write_searches(job: Job, staged: Staged) -> Changes:
    """Store raw searches, or volumes on the scale of those stored."""
    session, has_volume = job.session, "volume" in staged.fields
    scaled_terms = scales.scaled_terms(job, staged.facts.terms)
    if has_volume:
        settle_periods(job, "occurred_at", "coalesce(query, item_id, url)", "(query, url, item_id)", "query_logs")
    changes = Changes(skipped=_drop_unfinished(job, is_trends=bool(scaled_terms)))
    changes += scales.join_scales(job, scaled_terms) if has_volume else Changes()
    session.execute(
        f"""INSERT INTO store.query_logs SELECT {job.import_id}, occurred_at, query, url, item_id, coalesce(volume, 1),
            coalesce(frequency, 'event') FROM {STAGED}"""
    )
    return changes


def _drop_unfinished(job: Job, *, is_trends: bool) -> int:
    """Leave out periods that the file marks as partial, or that were not over on the day of the export."""
    exported = job.request.moment("as_of") or (datetime.now(UTC).replace(tzinfo=None) if is_trends else None)
    is_unfinished = "is_partial"
    if exported:
        is_unfinished += (
            f" OR (frequency <> 'event' AND occurred_at + period_length(frequency) > TIMESTAMP '{exported}')"
        )
    [(first, rows)] = job.session.rows(f"SELECT min(occurred_at)::DATE, count(*) FROM {STAGED} WHERE {is_unfinished}")
    if rows:
        job.session.execute(f"DELETE FROM {STAGED} WHERE {is_unfinished}")
        if not job.session.rows(f"SELECT 1 FROM {STAGED} LIMIT 1"):
            raise job.error("none of its periods is over yet. Check its dates and --as-of, or export it again later.")
        job.note(f"Left out {counted(rows, 'row')} from {first} on, as that period was unfinished.")
    return int(rows)
