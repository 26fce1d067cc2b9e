"""One person or item: their traits, and each kind of row that the file holds on them."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from workbench.browse.profiles import Kind, Profile, profile_of
from workbench.tui.dialogs import FullDialog
from workbench.tui.grid.parts import Parts
from workbench.tui.text import flowed, line


class ProfileScreen(FullDialog):
    """The traits above, and a table for each kind of row."""

    AUTO_FOCUS = "RowGrid"

    def __init__(self, kind: Kind, id_: str) -> None:
        super().__init__(f"{kind.capitalize()} {id_[:200]}")
        self._kind, self._subject = kind, id_
        self._traits = Static()
        self._table = Parts()
        self._pairs: list[Content] = []

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._traits, id="traits")
        yield self._table

    def on_mount(self) -> None:
        work = partial(profile_of, self.bench.database, self._kind, self._subject)
        self.load(work, self._show, partial(self._table.say, is_error=True))

    def on_resize(self) -> None:
        self._traits.update(flowed(self._pairs, self.size.width - 10, gap=4))

    def _show(self, profile: Profile) -> None:
        self._pairs = [
            line(f"{name} ", "dim") + line(value[:200]).truncate(50, ellipsis=True)
            for name, value in profile.traits.items()
        ] or [line("No traits were imported.", "dim")]
        self.on_resize()
        if profile.parts:
            self._table.offer(profile.parts)
        else:
            self._table.say(f"The file holds nothing more on this {self._kind}.")
