"""Converts a column by what its field means."""

import re

from workbench.ingest.job import Job
from workbench.ingest.kinds import Field
from workbench.ingest.table import Table, cell
from workbench.ingest.values import calendar, numbers, times
from workbench.store.quoting import literal

NO_ID = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N", "<NA>", "-")
NO_VALUE = (*NO_ID, "nan", "na", "None", "NaT", ".", "–", "—", "..")
YES = ("1", "1.0", "true", "t", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui")
NO = ("0", "0.0", "false", "f", "no", "n", "falsch", "faux", "nein", "non")

SQL_TYPES = {"number": "DOUBLE", "volume": "DOUBLE", "money": "DECIMAL(18, 4)", "time": "TIMESTAMP", "date": "DATE"}
SQL_TYPES |= {"flag": "BOOLEAN", "person": "VARCHAR", "id": "VARCHAR", "text": "VARCHAR"}
_NUMERIC_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|FLOAT|DECIMAL\(.*\)")


def among(text: str, words: tuple[str, ...]) -> str:
    """SQL for whether the text is one of the words."""
    # A long IN list becomes a join, which would lose the rows' order.
    return f"list_contains([{', '.join(map(literal, words))}], {text})"


def unless(text: str, markers: tuple[str, ...], then: str | None = None) -> str:
    """SQL for the text, or for `then`, and null where the text is a marker of up to four bytes."""
    return f"CASE WHEN strlen({text}) > 4 OR NOT {among(text, markers)} THEN {then or text} END"


def person_id(text: str) -> str:
    """Data frames write the id 12 as 12.0 as soon as one is missing."""
    return rf"CASE WHEN suffix({text}, '.0') THEN regexp_replace({text}, '^(\d+)\.0$', '\1') ELSE {text} END"


def is_native(table: Table, index: int, field: Field) -> bool:
    """Whether the file already holds the column in a type of this meaning."""
    type_ = table.types.get(index, "")
    if field.meaning in ("time", "date"):
        return bool(re.fullmatch(r"DATE|TIMESTAMP[A-Z_ ]*", type_))
    return field.meaning in ("number", "money", "volume") and bool(_NUMERIC_TYPE.fullmatch(type_))


def given(table: Table, index: int, field: Field, text: str) -> str:
    """SQL for what the file gives, and null where it says that there is no value."""
    if is_native(table, index, field):
        return f"nullif({text}, 'nan')" if table.types[index] in ("DOUBLE", "FLOAT") else text
    if field.meaning in ("person", "id"):
        if index in table.computed:
            return text
        return unless(text, NO_ID, person_id(text) if field.meaning == "person" else None)
    if field.meaning == "text":
        return text
    return unless(text, (*NO_VALUE, "X") if field.name in ("value", "volume") else NO_VALUE)


def raw(table: Table, index: int, field: Field) -> str:
    """SQL for a field's cell: in its own type where that serves, else as text."""
    return cell(index) if is_native(table, index, field) else table.text(index)


def converted(job: Job, table: Table, index: int, field: Field, text: str, *, is_plain: bool) -> str:
    """SQL for the value, or null. Unless `is_plain`, the whole column is first read to learn how it is written."""
    type_, is_date = SQL_TYPES[field.meaning], field.meaning == "date"
    if type_ == "VARCHAR":
        return text
    if type_ == "BOOLEAN":
        return flag(text)
    if field.meaning in ("time", "date"):
        if is_native(table, index, field):
            zone = None if is_date or "ZONE" in table.types[index] else job.request.timezone
            value = f"CASE WHEN isfinite({text}) THEN {calendar.from_zone(f'{text}::TIMESTAMP', zone)} END"
        elif is_plain:
            value = times.plain_time(job, text, as_written=is_date)
        else:
            value = times.written_time(job, table, index, text, as_written=is_date)
        return f"({value})::{type_}"
    if is_native(table, index, field):
        value = f"{text}::VARCHAR" if table.types[index] == "FLOAT" else text
    elif is_plain:
        value = "NULL" if job.request.decimal == "comma" else numbers.plain_number(text, table)
    else:
        value = numbers.written_number(text, numbers.decimal_mark(job, table, index))
        if field.meaning == "volume":
            value = rf"CASE WHEN regexp_full_match({text}, '<[\s\x{{a0}}\x{{202f}}]*1') THEN '0.5' ELSE {value} END"
    return f"try_cast({value} AS {type_})"


def flag(text: str) -> str:
    """SQL for a yes or no as a boolean, and null for anything else."""
    return f"CASE WHEN {among(f'lower({text})', YES)} THEN true WHEN {among(f'lower({text})', NO)} THEN false END"


def expectation(field: Field) -> str:
    """Why a value is refused."""
    if field.bounds:
        return f"is not a number from {field.bounds[0]} to {field.bounds[1]}"
    return {
        "flag": "is not 1 or 0, true or false, yes or no",
        "time": "is not a time, written as the column's others are (see --date-format)",
        "date": "is not a date, written as the column's others are (see --date-format)",
        "money": "is not an amount under 100 trillion, written as the column's others are",
        "person": "is not in the file given with --id-map",
    }.get(field.meaning, "is not a number, written as the column's others are")
