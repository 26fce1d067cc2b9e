"""Line and scatter charts, drawn by textual-plot."""

import math
from collections.abc import Callable, Iterable, Sequence

from rich.markup import escape
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from workbench.analyses.charts import Chart
from workbench.render.chart_points import Trace, day_label, shortened, tick_label, to_plot
from workbench.tui.text import flowed, line
from workbench.tui.themes import BASELINE_COLOUR, series_colour

_MARKERS = "●×+○◆□*△▪▴◇~"


class _Axis(NumericAxisFormatter):  # type: ignore[misc]
    """The widget knows only linear scales, so a log scale is drawn as its exponents."""

    def __init__(
        self, is_log: bool, spell: Callable[[float], str], most_ticks: Callable[[], int], has_dates: bool = False
    ) -> None:
        self._is_log, self._spell, self._most_ticks, self._has_dates = is_log, spell, most_ticks, has_dates
        self._seen: list[float] = []

    def placed(self, values: Iterable[float]) -> list[float]:
        places = [(math.log10(value) if value > 0 else math.nan) if self._is_log else value for value in values]
        self._seen += filter(math.isfinite, places)
        return places

    def limits(self) -> tuple[float, float]:
        """Around everything placed so far. The widget's own fail where large values do not vary."""
        low, high = min(self._seen, default=0), max(self._seen, default=1)
        margin = 0 if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1
        return low - margin, high + margin

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        ticks: Sequence[float] = super().get_ticks(min_, max_)
        if self._has_dates and max_ - min_ > 90:
            starts = (day for day in range(math.ceil(min_), int(max_) + 1) if day_label(day).endswith("-01"))
            ticks = [day for day in starts if max_ - min_ < 1000 or day_label(day).endswith("-01-01")]
        elif self._is_log:
            steps = (1,) if max_ - min_ > 2 else (1, 2, 5) if max_ - min_ > 0.7 else range(1, 10)
            ticks = [
                power + math.log10(step) for power in range(math.floor(min_), math.ceil(max_) + 1) for step in steps
            ]
        ticks = [tick for tick in ticks if min_ <= tick <= max_]
        stride = math.ceil(len(ticks) / max(self._most_ticks(), 2)) or 1
        # Of 3, 4, 5 and 6, keep 4 and 6.
        is_even = stride > 1 and not (self._is_log or self._has_dates)
        return ticks[-round(ticks[0] / (ticks[1] - ticks[0])) % stride if is_even else 0 :: stride]

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        labels = [self._spell(10**tick if self._is_log else round(tick, 12)) for tick in ticks]
        if self._has_dates and all(label.endswith("-01") for label in labels):
            return [label.removesuffix("-01") for label in labels]
        return labels


class Plot(Vertical):
    """Its labels are ordinary text around the widget, which would read its own as markup."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart, self._points = chart, to_plot(chart, most_series=len(_MARKERS), most_bars=1000)
        is_log_x = chart.log_x and not self._points.labels
        # Asked at each drawing, which can come before the news of a new size.
        self._x = _Axis(is_log_x, self._x_label, lambda: self.size.width // 14, self._points.has_dates)
        self._y = _Axis(chart.log_y, lambda value: tick_label(value, 4), lambda: (self.size.height or 40) // 2 - 1)
        self._keys: list[Content] = []
        self._plot = PlotWidget(allow_pan_and_zoom=False)
        self._plot.can_focus = False
        self._legend = Static(classes="legend")

    def compose(self) -> ComposeResult:
        yield self._plot
        yield self._legend

    def on_mount(self) -> None:
        chart, plot = self._chart, self._plot
        plot.set_x_formatter(self._x)
        plot.set_y_formatter(self._y)
        span = self._x.placed(point.x for point in self._points.drawn)
        keys = [line(self._points.omitted, "dim")] if self._points.omitted else []
        if chart.baseline is not None and span:
            plot.plot([min(span), max(span)], self._y.placed([chart.baseline] * 2), BASELINE_COLOUR, HiResMode.BRAILLE)
            keys.insert(0, Content.styled("⠒⠒", BASELINE_COLOUR) + line(f" {chart.baseline_label or chart.baseline}"))
        # The first series is drawn last, on top.
        for index, trace in reversed(list(enumerate(self._points.traces))):
            key = self._draw(index, trace) + line(f" {shortened(trace.name, 40)}")
            keys = [key, *(other for other in keys if other.plain != key.plain)]
        _, labels = self._y.get_ticks_and_labels(*self._y.limits())
        plot.margin_top, plot.margin_bottom, plot.margin_left = 0, 1, max(map(len, ["000", *labels])) + 2
        plot.set_xlimits(*self._x.limits())
        plot.set_ylimits(*self._y.limits())
        self._keys = [line(f"↑ {chart.y_label}", "dim"), line(f"→ {chart.x_label}", "dim"), *keys]

    def on_resize(self) -> None:
        self._legend.update(flowed(self._keys, self.size.width))

    def _x_label(self, x: float) -> str:
        if labels := self._points.labels:
            return escape(shortened(labels[int(x)], 12)) if x in range(len(labels)) else ""
        return day_label(x) if self._points.has_dates else tick_label(x, 4)

    def _draw(self, index: int, trace: Trace) -> Content:
        """Returns the series' mark for the legend."""
        plot, points = self._plot, trace.points
        x, y = self._x.placed(each.x for each in points), self._y.placed(each.y for each in points)
        colour = BASELINE_COLOUR if trace.style == "baseline" else series_colour(index, self.app.current_theme)
        for bound in (self._y.placed(each.lower for each in points), self._y.placed(each.upper for each in points)):
            # More than two bands could not be told apart.
            if not all(map(math.isnan, bound)) and (not index or len(self._points.traces) < 3):
                plot.scatter(x, bound, marker_style=colour, hires_mode=HiResMode.BRAILLE)
        if trace.style != "points":
            plot.plot(x, y, colour, HiResMode.BRAILLE)
        # Without colour, only markers tell lines apart.
        if trace.style == "points" or (self.app.no_color and trace.style == "line") or len(x) == 1:
            step = 1 if trace.style == "points" else len(x) // 12 + 1
            plot.scatter(x[::step], y[::step], _MARKERS[index], colour)
            return Content.styled(_MARKERS[index], colour)
        return Content.styled("⠒⠒" if trace.style == "baseline" else "━━", colour)
