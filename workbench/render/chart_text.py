"""Charts as lines of text, for the command line and the terminal interface alike. No plotting library is loaded."""

import math
from collections.abc import Iterator
from itertools import pairwise

from rich.cells import cell_len, set_cell_size

from workbench.analyses.charts import Chart, Unit
from workbench.render.chart_axes import Scale
from workbench.render.chart_points import Plot, Trace, bar_label, shortened, to_plot
from workbench.render.network_text import DOTS, network_lines
from workbench.words import printable

# A piece of text, and the number of the series that colours it.
Span = tuple[str, int | None]
Line = list[Span]
GREY = -1

MARKS = "●○■△◆×+□*▪▴◇~"
_BASELINE_MARKS = "·-:"

# Long labels are cut to leave the bars this many columns.
_LEAST_BAR = 18
_EIGHTHS = " ▏▎▍▌▋▊▉"


def chart_lines(chart: Chart, width: int, height: int = 16, *, in_colour: bool, most_bars: int = 21) -> list[Line]:
    """The chart below its title. Curves take `height` lines, and bars one each. Without colour, marks differ."""
    if chart.graph:
        return network_lines(chart, width, height, in_colour=in_colour)
    plot = to_plot(chart, most_series=len(MARKS), most_bars=most_bars)
    if not plot.drawn:
        return []
    omitted: list[Line] = [[(fitted(plot.omitted, width).rstrip(), None)]] if plot.omitted else []
    if chart.kind == "bar":
        return [*_bars(chart, plot, width), *omitted]
    return [*_curves(chart, plot, width, height - len(omitted), in_colour), *omitted]


