"""A network as lines of text: groups as discs of Braille dots, and people as marks. It reads without colour."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from textwrap import wrap

from rich.cells import cell_len, set_cell_size

from workbench.analyses.charts import Chart, Graph, Node
from workbench.render.network_discs import Disc, discs, main_links, route
from workbench.words import printable

# A piece of text and its ink: the number of a class or of an unclassed disc, one of those below, or None for plain.
Span = tuple[str, int | None]
# The first is every chart's grey.
EMPTY, FAINT, NEAR, CHOSEN, SEED = -1, -2, -3, -4, -5

SEED_MARK, EMPTY_MARK = "★", "○"
_MARKS = {"categories": "●■△◆×+", "ordered": "░▒▓█", "adoption": "●◆■"}
# The bit of each dot in a Braille cell, by row and column.
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_BLANK = "\u2800"
# Ties among people may cross this share of the cells. Everyone is named where there are this few.
_CROSSED, _MOST_NAMED = 0.45, 41
_LONGEST_NAME = 12
# A disc with this radius has room for a figure under its label, and a person with so many cells for their name.
_ROOMY, _CELLS_TO_NAME = 11, 40

Cell = tuple[int, int]


@dataclass(frozen=True)
class Picture:
    """A drawn network."""

    lines: list[list[Span]]
    # The column and row of each node's middle.
    spots: list[Cell]


def network_lines(chart: Chart, width: int, height: int, *, in_colour: bool) -> list[list[Span]]:
    """A stored map and its caption, with no inks but the series' and grey."""
    assert chart.graph is not None
    caption: list[list[Span]] = [[(text, None)] for text in wrap(printable(chart.y_label), width, max_lines=2)]
    picture = draw(chart.graph, width, max(height - len(caption), 4), in_colour=in_colour)
    return [*([(text, ink and max(ink, EMPTY)) for text, ink in line] for line in picture.lines), *caption]


def draw(graph: Graph, width: int, height: int, *, in_colour: bool, chosen: int | None = None) -> Picture:
    """The graph in so many cells, with the `chosen` node and its links picked out."""
    canvas = _Canvas(width, height)
    if graph.is_of_people:
        spots = _draw_people(canvas, graph, in_colour, chosen)
    else:
        spots = _draw_groups(canvas, graph, in_colour, chosen)
    return Picture(canvas.lines(), spots)


def class_marks(graph: Graph, *, in_colour: bool) -> str:
    """The mark of each class, for a legend."""
    count, marks = len(graph.classes), _MARKS[graph.scale]
    if in_colour and (graph.scale == "ordered" or not graph.is_of_people):
        return ("●" if graph.is_of_people else "⣿") * count
    if graph.scale == "ordered":
        return "".join(marks[shade(graph, place)] for place in range(count))
    return "⣿⢕⠭" if graph.scale == "adoption" and not graph.is_of_people else marks


def shade(graph: Graph, place: int) -> int:
    """Which of four shades an ordered class has. Fewer classes still reach the darkest."""
    return 3 - round(3 * (len(graph.classes) - 1 - place) / max(len(graph.classes) - 1, 1))


def person_mark(graph: Graph, node: Node, *, in_colour: bool) -> Span:
    """How one person is drawn."""
    place = node.parts.index(1) if 1 in node.parts else None
    if node.seeds:
        return SEED_MARK, SEED
    if place is not None:
        return class_marks(graph, in_colour=in_colour)[place], place
    return (EMPTY_MARK, EMPTY) if graph.classes else ("●", 0)


