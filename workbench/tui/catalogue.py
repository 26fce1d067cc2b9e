"""The tables, views and macros, beside the SQL editor."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from workbench.browse.completion import Word, spelled_like
from workbench.tui.browser import heading
from workbench.tui.text import line, prose

_GROUPS = ("Tables and views", "Latest results", "Macros")


class Catalogue(Vertical):
    """Each entry unfolds to its columns. What the marked one means shows beneath."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "insert", "Insert", priority=True, tooltip="Put this name in the query"),
        Binding("right,l,space", "unfold(True)", "Columns", priority=True, tooltip="Show the columns"),
        Binding("left,h", "unfold(False)", show=False, priority=True),
        Binding("j", "move('cursor_down')", show=False),
        Binding("k", "move('cursor_up')", show=False),
    ]

    class Picked(Message):
        """A name to put in the query."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Catalogue"
        self.listing, self._about = OptionList(), Static(classes="help")
        self._words: Sequence[Word] = ()
        self._unfolded: set[str] = set()
        # For each line but the headings, its entry and its own word, which may be a column.
        self._lines: dict[int, tuple[Word, Word]] = {}

    def compose(self) -> ComposeResult:
        yield self.listing
        yield self._about

    def show(self, words: Sequence[Word]) -> None:
        """List these, keeping the user's place."""
        marked = self._marked()
        self._words, self._lines = words, {}
        options: list[Option] = []
        for group in _GROUPS:
            members = [word for word in words if _group_of(word) == group]
            options += [heading(group)] if members else []
            for word in members:
                is_open = word.text in self._unfolded
                self._lines[len(options)] = word, word
                mark = "▾ " if is_open else "▸ " if word.columns else "  "
                options.append(Option(line(mark, "dim") + line(word.text.removeprefix("latest."))))
                for column in word.columns if is_open else ():
                    self._lines[len(options)] = word, column
                    options.append(Option(Content("    ") + line(column.text) + line(f" {column.kind}", "dim")))
        self.listing.set_options(options)
        places = [place for place, (entry, _) in self._lines.items() if marked and entry.text == marked[0].text]
        self.listing.highlighted = next(iter(places or self._lines), None)

    def on_option_list_option_highlighted(self) -> None:
        if marked := self._marked():
            self._about.update(prose(marked[1].detail))

    def on_option_list_option_selected(self) -> None:
        if marked := self._marked():
            self.action_unfold(marked[0].text not in self._unfolded) if marked[0] is marked[1] else self.action_insert()

    async def action_move(self, action: str) -> None:
        await self.listing.run_action(action)

    def action_unfold(self, is_open: bool) -> None:
        if (marked := self._marked()) and is_open != (marked[0].text in self._unfolded):
            self._unfolded ^= {marked[0].text}
            self.show(self._words)

    def action_insert(self) -> None:
        if marked := self._marked():
            self.post_message(self.Picked(spelled_like(marked[1], "")))

    def _marked(self) -> tuple[Word, Word] | None:
        return self._lines.get(self.listing.highlighted or 0)


def _group_of(word: Word) -> str | None:
    """Every run's results would double the list, and `latest` has the same columns."""
    if word.text.startswith("results."):
        return None
    return _GROUPS[2 if "macro" in word.kind else word.text.startswith("latest.")]
