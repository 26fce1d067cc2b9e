"""A pane with a list on the left, and what is chosen in it on the right."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from workbench.tui.panes import Pane
from workbench.tui.text import line

Entry = TypeVar("Entry")


class Listing(OptionList):
    """A list that also moves by `j` and `k`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Open"),
        Binding("right,l", "select", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]


def heading(text: str) -> Option:
    """A line that the cursor skips."""
    return Option(line(text, "bold $text-secondary"), disabled=True)


class Browser(Pane, Generic[Entry]):
    """In a narrow terminal the list gives way while the focus is on the right."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "List", tooltip="Back to the list")]

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="browser")
        self.listing = Listing(classes="panel")
        self.entries: dict[str, Entry] = {}
        # The key of what is shown, or of what to show once it is listed.
        self.chosen: str | None = None

    def display_entry(self, entry: Entry) -> None:
        """Show an entry on the right."""
        raise NotImplementedError

    def enter_entry(self) -> None:
        """Give the focus to what is shown on the right."""
        raise NotImplementedError

    def fill(self, groups: Iterable[tuple[str, Sequence[tuple[str, Content, Entry]]]]) -> None:
        """List entries under headings, each with its key and its label."""
        options, self.entries = [], {}
        for title, members in groups:
            options += [heading(title)] if title and members else []
            options += [Option(label, id=key) for key, label, _ in members]
            self.entries |= {key: entry for key, _, entry in members}
        self.listing.set_options(options)
        if self.entries:
            self.choose(self.chosen if self.chosen in self.entries else next(iter(self.entries)))

    def choose(self, key: str) -> None:
        """Show an entry, now or once it is listed."""
        self.chosen = key
        if key in self.entries:
            with self.listing.prevent(OptionList.OptionHighlighted):
                self.listing.highlighted = self.listing.get_option_index(key)
            self.display_entry(self.entries[key])

    def open(self, key: str) -> None:
        """Show an entry, and give it the focus."""
        self.choose(key)
        self.enter_entry()

    def enter(self) -> None:
        self.action_leave()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "leave" or not (self.listing.has_focus or self.has_class("-empty"))

    def action_leave(self) -> None:
        self.remove_class("-inside")
        self.screen.set_focus(self.listing)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.set_class(self.screen.focused is not self.listing, "-inside")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self.listing:
            self._follow_highlight()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self.listing:
            self._follow_highlight()
            self.enter_entry()

    def _follow_highlight(self) -> None:
        option = self.listing.highlighted_option
        if option and option.id and option.id != self.chosen:
            self.choose(option.id)
