"""The SQL editor, which completes the names of tables and columns."""

import re
from typing import ClassVar

from rich.style import Style
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.theme import Theme
from textual.widgets import TextArea
from textual.widgets.text_area import TextAreaTheme

from workbench.tui.text import line
from workbench.tui.themes import BASELINE_COLOUR, series_colour

_WORD_AT_END = re.compile(r"[^\W\d][\w.]*$")
_BEFORE_TABLE = re.compile(r"\b(from|join|describe|summarize)\s+$", re.IGNORECASE)


class Editor(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete", tooltip="Complete the name. Again, for the next that fits")
    ]

    def __init__(self) -> None:
        # Each table's columns.
        self.names: dict[str, list[str]] = {}
        self._matches: list[str] = []
        # Where the last completion began and ended, which a second Tab replaces.
        self._completed: tuple[tuple[int, int], tuple[int, int], str] | None = None
        super().__init__(language="sql", show_line_numbers=True, highlight_cursor_line=False, classes="panel")
        self.placeholder = "SELECT * FROM people"
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._recolour())
        self._recolour()

    def learn(self, names: dict[str, list[str]]) -> None:
        self.names = names
        self._hint()

    def on_text_area_selection_changed(self) -> None:
        self._hint()

    def action_complete(self) -> None:
        row, column = end = self.cursor_location
        if self._completed and self._is_cycling():
            start, self._matches = self._completed[0], [*self._matches[1:], self._matches[0]]
        else:
            typed, self._matches = self._candidates()
            # Tab never leaves the editor, where the next letters would be taken for commands.
            if not self._matches:
                return
            start = (row, column - len(typed))
        self.replace(self._matches[0], start, end, maintain_selection_offset=False)
        self._completed = (start, self.cursor_location, self.text)

    def _is_cycling(self) -> bool:
        return bool(self._completed and self._completed[1:] == (self.cursor_location, self.text))

    def _candidates(self) -> tuple[str, list[str]]:
        """What is typed of a name, and the names that start so: first the columns of the tables in the query."""
        row, column = self.cursor_location
        before = self.document[row][max(column - 200, 0) : column]
        if not (word := _WORD_AT_END.search(before)):
            return "", []
        typed, tables = word[0], list(self.names)
        mentioned = set(re.findall(r"[\w.]+", self.text.lower()))
        used = [table for table in tables if table.lower() in mentioned]
        columns = [name for table in used or tables for name in self.names[table]]
        if _BEFORE_TABLE.search(before[: word.start()]):
            names = tables
        elif "." in typed and not any(table.startswith(typed.lower()) for table in tables):
            typed, names = typed.rpartition(".")[2], columns
        else:
            names = [*columns, *tables]
        start = typed.lower()
        return typed, [
            name for name in dict.fromkeys(names) if name.lower().lstrip('"').startswith(start) and name != typed
        ]

    def _hint(self) -> None:
        matches = self._matches if self._is_cycling() else self._candidates()[1]
        self.border_subtitle = (
            Content("  ")
            .join(line(name, "dim" if index else "bold $text-accent") for index, name in enumerate(matches[:12]))
            .truncate(max(self.size.width - 4, 1), ellipsis=True)
        )
        self.refresh_bindings()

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
