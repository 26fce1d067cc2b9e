"""Fits columns of text to a terminal's width.

In turn, until it fits: names wrap at their underscores, long text wraps, and the columns that are left go into
further blocks below, each led by the columns that tell the rows apart. Whatever is left out is named.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, takewhile
from textwrap import wrap

from rich.cells import cell_len, chop_cells

from workbench.words import counted

GAP = "  "
NULL = "∅"
_NARROWEST_TEXT = 24
_NARROWEST_NAME = 14
_MOST_LINES_PER_CELL = 8
_MOST_FOLDED_LINES = 100
_BOLD, _DIM, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[0m"


def width_of(text: str) -> int:
    """In a terminal's cells."""
    return len(text) if text.isascii() else cell_len(text)


@dataclass(frozen=True)
class Column:
    """A column's name and its cells, already spelled."""

    name: str
    is_number: bool
    cells: Sequence[str | None]
    # A measurement may differ in every row, and still names none.
    is_measurement: bool = False

    @cached_property
    def texts(self) -> list[str]:
        """The cells, with a sign for null."""
        return [NULL if cell is None else cell for cell in self.cells]

    @cached_property
    def widest(self) -> int:
        """The width of the longest line of any cell."""
        return max((width_of(line) for text in self.texts for line in text.split("\n")), default=1)

    @property
    def natural(self) -> int:
        """The width at which nothing wraps."""
        return max(self.widest, width_of(self.name), 1)

    @property
    def least(self) -> int:
        """The narrowest width at which it still reads well."""
        name = min(max(map(width_of, _name_parts(self.name))), _NARROWEST_NAME)
        return max(name, self.widest if self.is_number else min(self.widest, _NARROWEST_TEXT), 1)


def line_of(texts: Sequence[str], columns: Sequence[Column], widths: Sequence[int]) -> str:
    """One line, with numbers to the right and text to the left."""
    padded = []
    for text, column, width in zip(texts, columns, widths, strict=True):
        padding = " " * (width - width_of(text))
        padded.append(padding + text if column.is_number else text + padding)
    return GAP.join(padded).rstrip()


def fitted(columns: Sequence[Column], width: int, notes: Sequence[str], *, is_styled: bool) -> list[str]:
    """The table's lines, and below them `notes` with a word on whatever was cut."""

    def styled(line: str, style: str) -> str:
        return f"{style}{line}{_PLAIN}" if is_styled else line

    is_record = len(columns[0].cells) == 1 and _span([column.least for column in columns]) > width
    if is_record:
        values = [column.texts[0] for column in columns]
        columns = [Column("column", False, [column.name for column in columns]), Column("value", False, values)]
    lines: list[str] = []
    left_out: list[str] = []
    is_text_cut = False
    for index, block in enumerate(_blocks(columns, width)):
        widths = _widths(block, width)
        names = [_wrapped_name(column.name, each) for column, each in zip(block, widths, strict=True)]
        new = [styled(line, _BOLD) for line in _stacked(names, block, widths, at_foot=True)]
        new.append(styled(GAP.join("─" * each for each in widths), _DIM))
        cuts = False
        for row in zip(*(column.texts for column in block), strict=True):
            cells = [_wrapped(text, each) for text, each in zip(row, widths, strict=True)]
            if len(block[0].cells) > 1 and not is_record:
                cuts |= any(len(cell) > _MOST_LINES_PER_CELL for cell in cells)
                cells = [_cut(cell, each) for cell, each in zip(cells, widths, strict=True)]
            new += [line.replace(NULL, styled(NULL, _DIM)) for line in _stacked(cells, block, widths)]
        if index and (left_out or len(lines) + len(new) > _MOST_FOLDED_LINES):
            left_out += [column.name for column in block if not _is_among(column, _keys(columns, width))]
        else:
            lines += ["", *new] if index else new
            is_text_cut |= cuts
    notes = [*notes, *(["Long text is cut at …"] if is_text_cut else [])]
    if left_out:
        names_left = ", ".join(left_out[:12]) + (", …" if len(left_out) > 12 else ".")
        notes.append(f"No room for {counted(len(left_out), 'column')}: {names_left}")
    if notes and columns[0].cells:
        notes.append("--format csv gives everything.")
    return lines + [styled(line, _DIM) for line in wrap(" ".join(notes), width, break_on_hyphens=False)]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def top_left(columns: Sequence[Column], width: int, most_lines: int, *, is_styled: bool) -> tuple[list[str], int]:
    """As many of the first columns and rows as fit without folding, and how many rows that is. It is at least one."""
    # A name stays on one line, even if that leaves room for fewer columns.
    widths = [max(column.least, width_of(column.name)) for column in columns]
    block = [each for at, each in enumerate(columns) if not at or _span(widths[: at + 1]) <= width]
    count = len(block[0].cells)
    while True:
        lines = fitted([replace(each, cells=each.cells[:count]) for each in block], width, [], is_styled=is_styled)
        if len(lines) <= most_lines or count <= 1:
            return lines, count
        count -= 1


