"""--on-overlap period: an export takes the place of all that is stored for the time that it covers."""

from datetime import datetime

from workbench.errors import Fix
from workbench.ingest import history
from workbench.ingest.job import Job
from workbench.ingest.steps import Changes
from workbench.ingest.table import Facts
from workbench.ingest.values.calendar import from_zone
from workbench.store.quoting import literal
from workbench.words import counted

# Half-open, in UTC.
Period = tuple[datetime, datetime]
# Fewer stored rows than this may vanish from a restated period without raising doubt.
_LEAST_DOUBTFUL = 10


def covered_period(job: Job, facts: Facts) -> Period:
    """From the first row of an import that was just stored to its last, in the whole units that --covers names."""
    times = f"SELECT occurred_at FROM store.{job.kind.table} WHERE import_id = {job.import_id}"
    if facts.unpaid_times:
        times += f" UNION ALL {facts.unpaid_times}"
    [(first, last)] = job.session.rows(f"SELECT min(occurred_at), max(occurred_at) FROM ({times})")
    period, covers = (first, last + datetime.resolution), job.request.covers
    return _widened(job, period, covers.removesuffix("s")) if covers in ("days", "months") else period


def _widened(job: Job, period: Period, unit: str) -> Period:
    zone = job.request.timezone
    start, last = (
        f"date_trunc('{unit}', timezone({literal(zone or 'UTC')}, TIMESTAMPTZ '{time}+00'))"
        for time in (period[0], period[1] - datetime.resolution)
    )
    return job.session.rows(f"SELECT {from_zone(start, zone)}, {from_zone(f'({last} + INTERVAL 1 {unit})', zone)}")[0]


def _within(period: Period) -> str:
    return f"(occurred_at >= TIMESTAMP '{period[0]}' AND occurred_at < TIMESTAMP '{period[1]}')"


def replace_period(job: Job, period: Period, restated: str, *, is_repeat: bool) -> Changes:
    """Retire what earlier commands stored for the period, and the rows that meet `restated`."""
    table = job.kind.table
    doomed = f"import_id < {job.import_id} AND ({_within(period)} OR {restated})"
    [(newest, vanishing)] = job.session.rows(
        f"SELECT max(import_id), count(*) FILTER (NOT {restated}) FROM store.{table} WHERE {doomed}"
    )
    first, last = (f"{time:%Y-%m-%d %H:%M:%S}" for time in (period[0], period[1] - datetime.resolution))
    dates = f"from {first.removesuffix(' 00:00:00')} to {last.removesuffix(' 00:00:00').removesuffix(' 23:59:59')}"
    if not is_repeat:
        if newest is not None and newest >= job.first_import_id:
            raise job.error("an earlier file of this command covers the same dates. Import them one at a time.")
        _refuse_doubtful_period(job, doomed, restated, dates)
        if job.request.covers is None:
            _refuse_doubtful_ends(job, period, doomed, dates)
    if newest is None:
        return Changes()
    gone = history.retire(job, table, doomed)
    job.note(f"Replaced {counted(gone, 'stored row')} {dates}. The file no longer has {vanishing:,} of them.")
    return Changes(replaced=gone)


def _refuse_doubtful_ends(job: Job, period: Period, doomed: str, dates: str) -> None:
    """A stored row just outside the file's was voided, or else the export was not cut at midnight."""
    days = _within(_widened(job, period, "day"))
    beside = f"FROM store.{job.kind.table} WHERE import_id < {job.first_import_id} AND {days} AND NOT ({doomed})"
    if count := job.session.value(f"SELECT count(*) {beside}"):
        raise job.error(
            f"it runs {dates}, and lacks {counted(count, 'stored row')} from earlier on its first day or later on its "
            "last. Nothing was stored. If the export covers whole days, such rows were voided: add --covers days, "
            "with --timezone if its days are not UTC's. To keep them, add --covers rows.",
            fixes=[Fix("It covers whole days: remove them", covers="days"), Fix("Keep them", covers="rows")],
        )


def _refuse_doubtful_period(job: Job, doomed: str, restated: str, dates: str) -> None:
    """One stray date, or another shop's export, would wipe out rows that the file does not restate at all."""
    [(vanishing, matched, uncovered)] = job.session.rows(
        f"""SELECT count(*) FILTER (NOT is_restated), count(*) FILTER (is_restated), count(*) FILTER (
            NOT is_restated AND day NOT IN (
                SELECT occurred_at::DATE FROM store.{job.kind.table} WHERE import_id = {job.import_id}))
        FROM (SELECT occurred_at::DATE AS day, {restated} AS is_restated FROM store.{job.kind.table} WHERE {doomed})"""
    )
    if (vanishing >= _LEAST_DOUBTFUL and vanishing > matched) or uncovered >= max(_LEAST_DOUBTFUL, matched / 20):
        raise job.error(
            f"it runs {dates}, but lacks {counted(vanishing, 'stored row')} of that time, and repeats {matched:,}. "
            "Nothing was stored. Drop a stray date with --where. If the file is only a part of that time's rows, use "
            "--on-overlap replace. If the stored rows are wrong, undo their import.",
            fixes=[Fix("Replace only the rows that the file repeats", on_overlap="replace")],
        )
