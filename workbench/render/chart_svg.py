"""Charts as SVG, in one style that survives colour blindness and a grey printer."""

import io
import math
import re
import warnings
from collections.abc import Sequence
from itertools import chain, cycle
from textwrap import fill
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from workbench.analyses.charts import Chart
from workbench.render.chart_points import Plot, Trace, shortened, tick_label, to_plot
from workbench.words import printable

# Okabe and Ito's palette, without its yellow. Markers and dashes repeat what the colours say.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>"
_DASHES = ("-", "-", "-.", ":", "-", "-.", ":", "-.")
_BASELINES = (("#808080", "", "--"), ("#B0B0B0", "", "-."), ("#505050", "", ":"))
_STYLE: dict[str, Any] = {
    # Labels stay text, which can be searched and read aloud, and `$x$` is no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.axisbelow": True,
    # Finding a place for the title would measure every label again.
    "axes.titley": 1,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "legend.fontsize": 9.5,
}
_BACKING = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
_WIDTH_INCHES = 5.2
# A colour, a marker and dashes.
_Look = tuple[str, str, str]


def chart_svg(chart: Chart, name: str, beside: Sequence[Chart] = ()) -> str:
    """One `<svg>` element, without the chart's title. `name` keeps its ids apart from others on a page.

    A series has the colour of its namesakes in the charts `beside` it, while the colours last.
    """
    plot = to_plot(chart, most_series=14, most_bars=48)
    with matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": name}]), warnings.catch_warnings():
        # The reader's own fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # matplotlib widens an axis that has one value, which is what we want.
        warnings.filterwarnings("ignore", "Attempting to set identical")
        text = io.StringIO()
        # `savefig` would draw the figure twice.
        canvas = FigureCanvasSVG(_figure(chart, plot, _looks(plot, beside)))
        canvas.print_svg(text, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))  # type: ignore[no-untyped-call]
    svg = text.getvalue()
    return re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :])


