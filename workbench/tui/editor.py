"""The SQL editor, with a list of the words that fit what is being typed."""

from typing import ClassVar

from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.theme import Theme
from textual.widgets import Static, TextArea
from textual.widgets.text_area import TextAreaTheme

from workbench.browse.completion import Vocabulary, Word, spelled_like
from workbench.tui.text import fit, line
from workbench.tui.themes import BASELINE_COLOUR, series_colour
from workbench.words import printable

_SHOWN = 7
_NAME_CELLS, _DETAIL_CELLS = 26, 34


class Completions(Static):
    """Floats under the cursor, and never takes the focus."""

    def show(self, words: list[Word], chosen: int) -> None:
        """The few words around the chosen one."""
        top = max(min(chosen - _SHOWN // 2, len(words) - _SHOWN), 0)
        width = min(max(len(word.text) for word in words), _NAME_CELLS)
        lines = []
        for place, word in enumerate(words[top : top + _SHOWN], top):
            about = printable(f"{word.kind}  {word.detail[:200]}".replace("`", ""))
            name, about = f" {fit(printable(word.text), width)}  ", fit(about, _DETAIL_CELLS) + " "
            lines.append(
                line(name + about, "reverse $text-primary") if place == chosen else line(name) + line(about, "dim")
            )
        self.update(Content("\n").join(lines))
        self.border_subtitle = f"tab · {chosen + 1} of {len(words):,}"


class Editor(TextArea):
    """Its owner mounts `completions` beside it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete", tooltip="Take the marked word"),
        Binding("down", "mark(1)", show=False, priority=True),
        Binding("up", "mark(-1)", show=False, priority=True),
        Binding("enter", "take", show=False, priority=True),
        Binding("escape", "close", show=False, priority=True),
    ]

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.completions = Completions()
        self._typed, self._marked = "", 0
        self._words: list[Word] = []
        # Where the cursor was when the list was made. Enter starts a line unless the user has moved in the list.
        self._typed_to, self._has_moved = (0, 0), False
        super().__init__(language="sql", show_line_numbers=True, highlight_cursor_line=False, classes="panel")
        self.placeholder = "SELECT * FROM people"
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._recolour())
        self._recolour()

    def learn(self, vocabulary: Vocabulary) -> None:
        """Take the words to offer, which may come after the first keys."""
        self.vocabulary = vocabulary
        if self.has_focus and self.cursor_location == self._typed_to:
            self._list(is_asked=False)

    def on_key(self, event: events.Key) -> None:
        if event.is_printable or (event.key == "backspace" and self._words):
            # Once the key has had its effect.
            self.call_later(self._list, is_asked=False)

    def on_text_area_selection_changed(self) -> None:
        if self._words:
            self.call_later(self._close_if_left)

    def on_blur(self) -> None:
        self.action_close()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("mark", "close", "take"):
            return bool(self._words) and (action != "take" or self._has_moved)
        return True

    def action_complete(self) -> None:
        """Tab never leaves the editor, where the next letters would be taken for commands."""
        if not self._words:
            self._list(is_asked=True)
        if self._words:
            self.action_take()

    def action_take(self) -> None:
        row, column = self.cursor_location
        text = spelled_like(self._words[self._marked], self._typed)
        self.replace(text, (row, column - len(self._typed)), (row, column), maintain_selection_offset=False)
        self.action_close()

    def action_mark(self, step: int) -> None:
        self._marked, self._has_moved = (self._marked + step) % len(self._words), True
        self.completions.show(self._words, self._marked)

    def action_close(self) -> None:
        self._words, self.completions.display = [], False

    def _close_if_left(self) -> None:
        if self.cursor_location != self._typed_to:
            self.action_close()

    def _list(self, *, is_asked: bool) -> None:
        """Unasked, the list waits for two letters or a dot, and stays away from a word that is whole."""
        before = self.get_text_range((0, 0), self.cursor_location)
        self._typed_to = self.cursor_location
        typed, words = self.vocabulary.complete(before, self.text)
        is_whole = any(word.text.lower() == typed.lower() for word in words)
        is_early = len(typed) < 2 and not before.endswith(f".{typed}")
        if not words or (not is_asked and (is_whole or is_early)):
            self.action_close()
            return
        self._typed, self._words, self._marked = typed, words, 0
        self._has_moved = False
        self.completions.show(words, 0)
        self.completions.absolute_offset = self.cursor_screen_offset + (-len(typed) - 2, 1)  # noqa: RUF005
        self.completions.display = True

    def _recolour(self) -> None:
        theme = self.app.current_theme
        self.register_theme(_syntax_theme(theme))
        self.theme = theme.name


def _syntax_theme(theme: Theme) -> TextAreaTheme:
    def coloured(index: int, *, bold: bool = False) -> Style:
        return Style(color=series_colour(index, theme), bold=bold)

    styles = {
        **dict.fromkeys(("keyword", "keyword.operator", "conditional", "attribute"), coloured(3, bold=True)),
        **dict.fromkeys(("function.call", "type", "type.builtin"), coloured(0)),
        **dict.fromkeys(("number", "float", "boolean"), coloured(1)),
        "string": coloured(2),
        "comment": Style(color=BASELINE_COLOUR, italic=True),
    }
    return TextAreaTheme(theme.name, syntax_styles=styles)
