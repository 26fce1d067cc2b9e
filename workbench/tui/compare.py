"""Two runs of one analysis side by side, with their differences."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from workbench.browse.paging import Source
from workbench.browse.profiles import id_columns
from workbench.querying.run_diff import RunDiff, TableDiff, diff_runs
from workbench.store.quoting import identifier
from workbench.store.runs import Run
from workbench.tui.dialogs import FullDialog
from workbench.tui.grid.parts import Parts
from workbench.tui.run_view import RunView
from workbench.tui.saving import export_report
from workbench.tui.text import line


class Compare(FullDialog):
    """It shows the differences, both runs' charts, or both runs' tables."""

    AUTO_FOCUS = "#changes RowGrid"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "show('changes')", "Differences"),
        Binding("c", "show('chart')", "Charts", tooltip="Both runs' next chart"),
        Binding("b", "show('table')", "Both", tooltip="Both runs' next table"),
        Binding("R", "report", "Report", tooltip="Export a report of both runs"),
    ]

    def __init__(self, before: Run, after: Run) -> None:
        super().__init__(f"{before.command}: run {before.run_id} against run {after.run_id}")
        self._runs, self._views = (before, after), (RunView(), RunView())
        self._summary, self._changes = Static(), Parts()
        self._changes.id = "changes"
        self._shown = "changes"
        self.add_class("-changes")

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._summary, id="parameters", can_focus=False)
        yield Horizontal(*self._views)
        yield self._changes

    def on_mount(self) -> None:
        for view, run in zip(self._views, self._runs, strict=True):
            view.show(run)
        work = partial(diff_runs, self.bench.database, *(run.run_id for run in self._runs))
        self.load(work, self._show, partial(self._changes.say, is_error=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != ("chart",) or any(run.charts for run in self._runs)

    def action_show(self, what: str) -> None:
        is_again, self._shown = what == self._shown, what
        for name in ("changes", "chart", "table"):
            self.set_class(name == what, f"-{name}")
        for view in self._views:
            if is_again and what == "chart":
                view.charts.turn(1)
            elif is_again and what == "table" and view.table.parts:
                view.table.action_turn(1)
        first = self._views[0]
        self.set_focus({"changes": self._changes.grid, "chart": first.charts, "table": first.table.grid}[what])

    def action_report(self) -> None:
        export_report(self.bench, self._runs)

    def _show(self, diff: RunDiff) -> None:
        changes = [
            Content.assemble(
                line(f"{each.flag} ", "bold"),
                line(each.before or "(default)", "$text-error"),
                " → ",
                line(each.after or "(default)", "$text-success"),
            )
            for each in diff.parameters
        ]
        self._summary.update(Content("   ").join(changes) if changes else line("The parameters are the same.", "dim"))
        parts = {}
        for each in diff.tables:
            counts = zip("+−~", (each.added, each.removed, each.changed), strict=True)
            if marks := " ".join(f"{mark}{count:,}" for mark, count in counts if count):
                parts[f"{each.table} {marks}"] = Source(_for_the_screen(each))
        if parts:
            self._changes.offer(parts)
        else:
            self._changes.say("Every table is the same in both runs.")


def _for_the_screen(diff: TableDiff) -> str:
    """The changes with their keys as one short label and their numbers rounded, so that both values fit 80 columns."""
    label = f"concat_ws(' · ', {', '.join(map(identifier, diff.key))})" if diff.key else "''"
    before, after = (
        f"if(difference % 1 <> 0, printf('%.5g', try_cast({side} AS DOUBLE)), {side}) AS {side}"
        for side in ("before", "after")
    )
    return f"""SELECT if(length({label}) > 26, left({label}, 25) || '…', {label}) AS "row",
            coalesce("column", change) AS "column", {before}, {after}, difference
            {"".join(f", {identifier(name)}" for name in diff.key if len(diff.key) > 1 or name in id_columns())}
        FROM ({diff.changes_sql})"""
