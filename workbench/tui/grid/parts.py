"""A table that shows one of several, with their names as tabs in its border."""

from collections.abc import Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType

from workbench.browse.paging import Source
from workbench.tui.chrome import LEADING
from workbench.tui.grid.table import Table
from workbench.tui.text import tabs


class Parts(Table):
    """`t` goes on to the next table."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "turn(1)", "Table", tooltip="Next table", id=LEADING),
        Binding("T", "turn(-1)", "Previous table", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.parts: Mapping[str, Source] = {}
        self.part = ""

    def offer(self, parts: Mapping[str, Source], first: str = "") -> None:
        """Name the tables, and show `first` if it is among them."""
        self.parts, self.part = parts, first if first in parts else next(iter(parts))
        self.action_turn(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return len(self.parts) > 1 if action == "turn" else super().check_action(action, parameters)

    def action_turn(self, step: int) -> None:
        names = list(self.parts)
        self.part = names[(names.index(self.part) + step) % len(names)]
        self.show(self.parts[self.part], keep_place=True)
        self.on_resize()
        self.refresh_bindings()

    def on_resize(self) -> None:
        self.border_title = tabs(self.parts, self.part, self.size.width)
