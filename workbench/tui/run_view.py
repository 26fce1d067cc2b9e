"""One run: its verdict, its charts and its tables. A short terminal shows a chart or a table, not both."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from workbench.analyses import registry
from workbench.analyses.charts import Chart
from workbench.browse.run_tables import tables_of
from workbench.store.runs import Run
from workbench.tui.charts import Charts
from workbench.tui.dialogs import Page
from workbench.tui.grid.parts import Parts
from workbench.tui.text import line, plain, run_title
from workbench.tui.verdict import Verdict
from workbench.tui.working import Part


class RunView(Vertical, Part):
    """The Results pane has one, and a comparison two."""

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.charts, self.table = Charts(), Parts()
        self._verdict = Verdict()
        self._frame = VerticalScroll(self._verdict, classes="panel verdict")

    def compose(self) -> ComposeResult:
        yield self._frame
        yield self.charts
        yield self.table

    def show(self, run: Run) -> None:
        """Start at the run's first chart and its headline table."""
        if run == self.run:
            return
        self.run = run
        self._frame.border_title = run_title(run)
        self._frame.border_subtitle = "synthetic data" if run.is_synthetic else ""
        self._verdict.show(run)
        self._frame.scroll_home(animate=False)
        self.charts.show([Chart.from_json(stored) for stored in run.charts])
        self.set_class(not run.charts, "-no-chart")
        self.load(partial(tables_of, self.bench.database, run), lambda found: self.table.offer(*found), self.table.say)

    def enter(self) -> None:
        """Give the focus to the table."""
        self.remove_class("-charted")
        self.screen.set_focus(self.table.grid)

    def action_chart(self) -> None:
        if self.charts.display:
            self.charts.turn(1)
        self.add_class("-charted")
        if self.has_focus_within:
            self.screen.set_focus(self.charts)

    def action_table(self) -> None:
        if self.table.display and self.table.parts:
            self.table.action_turn(1)
        self.remove_class("-charted")
        if self.has_focus_within:
            self.screen.set_focus(self.table.grid)

    def action_about(self) -> None:
        assert self.run
        run, parts = self.run, []
        for analysis in registry.all_analyses():
            if analysis.command == run.command:
                parts += [
                    line(f"$ {analysis.command_line(run.parameters)}", "$text-success"),
                    plain(analysis.method, "dim"),
                ]
        parts.append(line(f"Run on {run.started_at} UTC in {run.seconds:.1f} s, by version {run.version}.", "dim"))
        self.app.push_screen(Page(run_title(run).plain, Content("\n\n").join(parts), Verdict(run)))
