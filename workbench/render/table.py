"""The table format: fitted to a terminal, and whole anywhere else."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO, Any, BinaryIO

from workbench.render.cells import Cell, Heading, headings_of, readable, text_batches
from workbench.render.table_layout import GAP, Column, fitted, line_of, top_left, width_of
from workbench.store.results import Table
from workbench.store.session import Bindings, Session
from workbench.words import counted, printable

Batch = Sequence[Sequence[Cell]]
_MOST_TOP_ROWS = 10


def write_table(
    session: Session, sql: str, bindings: Bindings, stream: BinaryIO, most_rows: int, declared: Table | None = None
) -> int:
    """Write the rows of `sql`, and return how many were read. `declared` says what a result's columns hold."""
    headings = headings_of(session, sql, bindings)
    batches = text_batches(session, sql, bindings)
    first = next(batches, [])
    if [heading.name for heading in headings] == ["explain_key", "explain_value"]:
        # A plan is a drawing already.
        stream.write("".join(printable(plan or "", keep="\n") for _, plan in first).encode())
        return len(first)
    if not stream.isatty():
        return _write_whole(headings, chain([first], batches), stream)
    rows = list(first)
    for batch in batches:
        rows += batch
        if most_rows and len(rows) > most_rows:
            break
    shown = rows[:most_rows] if most_rows else rows
    # Counting every row could take as long as the whole query.
    is_counted = len(rows) == len(first) or not most_rows or next(batches, None) is None
    notes = [] if rows else ["No rows."]
    if len(shown) < len(rows):
        notes.append(f"The first {len(shown):,} of {'' if is_counted else 'more than '}{counted(len(rows), 'row')}.")
    lines = fitted(_terminal_columns(headings, shown, declared), _width(stream), notes, is_styled=_is_styled())
    stream.write("".join(line + "\n" for line in lines).encode())
    return len(rows)


def write_top(session: Session, sql: str, declared: Table, most_lines: int) -> int:
    """Write what fits of a result's first rows and columns to the terminal, and return how many rows that is."""
    top = f"{sql} LIMIT {min(most_lines, _MOST_TOP_ROWS):d}"
    columns = _terminal_columns(headings_of(session, top, None), next(text_batches(session, top, None)), declared)
    lines, count = top_left(columns, _width(sys.stdout), most_lines, is_styled=_is_styled())
    sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())
    sys.stdout.buffer.flush()
    return count


def _width(stream: IO[Any]) -> int:
    return os.get_terminal_size(stream.fileno()).columns or 80


def _is_styled() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _terminal_columns(headings: Sequence[Heading], rows: Batch, declared: Table | None) -> list[Column]:
    """With numbers as a report shows them. Whole numbers in a query may be codes, and stay as they are."""
    columns = _columns(headings, rows, "\n")
    styled = [index for index, column in enumerate(columns) if declared or column.is_measurement]
    if not styled:
        return columns
    # These take a while to load, and many a quick query does without.
    from workbench.render.report import Excerpt
    from workbench.render.report_numbers import number_formats, shares_of

    excerpt = Excerpt("", "", list(headings), [*map(tuple, rows)], has_more=False, select="")
    if declared:
        meanings = {each.name: each.help for each in declared.columns}
        excerpt = replace(excerpt, meanings=meanings, shares=shares_of(declared))
    styles = number_formats(excerpt)
    for index in styled:
        if style := styles[index]:
            cells = (row[index] for row in rows)
            spelled = [cell and style.spell(cell.replace("-nan", "nan")) for cell in cells]
            columns[index] = replace(columns[index], cells=spelled)
    return columns


def _columns(headings: Sequence[Heading], rows: Batch, keep: str = "") -> list[Column]:
    return [
        Column(
            printable(heading.name),
            heading.is_number,
            [cell and printable(cell, keep=keep) for cell in readable(heading, [row[index] for row in rows])],
            is_measurement=heading.kind in ("float", "decimal"),
        )
        for index, heading in enumerate(headings)
    ]


def _write_whole(headings: Sequence[Heading], batches: Iterator[Batch], stream: BinaryIO) -> int:
    """The first batch sets the widths. A longer value after it pushes its line out, and is never cut."""
    count = 0
    widths: list[int] = []
    for batch in batches:
        columns, lines = _columns(headings, batch), []
        if not widths:
            widths = [max(width_of(column.name), column.widest) for column in columns]
            lines += [line_of([column.name for column in columns], columns, widths), GAP.join("─" * w for w in widths)]
        lines += [line_of(row, columns, widths) for row in zip(*(column.texts for column in columns), strict=True)]
        stream.write("".join(line + "\n" for line in lines).encode())
        count += len(batch)
    return count
