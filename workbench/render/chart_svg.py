"""Charts as SVG, in one style that survives colour blindness and a grey printer.

The scales and ticks are the terminal's. A plotting library would take most of a report's time to place the same shapes.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, cycle, groupby
from typing import NamedTuple

from workbench.analyses.charts import Chart
from workbench.render import svg
from workbench.render.chart_axes import Scale
from workbench.render.chart_points import Plot, Point, Trace, bar_label, to_plot
from workbench.render.network_svg import network_svg
from workbench.render.svg import INK, LINE, QUIET, WIDTH, Spot, fitted, text_width
from workbench.words import printable

# Okabe and Ito's palette, without its yellow. Markers and dashes repeat what the colours say.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# The corners of each marker, the first of which is a dot.
_MARKERS: tuple[list[Spot], ...] = (
    [],
    [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    [(0, -1.2), (1.1, 0.9), (-1.1, 0.9)],
    [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
    [(0, 1.2), (1.1, -0.9), (-1.1, -0.9)],
    [(-1.2, 0), (0.9, 1.1), (0.9, -1.1)],
    [(1.2, 0), (-0.9, 1.1), (-0.9, -1.1)],
)
_DASHED, _DASH_DOT, _DOTTED = "5 2.5", "7 2 1.5 2", "1.3 2"
_DASHES = ("", "", _DASH_DOT, _DOTTED, "", _DASH_DOT, _DOTTED, _DASH_DOT)
_AXIS, _GRID, _GREY_BARS = "#9AA3AB", "#E6E9EC", ("#B4BCC3", "#7D8790")
# In points: the right end of the axis, the height of a curve's axis, and the gap between groups of bars.
_RIGHT, _CURVE_HEIGHT, _GAP = WIDTH - 22, 150, 8


class _Look(NamedTuple):
    colour: str
    marker: int
    dashes: str


_BASELINES = (_Look("#808080", 3, _DASHED), _Look("#A8A8A8", 4, _DASH_DOT), _Look("#505050", 5, _DOTTED))
# A name in the legend, and what draws its sample from a spot.
_Key = tuple[str, Callable[[float, float], str]]


def chart_svg(chart: Chart, beside: Sequence[Chart] = ()) -> str:
    """One `<svg>` element, without the chart's title.

    A series has the colour of its namesakes in the charts `beside` it, while the colours last.
    """
    if chart.graph:
        return network_svg(chart)
    plot = to_plot(chart, most_series=14, most_bars=48)
    if not plot.drawn:
        return svg.figure([svg.text(0, LINE, "Nothing to draw.", colour=QUIET)], 2 * LINE)
    looks = _looks(plot, beside)
    is_bar = chart.kind == "bar"
    shapes, keys, bottom = (_bars if is_bar else _curves)(chart, plot, looks)
    keys = list(dict(keys).items()) if len(keys) > 1 else []
    if plot.baseline is not None and chart.baseline_label:
        keys.append((printable(chart.baseline_label), lambda x, y: _level([(x, y), (x + 16, y)])))
    label = chart.y_label if is_bar else chart.x_label + " (log scale)" * chart.log_x
    for line in (*svg.wrapped(printable(label)), *svg.wrapped(plot.omitted)):
        bottom += LINE
        shapes.append(svg.text(WIDTH / 2, bottom, line, "middle", QUIET))
    for row in _legend_rows(keys):
        bottom += LINE + 2
        x = (WIDTH - sum(text_width(name) + 32 for name, _ in row) + 12) / 2
        for name, sample in row:
            shapes += [sample(x, bottom - 3.5), svg.text(x + 20, bottom, name)]
            x += text_width(name) + 32
    return svg.figure(shapes, bottom + 5)


def _legend_rows(keys: list[_Key]) -> Iterator[list[_Key]]:
    row: list[_Key] = []
    for name, sample in keys:
        key = fitted(name, WIDTH - 32), sample
        if sum(text_width(each) + 32 for each, _ in (*row, key)) > WIDTH:
            yield row
            row = []
        row.append(key)
    if row:
        yield row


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
        next(greys) if grey else _Look(_COLOURS[(n := next(numbers)) % 7], n % 7, _DASHES[n % 8]) for grey in is_grey
    ]


def _bars(chart: Chart, plot: Plot, looks: list[_Look]) -> tuple[list[str], list[_Key], float]:
    """The shapes, the keys and the lowest line of text. Bars lie on their side, below any long labels."""
    widest = max(map(text_width, plot.labels))
    is_long = widest > WIDTH / 3
    thickness = 15 if len(plot.labels) * len(plot.traces) > 6 else 18 if is_long else 22
    pitch = thickness * len(plot.traces) + _GAP + LINE * is_long
    left, scale = 12 if is_long else widest + 14, _bar_scale(plot)
    head = LINE + 2 if chart.x_label else 0
    height = head + pitch * len(plot.labels)
    values = {point.y: bar_label(point.y, chart.y_unit, plot.largest) for point in plot.drawn}
    right = min(_RIGHT, WIDTH - max(map(text_width, values.values())) - 14)
    # At the end of an interval, a value would seem to be that end's. So they then stand in a column.
    has_intervals = any(not math.isnan(point.lower + point.upper) for point in plot.drawn)

    def x_of(value: float) -> float:
        return left + min(max(scale.share(value), 0), 1) * (right - left)

    labelled = scale.labelled(5 if left > 90 else 6, list(values), chart.y_unit)
    ticks = {x_of(tick): label for tick, label in labelled.items()}
    shapes = [svg.lines([[(x, head), (x, height)] for x in ticks], _GRID, 0.8), *_x_axis(ticks, (left, right), height)]
    if head:
        shapes.append(svg.text(1, LINE - 3, fitted(printable(chart.x_label), WIDTH - 2), colour=QUIET))
    if plot.baseline is not None:
        shapes.append(_level([(x_of(plot.baseline), head), (x_of(plot.baseline), height)]))
    for place, label in enumerate(plot.labels):
        if is_long:
            shapes += _backed(left, head + place * pitch + LINE + 1, fitted(label, WIDTH - left - 2))
        else:
            shapes.append(svg.text(left - 8, head + (place + 0.5) * pitch + 3, label, "end"))
    greys = cycle(_GREY_BARS)
    colours = [next(greys) if look in _BASELINES else look.colour for look in looks]
    for number, (trace, colour) in enumerate(zip(plot.traces, colours, strict=True)):
        for point in (each for each in trace.points if not math.isnan(each.x + each.y)):
            top = head + point.x * pitch + _GAP / 2 + LINE * is_long + number * thickness
            start, end = sorted((x_of(0), x_of(point.y)))
            is_other = plot.highlight not in (None, point.x)
            shapes.append(svg.box(start, top, end - start, thickness - 1.5, _GREY_BARS[0] if is_other else colour))
            middle = top + thickness / 2 - 0.75
            if has_intervals:
                shapes.append(svg.text(WIDTH - 2, middle + 3.5, values[point.y], "end", font_weight="bold"))
            else:
                shapes += _backed(end + 4, middle + 3.5, values[point.y])
            if point.lower < point.upper:
                capped = [x_of(bound) for bound in point[2:] if scale.low <= bound <= scale.high]
                caps = [[(x, middle - 3), (x, middle + 3)] for x in capped]
                shapes.append(svg.lines([[(x_of(bound), middle) for bound in point[2:]], *caps], INK, 1.1))
    return shapes, [(trace.name, _swatch(each)) for trace, each in zip(plot.traces, colours, strict=True)], height + 15


def _bar_scale(plot: Plot) -> Scale:
    """From zero. An interval that would dwarf the bars runs off the end."""
    values = [0, plot.baseline or 0, *(point.y for point in plot.drawn)]
    reach = 4 * max(map(abs, values)) or math.inf
    bounds = [min(max(bound, -reach), reach) for point in plot.drawn for bound in point[2:] if not math.isnan(bound)]
    low, high = min(values + bounds), max(values + bounds)
    return Scale(low, high if high > low else 1, False)


def _swatch(colour: str) -> Callable[[float, float], str]:
    return lambda x, y: svg.box(x + 2, y - 4, 14, 8, colour)


def _backed(x: float, y: float, words: str) -> list[str]:
    """Text that no grid line crosses."""
    return [svg.box(x - 1, y - 8.5, text_width(words) + 2, 10.5, "#FFF"), svg.text(x, y, words)]


def _level(ends: list[Spot]) -> str:
    return svg.lines([ends], INK, 1.2, stroke_dasharray=_DOTTED)


def _x_axis(ticks: dict[float, str], ends: tuple[float, float], y: float, *, is_slanted: bool = False) -> Iterator[str]:
    yield svg.lines([[(x, y) for x in ends], *([(x, y), (x, y + 3)] for x in ticks)], _AXIS, 0.8)
    for x, label in ticks.items():
        if is_slanted:
            yield svg.text(x, y + 12, label, "end", QUIET, transform=f"rotate(-35 {x:.1f} {y + 12:.1f})")
        else:
            half = text_width(label) / 2
            yield svg.text(min(max(x, half), WIDTH - half), y + 14, label, "middle", QUIET)


def _curves(chart: Chart, plot: Plot, looks: list[_Look]) -> tuple[list[str], list[_Key], float]:
    """The shapes, the keys and the lowest line of text."""
    above = svg.wrapped(printable(chart.y_label) + " (log scale)" * chart.log_y)
    shapes = [svg.text(1, number * LINE - 3, line, colour=QUIET) for number, line in enumerate(above, start=1)]
    bottom = LINE * len(above) + 8 + _CURVE_HEIGHT
    xs, ys = [point.x for point in plot.drawn], [point.y for point in plot.drawn]
    bounds = [bound for point in plot.drawn for bound in point[2:] if not math.isnan(bound)]
    up = _around([*ys, *bounds, *([] if plot.baseline is None else [plot.baseline])], chart.log_y, 0.05)
    across = _around(xs, chart.log_x and not plot.labels and not plot.has_dates, 0.02)
    if plot.labels:
        across = Scale(-0.5, len(plot.labels) - 0.5, False)
    levels = up.labelled(6, ys, chart.y_unit)
    left = max([24, *map(text_width, levels.values())]) + 7

    def spot(x: float, y: float) -> Spot:
        return left + across.share(x) * (_RIGHT - left), bottom - up.share(y) * _CURVE_HEIGHT

    def level(y: float) -> list[Spot]:
        return [spot(across.low, y), spot(across.high, y)]

    shapes.append(svg.lines(map(level, levels), _GRID, 0.8))
    shapes += [svg.text(left - 5, level(y)[0][1] + 3.5, label, "end", QUIET) for y, label in levels.items()]
    is_slanted = (max(map(text_width, plot.labels), default=0) + 6) * len(plot.labels) > _RIGHT - left
    if plot.labels:
        ticks = {float(place): fitted(label, 38 if is_slanted else WIDTH) for place, label in enumerate(plot.labels)}
    elif plot.has_dates:
        ticks = {day: _month_name(label) for day, label in Scale(min(xs), max(xs), False).dated(6).items()}
    else:
        ticks = across.labelled(7, xs, chart.x_unit)
    shapes += _x_axis(
        {spot(x, up.low)[0]: label for x, label in ticks.items()}, (left, _RIGHT), bottom, is_slanted=is_slanted
    )
    if plot.baseline is not None:
        shapes.append(_level(level(plot.baseline)))
    is_crowded = sum(len(each.points) for each in plot.traces if each.style == "points") >= 60
    pairs = list(zip(plot.traces, looks, strict=True))
    # The first series is the one that the chart is about, so nothing may cover it.
    for trace, look in reversed(pairs):
        shapes += _trace(trace, look, spot, is_crowded=is_crowded)
    return shapes, [(trace.name, _sample(trace, look)) for trace, look in pairs], bottom + (36 if is_slanted else 15)


def _around(values: list[float], is_log: bool, margin: float) -> Scale:
    low, high = min(values), max(values)
    if is_log:
        ratio = (high / low) ** margin if high > low else 2
        return Scale(low / ratio, high * ratio, True)
    room = (high - low) * margin or abs(low) / 10 or 1
    return Scale(low - room, high + room, False)


def _month_name(label: str) -> str:
    return f"{date.fromisoformat(label + '-01'):%b %Y}" if len(label) == 7 else label


def _trace(trace: Trace, look: _Look, spot: Callable[[float, float], Spot], *, is_crowded: bool) -> Iterator[str]:
    runs, banded = _unbroken(trace.points, 2), _unbroken(trace.points, 4)
    are_points = _is_points(trace)
    whiskers = [each for run in banded if are_points or len(run) == 1 for each in run]
    if whiskers:
        yield svg.lines(([spot(x, lower), spot(x, upper)] for x, _, lower, upper in whiskers), look.colour, 1.3)
    if not are_points:
        for run in banded:
            outline = [*(spot(each.x, each.lower) for each in run), *(spot(each.x, each.upper) for each in run[::-1])]
            yield svg.lines([outline], "none", fill=look.colour, fill_opacity="0.16")
        curves = ([spot(each.x, each.y) for each in run] for run in runs)
        yield svg.lines(curves, look.colour, 1.8 if len(trace.points) < 100 else 1.2, stroke_dasharray=look.dashes)
    marked = [each for run in runs if are_points or _has_markers(trace, look) or len(run) == 1 for each in run]
    is_faint = are_points and is_crowded
    if marked:
        size = 1.8 if is_faint else 3.2 if are_points else 2.5
        yield _markers((spot(each.x, each.y) for each in marked), look, size, "0.6" if is_faint else "")


def _unbroken(points: list[Point], parts: int) -> list[list[Point]]:
    """The runs of points whose first `parts` numbers are all known."""
    runs = groupby(points, key=lambda point: math.isnan(sum(point[:parts])))
    return [list(run) for is_gap, run in runs if not is_gap]


def _is_points(trace: Trace) -> bool:
    return trace.style == "points" or len(trace.points) == 1


def _has_markers(trace: Trace, look: _Look) -> bool:
    return len(trace.points) <= 16 and look not in _BASELINES


def _markers(spots: Iterable[Spot], look: _Look, size: float, opacity: str = "") -> str:
    if not look.marker:
        # A line of no length with round ends is a dot.
        dots = ([each, each] for each in spots)
        return svg.lines(dots, look.colour, 2 * size, stroke_linecap="round", stroke_opacity=opacity)
    outlines = ([(x + size * right, y + size * down) for right, down in _MARKERS[look.marker]] for x, y in spots)
    return svg.lines(outlines, "none", fill=look.colour, fill_opacity=opacity)


def _sample(trace: Trace, look: _Look) -> Callable[[float, float], str]:
    def draw(x: float, y: float) -> str:
        line = svg.lines([[(x, y), (x + 16, y)]], look.colour, 1.8, stroke_dasharray=look.dashes)
        is_marked = _is_points(trace) or _has_markers(trace, look)
        return line * (not _is_points(trace)) + _markers([(x + 8, y)], look, 2.8) * is_marked

    return draw
