"""Search logs and volumes."""

from workbench.ingest.job import STAGED, Job
from workbench.ingest.overlap import settle_overlap
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers import scales
from workbench.ingest.writers.periods import settle_periods
from workbench.ingest.writers.traits import check_repeats

_COLUMNS = "occurred_at, query, url, item_id, volume, frequency"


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
    rows = f"""SELECT rowid AS id, occurred_at, query, url, item_id, coalesce(volume, 1) AS volume,
        coalesce(frequency, 'event') AS frequency FROM {STAGED}"""
    changes, default = scales.join_scales(job, scaled_terms) if has_volume else (Changes(), None)
    key = ["occurred_at", "query", "url", "item_id"]
    changes += settle_overlap(job, "query_logs", rows, key, tiebreak="volume", default=default)
    session.execute(f"INSERT INTO store.query_logs SELECT {job.import_id}, {_COLUMNS} FROM ({rows})")
    return changes
