"""Charts for a terminal, drawn without a plotting library so that they add little to a command."""

import math
from collections.abc import Iterator

from rich.cells import cell_len

from workbench.analyses.charts import Chart
from workbench.render.chart_cells import GREY, Line, Scale, fitted
from workbench.render.chart_curves import MARKS, curves
from workbench.render.chart_points import Plot, tick_label, to_plot
from workbench.words import printable

_EIGHTHS = " ▏▎▍▌▋▊▉"


def chart_lines(chart: Chart, width: int, *, in_colour: bool) -> list[Line]:
    """No line is wider than `width`. Without colour, series differ by their marks."""
    plot = to_plot(chart, most_series=len(MARKS), most_bars=21)
    if not plot.drawn:
        return []
    body = _bars(chart, plot, width) if chart.kind == "bar" else curves(chart, plot, width, in_colour)
    titles: list[Line] = [[(fitted(printable(text), width).rstrip(), None)] for text in (chart.title, plot.omitted)]
    return [titles[0], *body, *titles[1 : 2 if plot.omitted else 1]]


def _bars(chart: Chart, plot: Plot, width: int) -> Iterator[Line]:
    rows = []
    for place, label in enumerate(plot.labels):
        for number, trace in enumerate(plot.traces):
            for _, y, lower, upper in (point for point in trace.points if point.x == place and point.y == point.y):
                interval = "" if math.isnan(lower + upper) else f" ({tick_label(lower, 3)} to {tick_label(upper, 3)})"
                rows.append((label, trace.name if len(plot.traces) > 1 else "", y, tick_label(y, 3) + interval, number))
                label = ""
    if chart.baseline is not None and chart.baseline_label:
        rows.append((printable(chart.baseline_label), "", chart.baseline, tick_label(chart.baseline, 3), GREY))
    sizes = [min(max(cell_len(str(row[part])) for row in rows), width // 4) for part in (0, 1)]
    if sum(sizes) + max(len(row[3]) for row in rows) > width - 15:
        rows = [(*row[:3], row[3].split()[0], row[4]) for row in rows]
    room = max(width - sum(sizes) - max(len(row[3]) for row in rows) - 5, 2)
    scale = Scale(min(0, *(row[2] for row in rows)), max(0, *(row[2] for row in rows)), False)
    zero = round(scale.share(0) * room) if scale.low else 0
    yield [(fitted(printable(f"{chart.y_label} by {chart.x_label}" if chart.x_label else chart.y_label), width), None)]
    for label, name, value, text, number in rows:
        length = abs(scale.share(value) - scale.share(0)) * room
        if value < 0:
            bar = ("█" * min(round(length), zero)).rjust(zero)
        else:
            bar = " " * zero + "█" * int(length) + _EIGHTHS[int(length % 1 * 8)].strip()
        names = " ".join(fitted(part, size) for part, size in zip((label, name), sizes, strict=True) if size)
        yield [(f"{names} │", None), (bar.ljust(room + 1), number), (f" {text}", None)]