class _Canvas:
    """Cells of 2 by 4 dots, each with one ink. Text lies over the dots."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.dots: dict[Cell, tuple[int, int]] = {}
        self.texts: dict[Cell, Span] = {}

    def dot(self, x: int, y: int, ink: int) -> None:
        """A dot of another ink takes the cell over."""
        bits, owner = self.dots.get((x // 2, y // 4), (0, ink))
        self.dots[x // 2, y // 4] = (bits if owner == ink else 0) | DOTS[y % 4][x % 2], ink

    def line(self, points: tuple[complex, ...], ink: int, every: int) -> None:
        """Through these points, with one dot in `every` drawn."""
        along = [
            start + (end - start) * step / steps
            for start, end in pairwise(points)
            for steps in [math.ceil(max(abs((end - start).real), abs((end - start).imag), 1))]
            for step in range(steps)
        ]
        for x, y in list(dict.fromkeys((int(point.real), int(point.imag)) for point in along))[::every]:
            self.dot(x, y, ink)

    def is_free(self, column: int, row: int, length: int, gap: int) -> bool:
        is_inside = 0 <= column <= self.width - length and 0 <= row < self.height
        return is_inside and not any((column + step, row) in self.texts for step in range(-gap, length + gap))

    def write(self, column: int, row: int, text: str, ink: int | None) -> None:
        """Moved sideways if it would not fit. It must not start or end within other text."""
        length = min(cell_len(text), self.width)
        column = min(max(column, 0), self.width - length)
        self.texts |= {(column + step, row): ("", ink) for step in range(length)}
        if text.isascii():
            self.texts |= {(column + step, row): (letter, ink) for step, letter in enumerate(text[:length])}
        else:
            self.texts[column, row] = set_cell_size(text, length), ink

    def lines(self) -> list[list[Span]]:
        cells = {cell: (chr(0x2800 | bits), ink) for cell, (bits, ink) in self.dots.items()} | self.texts
        lines = []
        for row in range(self.height):
            line: list[Span] = []
            for column in range(self.width):
                text, ink = cells.get((column, row), (" ", None))
                line.append((line.pop()[0] + text if line and line[-1][1] == ink else text, ink))
            lines.append(line)
        return lines


def _draw_groups(canvas: _Canvas, graph: Graph, in_colour: bool, chosen: int | None) -> list[Cell]:
    placed = discs(graph, 2 * canvas.width, 4 * canvas.height, least=3, gap=min(canvas.height, canvas.width / 3) / 2.5)
    # On the middle of a cell, so that discs are symmetric and their labels central.
    spots = [(int(disc.x / 2), int(disc.y / 4)) for disc in placed]
    placed = tuple(Disc(2 * x + 1, 4 * y + 2, disc.radius) for (x, y), disc in zip(spots, placed, strict=True))
    for one, other, strength in sorted(main_links(graph), key=lambda link: chosen in link[:2]):
        # Discs with classes have a grey edge, which links must not be taken for.
        ink = NEAR if chosen in (one, other) else EMPTY if strength > 0.25 and not graph.classes else FAINT
        canvas.line(route(placed, one, other, 2 * canvas.width, 4 * canvas.height), ink, 1 if strength > 0.1 else 2)
    marks = class_marks(graph, in_colour=in_colour)
    for place, (node, disc) in enumerate(zip(graph.nodes, placed, strict=True)):
        is_plain = not graph.classes
        cells = _disc_cells(disc, node.people, node.parts, place if is_plain else EMPTY, marks, is_plain and in_colour)
        for cell, text, ink in cells:
            canvas.dots.pop(cell, None)
            if text != _BLANK:
                canvas.texts[cell] = text, ink
    for place in sorted(range(len(spots)), key=lambda each: each == chosen):
        node, (column, row) = graph.nodes[place], spots[place]
        label = f"[{node.label}]" if place == chosen else node.label
        canvas.write(column - (len(label) - 1) // 2, row, label, CHOSEN if place == chosen else None)
        if placed[place].radius >= _ROOMY:
            is_adoption = graph.classes and graph.scale == "adoption"
            figure = f"{sum(node.parts[:2]) / node.people:.0%}" if is_adoption else f"{node.people:,}"
            canvas.write(column - (len(figure) - 1) // 2, row + 1, figure, EMPTY)
        if node.seeds:
            seeds = f"{SEED_MARK}{node.seeds if node.seeds > 1 else ''}"
            start, beside = column - (len(seeds) - 1) // 2, row - 1 if row else 1
            for step, letter in enumerate(seeds):
                canvas.write(start + step, beside, letter, SEED)
    return spots


@lru_cache(maxsize=128)
def _disc_cells(
    disc: Disc, people: int, parts: tuple[int, ...], edge_ink: int, marks: str, is_solid: bool
) -> list[tuple[Cell, str, int]]:
    """Filled from the bottom by its classes in turn, each with its share of the area.

    A class's mark replaces whole cells, or gives the pattern of its dots if it is Braille.
    """
    across, down = (range(int(middle - disc.radius) - 1, int(middle + disc.radius) + 2) for middle in disc[:2])
    inside = [
        (x, y, distance)
        for y in reversed(down)
        for x in across
        if (distance := math.hypot(x + 0.5 - disc.x, y + 0.5 - disc.y)) <= disc.radius
    ]
    limits = [total * len(inside) / people for total in accumulate(parts)]
    patterns = [ord(mark) & 0xFF if _BLANK <= mark <= "⣿" else 0xFF for mark in marks]
    bits: Counter[Cell] = Counter()
    inks: dict[Cell, list[int]] = {}
    for count, (x, y, distance) in enumerate(inside):
        cell, dot, place = (x // 2, y // 4), DOTS[y % 4][x % 2], bisect_right(limits, count)
        is_filled = place < len(parts)
        is_drawn = is_solid or distance > disc.radius - 1 or (is_filled and dot & patterns[place])
        bits[cell] += dot if is_drawn else 0
        inks.setdefault(cell, []).extend([place] * is_filled)
    cells = []
    for cell, own in inks.items():
        ink = max(own, key=own.count, default=edge_ink)
        is_marked = len(own) > 5 and not _BLANK <= marks[ink] <= "⣿"
        cells.append((cell, marks[ink] if is_marked else chr(0x2800 | bits[cell]), ink))
    return cells


def _draw_people(canvas: _Canvas, graph: Graph, in_colour: bool, chosen: int | None) -> list[Cell]:
    names = [_shortened(printable(node.label)) for node in graph.nodes]
    are_named = len(names) <= max(_MOST_NAMED, canvas.width * canvas.height // _CELLS_TO_NAME)
    margin = min(max(map(cell_len, names)) + 2, canvas.width // 5) if are_named else 1
    spots = _seats(tuple((node.x, node.y) for node in graph.nodes), canvas.width, canvas.height, margin)
    # Without colour, ties compete with the people, so fewer are drawn.
    for one, other, ink in _ties_to_draw(graph, spots, canvas.width * canvas.height // (2 - in_colour), chosen):
        start, end = (complex(2 * spots[each][0] + 1, 4 * spots[each][1] + 2) for each in (one, other))
        canvas.line((start, end), ink, 2 if ink == FAINT and not in_colour else 1)
    near = {one + other - chosen for one, other, _ in graph.links if chosen is not None and chosen in (one, other)}
    # Where people must share a cell, seeds show.
    for place in sorted(range(len(spots)), key=lambda each: graph.nodes[each].seeds):
        mark, own_ink = person_mark(graph, graph.nodes[place], in_colour=in_colour)
        is_picked_out = place in near and own_ink == (EMPTY if graph.classes else 0)
        canvas.write(*spots[place], mark, NEAR if is_picked_out else own_ink)
    if chosen is not None:
        column, row = spots[chosen]
        for step, bracket in ((-1, "["), (1, "]")):
            canvas.write(column + step, row, bracket, NEAR)
    for place in sorted(range(len(spots)), key=lambda each: each != chosen):
        if are_named or place == chosen:
            _name(canvas, spots[place], names[place], CHOSEN if place == chosen else None)
    return spots


def _name(canvas: _Canvas, spot: Cell, name: str, ink: int | None) -> None:
    """Beside its person, away from the middle if there is room, and never over someone else."""
    (column, row), length = spot, cell_len(name)
    sides = [(column + 2, row), (column - 1 - length, row)][:: 1 if 2 * column >= canvas.width - 1 else -1]
    for start, line in (*sides, (column - length // 2, row - 1), (column - length // 2, row + 1)):
        if length and canvas.is_free(start, line, length, gap=int(ink is None)):
            canvas.write(start, line, name, ink)
            return


def _shortened(name: str) -> str:
    return name if cell_len(name) <= _LONGEST_NAME else set_cell_size(name, _LONGEST_NAME - 1) + "…"


def _ties_to_draw(graph: Graph, spots: list[Cell], cells: int, chosen: int | None) -> Iterator[tuple[int, int, int]]:
    """As many of the shortest as stay legible, then the chosen person's, then those that carry the spread."""

    def dots(link: tuple[int, int, int]) -> float:
        (x, y), (other_x, other_y) = spots[link[0]], spots[link[1]]
        return math.hypot(x - other_x, 2 * (y - other_y))

    links = sorted(graph.links, key=dots)
    # Each person's shortest tie goes first, so that few look alone. The spokes of a ring are always drawn.
    shortest = {person: link for link in reversed(links) for person in link[:2]}
    links.sort(key=lambda link: link not in (shortest[link[0]], shortest[link[1]]))
    is_ring = graph.nodes[0].x == graph.nodes[0].y == 0.5
    for link, total in zip(links, accumulate(map(dots, links)), strict=True):
        if total <= _CROSSED * cells or (is_ring and link[0] == 0):
            yield link[0], link[1], FAINT
    yield from ((one, other, EMPTY) for one, other, _ in links if chosen in (one, other))
    yield from ((one, other, 1) for one, other in graph.spreading)


@lru_cache(maxsize=16)
def _seats(points: tuple[tuple[float, float], ...], width: int, height: int, margin: int) -> list[Cell]:
    """The free cell nearest to each point. Marks keep a column apart while there is room."""
    step = 2 if 3 * len(points) <= (width - 2 * margin) * height else 1
    columns = max((width - 2 * margin - 1) // step + 1, 1)
    taken: set[Cell] = set()
    seats = []
    for x, y in points:
        x, y = x * (columns - 1), y * (height - 1)
        seat = round(x), round(y)
        for reach in range(1, max(columns, height)) if seat in taken and len(taken) < columns * height else ():
            near = [
                (math.hypot(step * (column - x), 2 * (row - y)), (column, row))
                for column in range(max(seat[0] - reach, 0), min(seat[0] + reach + 1, columns))
                for row in range(max(seat[1] - reach, 0), min(seat[1] + reach + 1, height))
                if (column, row) not in taken
            ]
            if near:
                seat = min(near)[1]
                break
        taken.add(seat)
        seats.append((margin + step * seat[0], seat[1]))
    return seats
