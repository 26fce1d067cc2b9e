"""Outcomes. A new value for a stored period is a revision, and the old one is kept."""

from workbench.errors import Fix
from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.values.missing_codes import suspected_code
from workbench.ingest.writers.periods import settle_periods
from workbench.ingest.writers.traits import check_repeats
from workbench.store.quoting import identifier
from workbench.words import counted


def check_outcomes(job: Job, staged: Staged) -> None:
    """A period has one value. Where most have several, skipping all but the first would keep nonsense."""
    if job.session.value(
        f"""SELECT median(figures) > 1 FROM (
            SELECT count(DISTINCT value) AS figures FROM {STAGED} WHERE item_id IS NULL
            GROUP BY series, period, known_at)"""
    ):
        raise job.error(
            "most periods have several values. Name the column that tells them apart, with --map item=COLUMN, "
            "--map series=COLUMN or --map known_at=COLUMN."
        )
    if "value" not in staged.calculated and not staged.facts.terms:
        _refuse_missing_code(job, identifier(staged.fields["value"]))
    check_repeats(job, ["series", "item_id", "period", "known_at"], ["value"], "period")


def _refuse_missing_code(job: Job, column: str) -> None:
    if code := suspected_code(job, "value"):
        raise job.error(
            f"the value {code} may be a code for a missing figure. If so, add --map 'value=nullif({column}, {code})'. "
            f"If not, add --map 'value={column}*1'.",
            fixes=[
                Fix("It means no figure", map={"value": f"nullif({column}, {code})"}),
                Fix("It is a figure", map={"value": f"{column}*1"}),
            ],
        )


def write_outcomes(job: Job, staged: Staged) -> Changes:
    """Store the figures that are new or revised."""
    session = job.session
    settle_periods(job, "period", "series", "(series, item_id)", "outcomes")
    _refuse_shifted_periods(job)
    as_of = job.request.moment("as_of")
    known_at = f"coalesce(new.known_at, {f'TIMESTAMP {str(as_of)!r}' if as_of else 'NULL'})"
    same = "old.series = new.series AND old.item_id IS NOT DISTINCT FROM new.item_id AND old.period = new.period"
    # The figure that stood when this one became known.
    session.execute(
        f"""CREATE OR REPLACE TEMP TABLE _import_values AS
        SELECT new.series, new.item_id, new.period, new.value, new.frequency, {known_at} AS known_at,
            old.value AS standing
        FROM {STAGED} AS new LEFT JOIN store.outcomes AS old
            ON {same} AND coalesce(old.known_at <= {known_at}, true)
        QUALIFY row_number() OVER (
            PARTITION BY new.rowid ORDER BY old.known_at DESC NULLS LAST, old.import_id DESC) = 1"""
    )
    # A file of several vintages may return to an earlier figure, so all of its rows count.
    is_new = "(standing IS DISTINCT FROM value OR count(*) OVER (PARTITION BY series, item_id, period) > 1)"
    rows = session.value(
        f"""INSERT INTO store.outcomes SELECT {job.import_id}, series, item_id, period, value,
            coalesce(known_at, CASE WHEN standing IS NOT NULL THEN now()::TIMESTAMP END), frequency
        FROM _import_values QUALIFY {is_new} ORDER BY series, item_id, period, known_at"""
    )
    unchanged = session.value(f"SELECT count(*) FROM {STAGED}") - rows
    if revised := session.value("SELECT count(*) FROM _import_values WHERE standing <> value"):
        job.note(f"{counted(revised, 'revision')} of stored values, known from {as_of or 'now'}.")
    if unchanged:
        job.note(f"{counted(unchanged, 'value')} unchanged.")
    return Changes(skipped=unchanged)


def _refuse_shifted_periods(job: Job) -> None:
    """Weeks that start on another day would interleave with the stored ones, as if there were twice as many."""
    weekdays = "SELECT DISTINCT series, item_id, dayname(period) AS weekday FROM {} WHERE frequency = 'week'"
    for series, new, old in job.session.rows(
        f"""SELECT new.series, new.weekday, old.weekday FROM ({weekdays.format(STAGED)}) AS new
        JOIN ({weekdays.format("store.outcomes")}) AS old ON old.series = new.series
            AND old.item_id IS NOT DISTINCT FROM new.item_id
        QUALIFY NOT bool_or(old.weekday = new.weekday) OVER (PARTITION BY new.series, new.item_id, new.weekday)
        ORDER BY ALL LIMIT 1"""
    ):
        raise job.error(f"the weeks of {series} start on {old}s, and these on {new}s. Check --dated, or give --name.")
