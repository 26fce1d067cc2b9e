"""The SQL editor above its result."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from workbench.browse.paging import Source
from workbench.browse.suggestions import sql_names, statement_at
from workbench.errors import WorkbenchError
from workbench.querying.history import recall, remember
from workbench.querying.named_queries import parse_named_query
from workbench.tui.dialogs import Choice
from workbench.tui.editor import Editor
from workbench.tui.grid.table import Table
from workbench.tui.panes import Pane
from workbench.tui.saving import save_view


class SQL(Pane):
    HELP = (
        "`ctrl+r` runs the selection, or else the statement at the cursor. As with `workbench query`, it can read "
        "this file and nothing else. `esc` goes between the editor and the result."
    )
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "run", "Run", tooltip="Run the query"),
        Binding("escape", "switch", "Switch", tooltip="Go between the editor and the result"),
        Binding("ctrl+o", "history", "History", tooltip="Open an earlier query"),
        Binding("ctrl+t", "save", "Save view", tooltip="Save the query as a view"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.editor = Editor()
        self.table = Table(placeholder="Write a query and press `ctrl+r`. `tab` completes names.")
        self.editor.border_title, self.table.border_title = "Query", "Result"

    def compose(self) -> ComposeResult:
        yield self.editor
        yield self.table

    def enter(self) -> None:
        self.screen.set_focus(self.editor)

    def open(self, sql: str) -> None:
        """Put `sql` in the editor, where undo brings back what was there."""
        self.editor.replace(sql, (0, 0), self.editor.document.end, maintain_selection_offset=False)
        self.enter()

    def reload(self) -> None:
        if self.bench.database.path.exists():
            self.load(partial(sql_names, self.bench.database), self.editor.learn)

    def action_switch(self) -> None:
        self.screen.set_focus(self.table.grid if self.editor.has_focus else self.editor)

    def action_run(self) -> None:
        sql = self._statement()
        try:
            self.table.show(Source(sql, parse_named_query("query", sql).defaults))
        except WorkbenchError as error:
            self.table.say(str(error), is_error=True)
        if sql and self.bench.database.path.exists():
            # Where the folder is read-only, queries still run.
            self.load(partial(remember, self.bench.database, sql), lambda _: None, lambda _: None, group=sql)

    def action_history(self) -> None:
        def offer(queries: list[str]) -> None:
            if queries:
                self.app.push_screen(
                    Choice("History", queries), lambda chosen: self.open(chosen[0]) if chosen else None
                )
            else:
                self.bench.tell("No query has been run on this file yet.")

        self.load(partial(recall, self.bench.database), offer, group="history")

    def action_save(self) -> None:
        save_view(self.bench, self._statement())

    def _statement(self) -> str:
        editor = self.editor
        offset = len(editor.get_text_range((0, 0), editor.cursor_location))
        return editor.selected_text.strip() or statement_at(editor.text, offset)
