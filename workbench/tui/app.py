"""The application: the panes, the keys that work everywhere, and noticing changes to the file."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.command import Provider
from textual.containers import Container
from textual.events import Event, Key, Paste
from textual.filter import LineFilter
from textual.screen import Screen

from workbench.browse.shared_connection import CancellableTask
from workbench.store.database import Database
from workbench.tui.ascii import KEY_NAMES, PlainAscii
from workbench.tui.chrome import Activity, Hints, Tabs
from workbench.tui.panes import KEYS, Pane, new_pane
from workbench.tui.text import WithoutControls
from workbench.tui.themes import DARK, LIGHT
from workbench.tui.typeahead import Typeahead
from workbench.tui.working import Bench

if TYPE_CHECKING:
    from workbench.api.status import Status
    from workbench.browse.background import Job
    from workbench.browse.first_look import FirstLook


def _places() -> type[Provider]:
    from workbench.tui.commands import Places

    return Places


class Workbench(Bench):
    """The whole interface, on one file."""

    TITLE = "workbench"
    COMMANDS = App.COMMANDS | {_places}
    CSS_PATH: ClassVar[Any] = sorted((Path(__file__).parent / "styles").glob("*.tcss"))
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Bench.CANCEL,
        Binding("ctrl+p", "command_palette", "Commands", priority=True, tooltip="Find any command, table or run"),
        Binding("question_mark", "help", "Help"),
        Binding("colon", "command_palette", show=False),
        *(Binding(key, f"pane('{name}')", f"Go to {name}", show=False) for name, key in KEYS.items()),
        Binding("L", "switch_theme", "Switch between light and dark", show=False),
        Binding("q", "quit", "Quit", show=False),
    ]

    def __init__(
        self,
        database: Database,
        first_look: FirstLook[Status] | None = None,
        *,
        is_light: bool = False,
        is_ascii: bool = False,
        file: Path | None = None,
    ) -> None:
        """With a `file` to import, or with no database yet, it starts on Import."""
        super().__init__(database, first_look)
        self._file, self._is_ascii = file, is_ascii
        if file or not database.path.exists():
            self.pane_name = "Import"
        self.panes = {self.pane_name: new_pane(self.pane_name)}
        self.animation_level = "none"
        self._stamp = self.database.stamp()
        self._guards = [WithoutControls(), *[PlainAscii()] * is_ascii]
        self.typeahead = Typeahead(self)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = "ansi-dark" if self.no_color else (LIGHT if is_light else DARK).name
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.theme

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would read every style sheet twice at the start, since the theme is not its own."""
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def compose(self) -> ComposeResult:
        yield Tabs()
        yield Container(*self.panes.values(), id="panes")
        yield Activity()
        yield Hints()

    async def on_event(self, event: Event) -> None:
        is_typed = isinstance(event, Key | Paste) and not event.is_forwarded
        # Keys that were typed ahead can outlast the last screen.
        if not (is_typed and (not self.screen_stack or self.typeahead.holds_back(event))):
            await super().on_event(event)

    def on_mount(self) -> None:
        self._keys = asyncio.create_task(self._begin())
        self.set_interval(0.5, self.look_for_changes)

    async def _begin(self) -> None:
        """Keys that were typed early wait for the first pane."""
        is_shown = asyncio.Event()

        async def show() -> None:
            await (self.open_entry("Import", str(self._file)) if self._file else self.action_pane(self.pane_name))
            is_shown.set()

        self.call_after_refresh(show)
        await is_shown.wait()
        await self.typeahead.run()

    def on_unmount(self) -> None:
        self._keys.cancel()
        self.stop_work()

    def stop_work(self) -> None:
        """Cancel every query, and return once every child process is gone."""
        for task in list(self.tasks):
            task.cancel()
        for job in list(self.jobs):
            job.stop()

    def look_for_changes(self) -> None:
        """Reload the pane in sight if the file has changed, and the others once they are shown."""
        if (stamp := self.database.stamp()) != self._stamp:
            self._stamp = stamp
            for pane in self.panes.values():
                pane.is_outdated = True
            self._update(self.panes[self.pane_name])

    async def action_pane(self, name: str) -> Any:
        main = self.screen_stack[0]
        while self.screen is not main:
            await self.pop_screen()
        await self._mounted(name)
        self.pane_name = name
        for other, pane in self.panes.items():
            pane.display = other == name
        main.query_one(Tabs).refresh()
        self._update(self.panes[name])
        self.panes[name].arrive()
        return self.panes[name]

    def open_profile(self, column: str, id_: object) -> None:
        """Show the person or item that a column of this name holds."""
        from workbench.browse.profiles import id_columns
        from workbench.tui.profile import ProfileScreen

        if id_ is not None:
            self.push_screen(ProfileScreen(id_columns()[column], str(id_)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.jobs or self.tasks) if action == "cancel" else True

    def action_cancel(self) -> None:
        """The queries of what is on screen first, since the user is waiting for those. Then the newest job."""
        place = self.screen if self.screen.is_modal else self.panes[self.pane_name]
        in_view = [task for task, part in self.tasks.items() if place in part.ancestors_with_self]
        chosen: list[CancellableTask | Job[Any]] = [*in_view] or [*[*self.jobs][-1:]] or [*self.tasks]
        for work in chosen:
            work.cancel()

    async def action_quit(self) -> None:
        from workbench.tui.dialogs import Confirm

        losses = [pane.unsaved for pane in self.panes.values() if pane.unsaved]
        if self.jobs:
            losses.append(f"{', '.join(self.jobs.values())} is still running, and would be cancelled.")
        if losses:
            question = f"{' '.join(losses)} Quit anyway?"
            self.push_screen(Confirm("Quit", question), lambda is_sure: self.exit() if is_sure else None)
        else:
            self.exit()

    def action_switch_theme(self) -> None:
        if not self.no_color:
            self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        from workbench.tui.commands import help_page

        self.push_screen(help_page(self, self.panes[self.pane_name].HELP))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from workbench.tui.commands import commands

        return commands(self, screen)

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding)
        return KEY_NAMES.get(shown, shown) if self._is_ascii else shown

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*self._guards, *super().get_line_filters()]

    async def _mounted(self, name: str) -> Pane:
        if name not in self.panes:
            pane = self.panes[name] = new_pane(name)
            pane.display = False
            await self.screen_stack[0].query_one("#panes").mount(pane)
        return self.panes[name]

    async def prepare(self, name: str) -> None:
        """Mount and load a pane out of sight."""
        self._update(await self._mounted(name))

    def _update(self, pane: Pane) -> None:
        if pane.is_outdated:
            pane.is_outdated = False
            pane.reload()
