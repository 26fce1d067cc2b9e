"""Shows one of a run's charts at a time."""

from collections.abc import Callable, Sequence

from textual.containers import VerticalScroll
from textual.widget import Widget

from workbench.analyses.charts import Chart
from workbench.tui.bars import Bar, Bars
from workbench.tui.text import line
from workbench.tui.working import Part


class Charts(VerticalScroll, Part):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.charts: Sequence[Chart] = ()
        self._shown = 0

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.turn(0))

    def show(self, charts: Sequence[Chart]) -> None:
        self.charts, self._shown = charts, 0
        self.turn(0)

    def turn(self, step: int) -> None:
        if not self.charts:
            self._replace(None)
            return
        self._shown = (self._shown + step) % len(self.charts)
        chart = self.charts[self._shown]
        # The plot's libraries take a moment to load.
        self.load(lambda: _widget_class(chart), lambda make: self._replace(make(chart), chart))

    def _replace(self, widget: Widget | None, chart: Chart | None = None) -> None:
        self.remove_children()
        self.border_title = line(chart.title if chart else "")
        self.border_subtitle = f"{self._shown + 1} of {len(self.charts)}" if len(self.charts) > 1 else ""
        if widget:
            self.mount(widget)


class BarChart(Bars):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        bars: dict[object, list[Bar]] = {}
        for index, series in enumerate(chart.series):
            lower, upper = (bound or [None] * len(series.x) for bound in (series.lower, series.upper))
            for category, *values in zip(series.x, series.y, lower, upper, strict=True):
                label = f"{category} · {series.name}" if len(chart.series) > 1 else str(category)
                bars.setdefault(category, []).append(Bar(label, values[0], values[1], values[2], index))
        heading = " by ".join(filter(None, (chart.y_label, chart.x_label)))
        if chart.baseline is not None and (chart.baseline or chart.baseline_label):
            heading += f"   ┊ {chart.baseline_label or chart.baseline}"
        self.show([bar for group in bars.values() for bar in group], heading, chart.baseline)


def _widget_class(chart: Chart) -> Callable[[Chart], Widget]:
    if chart.kind == "bar":
        return BarChart
    from workbench.tui.plot import Plot

    return Plot
