"""Charts for a terminal, drawn without a plotting library so that they add little to a command."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len, set_cell_size

from workbench.analyses.charts import Chart
from workbench.render.chart_points import Plot, day_label, tick_label, to_plot
from workbench.words import printable

# A piece of text, and the number of the series that colours it.
Span = tuple[str, int | None]
Line = list[Span]

_HEIGHT = 11
_MARKS = "●○■△◆×+"
_EIGHTHS = " ▏▎▍▌▋▊▉"
# The bit of each dot in a Braille cell, by row and column.
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    is_log: bool

    def share(self, value: float) -> float:
        low, high, value = (math.log(each) if self.is_log else each for each in (self.low, self.high, value))
        return (value - low) / (high - low) if high > low else 0.5

    def at(self, share: float) -> float:
        return self.low * (self.high / self.low) ** share if self.is_log else self.low + share * (self.high - self.low)


def chart_lines(chart: Chart, width: int, *, in_colour: bool) -> list[Line]:
    """No line is wider than `width`. Without colour, series differ by their marks."""
    plot = to_plot(chart, most_series=len(_MARKS), most_bars=21)
    if not plot.drawn:
        return []
    body = _bars(chart, plot, width) if chart.kind == "bar" else _curves(chart, plot, width, in_colour)
    titles: list[Line] = [[(_fitted(printable(text), width).rstrip(), None)] for text in (chart.title, plot.omitted)]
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
        rows.append((printable(chart.baseline_label), "", chart.baseline, tick_label(chart.baseline, 3), -1))
    sizes = [min(max(cell_len(str(row[part])) for row in rows), width // 4) for part in (0, 1)]
    if sum(sizes) + max(len(row[3]) for row in rows) > width - 15:
        rows = [(*row[:3], row[3].split()[0], row[4]) for row in rows]
    room = max(width - sum(sizes) - max(len(row[3]) for row in rows) - 5, 2)
    scale = _Scale(min(0, *(row[2] for row in rows)), max(0, *(row[2] for row in rows)), False)
    zero = round(scale.share(0) * room) if scale.low else 0
    yield [(_fitted(printable(f"{chart.y_label} by {chart.x_label}" if chart.x_label else chart.y_label), width), None)]
    for label, name, value, text, number in rows:
        length = abs(scale.share(value) - scale.share(0)) * room
        if value < 0:
            bar = ("█" * min(round(length), zero)).rjust(zero)
        else:
            bar = " " * zero + "█" * int(length) + _EIGHTHS[int(length % 1 * 8)].strip()
        names = " ".join(_fitted(part, size) for part, size in zip((label, name), sizes, strict=True) if size)
        yield [(f"{names} │", None), (bar.ljust(room + 1), number), (f" {text}", None)]


def _curves(chart: Chart, plot: Plot, width: int, in_colour: bool) -> Iterator[Line]:
    has_baseline = chart.baseline is not None and (chart.baseline > 0 or not chart.log_y)
    levels = [point.y for point in plot.drawn] + ([chart.baseline or 0] if has_baseline else [])
    up = _Scale(min(levels), max(levels), chart.log_y)
    across = _Scale(min(each.x for each in plot.drawn), max(each.x for each in plot.drawn), chart.log_x)
    ticks = {row: tick_label(up.at(1 - row / (_HEIGHT - 1)), 3) for row in (0, _HEIGHT // 2, _HEIGHT - 1)}
    margin = max(map(len, ticks.values()))
    columns = width - margin - 2
    in_dots = in_colour or len(plot.traces) == 1
    cells: dict[tuple[int, int], Span] = {}
    if has_baseline:
        row = round((1 - up.share(chart.baseline or 0)) * (4 * _HEIGHT - 1)) // 4
        cells = {(row, column): ("┄", -1) for column in range(columns)}
    for number, trace in reversed(list(enumerate(plot.traces))):
        spots = [
            (across.share(point.x) * (2 * columns - 1), (1 - up.share(point.y)) * (4 * _HEIGHT - 1))
            for point in trace.points
        ]
        for x, y in _dots(spots, is_joined=trace.style != "points"):
            mark, owner = cells.get((y // 4, x // 2), ("", None))
            is_dot = in_dots and (trace.style != "points" or len(spots) > 30)
            before = ord(mark) if is_dot and owner == number else 0x2800
            cells[y // 4, x // 2] = (chr(before | _DOTS[y % 4][x % 2]) if is_dot else _MARKS[number], number)
    yield [(_fitted(printable(chart.y_label) + (" (log scale)" if chart.log_y else ""), width).rstrip(), None)]
    for row in range(_HEIGHT):
        edge = f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}"
        yield [(edge, None), *(cells.get((row, column), (" ", None)) for column in range(columns))]
    yield [(" " * margin + " └" + "─" * columns, None)]
    yield [(" " * (margin + 2) + _x_axis(chart, plot, across, columns), None)]
    keys: Line = [(f"{_MARKS[number]} {trace.name}", number) for number, trace in enumerate(plot.traces)]
    keys = keys if len(keys) > 1 else []
    if has_baseline and chart.baseline_label:
        keys.append((f"┄ {printable(chart.baseline_label)}", -1))
    yield from _flowed(keys, width)


def _dots(spots: list[tuple[float, float]], *, is_joined: bool) -> Iterator[tuple[int, int]]:
    yield from ((round(x), round(y)) for x, y in spots if not math.isnan(x + y))
    for (x, y), (next_x, next_y) in pairwise(spots if is_joined else ()):
        if not math.isnan(x + y + next_x + next_y):
            steps = math.ceil(max(abs(next_x - x), abs(next_y - y)))
            for step in range(1, steps):
                yield round(x + (next_x - x) * step / steps), round(y + (next_y - y) * step / steps)


def _x_axis(chart: Chart, plot: Plot, across: _Scale, columns: int) -> str:
    spell: Callable[[float], str] = day_label if plot.has_dates else lambda x: tick_label(x, 3)
    first, last = (plot.labels[int(x)][:12] if plot.labels else spell(x) for x in (across.low, across.high))
    room = max(columns - cell_len(first + last) - 2, 1)
    label = _fitted(printable(chart.x_label) + (" (log scale)" if chart.log_x else ""), room).rstrip()
    return f"{first} {_fitted(' ' * ((room - cell_len(label)) // 2) + label, room)} {last}"


def _flowed(keys: Line, width: int) -> Iterator[Line]:
    line: Line = []
    for text, number in keys:
        text = _fitted(text, width - 2).rstrip() + "  "
        if sum(cell_len(each) for each, _ in line) + cell_len(text) > width:
            yield line
            line = []
        line.append((text, number))
    if line:
        yield line


def _fitted(text: str, width: int) -> str:
    """Padded or cut to `width` cells of the terminal."""
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
