"""Line and scatter charts for a terminal."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from rich.cells import cell_len

from workbench.analyses.charts import Chart
from workbench.render.chart_cells import GREY, Line, Scale, Span, fitted
from workbench.render.chart_points import Plot, day_label, tick_label
from workbench.words import printable

MARKS = "●○■△◆×+"
_BASELINE_MARKS = "·-:"
_HEIGHT = 11
# The bit of each dot in a Braille cell, by row and column.
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def curves(chart: Chart, plot: Plot, width: int, in_colour: bool) -> Iterator[Line]:
    levels = [point.y for point in plot.drawn] + ([] if plot.baseline is None else [plot.baseline])
    up = Scale(min(levels), max(levels), chart.log_y)
    across = Scale(min(each.x for each in plot.drawn), max(each.x for each in plot.drawn), chart.log_x)
    ticks = {row: tick_label(up.at(1 - row / (_HEIGHT - 1)), 3) for row in (0, _HEIGHT // 2, _HEIGHT - 1)}
    margin = max(map(len, ticks.values()))
    columns = width - margin - 2
    cells, keys = _canvas(chart, plot, across, up, columns, in_colour)
    yield [(fitted(printable(chart.y_label) + (" (log scale)" if chart.log_y else ""), width).rstrip(), None)]
    for row in range(_HEIGHT):
        edge = f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}"
        yield [(edge, None), *(cells.get((row, column), (" ", None)) for column in range(columns))]
    yield [(" " * margin + " └" + "─" * columns, None)]
    yield [(" " * (margin + 2) + _x_axis(chart, plot, across, columns), None)]
    yield from _flowed(keys, width)


def _canvas(
    chart: Chart, plot: Plot, across: Scale, up: Scale, columns: int, in_colour: bool
) -> tuple[dict[tuple[int, int], Span], Line]:
    """What is in each row and column, and the legend. Baselines are grey, and lie under the other series."""
    own = [trace for trace in plot.traces if trace.style != "baseline"]
    baselines = [trace for trace in plot.traces if trace.style == "baseline"]
    layers = [(trace, MARKS[number], number) for number, trace in enumerate(own)]
    layers += [(trace, _BASELINE_MARKS[number % 3], GREY) for number, trace in enumerate(baselines)]
    cells: dict[tuple[int, int], Span] = {}
    keys: Line = []
    if plot.baseline is not None:
        row = round((1 - up.share(plot.baseline)) * (4 * _HEIGHT - 1)) // 4
        cells = {(row, column): ("┄", GREY) for column in range(columns)}
        keys = [(f"┄ {printable(chart.baseline_label)}", GREY)] if chart.baseline_label else []
    for trace, mark, number in reversed(layers):
        spots = [
            (across.share(point.x) * (2 * columns - 1), (1 - up.share(point.y)) * (4 * _HEIGHT - 1))
            for point in trace.points
        ]
        is_line = trace.style != "points" and len(spots) > 1
        in_dots = number != GREY and (in_colour or len(own) == 1) and (is_line or len(spots) > 30)
        for x, y in _dots(spots, is_joined=is_line):
            shown, owner = cells.get((y // 4, x // 2), ("", None))
            before = ord(shown) if owner == number else 0x2800
            cells[y // 4, x // 2] = (chr(before | _DOTS[y % 4][x % 2]) if in_dots else mark, number)
        if len(layers) > 1:
            keys.insert(0, (f"{'⣿' if in_dots else mark} {trace.name}", number))
    return cells, keys


def _dots(spots: list[tuple[float, float]], *, is_joined: bool) -> Iterator[tuple[int, int]]:
    yield from ((round(x), round(y)) for x, y in spots if not math.isnan(x + y))
    for (x, y), (next_x, next_y) in pairwise(spots if is_joined else ()):
        if not math.isnan(x + y + next_x + next_y):
            steps = math.ceil(max(abs(next_x - x), abs(next_y - y)))
            for step in range(1, steps):
                yield round(x + (next_x - x) * step / steps), round(y + (next_y - y) * step / steps)


def _x_axis(chart: Chart, plot: Plot, across: Scale, columns: int) -> str:
    spell: Callable[[float], str] = day_label if plot.has_dates else lambda x: tick_label(x, 3)
    first, last = (plot.labels[int(x)][:12] if plot.labels else spell(x) for x in (across.low, across.high))
    room = max(columns - cell_len(first + last) - 2, 1)
    label = fitted(printable(chart.x_label) + (" (log scale)" if chart.log_x else ""), room).rstrip()
    return f"{first} {fitted(' ' * ((room - cell_len(label)) // 2) + label, room)} {last}"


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
