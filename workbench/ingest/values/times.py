"""Times as people write them. A column's values decide together how it is read."""

import duckdb

from workbench.errors import Fix, UsageError
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table
from workbench.ingest.values import calendar
from workbench.ingest.values.calendar import Order
from workbench.store.quoting import literal

ISO = r"[12]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
_ZONED = r"[12]\d{3}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:\d\d)?)"
_COMMONEST = ((19, "2___-__-__ ", "%Y-%m-%d %H:%M:%S"), (10, "2___-", "%Y-%m-%d"))
_NUMBER = r"-?\d+(\.\d+)?([eE]\+?\d+)?"
_MICROSECONDS = {
    "milliseconds": 1e3,
    "seconds": 1e6,
    "minutes": 6e7,
    "hours": 3.6e9,
    "days": 8.64e10,
    "weeks": 6.048e11,
}
# What a bare number may be, by its size: a date's digits, or Unix time in units of so many microseconds.
_NUMBER_RANGES: dict[str | float, tuple[float, float]] = {
    "%Y": (1800, 2100),
    "%Y%m": (190001, 210012),
    "%Y%m%d": (18000101, 21001231),
    "%Y%m%d%H": (19000101e2, 21001231e2),
    "%Y%m%d%H%M": (19000101e4, 21001231e4),
    "%Y%m%d%H%M%S": (19000101e6, 21001231e6),
    **{unit: (1e14 / unit, 5e15 / unit) for unit in (1e6, 1e3, 1, 1e-3)},
}


def plain_time(job: Job, text: str, *, as_written: bool) -> str:
    """SQL for the time where the text is in the usual form, else null."""
    if job.request.date_format:
        return "NULL::TIMESTAMP"
    # The commonest forms are parsed in one go, in half the time of a match and a cast. A cast alone is too lenient.
    cases = [
        f"WHEN strlen({text}) = {length} AND {text} LIKE '{start}%' THEN try_strptime({text}, '{pattern}')"
        for length, start, pattern in _COMMONEST
    ]
    time = f"CASE {' '.join(cases)} WHEN regexp_full_match({text}, '{ISO}') THEN try_cast({text} AS TIMESTAMP) END"
    if as_written:
        return time
    return f"""coalesce({calendar.from_zone(time, job.request.timezone)},
        CASE WHEN regexp_full_match({text}, '{_ZONED}') THEN try_cast({text} AS TIMESTAMPTZ)::TIMESTAMP END)"""


def written_time(job: Job, table: Table, index: int, text: str, *, as_written: bool) -> str:
    """SQL for the time in any spelling that the column settles. `as_written` ignores time zones."""
    request = job.request
    zone = None if as_written else request.timezone
    if request.date_format:
        time = _by_format(job, text, request.date_format, zone)
        otherwise = calendar.moment(text, None, zone, as_written=as_written)
        time = f"coalesce({time}, CASE WHEN regexp_matches({text}, '^\\d{{4}}-') THEN {otherwise} END)"
    else:
        values = f"(SELECT {table.text(index)} AS text FROM ({table.sql()}))"
        written = calendar.moment(text, _order(job, values, table.name(index)), zone, as_written=as_written)
        time = f"""CASE WHEN regexp_full_match({text}, '{_NUMBER}')
            THEN {_from_number(job, values, table.name(index), text, zone)}
            ELSE coalesce({plain_time(job, text, as_written=as_written)}, {written}) END"""
    return calendar.let("t", time, "CASE WHEN year(t) BETWEEN 1000 AND 9999 THEN t END")


def _by_format(job: Job, text: str, pattern: str, zone: str | None) -> str:
    try:
        job.session.execute(f"SELECT try_strptime('', {literal(pattern)})")
    except duckdb.Error:
        raise UsageError(f"--date-format {pattern!r} is not a pattern such as %d/%m/%Y.") from None
    if not any(code in pattern for code in ("%y", "%Y", "%G", "%c", "%x")):
        raise UsageError(f"--date-format {pattern!r} has no year. Give a pattern such as %d/%m/%Y.")
    time = f"try_strptime({text}, {literal(pattern)})::TIMESTAMP"
    if "%z" in pattern.lower():
        return time
    time = calendar.from_zone(time, zone)
    if any(code in pattern for code in ("%H", "%I")) or not ("%d" in pattern and "%m" in pattern):
        return time
    # A pattern for the date alone also serves where a time of day follows.
    order: Order = "year" if pattern.startswith("%y") else "day" if pattern.find("%d") < pattern.find("%m") else "month"
    with_clock = calendar.moment(text, order, zone, as_written=False)
    return f"coalesce({time}, CASE WHEN contains({text}, ':') THEN {with_clock} END)"