def _figure(chart: Chart, plot: Plot, looks: list[_Look]) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.add_subplot()
    is_bar = chart.kind == "bar"
    keys = [
        ((_draw_bars if is_bar else _draw_trace)(axes, plot, trace, look), trace.name)
        for trace, look in zip(plot.traces, looks, strict=True)
    ]
    keys = keys if len(keys) > 1 else []
    if plot.baseline is not None:
        line = (axes.axvline if is_bar else axes.axhline)(plot.baseline, color="#333333", linestyle=":", lw=1.3)
        keys += [(line, printable(chart.baseline_label))] if chart.baseline_label else []
    # The first series is the one that the chart is about, so nothing may cover it.
    for place, drawn in enumerate(axes.lines):
        drawn.set_zorder(2.9 - place / 100)
    _set_axes(axes, chart, plot)
    height = 3.2
    if is_bar:
        lines = max((label.get_text().count("\n") + 1 for label in axes.get_yticklabels()), default=1)
        height = max(1.0 + len(plot.labels) * max(0.16 * len(plot.traces) + 0.12, 0.17 * lines + 0.08), 2.2)
    if keys:
        names = [shortened(name, 52) for _, name in keys]
        columns = max(1, min(len(keys), 62 // (max(map(len, names)) + 7)))
        figure.legend([key for key, _ in keys], names, loc="outside lower center", ncols=columns, columnspacing=1.2)
        height += 0.21 * math.ceil(len(keys) / columns)
    if note := plot.omitted if plot.drawn else "Nothing to draw.":
        axes.set_title(note, loc="right", fontsize=9, color="#666666")
    figure.set_size_inches(_WIDTH_INCHES, height)
    return figure


def _looks(plot: Plot, beside: Sequence[Chart]) -> list[_Look]:
    baselines = {printable(each.name) for chart in beside for each in chart.series if each.style == "baseline"}
    is_grey = [trace.style == "baseline" or trace.name in baselines for trace in plot.traces]
    own = [trace.name for trace, grey in zip(plot.traces, is_grey, strict=True) if not grey]
    each_names = (
        [name for each in chart.series if (name := printable(each.name)) not in baselines] for chart in beside
    )
    names = list(dict.fromkeys(chain(*(names for names in each_names if set(names) & set(own)), own)))
    is_shared = len(names) <= len(_COLOURS) and len(set(own)) == len(own)
    numbers, greys = iter(map(names.index, own) if is_shared else range(len(own))), cycle(_BASELINES)
    return [
        next(greys) if grey else (_COLOURS[(n := next(numbers)) % 7], _MARKERS[n % 7], _DASHES[n % 8])
        for grey in is_grey
    ]


def _draw_trace(axes: Axes, plot: Plot, trace: Trace, look: _Look) -> Any:
    colour, marker, dashes = look
    x, y, lower, upper = np.array(trace.points).reshape(-1, 4).T
    if trace.style == "points" or len(x) == 1:
        axes.vlines(x, lower, upper, color=colour, linewidth=1, alpha=0.7)
        size, alpha = (
            (5, 1)
            if len(x) == 1 or sum(each.style == "points" and len(each.points) for each in plot.traces) < 60
            else (3, 0.55)
        )
        return axes.plot(x, y, linestyle="", marker=marker or "x", markersize=size, color=colour, alpha=alpha)[0]
    axes.fill_between(x, lower, upper, color=colour, alpha=0.16, linewidth=0)
    marker, width = (marker, 1.7) if len(x) <= 25 else ("", 1.7 if len(x) < 150 else 1.2)
    return axes.plot(x, y, color=colour, linestyle=dashes, linewidth=width, marker=marker, markersize=4)[0]


def _draw_bars(axes: Axes, plot: Plot, trace: Trace, look: _Look) -> Any:
    """Bars lie on their side, which leaves room for long labels."""
    x, y, lower, upper = np.array([each for each in trace.points if not math.isnan(each.x)]).reshape(-1, 4).T
    thickness = 0.76 / len(plot.traces)
    place = next(index for index, each in enumerate(plot.traces) if each is trace)
    x = x - 0.38 + thickness * (place + 0.5)
    axes.hlines(x, lower, upper, color="#111111", linewidth=1.2, zorder=3)
    for middle, value, end in zip(x, y, np.fmax(np.fmax(y, upper), 0), strict=True):
        if not math.isnan(value):
            label = tick_label(round(value, 9), 3)
            axes.annotate(
                label, (end, middle), (3, 0), textcoords="offset points", va="center", fontsize=8.5, bbox=_BACKING
            )
    return axes.barh(x, y, thickness * 0.92, color=look[0], alpha=0.85)


def _set_axes(axes: Axes, chart: Chart, plot: Plot) -> None:
    is_bar = chart.kind == "bar"
    across, values = (axes.yaxis, axes.xaxis) if is_bar else (axes.xaxis, axes.yaxis)
    for axis, label in ((across, chart.x_label), (values, chart.y_label)):
        axis.set_label_text(fill(printable(label), 44 if axis is axes.xaxis else 34, max_lines=2, placeholder="…"))
    _set_numbers(axes, values, [point.y for point in plot.drawn], chart.log_y)
    values.grid(True)
    if plot.labels:
        labels = [fill(label, 24, max_lines=2, placeholder="…") for label in plot.labels]
        across.set_ticks(range(len(labels)), labels, rotation=0 if is_bar else 35, ha="right")
        if is_bar:
            axes.set_ylim(len(labels) - 0.5, -0.5)
            axes.margins(x=0.12)
            across.set_tick_params(length=0)
    elif plot.has_dates:
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        across.set_major_locator(locator)
        across.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        _set_numbers(axes, across, [point.x for point in plot.drawn], chart.log_x)


def _set_numbers(axes: Axes, axis: Axis, values: list[float], is_log: bool) -> None:
    span = max(values) / min(values) if is_log and values else 0
    if span:
        (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
        axis.set_minor_locator(NullLocator())
    if span > 8:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 200 else (1,), numticks=8))
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=all(map(float.is_integer, values))))
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_label(value)))
