"""A stored chart as numbers that can be drawn, for the terminal and for pages alike."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from workbench.analyses.charts import Chart, Series, Unit
from workbench.words import printable

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Point(NamedTuple):
    """A value and its interval, at a place."""

    x: float
    y: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Trace:
    """A series, ready to draw."""

    name: str
    # 'line', 'points' or 'baseline'.
    style: str
    # What is missing, or has no place on a log scale, is NaN.
    points: list[Point]


@dataclass(frozen=True)
class Plot:
    """Where there are `labels`, x is a place in that list. Dates are days since 1970."""

    traces: list[Trace]
    labels: list[str]
    has_dates: bool
    baseline: float | None
    # Says what was left off to keep the chart readable.
    omitted: str
    # The place of the one bar that keeps its colour, if the others are grey.
    highlight: float | None

    def is_grey(self, trace: Trace, point: Point) -> bool:
        """Whether a bar is only there to compare with."""
        return trace.style == "baseline" or self.highlight not in (None, point.x)

    @property
    def largest(self) -> float:
        """The size of the largest value."""
        return max((abs(point.y) for point in self.drawn), default=0)

    @property
    def drawn(self) -> list[Point]:
        """The points that have a place and a value."""
        return [point for trace in self.traces for point in trace.points if not math.isnan(point.x + point.y)]


def to_plot(chart: Chart, most_series: int, most_bars: int) -> Plot:
    """The chart's first series and bars, as many as can be told apart."""
    series = chart.series[:most_series]
    texts = [x for each in series for x in each.x if isinstance(x, str)]
    has_dates = chart.kind != "bar" and bool(texts) and all(_days(text) is not None for text in texts)
    labels = []
    if chart.kind == "bar" or (texts and not has_dates):
        labels = list(dict.fromkeys(str(x) for each in series for x in each.x))
    places = {label: float(place) for place, label in enumerate(labels[: max(most_bars // max(len(series), 1), 3)])}

    def place(x: Any) -> float:
        if labels:
            return places.get(str(x), math.nan)
        return _number(_days(x) if has_dates and x is not None else x, chart.log_x)

    traces = [_trace(chart, each, [place(x) for x in each.x]) for each in series]
    cuts = ((len(series), len(chart.series), "series"), (len(places), len(labels), "groups"))
    omitted = " ".join(f"The first {kept} of {count:,} {noun}." for kept, count, noun in cuts if kept < count)
    baseline = None if math.isnan(_number(chart.baseline, chart.log_y)) else chart.baseline
    highlight = places.get(chart.highlight) if chart.highlight is not None and len(series) == 1 else None
    return Plot(traces, [printable(label) for label in places], has_dates, baseline, omitted, highlight)


def _trace(chart: Chart, series: Series, places: list[float]) -> Trace:
    columns = (
        [_number(value, chart.log_y) for value in values or [None] * len(places)]
        for values in (series.y, series.lower, series.upper)
    )
    style = series.style or ("points" if chart.kind == "scatter" else "line")
    return Trace(printable(series.name), style, list(map(Point, places, *columns)))


def _number(value: Any, is_log: bool) -> float:
    return math.nan if value is None or (is_log and value <= 0) else float(value)


def _days(text: str) -> float | None:
    try:
        return (datetime.fromisoformat(text).replace(tzinfo=UTC) - _EPOCH) / timedelta(days=1)
    except ValueError:
        return None


def tick_label(value: float, digits: int = 6, unit: Unit = None) -> str:
    """`0.25`, `−1,500`, `2.5M`, `25%`, `1.5×`."""
    if value < 0:
        return "−" + tick_label(-value, digits, unit)
    if unit:
        return f"{tick_label(value * 100, digits)}%" if unit == "share" else f"{tick_label(value, digits)}×"
    if 1e-9 <= value < 1e-4:
        return f"{float(f'{value:.{digits}g}'):.12f}".rstrip("0")
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size <= abs(value) < size * 1000:
            return f"{value / size:.{digits}g}{suffix}"
    if 10 ** (digits - 1) <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def bar_label(value: float, unit: Unit, largest: float) -> str:
    """A bar's value, to the digits that a reader takes in, and to no more decimals than shows beside the `largest`."""
    if unit == "times" and abs(value) < 10:
        return f"{value:.2f}×"
    digits = 2 if unit == "share" and abs(value) < 0.99 else 3
    decimals = max(2 - math.floor(math.log10(largest)), 0) if largest else 0
    decimals += unit == "share"
    # Rounded once, by whichever limit is the coarser.
    is_small = abs(value) < 10.0 ** (digits - 1 - decimals)
    return tick_label(round(value, decimals) if is_small else value, digits, unit)


def shortened(text: str, most: int) -> str:
    """Cut to `most` characters, with an ellipsis."""
    return text if len(text) <= most else text[: most - 1] + "…"
