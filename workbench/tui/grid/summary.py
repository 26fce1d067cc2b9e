"""A column's figures beside its histogram."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from workbench.analyses.charts import Chart, Series
from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.column_summary import ColumnSummary, summarise
from workbench.browse.paging import Rows
from workbench.render.chart_points import tick_label
from workbench.tui.charts import ChartView
from workbench.tui.dialogs import Dialog
from workbench.tui.text import line, prose


class Summary(Dialog[None]):
    """Over all the rows that pass the filter."""

    def __init__(self, rows: Rows, arrangement: Arrangement, field: Field) -> None:
        super().__init__(f"{field.name} · {field.type.lower()}")
        self._work = partial(summarise, rows, arrangement, field)

    def body(self) -> ComposeResult:
        with VerticalScroll(), HorizontalGroup():
            yield Static("Working…", id="figures")
            yield ChartView()

    def on_mount(self) -> None:
        self.load(self._work, self._show, lambda why: self.query_one("#figures", Static).update(prose(why)))

    def _show(self, summary: ColumnSummary) -> None:
        lines = [
            Content.assemble(
                (f"{name:<9}", "dim"),
                line(
                    tick_label(value) if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else value
                ).truncate(19, ellipsis=True),
            )
            for name, value in summary.figures.items()
            if value is not None
        ]
        self.query_one("#figures", Static).update(Content("\n").join(lines))
        counts = Series("rows", [label for label, _ in summary.bars], [count for _, count in summary.bars])
        self.query_one(ChartView).show(Chart("", "bar", "", summary.bars_title, (counts,)))
