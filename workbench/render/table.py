"""The table format: fitted to a terminal, and whole anywhere else."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import BinaryIO

from workbench.render.cells import Cell, Heading, headings_of, readable, text_batches
from workbench.render.table_layout import GAP, Column, fitted, line_of, width_of
from workbench.store.session import Bindings, Session
from workbench.words import counted, printable

Batch = Sequence[Sequence[Cell]]


def write_table(session: Session, sql: str, bindings: Bindings, stream: BinaryIO, most_rows: int) -> int:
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
    width = os.get_terminal_size(stream.fileno()).columns or 80
    is_styled = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    lines = fitted(_columns(headings, shown, keep="\n"), width, notes, is_styled=is_styled)
    stream.write("".join(line + "\n" for line in lines).encode())
    return len(rows)


def _columns(headings: Sequence[Heading], rows: Batch, keep: str = "") -> list[Column]:
    return [
        Column(
            printable(heading.name),
            heading.is_number,
            [cell and printable(cell, keep=keep) for cell in readable(heading, [row[index] for row in rows])],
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
