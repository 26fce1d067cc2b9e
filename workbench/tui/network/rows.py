"""A narrow list beside the map: its nodes, or a plan's seeds."""

from collections.abc import Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from workbench.tui.chrome import LEADING
from workbench.tui.network.picture import Chosen
from workbench.tui.text import fit
from workbench.words import printable

_WIDEST_FIGURE, _NARROWEST_NAME = 12, 6


class Rows(Widget, can_focus=True):
    """Each row is a mark, a name and some figures. The owner keeps the cursor, so that a map can share it."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Zoom", tooltip="Zoom in on this community or person", id=LEADING),
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("g,home", "move(-1000000)", show=False),
        Binding("G,end", "move(1000000)", show=False),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self.rows: Sequence[tuple[str, ...]] = ()
        self.cursor = 0
        self._headings: tuple[str, ...] = ()
        self._marks: Sequence[tuple[str, str]] = ()
        self._first = 0

    def show(
        self, headings: tuple[str, ...], rows: Sequence[tuple[str, ...]], marks: Sequence[tuple[str, str]], cursor: int
    ) -> None:
        """`marks` has a piece of text and its style for each row."""
        self._headings, self.rows, self._marks, self.cursor = headings, rows, marks, cursor
        self.border_subtitle = f"{cursor + 1:,} of {len(rows):,}" if rows else ""
        self.refresh()

    def render(self) -> Content:
        room = max(self.size.height - 1, 1)
        self._first = max(min(self.cursor - 2 * room // 3, len(self.rows) - room), 0)
        shown = [tuple(map(printable, row)) for row in (self._headings, *self.rows[self._first : self._first + room])]
        widths = [min(max(map(cell_len, column)), _WIDEST_FIGURE) for column in zip(*shown, strict=True)][1:]
        # The first figures give way to the name.
        while widths and self.size.width - 2 - sum(widths) - len(widths) < _NARROWEST_NAME:
            widths.pop(0)

        def text(row: tuple[str, ...]) -> str:
            figures = zip(row[len(row) - len(widths) :], widths, strict=True)
            right = "".join(f" {fit(figure, width, right=True)}" for figure, width in figures)
            return fit(row[0], max(self.size.width - 2 - cell_len(right), 1)) + right if row else ""

        lines = [Content.styled(f"  {text(shown[0])}", "dim")]
        for place, row in enumerate(shown[1:], self._first):
            style = "" if place != self.cursor else "bold reverse" if self.has_focus else "bold underline"
            lines.append(Content.assemble(self._marks[place], " ", (text(row), style)))
        return Content("\n").join(lines)

    def action_enter(self) -> None:
        if self.rows:
            self.post_message(Chosen(self, self.cursor, is_entered=True))

    def action_move(self, step: int) -> None:
        if self.rows:
            self.post_message(Chosen(self, min(max(self.cursor + step, 0), len(self.rows) - 1)))

    def action_page(self, step: int) -> None:
        self.action_move(step * max(self.size.height - 1, 1))

    def on_click(self, event: events.Click) -> None:
        if (point := event.get_content_offset(self)) and point.y and self._first + point.y <= len(self.rows):
            self.post_message(Chosen(self, self._first + point.y - 1, is_entered=event.chain > 1))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
