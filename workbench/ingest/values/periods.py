"""Periods as statistical offices write them: over several columns, by week number, or in several lengths at once."""

import re
from collections.abc import Sequence
from dataclasses import replace

from workbench.errors import Fix, UsageError
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import Field, plain_name
from workbench.ingest.matching import choice_of_columns, find_fields
from workbench.ingest.table import WEEKDAYS, Table
from workbench.ingest.values.calendar import week_start
from workbench.ingest.values.zones import refuse_unheeded_zone
from workbench.store.quoting import identifier, literal
from workbench.words import counted, listed

_UNITS = {"week": r"(iso|mmwr|epi)?(week|wk)(no|num|number|ofyear)?", "month": "month|mon", "quarter": "quarter|qtr"}
_YEAR = r"(iso|mmwr|epi)?year|yr"
_COARSE = ("day", "week", "month", "quarter", "year", "period")
_MONTH_NAME = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A period that shows its own length.
LENGTHS = {
    "year": r"(1[89]|20)\d\d",
    "quarter": r"(?i)\d{4}[- ]?Q[1-4]|Q[1-4][- ]\d{4}",
    "month": rf"(?i)\d{{4}}[- ]?M\d\d?|\d{{4}}[- ](\d\d|{_MONTH_NAME})|{_MONTH_NAME}[- ]\d{{4}}",
}
_NUMBERED_WEEK = r"(?i)^(\d{4})[-/ ]?W?(\d\d?)$"
_FULL_DATE = r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}|^1\d{9}(\d{3})?$"
_WHICH_WEEKS = "--weeks iso (from Monday) or --weeks mmwr (from Sunday, as the CDC's)"
_CALENDARS = (Fix("ISO weeks, from Monday", weeks="iso"), Fix("MMWR weeks, from Sunday", weeks="mmwr"))


def time_field(job: Job) -> Field | None:
    """The field that dates each row, in a kind that has one."""
    return next((field for field in job.kind.fields if field.is_required and field.meaning in ("time", "date")), None)


def join_parts(job: Job, table: Table) -> Table:
    """Where no column dates the rows, read columns called year and month, quarter or week as one."""
    field, names = time_field(job), [plain_name(name) for name in table.columns]
    if not field or field.name in table.fields or _has_time_column(field, names):
        return table

    def named(pattern: str) -> list[int]:
        return [
            index for index, name in enumerate(names) if re.fullmatch(pattern, name) and index not in table.computed
        ][:1]

    year, month, day = named(_YEAR), named(_UNITS["month"]), named("day")
    parts = month + day if month and day else named(_UNITS["week"]) or month or named(_UNITS["quarter"])
    if not year or not parts or any(re.search(r"\d{4}", text) for text in table.sample(job.session, parts[0])):
        return table
    _refuse_finer_times(job, table, parts[0], field)
    return with_period(job, table, year + parts, field.name)


def _has_time_column(field: Field, names: Sequence[str]) -> bool:
    return any(name in (*field.names, *field.fallbacks.split()) and name not in _COARSE for name in names)


def with_period(job: Job, table: Table, indexes: Sequence[int], field: str) -> Table:
    """The table with the period that is spread over these columns: a year, its part, and perhaps a day."""
    names, (year, part, *day) = [table.name(index) for index in indexes], map(table.text, indexes)
    unit = next((unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, plain_name(names[1]))), None)
    unit = "month" if day else unit or ("week" if job.request.weeks else _asked_frequency(job))
    if unit not in _UNITS and any(map(str.isdecimal, table.sample(job.session, indexes[1]))):
        raise job.error(
            f"{names[1]} may count months, quarters or weeks. Say which, as in --set frequency=month.",
            fixes=_choice_of_frequency(["month", "quarter", "week"]),
        )
    if unit == "week":
        return _with_weeks(job, table, indexes, year, rf"regexp_replace({part}, '^[Ww]\D*', '')", field)
    if unit == "quarter":
        part = rf"regexp_replace({part}, '^(\d)$', 'Q\1')"
    table = table.with_column(listed(names), " || '-' || ".join([year, part, *day]), for_field=field)
    return replace(table, used=table.used | set(indexes))


def _choice_of_frequency(frequencies: Sequence[str]) -> list[Fix]:
    return [Fix(f"Read them by {each}", set={"frequency": each}) for each in frequencies]


