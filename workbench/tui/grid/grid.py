"""Draws the rows in view, and no others, from whichever pages it has been given."""

from collections.abc import Collection, Iterable, Sequence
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
from workbench.browse.paging import CELL_CHARACTERS, PAGE_ROWS, Row
from workbench.render.cells import readable
from workbench.tui.text import fit
from workbench.words import printable

_WIDEST = 40
_FAR = 10**18
# What DuckDB's bar() draws with.
_BARS = tuple("█▉▊▋▌▍▎▏")


class RowGrid(ScrollView, can_focus=True):
    """Columns are known by their place in `fields`, whether they are hidden, frozen or neither."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"grid--{part}" for part in ("header", "header-cursor", "row", "cursor", "faint", "id", "stripe", "bar")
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
        Binding("minus", "hide", "Hide this column", show=False),
        Binding("plus", "unhide", "Show the hidden columns", show=False),
        Binding("exclamation_mark", "freeze", "Freeze this column at the left, or free it", show=False),
        Binding("underscore", "widen", "Widen this column to fit its text, or narrow it again", show=False),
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
        self.hidden: set[int] = set()
        self._frozen: list[int] = []
        self._widened: set[int] = set()
        # The width of each column's longest text.
        self._longest: list[int] = []

    @property
    def shown(self) -> list[int]:
        """The columns that are not hidden, from left to right."""
        every = dict.fromkeys([*self._frozen, *range(len(self.fields))])
        return [column for column in every if column not in self.hidden]

    def reset(self, fields: Sequence[Field], *, keep_place: bool = False) -> None:
        """Forget the pages. The same fields keep their layout."""
        if list(fields) != list(self.fields):
            self.column, self.hidden, self._frozen, self._widened = 0, set(), [], set()
        if not keep_place:
            self.row = self.row_count = 0
            self.scroll_to(None if self.column else 0, 0, animate=False, immediate=True)
        self.fields, self.pages = fields, {}
        self._longest = [cell_len(printable(field.name)) for field in fields]
        self.set_count(self.row_count)

    def add_page(self, page: int, rows: list[Row]) -> None:
        """Take a page of rows, and make room for their text."""
        columns = []
        for column, cells in enumerate(zip(*rows, strict=True)):
            texts = ["∅" if cell is None else printable(cell) for cell in readable(self.fields[column].heading, cells)]
            self._longest[column] = max(self._longest[column], *map(cell_len, texts))
            columns.append(texts)
        # Only the pages near this one are kept, so that memory does not grow with scrolling.
        self.pages = {other: kept for other, kept in self.pages.items() if abs(other - page) < 8}
        self.pages[page] = list(zip(rows, zip(*columns, strict=True), strict=True))
        self.set_count(max(self.row_count, page * PAGE_ROWS + len(rows) if rows else 0))

    def set_count(self, count: int) -> None:
        """Say how many rows there are to scroll through."""
        self.row_count, self.row = count, max(min(self.row, count - 1), 0)
        self.virtual_size = Size(self._span(self.shown), count + 1)
        self._changed()

    def cells(self, row: int) -> tuple[Row, tuple[str, ...]] | None:
        """A row as it is and as it is shown, if its page is here."""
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
        shown, covered = self.shown, self._frozen_width()
        place = max(min(shown.index(self.column) + right, len(shown) - 1), 0)
        self.column = shown[place]
        left, width = self._span(shown[:place]) - covered, covered + self._span([self.column])
        if left < 0:
            left, width = self.scroll_offset.x if abs(right) < _FAR else 0, 1
        # The frozen columns cover the left of the view, as the header covers its first line.
        cell = Region(left, self.row, min(width, self.size.width - 1), 2)
        self.scroll_to_region(cell, animate=False, immediate=True, force=True)
        self._changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "hide":
            return len(self.shown) > 1
        return bool(self.hidden) if action == "unhide" else bool(self.fields)

    def action_hide(self) -> None:
        place = self.shown.index(self.column)
        self.hidden.add(self.column)
        self.column = self.shown[min(place, len(self.shown) - 1)]
        self._laid_out()

    def action_unhide(self) -> None:
        self.hidden.clear()
        self._laid_out()

    def action_freeze(self) -> None:
        self._frozen.remove(self.column) if self.column in self._frozen else self._frozen.append(self.column)
        self._laid_out()

    def action_widen(self) -> None:
        self._widened ^= {self.column}
        self._laid_out()

    def action_turn(self, direction: int) -> None:
        self.action_move(direction * max(self.size.height - 2, 1), 0)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._changed()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y:
            x = offset.x + (0 if offset.x < self._frozen_width() else self.scroll_offset.x)
            shown = self.shown
            place = sum(self._span(shown[: place + 1]) <= x for place in range(len(shown)))
            right = place - shown.index(self.column) if shown else 0
            self.action_move(offset.y + self.scroll_offset.y - 1 - self.row, right)

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        row, style = top + y - 1, self.get_component_rich_style
        if not self.fields or (y and row >= self.row_count):
            return Strip.blank(self.size.width, self.rich_style)
        base = style("grid--row" if row == self.row else "grid--stripe") if row == self.row or row % 2 else None
        base = self.rich_style + (base if y else style("grid--header"))
        cells, segments = self.cells(row), []
        for column in self.shown:
            field, end, own = self.fields[column], " ", base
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
                elif text.startswith(_BARS):
                    own += style("grid--bar", partial=True)
            segments.append(Segment(f" {fit(text, self._width(column), right=field.is_number)}{end}", own))
        strip, covered = Strip(segments), self._frozen_width()
        rest = strip.crop_extend(left + covered, left + self.size.width, base)
        if not covered:
            return rest
        edge = Strip([Segment("│", base + style("grid--faint", partial=True))])
        return Strip.join([strip.crop(0, covered), edge, rest.crop(1)])

    def _width(self, column: int) -> int:
        usual = _WIDEST if len(self.fields) > 2 else 120
        return min(self._longest[column], CELL_CHARACTERS if column in self._widened else usual)

    def _span(self, columns: Iterable[int]) -> int:
        return sum(self._width(column) + 2 for column in columns)

    def _frozen_width(self) -> int:
        """Frozen columns that would leave no room for the others scroll with them."""
        width = self._span(column for column in self._frozen if column not in self.hidden)
        return width if width < self.size.width - 10 else 0

    def _laid_out(self) -> None:
        self.set_count(self.row_count)
        self.action_move(0, 0)
        self.refresh_bindings()

    def _changed(self) -> None:
        self.refresh()
        self.post_message(self.Moved())
