"""A paged grid with its keys: sort, filter, search, jump, detail, summary, plot, profile, copy and export."""

from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType

from workbench.browse.arrangement import Arrangement
from workbench.browse.frequencies import Frequencies
from workbench.browse.paging import Source
from workbench.tui.dialogs import Prompt
from workbench.tui.grid.detail import RowDetail
from workbench.tui.grid.frequencies import FrequencyScreen
from workbench.tui.grid.paged import Paged
from workbench.tui.grid.plot import PlotScreen
from workbench.tui.grid.summary import Summary
from workbench.tui.saving import export_rows


class Table(Paged):
    """The grid that every pane shows its rows in."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "detail", "Row", tooltip="Show the whole row"),
        Binding("p", "profile", "Profile", tooltip="Open the profile of this person or item"),
        Binding("s", "sort", "Sort", tooltip="Sort by this column: up, down, or not"),
        Binding("f", "filter", "Filter", tooltip="Filter rows by a condition"),
        Binding("P", "plot", "Plot", tooltip="Plot these rows as a line, bars or points"),
        Binding("F", "frequencies", "Count", tooltip="Count each value of this column, and go to its rows"),
        Binding("slash", "search", "Search", tooltip="Keep the rows that hold some text"),
        Binding("i", "summary", "Column", tooltip="Summarise this column, with a histogram"),
        Binding("e", "export", "Export", tooltip="Export these rows to a file"),
        Binding("equals_sign", "same", "Keep the rows with this cell's value", show=False),
        Binding("backspace", "back", "Undo the last sort, filter or search", show=False),
        Binding("u", "plain", "Undo the sort, filter and search", show=False),
        Binding("J", "jump", "Jump to a row by its number", show=False),
        Binding("G", "last", "Last row", show=False),
        Binding("y", "copy(False)", "Copy the cell", show=False),
        Binding("Y", "copy(True)", "Copy the row", show=False),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "profile":
            return self._id_column() is not None
        return bool(self._earlier) if action == "back" else bool(self.rows and self.grid.fields)

    def as_shown(self) -> Source:
        """One query for the rows as they are filtered and sorted, without the hidden columns."""
        assert self.rows
        return self.rows.arranged(self.grid.arrangement, [self.grid.fields[each] for each in sorted(self.grid.hidden)])

    def action_sort(self) -> None:
        self.rearrange(self.arrangement.sorted_by(self.grid.fields[self.grid.column].name))

    def action_filter(self) -> None:
        now, name = self.arrangement, self.grid.fields[self.grid.column].sql
        start = f"{name[1:-1] if name[1:-1].isidentifier() else name} "

        def ask(text: str, problem: str = "") -> None:
            hint = "A condition in SQL, such as `amount > 20` or `city IN ('Bern', 'Zug')`. Empty shows every row."
            self.app.push_screen(Prompt("Filter", hint, text, problem), apply)

        def apply(text: str | None) -> None:
            if text is not None:
                condition = "" if text == start else text.strip()
                self.rearrange(replace(now, filter=condition), failed=lambda why: ask(text, why.partition("\n\n")[0]))

        ask(now.filter or start)

    def action_search(self) -> None:
        now = self.arrangement
        prompt = Prompt("Search", "Keeps the rows with this text in any column. Empty shows every row.", now.search)
        self.app.push_screen(prompt, lambda text: None if text is None else self.rearrange(replace(now, search=text)))

    def action_same(self) -> None:
        grid = self.grid
        field, column = grid.fields[grid.column], grid.column
        self.with_row(lambda row: self.rearrange(self.arrangement.narrowed(field.equals(row[column]))))

    def action_frequencies(self) -> None:
        assert self.rows
        now, field = self.grid.arrangement, self.grid.fields[self.grid.column]
        screen = FrequencyScreen(field, Frequencies(self.rows, now, field), Table())
        self.app.push_screen(screen, lambda condition: self.rearrange(now.narrowed(condition)) if condition else None)

    def action_plot(self) -> None:
        assert self.rows
        grid = self.grid
        fields = [grid.fields[column] for column in grid.shown]
        self.app.push_screen(PlotScreen(self.rows, grid.arrangement, fields, grid.fields[grid.column]))

    def action_back(self) -> None:
        self.rearrange(self._earlier[-1])

    def action_plain(self) -> None:
        self.rearrange(Arrangement())

    def action_last(self) -> None:
        self.with_all_rows(lambda: self.grid.action_move(self.grid.row_count, 0))

    def action_jump(self) -> None:
        def jump(text: str | None) -> None:
            digits = (text or "").replace(",", "").strip()
            if digits.isdecimal():
                self.with_all_rows(lambda: self.grid.action_move(int(digits[:20]) - 1 - self.grid.row, 0))
            elif text:
                self.bench.complain(f"{text!r} is not a row's number, such as 1500.")

        self.app.push_screen(Prompt("Jump", "The number of a row."), jump)

    def action_detail(self) -> None:
        grid = self.grid
        self.with_row(lambda row: self.app.push_screen(RowDetail(grid, row, self.meanings)))

    def action_summary(self) -> None:
        assert self.rows
        self.app.push_screen(Summary(self.rows, self.grid.arrangement, self.grid.fields[self.grid.column]))

    def action_profile(self) -> None:
        if (column := self._id_column()) is not None:
            name = self.grid.fields[column].name
            self.with_row(lambda row: self.bench.open_profile(name, row[column]))

    def action_copy(self, whole_row: bool) -> None:
        chosen = self.grid.shown if whole_row else [self.grid.column]
        self.with_row(lambda row: self.bench.copy("\t".join(row[column] or "" for column in chosen)))

    def action_export(self) -> None:
        export_rows(self.bench, self.as_shown())

    def _id_column(self) -> int | None:
        """The cursor's column if it holds ids, or else the first that does."""
        holders = [column for column, field in enumerate(self.grid.fields) if field.name in self.grid.ids]
        return self.grid.column if self.grid.column in holders else next(iter(holders), None)
