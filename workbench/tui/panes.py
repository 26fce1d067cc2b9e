"""The panes, and what they have in common."""

from importlib import import_module

from textual.containers import Container
from textual.widgets import Static

from workbench.tui.text import prose
from workbench.tui.working import Part

# Each pane's class has its name, in a module that is loaded when the pane is first shown.
PANES = {
    "Overview": "overview",
    "Data": "data",
    "Analyses": "analyses",
    "Results": "results",
    "Seeding": "seeding",
    "SQL": "sql",
    "Network": "network",
    "Import": "importing.pane",
}
KEYS = {name: "I" if name == "Import" else str(place) for place, name in enumerate(PANES, 1)}


class Notice(Static, can_focus=True):
    """What a pane says when it has nothing to show."""

    DEFAULT_CLASSES = "notice panel"


class Pane(Container, Part):
    """What a tab leads to. It is mounted when it is first shown, and reloaded when the file has changed."""

    HELP = ""
    # Whether the file may have changed since the pane last read it.
    is_outdated = True

    @property
    def unsaved(self) -> str:
        """A sentence on the work that quitting would lose, if there is any."""
        return ""

    def say(self, message: str) -> None:
        """Show a message in place of the pane's parts."""
        self.query_one(Notice).update(prose(message))
        self.add_class("-empty")
        self._refocus()

    def unsay(self) -> None:
        """Show the pane's parts again."""
        self.remove_class("-empty")
        self._refocus()

    def _refocus(self) -> None:
        if self.display and (self.has_class("-empty") or isinstance(self.screen.focused, Notice | None)):
            self.arrive()

    def arrive(self) -> None:
        """Give the focus to the message if there is one, or else to the pane's first part."""
        self.screen.set_focus(self.query_one(Notice)) if self.has_class("-empty") else self.enter()

    def reload(self) -> None:
        """Read the file again, keeping the user's place."""

    def enter(self) -> None:
        """Take the focus."""


def new_pane(name: str) -> Pane:
    """Load a pane's module, and make the pane."""
    pane: Pane = getattr(import_module(f"workbench.tui.{PANES[name]}"), name)(id=PANES[name].partition(".")[0])
    return pane
