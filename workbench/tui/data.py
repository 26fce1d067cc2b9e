"""Tables, views and named queries, each in a grid."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from workbench.browse.paging import Source
from workbench.browse.run_tables import rows_of
from workbench.querying import named_queries
from workbench.querying.catalog import Entry, list_catalog
from workbench.querying.named_queries import NamedQuery
from workbench.tui.browser import Browser
from workbench.tui.dialogs import Page, Prompt
from workbench.tui.grid.table import Table
from workbench.tui.text import line, plain, prose
from workbench.words import listed

_GROUPS = {"data": "Built in", "own": "Yours", "latest": "Latest results"}


class Data(Browser[Entry | NamedQuery]):
    """Rows are read only while the pane is in sight."""

    HELP = "Every table, view and named query. Rows are read a page at a time, so any size opens at once."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "arguments", "Parameters", tooltip="Set the named query's parameters"),
        Binding("d", "describe", "Describe", tooltip="Describe the columns"),
        Binding("o", "edit", "In SQL", tooltip="Open in the SQL editor"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.listing.border_title = "Data"
        self.table = Table()
        self._about = Static(classes="caption")
        # No rows are read while the pane is out of sight.
        self._is_put_off = False
        self._arguments: dict[str, dict[str, str]] = {}

    def compose(self) -> ComposeResult:
        yield self.listing
        yield Vertical(self.table, self._about)

    def reload(self) -> None:
        def read() -> tuple[list[Entry], list[NamedQuery]]:
            return list_catalog(self.bench.database), named_queries.list_named_queries()

        self.load(read, lambda found: self._list(*found), self.table.say)

    def display_entry(self, entry: Entry | NamedQuery) -> None:
        self._is_put_off = not self.display
        if self._is_put_off:
            return
        self.table.border_title = line(entry.name)
        self._about.update(line(entry.comment if isinstance(entry, Entry) else entry.description))
        self.refresh_bindings()
        if isinstance(entry, Entry):
            self.table.show(rows_of(entry), keep_place=True)
            return
        values = self._values(entry)
        self.table.border_title = line("  ".join([entry.name, *(f"{name}={text}" for name, text in values.items())]))
        if lacking := [each.name for each in entry.parameters if each.name not in values]:
            self.table.say(f"This query needs {listed(lacking)}. Press `a` to give it.")
        else:
            self.table.show(Source(entry.sql, values), keep_place=True)

    def enter(self) -> None:
        if self._is_put_off and self.chosen:
            self.choose(self.chosen)
        super().enter()

    def enter_entry(self) -> None:
        self.screen.set_focus(self.table.grid)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self.entries.get(self.chosen or "")
        if action == "arguments":
            return isinstance(entry, NamedQuery) and bool(entry.parameters)
        return super().check_action(action, parameters) and (action == "leave" or entry is not None)

    def action_arguments(self, index: int = 0) -> None:
        query = self.entries[self.chosen or ""]
        assert isinstance(query, NamedQuery)
        if index == len(query.parameters):
            self.display_entry(query)
            return
        parameter = query.parameters[index]

        def given(text: str | None) -> None:
            if text is not None:
                self._arguments.setdefault(query.name, {})[parameter.name] = text
                self.action_arguments(index + 1)

        self.app.push_screen(Prompt(parameter.name, parameter.help, self._values(query).get(parameter.name, "")), given)

    def action_describe(self) -> None:
        entry = self.entries[self.chosen or ""]
        if isinstance(entry, NamedQuery):
            self.app.push_screen(Page(entry.name, plain(entry.sql)))
            return
        lines = [prose(entry.comment), Content("")] if entry.comment else []
        lines += [
            Content.assemble(line(each.name, "bold"), line(f" {each.type.lower()}  ", "dim"), line(each.comment))
            for each in entry.columns
        ]
        self.app.push_screen(Page(entry.name, Content("\n").join(lines)))

    def action_edit(self) -> None:
        if self.table.rows:
            self.bench.call_later(partial(self.bench.open_entry, "SQL", self.table.as_shown().sql))

    def _values(self, query: NamedQuery) -> dict[str, str]:
        return query.defaults | self._arguments.get(query.name, {})

    def _list(self, catalog: list[Entry], queries: list[NamedQuery]) -> None:
        shown = [each for each in catalog if each.kind in ("table", "view")]
        groups: list[tuple[str, list[tuple[str, Content, Entry | NamedQuery]]]] = [
            (
                title,
                [
                    (each.name, line(" " + each.name.removeprefix("latest.")), each)
                    for each in shown
                    if each.group == group
                ],
            )
            for group, title in _GROUPS.items()
        ]
        groups.insert(2, ("Named queries", [(f"query {each.name}", line(" " + each.name), each) for each in queries]))
        self.chosen = self.chosen or "people"
        self.fill(groups)
