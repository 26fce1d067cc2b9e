"""Search logs and volumes."""

from workbench.ingest.job import STAGED, Job
from workbench.ingest.overlap import settle_overlap
from workbench.ingest.writers import scales
from workbench.ingest.writers.periods import settle_periods

_COLUMNS = "occurred_at, query, url, item_id, volume, frequency"


def write_searches(job: Job, *, has_volume: bool) -> None:
    session = job.session
    is_scaled = scales.is_scaled(job)
    if is_scaled:
        scales.part_regions(job)
    if has_volume:
        settle_periods(job, "occurred_at", "coalesce(query, item_id, url)", "(query, url, item_id)", "query_logs")
    rows = f"""SELECT rowid AS id, occurred_at, query, url, item_id, coalesce(volume, 1) AS volume,
        coalesce(frequency, 'event') AS frequency FROM {STAGED}"""
    default = scales.join_scales(job, is_scaled=is_scaled) if has_volume else None
    key = ["occurred_at", "query", "url", "item_id"]
    settle_overlap(job, "query_logs", rows, key, tiebreak="volume", default=default)
    session.execute(f"INSERT INTO store.query_logs SELECT {job.import_id}, {_COLUMNS} FROM ({rows})")