def _asked_frequency(job: Job) -> str | None:
    return job.request.set.get("frequency")


def _with_weeks(job: Job, table: Table, indexes: Sequence[int], year: str, week: str, field: str) -> Table:
    names, plain = [table.name(index) for index in indexes], [plain_name(name) for name in table.columns]
    own = plain_name("".join(names))
    is_cdc = "regiontype" in plain or any(re.search("weightedili|ilitotal", name) for name in plain)
    system = job.request.weeks or ("iso" if "iso" in own else "mmwr" if "mmwr" in own or is_cdc else None)
    if not system:
        raise job.error(
            f"the weeks in {names[-1]} are numbered, and calendars differ. Add {_WHICH_WEEKS}.", fixes=_CALENDARS
        )
    job.note(f"The weeks are numbered by the {system.upper()} calendar.")
    value = f"coalesce(({week_start(year, week, system)})::VARCHAR, 'week ' || {week} || ' of ' || {year})"
    table = table.with_column(listed(names), value, for_field=field)
    if is_cdc and "region" in plain and "item_id" not in table.fields:
        region = table.text(plain.index("region"))
        if job.session.value(f"SELECT count(nullif({region}, 'X')) FROM ({table.sql()})"):
            table = replace(table, fields={**table.fields, "item_id": plain.index("region")})
    return replace(table, used=table.used | set(indexes)).stating(weeks_start_on=WEEKDAYS)


def settle_time_column(job: Job, table: Table) -> Table:
    """Once the column of times is known: settle what its values and its name leave open."""
    field = time_field(job)
    if not field or (index := find_fields(job, table).get(field.name)) is None or table.facts.weeks_start_on:
        return table
    name, text = plain_name(table.name(index)), table.text(index)
    if field.name not in table.fields and name in _COARSE:
        _refuse_finer_times(job, table, index, field)
    sample = table.sample(job.session, index)
    if field.meaning == "time":
        refuse_unheeded_zone(job, table, index)
    elif any(re.search(r"\d:\d\d", each) for each in sample):
        table = _by_day(job, table, index, field, sample)
    if not job.request.date_format and len(set(sample)) > 1 and all(map(_spans_two_years, sample)):
        raise job.error(
            f"{shown(sample[0])} in {table.name(index)} may be a month, or a year that runs into the next. For months "
            f"add --date-format %Y-%m, and for years --map '{field.name}=left({identifier(table.name(index))}, 4)'."
        )
    if not job.request.date_format and not job.request.time_origin and sample:
        is_numbered = all(re.match(_NUMBERED_WEEK, each) for each in sample)
        is_bare = all(re.fullmatch(r"(19|20)\d{4}", each) for each in sample)
        if is_numbered and (job.request.weeks or (is_bare and _are_weeks(job, table, index))):
            year, week = (f"nullif(regexp_extract({text}, '{_NUMBERED_WEEK}', {group}), '')" for group in (1, 2))
            return _with_weeks(job, table, [index], year, week, field.name)
        if is_numbered and all("w" in each.lower() for each in sample):
            return table.stating(weeks_start_on=WEEKDAYS)
        if re.fullmatch("|".join(each.removeprefix("(?i)") for each in LENGTHS.values()), sample[0], re.IGNORECASE):
            table = _of_one_length(job, table, index)
    if job.request.weeks:
        raise UsageError(f"--weeks is for weeks that are numbered, and those in {table.name(index)} are not.")
    if re.search("start|begin|commenc", name):
        return table.stating(weeks_start_on=WEEKDAYS)
    if re.search("ending|ended|weekend|periodend", name):
        return table.stating(is_dated_by_end=True)
    if name in ("period", "occurredat", "time"):
        return table.stating(weeks_start_on=("Sunday", "Monday"))
    # Google's weeks begin on Sunday.
    return table.stating(weeks_start_on=("Sunday",)) if table.facts.terms and job.kind.has_free_terms else table


def _spans_two_years(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}[-/]\d\d", text)) and (int(text[:4]) + 1) % 100 == int(text[5:])