def _order(job: Job, values: str, column: str) -> Order | None:
    rows = job.session.rows(
        rf"""SELECT written, try_strptime(words, ['%d %m %y', '%d %m %Y']),
            try_strptime(words, ['%m %d %y', '%m %d %Y']),
            CASE WHEN regexp_full_match(written, '\d\d-\d\d-\d\d') THEN try_strptime(words, '%y %m %d') END
        FROM (SELECT written, regexp_replace(written, '\D+', ' ', 'g') AS words FROM (
            SELECT DISTINCT regexp_extract(text, '^\D*(\d\d?[-/. ]+\d\d?[-/. ]+(\d{{4}}|\d\d))\b', 1) AS written
            FROM {values}))
        WHERE written <> '' ORDER BY written LIMIT 200000"""
    )
    orders: tuple[Order, ...] = ("day", "month", "year")
    readings = {order: [row[place] for row in rows] for place, order in enumerate(orders, 1)}
    fitting = {order: sum(date is not None for date in dates) for order, dates in readings.items()}
    best = [order for order in orders if fitting[order] == max(fitting.values())]
    if not fitting[best[0]]:
        return None
    for rival in best[1:]:
        for row, one, other in zip(rows, readings[best[0]], readings[rival], strict=True):
            if one != other:
                mark, year = row[0].strip("0123456789")[0], "%Y" if row[0][-4:].isdigit() else "%y"
                formats = {"day": ("%d", "%m", year), "month": ("%m", "%d", year), "year": (year, "%m", "%d")}
                fixes = [Fix(f"The {each} comes first", date_format=mark.join(formats[each])) for each in best]
                patterns = " or ".join(repr(fix.options["date_format"]) for fix in fixes)
                raise job.error(
                    f"the column {column} does not settle whether {shown(row[0])} has the {best[0]} or the {rival} "
                    f"first. {job.fix(f'Give --date-format {patterns}.', 'Write dates as 2024-01-31.')}",
                    fixes=fixes,
                )
    written, date = next((row[0], date) for row, date in zip(rows, readings[best[0]], strict=True) if date)
    job.note(f"In {column}, the {best[0]} comes first: {written} is {date.day} {date:%B %Y}.")
    return best[0]


def _from_number(job: Job, values: str, column: str, text: str, zone: str | None) -> str:
    number = f"try_cast({text} AS DOUBLE)"
    if origin := job.request.moment("time_origin"):
        unit = _MICROSECONDS[job.request.time_unit or "seconds"]
        # Fractions of a day, as spreadsheets keep times, are exact only to about a millisecond.
        offset = f"round({number} * {unit}, {-3 if unit > 1e6 else 0})::BIGINT"
        return calendar.from_zone(f"try(TIMESTAMP '{origin}' + to_microseconds({offset}))", zone)
    tallies = ", ".join(f"count(*) FILTER (n BETWEEN {low} AND {high})" for low, high in _NUMBER_RANGES.values())
    [(filled, total, example, *counts)] = job.session.rows(
        f"""SELECT count(text), count(n), min(text) FILTER (n IS NOT NULL), {tallies}
        FROM (SELECT text, CASE WHEN regexp_full_match(text, '{_NUMBER}') THEN text::DOUBLE END AS n FROM {values})"""
    )
    if total * 2 < filled or not total:
        return "NULL"
    reading, (low, high) = list(_NUMBER_RANGES.items())[counts.index(max(counts))]
    if isinstance(reading, str):
        time = f"try_strptime({text}, '{reading}')"
        # Counts of seconds also fall in these ranges, but few of them spell a date.
        if job.session.value(f"SELECT count(try_strptime(text, '{reading}')) FROM {values}") * 10 < total * 9:
            counts = [0]
        time = calendar.from_zone(time, zone)
    else:
        time = f"make_timestamp(round({number} * {reading})::BIGINT)"
    if max(counts) * 2 <= total or (isinstance(reading, str) and max(counts) * 10 < total * 9):
        raise job.error(
            f"the column {column} holds numbers such as {shown(example)}, which are not Unix times. Say what they "
            "count from, as in --time-origin 2024-01-01, with --time-unit if they are not seconds. "
            "A spreadsheet's day numbers need --time-origin 1899-12-30 --time-unit days.",
            fixes=[Fix("They are a spreadsheet's day numbers", time_origin="1899-12-30", time_unit="days")],
        )
    job.note(
        f"The numbers in {column} are {f'dates written as {reading}' if isinstance(reading, str) else 'Unix times'}."
    )
    return f"CASE WHEN {number} BETWEEN {low} AND {high} THEN {time} END"
