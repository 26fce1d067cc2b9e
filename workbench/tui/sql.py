"""The SQL editor above its result, with the catalogue beside them."""

from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import ScrollableContainer, Vertical
from textual.timer import Timer
from textual.widgets import Static

from workbench.browse.completion import Vocabulary, vocabulary_of
from workbench.browse.paging import Source
from workbench.browse.query_plans import asks_for_plan, plan_of
from workbench.browse.suggestions import statement_at
from workbench.errors import WorkbenchError
from workbench.querying.history import load_draft, recall, remember, save_draft
from workbench.querying.named_queries import parse_named_query
from workbench.tui.catalogue import Catalogue
from workbench.tui.dialogs import Choice
from workbench.tui.editor import Editor
from workbench.tui.grid.table import Table
from workbench.tui.panes import Pane
from workbench.tui.saving import save_view
from workbench.tui.text import plain

_SAVE_SECONDS = 0.3


class SQL(Pane):
    """What the editor holds is saved as it is typed, and comes back at the next start."""

    HELP = (
        "`ctrl+r` runs the selection, or else the statement at the cursor. As with `workbench query`, it can read "
        "this file and nothing else. `esc` goes between the editor and the result. What you type is kept for next time."
    )
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "run", "Run", tooltip="Run the query"),
        Binding("escape", "switch", "Switch", tooltip="Go between the editor and the result"),
        Binding("ctrl+g", "catalogue", "Catalogue", tooltip="Go between the editor and the catalogue"),
        Binding("ctrl+o", "history", "History", tooltip="Open an earlier query"),
        Binding("ctrl+l", "run(True)", "Explain", show=False, tooltip="Explain: show the query's plan"),
        Binding("ctrl+t", "save", "Save view", show=False, tooltip="Save the query as a view"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.editor, self.catalogue = Editor(), Catalogue()
        self.table = Table(
            placeholder="Write a query and press `ctrl+r`. `tab` completes a word.\n\n"
            "`ctrl+l` shows the query's plan, and `ctrl+t` saves it as a view."
        )
        self._plan = Static()
        self._plan_frame = ScrollableContainer(self._plan, id="plan", classes="panel")
        self.editor.border_title, self.table.border_title, self._plan_frame.border_title = "Query", "Result", "Plan"
        self._saved = ""
        self._saving: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.catalogue
        yield Vertical(self.editor, self.table, self._plan_frame)
        yield self.editor.completions

    def on_mount(self) -> None:
        with suppress(OSError):
            self._saved = self.editor.text = load_draft(self.bench.database)
            self.editor.move_cursor(self.editor.document.end)

    def on_unmount(self) -> None:
        self._save_draft()

    def on_text_area_changed(self) -> None:
        self._saving = self._saving or self.set_timer(_SAVE_SECONDS, self._save_draft)

    def on_catalogue_picked(self, event: Catalogue.Picked) -> None:
        self.editor.insert(event.text, maintain_selection_offset=False)
        self.enter()

    def on_descendant_focus(self) -> None:
        self.set_class(self.catalogue.listing.has_focus, "-browsing")

    def enter(self) -> None:
        self.screen.set_focus(self.editor)

    def open(self, sql: str) -> None:
        """Put `sql` in the editor, where undo brings back what was there."""
        self.editor.replace(sql, (0, 0), self.editor.document.end, maintain_selection_offset=False)
        self.enter()

    def reload(self) -> None:
        if self.bench.database.path.exists():
            self.load(partial(vocabulary_of, self.bench.database), self._learn)

    def action_switch(self) -> None:
        result = self._plan_frame if self.has_class("-planned") else self.table.grid
        self.screen.set_focus(result if self.editor.has_focus else self.editor)

    def action_catalogue(self) -> None:
        self.add_class("-browsing")
        self.screen.set_focus(self.editor if self.catalogue.listing.has_focus else self.catalogue.listing)

    def action_run(self, is_for_plan: bool = False) -> None:
        sql = self._statement()
        self.editor.action_close()
        self.workers.cancel_group(self, "plan")
        self._show_plan(None)
        try:
            source = Source(sql, parse_named_query("query", sql).defaults)
        except WorkbenchError as error:
            self.table.say(str(error), is_error=True)
        else:
            if is_for_plan or asks_for_plan(sql):
                self.table.say("")
                work = partial(plan_of, self.bench.database, source)
                self.load(work, self._show_plan, partial(self.table.say, is_error=True), group="plan")
            else:
                self.table.show(source)
        if sql and self.bench.database.path.exists():
            # Where the folder is read-only, queries still run.
            with suppress(OSError):
                remember(self.bench.database, sql)

    def action_history(self) -> None:
        def offer(queries: list[str]) -> None:
            if others := [each for each in queries if each.strip() != self.editor.text.strip()]:
                self.app.push_screen(Choice("History", others), lambda chosen: self.open(chosen[0]) if chosen else None)
            else:
                self.bench.tell("No other query has been run on this file yet.")

        self._save_draft()
        self.load(partial(recall, self.bench.database), offer, group="history")

    def action_save(self) -> None:
        save_view(self.bench, self._statement())

    def _learn(self, vocabulary: Vocabulary) -> None:
        self.editor.learn(vocabulary)
        self.catalogue.show(vocabulary.catalogue)

    def _show_plan(self, plan: str | None) -> None:
        is_on_result = self.screen.focused in (self.table.grid, self._plan_frame)
        self._plan.update(plain(plan or ""))
        self._plan_frame.scroll_home(animate=False)
        self.set_class(plan is not None, "-planned")
        if is_on_result:
            self.screen.set_focus(self.table.grid if plan is None else self._plan_frame)

    def _save_draft(self) -> None:
        self._saving = None
        if self.editor.text != self._saved and self.bench.database.path.exists():
            with suppress(OSError):
                save_draft(self.bench.database, self.editor.text)
                self._saved = self.editor.text

    def _statement(self) -> str:
        editor = self.editor
        offset = len(editor.get_text_range((0, 0), editor.cursor_location))
        return editor.selected_text.strip() or statement_at(editor.text, offset)