def _by_day(job: Job, table: Table, index: int, field: Field, sample: list[str]) -> Table:
    """Periods that come with a time of day, which is dropped. Stops where that would merge them or move them."""
    text, name, zone = table.text(index), table.name(index), job.request.timezone
    day = rf"regexp_replace({text}, '[ T]\d\d?:\d\d.*', '')"
    line = [table.text(table.fields[each]) for each in ("series", "item_id", "known_at") if each in table.fields]
    if job.session.rows(
        f"SELECT 1 FROM ({table.sql()}) GROUP BY {', '.join([day, *line])} HAVING min({text}) <> max({text}) LIMIT 1"
    ):
        raise job.error(
            f"{name} has several times for one day, and the shortest period is a day. Import the file as a table, and "
            "add up each day's values with --query. If a column tells the rows apart, add --map item=COLUMN."
        )
    # East of Greenwich, a period's first midnight is on the day before in UTC.
    if not any(re.search(r"[ T](1\d|2[0-3]):[03]0:00(\.0+)?(Z|\+00(:?00)?)$", each) for each in sample):
        return table
    if not zone:
        raise job.error(
            f"{shown(sample[0])} in {name} may be the next day's midnight somewhere else. Say where, as in --timezone "
            "Europe/Paris, or add --timezone UTC.",
            fixes=[Fix("The days are UTC's", timezone="UTC")],
        )
    local = f"coalesce(timezone({literal(zone)}, try_cast({text} AS TIMESTAMPTZ))::DATE::VARCHAR, {text})"
    return replace(table.with_column(name, local, for_field=field.name), used=table.used | {index})


def _refuse_finer_times(job: Job, table: Table, index: int, field: Field) -> None:
    """A month beside a timestamp would date every row on the 1st."""
    named = [at for at, name in enumerate(table.columns) if re.search(r"(?i)time|date|[_ ](at|on|ts)$", name)]
    for other in named if field.meaning == "time" else ():
        sample = table.sample(job.session, other)
        if other != index and sample and all(re.search(_FULL_DATE, text) for text in sample):
            raise job.error(
                f"{field.name} could be the column {shown(table.name(other))} or {shown(table.name(index))}. "
                f"Choose, as in --map '{field.name}={table.name(other)}'.",
                fixes=choice_of_columns(field.name, [table.name(other), table.name(index)]),
            )


def _are_weeks(job: Job, table: Table, index: int) -> bool:
    """Whether numbers such as 202405 are weeks, not months. Stops unless the name or the values say."""
    name, frequency = plain_name(table.name(index)), _asked_frequency(job)
    if frequency or re.search("week|wk|yyyyww|month|yyyymm|^ym$", name):
        return frequency == "week" if frequency else bool(re.search("week|wk|yyyyww", name))
    numbers = set(job.session.column(f"SELECT DISTINCT try_cast({table.text(index)} AS INTEGER) FROM ({table.sql()})"))
    numbers.discard(None)
    # December runs into January, which week 12 does not.
    if any(number % 100 == 12 and number + 89 in numbers for number in numbers) and not any(
        number % 100 == 13 for number in numbers
    ):
        return False
    raise job.error(
        f"{min(numbers)} in {table.name(index)} may be a month or a week. For months add --date-format %Y%m, "
        f"and for weeks {_WHICH_WEEKS}.",
        fixes=[Fix("Months", date_format="%Y%m"), *_CALENDARS],
    )


def _of_one_length(job: Job, table: Table, index: int) -> Table:
    """The ONS and Eurostat list years, quarters and months in one column. One length makes a series."""
    cases = (f"WHEN regexp_full_match({table.text(index)}, '{form}') THEN '{name}'" for name, form in LENGTHS.items())
    length = f"CASE {' '.join(cases)} END"
    counts = dict(job.session.rows(f"SELECT {length} AS length, count(*) FROM ({table.sql()}) GROUP BY ALL"))
    found, asked = [name for name in LENGTHS if name in counts], _asked_frequency(job)
    if len(found) < 2 or not any(field.name == "frequency" for field in job.kind.fields):
        return table
    if asked not in found:
        raise job.error(
            f"it has figures by {listed(found)}. Choose one frequency, as in --set frequency={found[-1]}.",
            fixes=_choice_of_frequency(found),
        )
    others = [name for name in found if name != asked]
    job.note(f"Left out {counted(sum(counts[name] for name in others), 'row')} by {some(others)}.")
    return table.then(where=f"coalesce({length} = '{asked}', true)")