def _bars(chart: Chart, plot: Plot, width: int) -> Iterator[Line]:
    rows = []
    for place, label in enumerate(plot.labels):
        for number, trace in enumerate(plot.traces):
            for point in (point for point in trace.points if point.x == place and point.y == point.y):
                text, lower, upper = (bar_label(each, chart.y_unit, plot.largest) for each in point[1:])
                text += "" if math.isnan(point.lower + point.upper) else f" ({lower} to {upper})"
                colour = GREY if plot.is_grey(trace, point) else number
                rows.append((label, trace.name if len(plot.traces) > 1 else "", point.y, text, colour))
                label = ""
    if chart.baseline is not None and chart.baseline_label:
        text = bar_label(chart.baseline, chart.y_unit, abs(chart.baseline))
        rows.append((printable(chart.baseline_label), "", chart.baseline, text, GREY))
    label_size, name_size, text_size = (max(cell_len(str(row[part])) for row in rows) for part in (0, 1, 3))
    name_size = min(name_size, width // 4)
    sizes = [min(label_size, max(width // 4, width - name_size - text_size - _LEAST_BAR - 5)), name_size]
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


def _curves(chart: Chart, plot: Plot, width: int, height: int, in_colour: bool) -> Iterator[Line]:
    levels = [point.y for point in plot.drawn] + ([] if plot.baseline is None else [plot.baseline])
    levels += [bound for trace in _banded(plot) for point in trace.points for bound in point[2:] if bound == bound]
    up = Scale(min(levels), max(levels), chart.log_y)
    places = [point.x for point in plot.drawn]
    across = Scale(min(places), max(places), chart.log_x and not plot.labels)
    legend = list(_flowed(_canvas(chart, plot, across, up, (width, 3), in_colour)[1], width))
    rows = max(height - 3 - len(legend), 3)
    labelled = up.labelled(rows // 2 + 1, levels, chart.y_unit)
    ticks = {round((1 - up.share(tick)) * (4 * rows - 1)) // 4: label for tick, label in labelled.items()}
    margin = max(map(len, ticks.values()))
    columns = max(width - margin - 2, 2)
    cells, _ = _canvas(chart, plot, across, up, (columns, rows), in_colour)

    axes = (("↑", chart.y_label, up), ("→", chart.x_label, across))
    names = (f"{arrow} {printable(label)}{' (log scale)' * axis.is_log}" for arrow, label, axis in axes if label)
    yield [(fitted("  ".join(names), width).rstrip(), None)]
    for row in range(rows):
        edge = f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}"
        yield [(edge, None), *(cells.get((row, column), (" ", None)) for column in range(columns))]
    for text in _x_axis(plot, across, columns, chart.x_unit):
        yield [(" " * (margin + 1) + text, None)]
    yield from legend


def _banded(plot: Plot) -> list[Trace]:
    """More than two intervals could not be told apart."""
    return plot.traces if len(plot.traces) < 3 else plot.traces[:1]


def _canvas(
    chart: Chart, plot: Plot, across: Scale, up: Scale, size: tuple[int, int], in_colour: bool
) -> tuple[dict[tuple[int, int], Span], Line]:
    """What is in each row and column, and the legend. Baselines are grey, and lie under the other series."""
    columns, rows = size
    own = [trace for trace in plot.traces if trace.style != "baseline"]
    baselines = [trace for trace in plot.traces if trace.style == "baseline"]
    marks = {
        name: _BASELINE_MARKS[place % 3] for place, name in enumerate(dict.fromkeys(each.name for each in baselines))
    }
    layers = [(trace, MARKS[number], number) for number, trace in enumerate(own)]
    layers += [(trace, marks[trace.name], GREY) for trace in baselines]

    def spots(trace: Trace, part: int) -> list[tuple[float, float]]:
        """In Braille dots from the top left."""
        return [
            (across.share(point.x) * (2 * columns - 1), (1 - up.share(point[part])) * (4 * rows - 1))
            for point in trace.points
        ]

    cells: dict[tuple[int, int], Span] = {}
    keys: Line = []
    if plot.baseline is not None:
        row = round((1 - up.share(plot.baseline)) * (4 * rows - 1)) // 4
        cells = {(row, column): ("┄", GREY) for column in range(columns)}
        keys = [(f"┄ {printable(chart.baseline_label)}", GREY)] if chart.baseline_label else []
    for trace, _, number in layers:
        bounds = [*spots(trace, 2), *spots(trace, 3)] if trace in _banded(plot) else []
        cells |= {
            (y // 4, x // 2): (chr(0x2800 | DOTS[y % 4][x % 2]), number) for x, y in _dots(bounds, is_joined=False)
        }
    for trace, mark, number in reversed(layers):
        is_line = trace.style != "points" and len(trace.points) > 1
        in_dots = number != GREY and (in_colour or len(own) == 1) and (is_line or len(trace.points) > 30)
        for x, y in _dots(spots(trace, 1), is_joined=is_line):
            shown, owner = cells.get((y // 4, x // 2), ("", None))
            before = ord(shown) if owner == number else 0x2800
            cells[y // 4, x // 2] = (chr(before | DOTS[y % 4][x % 2]) if in_dots else mark, number)
        if len(layers) > 1:
            keys.insert(0, (f"{'⣿' if in_dots else mark} {trace.name}", number))
    return cells, list(dict.fromkeys(keys))


def _dots(spots: list[tuple[float, float]], *, is_joined: bool) -> Iterator[tuple[int, int]]:
    yield from ((round(x), round(y)) for x, y in spots if not math.isnan(x + y))
    for (x, y), (next_x, next_y) in pairwise(spots if is_joined else ()):
        if not math.isnan(x + y + next_x + next_y):
            steps = math.ceil(max(abs(next_x - x), abs(next_y - y)))
            for step in range(1, steps):
                yield round(x + (next_x - x) * step / steps), round(y + (next_y - y) * step / steps)


def _x_axis(plot: Plot, across: Scale, columns: int, unit: Unit) -> tuple[str, str]:
    """The axis's line, and the labels of as many ticks as fit under it."""
    if plot.labels:
        ticks = {float(place): shortened(label, 12) for place, label in enumerate(plot.labels)}
    elif plot.has_dates:
        ticks = across.dated(max(columns // 12, 2))
    else:
        ticks = across.labelled(max(columns // 10, 2), [point.x for point in plot.drawn], unit)
    line, labels = ["└", *"─" * columns], ""
    for tick, label in ticks.items():
        column = 1 + round(across.share(tick) * (2 * columns - 1)) // 2
        start = max(min(column - cell_len(label) // 2, columns + 1 - cell_len(label)), 0)
        if 0 < column <= columns and (start > cell_len(labels) or not labels):
            line[column], labels = "┬", labels + " " * (start - cell_len(labels)) + label
    return "".join(line), fitted(labels, columns + 1).rstrip()


def _flowed(keys: Line, width: int) -> Iterator[Line]:
    line: Line = []
    for text, number in keys:
        text = fitted(text, width - 2).rstrip() + "  "
        if sum(cell_len(each) for each, _ in line) + cell_len(text) > width:
            yield line
            line = []
        line.append((text, number))
    if line:
        yield line


def fitted(text: str, width: int) -> str:
    """Padded or cut to `width` cells of the terminal."""
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
