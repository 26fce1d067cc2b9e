"""Draws the rows in view, and no others, from whichever pages it has been given."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.paging import PAGE_ROWS, Row
from workbench.render.cells import readable
from workbench.tui.text import fit
from workbench.words import printable

_WIDEST = 40
_FAR = 10**18


class RowGrid(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"grid--{part}" for part in ("header", "header-cursor", "row", "cursor", "faint", "id", "stripe")
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1, 0)", show=False),
        Binding("down,j", "move(1, 0)", show=False),
        Binding("left,h", "move(0, -1)", show=False),
        Binding("right,l", "move(0, 1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown,space", "turn(1)", show=False),
        Binding("home,0", f"move(0, -{_FAR})", "First column", show=False),
        Binding("end,dollar_sign", f"move(0, {_FAR})", "Last column", show=False),
        Binding("g", f"move(-{_FAR}, 0)", "First row", show=False),
    ]

    class Moved(Message):
        """The cursor or the rows in view have changed."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.fields: Sequence[Field] = ()
        self.ids: Collection[str] = ()
        self.arrangement = Arrangement()
        # Each row as it is, and as it is shown.
        self.pages: dict[int, list[tuple[Row, tuple[str, ...]]]] = {}
        self.row_count = self.row = self.column = 0
        self._widths: list[int] = []

    def reset(self, fields: Sequence[Field], *, keep_place: bool = False) -> None:
        if list(fields) != list(self.fields):
            self.column = 0
        if not keep_place:
            self.row = self.row_count = 0
            self.scroll_to(None if self.column else 0, 0, animate=False, immediate=True)
        self.fields, self.pages = fields, {}
        self._widths = [min(cell_len(printable(field.name)), _WIDEST) for field in fields]
        self.set_count(self.row_count)

    def add_page(self, page: int, rows: list[Row]) -> None:
        columns = []
        for column, cells in enumerate(zip(*rows, strict=True)):
            texts = ["∅" if cell is None else printable(cell) for cell in readable(self.fields[column].heading, cells)]
            widest = min(max(map(cell_len, texts)), _WIDEST if len(self.fields) > 2 else 120)
            self._widths[column] = max(self._widths[column], widest)
            columns.append(texts)
        # Only the pages near this one are kept, so that memory does not grow with scrolling.
        self.pages = {other: kept for other, kept in self.pages.items() if abs(other - page) < 8}
        self.pages[page] = list(zip(rows, zip(*columns, strict=True), strict=True))
        self.set_count(max(self.row_count, page * PAGE_ROWS + len(rows) if rows else 0))

    def set_count(self, count: int) -> None:
        self.row_count, self.row = count, max(min(self.row, count - 1), 0)
        self.virtual_size = Size(sum(self._widths) + 2 * len(self._widths), count + 1)
        self._changed()

    def cells(self, row: int) -> tuple[Row, tuple[str, ...]] | None:
        page = self.pages.get(row // PAGE_ROWS, ())
        return page[row % PAGE_ROWS] if row % PAGE_ROWS < len(page) else None

    def missing_pages(self) -> list[int]:
        """Those in view, and then those within half a page of it."""
        top = self.scroll_offset.y
        rows = (top, top + self.size.height, top + PAGE_ROWS // 2, top - PAGE_ROWS // 2)
        pages = dict.fromkeys(row // PAGE_ROWS for row in rows if 0 <= row < self.row_count)
        return [page for page in pages if page not in self.pages]

    def action_move(self, down: int, right: int) -> None:
        if not self.fields:
            return
        self.row = max(min(self.row + down, self.row_count - 1), 0)
        self.column = max(min(self.column + right, len(self.fields) - 1), 0)
        left = sum(self._widths[: self.column]) + 2 * self.column
        # Two lines high, since the header covers the first line in view.
        cell = Region(left, self.row, min(self._widths[self.column] + 2, self.size.width - 1), 2)
        self.scroll_to_region(cell, animate=False, immediate=True, force=True)
        self._changed()

    def action_turn(self, direction: int) -> None:
        self.action_move(direction * max(self.size.height - 2, 1), 0)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._changed()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y:
            x, y = offset + self.scroll_offset
            column = sum(end <= x for end in accumulate(width + 2 for width in self._widths))
            self.action_move(y - 1 - self.row, column - self.column)

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        row, style = top + y - 1, self.get_component_rich_style
        if not self.fields or (y and row >= self.row_count):
            return Strip.blank(self.size.width, self.rich_style)
        base = style("grid--row" if row == self.row else "grid--stripe") if row == self.row or row % 2 else None
        base = self.rich_style + (base if y else style("grid--header"))
        cells, segments = self.cells(row), []
        for column, (field, width) in enumerate(zip(self.fields, self._widths, strict=True)):
            end, own = " ", base
            if not y:
                text = printable(field.name)
                end = "▴▾"[self.arrangement.is_descending] if self.arrangement.sort == field.name else " "
                own += style("grid--header-cursor", partial=True) if column == self.column else None
            else:
                text = cells[1][column] if cells else "…"
                if (row, column) == (self.row, self.column) and self.has_focus:
                    own += style("grid--cursor")
                elif not cells or cells[0][column] is None:
                    own += style("grid--faint", partial=True)
                elif field.name in self.ids:
                    own += style("grid--id", partial=True)
            segments.append(Segment(f" {fit(text, width, right=field.is_number)}{end}", own))
        return Strip(segments).crop_extend(left, left + self.size.width, base)

    def _changed(self) -> None:
        self.refresh()
        self.post_message(self.Moved())
