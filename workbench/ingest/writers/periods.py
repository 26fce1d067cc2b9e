"""Finds how long a series' periods are, and moves each date to its period's first day."""

from workbench.errors import Fix
from workbench.ingest.job import STAGED, Job

_GAPS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "quarter": (89, 92), "year": (365, 366)}
FREQUENCIES = (*_GAPS, "event")
# With SDMX's codes.
_SPELLINGS = {
    "day": ("d", "day", "daily"),
    "week": ("w", "week", "weekly"),
    "month": ("m", "month", "monthly"),
    "quarter": ("q", "quarter", "quarterly"),
    "year": ("a", "year", "annual", "yearly"),
}
# With fewer gaps than this, a series' own dates say less than its neighbours' or its stored rows'.
_TELLING_GAPS = 7


def _frequency(gap: str) -> str:
    cases = " ".join(f"WHEN {gap} BETWEEN {low} AND {high} THEN '{name}'" for name, (low, high) in _GAPS.items())
    return f"CASE {cases} ELSE 'event' END"


def settle_periods(job: Job, time: str, series: str, line: str, table: str) -> None:
    """Fill `frequency`. `series` is SQL for what has one frequency, and `line` for what has one row per period."""
    session = job.session
    codes = " ".join(f"WHEN lower(frequency) IN {spellings} THEN '{name}'" for name, spellings in _SPELLINGS.items())
    session.execute(
        f"UPDATE {STAGED} SET frequency = CASE {codes} ELSE frequency END WHERE frequency NOT IN {FREQUENCIES}"
    )
    if wrong := session.value(f"SELECT min(frequency) FROM {STAGED} WHERE frequency NOT IN {FREQUENCIES}"):
        raise job.error(f"the frequency {wrong!r} is not one of {', '.join(FREQUENCIES)}. Use --set frequency=.")
    _infer(job, time, series, line, table)
    rows = session.rows(
        f"""SELECT frequency, list(DISTINCT dayname({time})), min({time})::DATE, max({time})::DATE,
            bool_and(day({time}) = 1) FROM {STAGED} GROUP BY frequency ORDER BY frequency"""
    )
    for frequency, weekdays, first, last, is_first_day in rows:
        start = time
        if frequency == "week":
            start = _week_start(job, time, weekdays)
        elif frequency in ("month", "quarter", "year") and not is_first_day:
            after = f"{time} + INTERVAL 1 DAY"
            start = f"if(day({after}) = 1, {after} - INTERVAL 1 {frequency}, date_trunc('{frequency}', {time}))"
            start = f"if(day({time}) = 1, {time}, {start})"
        if start != time:
            own = f"WHERE frequency = '{frequency}'"
            crowded = f"SELECT min({time})::DATE FROM {STAGED} {own} GROUP BY {line}, {start}"
            if day := session.value(f"{crowded} HAVING min({time}) <> max({time}) ORDER BY 1 LIMIT 1"):
                raise job.error(
                    f"the dates are about a {frequency} apart, but {day} and another fall in the same {frequency}. "
                    "Add --set frequency=event to keep them as they are.",
                    fixes=[Fix("Keep the dates as they are", set={"frequency": "event"})],
                )
            session.execute(f"UPDATE {STAGED} SET {time} = {start} {own}")
            [(first, last)] = session.rows(f"SELECT min({time})::DATE, max({time})::DATE FROM {STAGED} {own}")
        job.note(f"{'Single dates' if frequency == 'event' else f'A row per {frequency}'}, from {first} to {last}.")


def _infer(job: Job, time: str, series: str, line: str, table: str) -> None:
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE _import_frequencies AS
        WITH gaps AS (
            SELECT name, moment,
                (epoch(moment) - lag(epoch(moment)) OVER (PARTITION BY line ORDER BY moment)) / 86400 AS gap
            FROM (SELECT DISTINCT {series} AS name, {line} AS line, {time} AS moment
                FROM {STAGED} WHERE frequency IS NULL)
        ), own AS (
            -- Weeks that restart each January or each month leave a short gap, which does not make them days.
            SELECT name, if(avg((gap = 7)::INTEGER) > 0.75 AND min(gap) >= 1, 7, min(gap)) AS least_gap,
                {_frequency("round(least_gap, 1)")} AS own, count(gap) AS gaps,
                median(gap) < least_gap * 1.2 AS is_regular,
                bool_and(day(moment) = 1 OR moment::DATE = last_day(moment)) AS is_month_edge
            FROM gaps GROUP BY name
        ), stored AS (SELECT {series} AS name, min(frequency) AS stored FROM store.{table} GROUP BY ALL)
        SELECT own.name, stored, CASE
            WHEN gaps >= {_TELLING_GAPS} AND is_regular THEN own
            WHEN stored IS NOT NULL AND (gaps = 0 OR stored IN ('day', 'event')) THEN stored
            WHEN stored = 'week' AND least_gap % 7 = 0 THEN stored
            WHEN stored = 'month' AND is_month_edge THEN stored
            ELSE {_frequency("round(min(least_gap) OVER (), 1)")} END AS found
        FROM own LEFT JOIN stored ON stored.name IS NOT DISTINCT FROM own.name;
        UPDATE {STAGED} SET frequency = found FROM _import_frequencies
        WHERE frequency IS NULL AND name IS NOT DISTINCT FROM {series}"""
    )
    clashes = job.session.rows("FROM _import_frequencies WHERE stored <> found ORDER BY name LIMIT 1")
    for name, stored, found in clashes:
        raise job.error(
            f"{name} is stored by {stored}, but these dates run by {found}. Import them under another name, "
            f"or with --replace. If they are by {stored} too, add --set frequency={stored}.",
            fixes=[Fix(f"They are by {stored} too", set={"frequency": stored})],
        )


def _week_start(job: Job, time: str, weekdays: list[str]) -> str:
    others = sorted(set(weekdays) - set(job.weeks_start_on))
    from_january = f"SELECT bool_and(dayofyear({time}) % 7 = 1) FROM {STAGED} WHERE frequency = 'week'"
    if len(weekdays) > 1 and job.session.value(from_january):
        job.note("The weeks restart each 1 January. A forecast needs weeks that all start on one day of the week.")
    elif job.request.dated is None and others:
        raise job.error(
            f"the weeks are dated on {others[0]}s, which may be their first day or their last. "
            "Say which, with --dated start or --dated end. FRED's weeks end on their date.",
            fixes=[Fix("A date is its week's first day", dated="start"), Fix("It is the last day", dated="end")],
        )
    return f"{time} - INTERVAL 6 DAY" if job.request.dated == "end" else time