def _keys(columns: Sequence[Column], width: int) -> list[Column]:
    """The leading columns that tell the rows apart, as far as half of the width holds them."""
    keys: list[Column] = []
    distinct = 1
    for column in takewhile(lambda each: not each.is_measurement, columns):
        with_it = len(set(zip(*(each.cells for each in (*keys, column)), strict=True)))
        if with_it > distinct and _span([each.least for each in (*keys, column)]) <= width // 2:
            keys.append(column)
            distinct = with_it
    return keys or [columns[0]]


def _is_among(column: Column, others: Iterable[Column]) -> bool:
    return any(column is each for each in others)


def _blocks(columns: Sequence[Column], width: int) -> list[list[Column]]:
    blocks, keys = [[columns[0]]], _keys(columns, width)
    for column in columns[1:]:
        if _span([each.least for each in (*blocks[-1], column)]) > width:
            repeated = [key for key in keys if _is_among(key, chain(*blocks))]
            blocks.append(repeated if _span([each.least for each in (*repeated, column)]) <= width else [])
        blocks[-1].append(column)
    return blocks


def _widths(block: Sequence[Column], width: int) -> list[int]:
    """Spare room goes to values first and then to names, each time to the column that lacks least."""
    widths = [min(column.least, width) for column in block]
    for wanted in ([column.widest for column in block], [column.natural for column in block]):
        lacking = sorted((index for index, want in enumerate(wanted) if want > widths[index]), key=wanted.__getitem__)
        for place, index in enumerate(lacking):
            spare, lack = width - _span(widths), wanted[index] - widths[index]
            if wanted[index] == block[index].widest:
                widths[index] += min(lack, spare // (len(lacking) - place))
            elif lack <= spare:
                widths[index] += lack
    return widths


def _name_parts(name: str) -> list[str]:
    return re.split(r"(?<=[_ ])(?=.)", name)


def _wrapped_name(name: str, width: int) -> list[str]:
    lines = [""]
    for part in _name_parts(name):
        if lines[-1] and width_of(lines[-1] + part) > width:
            lines.append("")
        lines[-1] += part
    return _cut([piece for line in lines for piece in chop_cells(line, width) or [""]], width)


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    for line in text.split("\n"):
        if width_of(line) <= width:
            lines.append(line)
        else:
            lines += [piece for part in wrap(line, width, break_on_hyphens=False) for piece in chop_cells(part, width)]
    return lines or [""]


def _cut(lines: list[str], width: int) -> list[str]:
    if len(lines) <= _MOST_LINES_PER_CELL:
        return lines
    last = chop_cells(lines[_MOST_LINES_PER_CELL - 1] + " ", max(width - 1, 1))[0].rstrip()
    return [*lines[: _MOST_LINES_PER_CELL - 1], last + "…"]


def _stacked(
    cells: Sequence[list[str]], block: Sequence[Column], widths: Sequence[int], *, at_foot: bool = False
) -> list[str]:
    height = max(map(len, cells))
    filled = [[""] * (height - len(cell)) + cell if at_foot else cell + [""] * (height - len(cell)) for cell in cells]
    return [line_of(texts, block, widths) for texts in zip(*filled, strict=True)]
