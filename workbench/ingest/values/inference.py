"""Finds the type of columns whose meaning is the user's own. A column gets a type only if every value has it."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import DataError
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table
from workbench.ingest.values import numbers, times
from workbench.ingest.values.meanings import NO_VALUE, unless

_PATTERNS = {
    "integer": r"-?\d{1,18}",
    # Leading zeros, a plus and many digits mark a postcode, a phone number or an id, which a number would spoil.
    "code": r"0\d.*|０[０-９].*|\+[\d ]{7,}|-?\d{19,}|\d+E\d+",
    "plain": numbers.PLAIN,
    "unclear": r"-?[1-9]\d{0,2}\.\d{3}",
    "boolean": "(?i)true|false",
    "date": r"(?i)([a-z]+,? )?(\d{1,4}[-/. ]+(\d\d?|[a-z]{3,9})|[a-z]{3,9}\.? \d\d?)"
    r"(st|nd|rd|th)?[-/., ]+\d{1,4}(\D.*)?",
}


@dataclass(frozen=True)
class Typed:
    """A column's type, and how to read its values."""

    type: str
    # SQL for the value as text that casts to the type.
    text: str
    # For text that is mostly numbers: a value that is not one.
    oddity: str | None = None
    odd_share: float = 0
    is_empty: bool = False

    @property
    def value(self) -> str:
        """SQL for the value in its type."""
        return f"({self.text})::{self.type}"


def infer(job: Job, table: Table, indexes: Sequence[int]) -> dict[int, Typed]:
    """The type of each of these columns, from all of its values."""
    if not indexes:
        return {}
    tallies = ", ".join(f"count(*) FILTER (regexp_full_match(text, '{pattern}'))" for pattern in _PATTERNS.values())
    rows = job.session.rows(
        f"""SELECT place, count(*), count(*) FILTER (is_number), min(text) FILTER (NOT is_number), {tallies}
        FROM (
            SELECT *, CASE WHEN regexp_full_match(text, '{numbers.PLAIN}') THEN true
                ELSE {numbers.is_number("text")} END AS is_number FROM (
                SELECT unnest({list(indexes)}) AS place, unnest([{", ".join(map(table.text, indexes))}]) AS text
                FROM ({table.sql()}))
            WHERE {unless("text", NO_VALUE)} IS NOT NULL)
        GROUP BY place ORDER BY place"""
    )
    found = {index: Typed("VARCHAR", table.text(index), is_empty=True) for index in indexes}
    for index, filled, numeric, oddity, *counts in rows:
        fits = dict(zip(_PATTERNS, counts, strict=True))
        try:
            typed = _typed(job, table, index, filled, numeric, fits)
        except DataError as doubt:
            job.note(f"Kept as text: {str(doubt).removeprefix(job.label + ': ')}")
            typed = None
        is_mostly_numbers = filled > numeric > filled / 2
        odd = oddity if is_mostly_numbers else None
        found[index] = typed or Typed("VARCHAR", table.text(index), odd, 1 - numeric / filled)
    return found


def _typed(job: Job, table: Table, index: int, filled: int, numeric: int, fits: dict[str, int]) -> Typed | None:
    text = unless(table.text(index), NO_VALUE)
    if fits["boolean"] == filled:
        return Typed("BOOLEAN", f"lower({text})")
    if fits["date"] == filled:
        return _as_time(job, table, index, text)
    if numeric < filled or (fits["code"] and index not in table.types):
        return None
    if fits["integer"] == filled:
        return Typed("BIGINT", text)
    is_doubtful = fits["unclear"] and (table.delimiter in numbers.DOUBTFUL_DELIMITERS or job.request.decimal == "comma")
    if fits["plain"] == filled and not is_doubtful:
        return Typed("DOUBLE", text)
    number = numbers.written_number(text, numbers.decimal_mark(job, table, index))
    [(count, is_whole)] = job.session.rows(
        f"""SELECT count(try_cast(n AS DOUBLE)), bool_and(regexp_full_match(n, '{_PATTERNS["integer"]}'))
        FROM (SELECT {number} AS n FROM ({table.sql()}))"""
    )
    return Typed("BIGINT" if is_whole else "DOUBLE", number) if count == filled else None


def _as_time(job: Job, table: Table, index: int, text: str) -> Typed | None:
    for as_written in (True, False):
        time = times.written_time(job, table, index, text, as_written=as_written)
        [(is_complete, is_midnight)] = job.session.rows(
            f"""SELECT count(t) = count(text), bool_and(t = t::DATE)
            FROM (SELECT {time} AS t, {text} AS text FROM ({table.sql()}))"""
        )
        if not is_complete:
            return None
        if as_written and is_midnight:
            return Typed("DATE", f"({time})::DATE::VARCHAR")
    return Typed("TIMESTAMP", f"({time})::VARCHAR")


def note_oddities(job: Job, table: Table, typed: dict[int, Typed]) -> None:
    """Name the columns that a few words keep from being numbers."""
    for index, each in typed.items():
        if each.oddity:
            job.note(f"{table.name(index)} is text, not numbers, because of values such as {shown(each.oddity)}.")
