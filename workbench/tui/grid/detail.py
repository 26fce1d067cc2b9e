"""One row, a column to a line, with the whole of the chosen value below."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from workbench.browse.paging import CELL_CHARACTERS, Row
from workbench.browse.profiles import id_columns
from workbench.tui.dialogs import Dialog
from workbench.tui.grid.grid import RowGrid
from workbench.tui.text import fit, line, plain, prose
from workbench.words import printable

_MOST_CHARACTERS = 20_000


class RowDetail(Dialog[None]):
    """It has the hidden columns too, and numbers unrounded."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "profile", "Profile"), Binding("y", "copy", "Copy")]

    def __init__(self, grid: RowGrid, row: Row, meanings: Mapping[str, str]) -> None:
        super().__init__(f"Row {grid.row + 1:,}")
        self._fields, self._row, self._column, self._meanings = grid.fields, row, grid.column, meanings

    def body(self) -> ComposeResult:
        width = min(max(len(field.name) for field in self._fields), 26)
        yield OptionList(
            *(
                Content.assemble(
                    (fit(printable(field.name), width) + "  ", "dim"),
                    line("∅" if cell is None else str(cell)[:CELL_CHARACTERS]),
                )
                for field, cell in zip(self._fields, self._row, strict=True)
            )
        )
        with VerticalScroll(id="value"):
            yield Static()

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._column

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._column = event.option_index
        cell = self._row[self._column]
        text = "No value." if cell is None else str(cell)
        rest = len(text) - _MOST_CHARACTERS
        more = plain(f"\n… and {rest:,} more characters. Export the rows to see them." if rest > 0 else "", "dim")
        if meaning := self._meanings.get(self._fields[self._column].name):
            more += prose(f"\n{meaning}").stylize_before("dim")
        self.query_one("#value Static", Static).update(plain(text[:_MOST_CHARACTERS]) + more)
        self.query_one("#value").border_title = line(self._fields[self._column].type.lower())
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "profile" or self._fields[self._column].name in id_columns()

    def action_profile(self) -> None:
        self.dismiss()
        self.bench.open_profile(self._fields[self._column].name, self._row[self._column])

    def action_copy(self) -> None:
        cell = self._row[self._column]
        self.bench.copy("" if cell is None else str(cell))
