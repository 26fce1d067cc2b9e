"""Fits a map of groups into a frame, for the terminal and for pages alike."""

import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from workbench.analyses.charts import Graph

# The share of the frame that discs cover, and of its shorter side that the widest may span.
_COVERED, _WIDEST = 0.26, 0.62
_ROUNDS = 80
# How far the middle of a link may stray, as a share of its length, and the straight pieces that it is drawn in.
_BENDS, _PIECES = (0, 0.08, -0.08, 0.16, -0.16, 0.26, -0.26), 16
# A link is drawn if it is among this many of the strongest of either end, or has this share of the strongest's ties.
_LINKS_EACH, _STRONG = 2, 0.5


class Disc(NamedTuple):
    """From the frame's top left."""

    x: float
    y: float
    radius: float


def discs(graph: Graph, width: float, height: float, *, least: float, gap: float) -> tuple[Disc, ...]:
    """A disc for each node, with an area in proportion to its people or the `least` radius, moved apart by `gap`."""
    return _fitted(tuple((node.x, node.y, node.people) for node in graph.nodes), width, height, least, gap)


def main_links(graph: Graph) -> list[tuple[int, int, float]]:
    """The links worth drawing, the weakest first, each with its ties as a share of the strongest's."""
    links = sorted(graph.links, key=lambda link: -link[2])
    seen, kept = [0] * len(graph.nodes), []
    for place, (one, other, ties) in enumerate(links):
        is_strong = ties >= _STRONG * links[0][2] and place < len(graph.nodes)
        if is_strong or min(seen[one], seen[other]) < _LINKS_EACH:
            kept.append((one, other, ties / links[0][2]))
        seen[one] += 1
        seen[other] += 1
    return kept[::-1]


@lru_cache(maxsize=256)
def route(placed: tuple[Disc, ...], one: int, other: int, width: float, height: float) -> tuple[complex, ...]:
    """Points along a link, which bends as little as keeps it clear of other discs, lest it seem to join those."""
    start, end = (complex(placed[each].x, placed[each].y) for each in (one, other))
    others = [(complex(x, y), radius) for place, (x, y, radius) in enumerate(placed) if place not in (one, other)]
    shares = [step / _PIECES for step in range(_PIECES + 1)]
    arcs = (tuple(start + (end - start) * (t + 4j * bend * t * (1 - t)) for t in shares) for bend in _BENDS)

    def trouble(arc: tuple[complex, ...]) -> int:
        outside = sum(not (0 <= point.real < width and 0 <= point.imag < height) for point in arc)
        return _PIECES * outside + sum(abs(point - middle) < 1.1 * radius for middle, radius in others for point in arc)

    return min(arcs, key=trouble)


@lru_cache(maxsize=16)
def _fitted(
    nodes: tuple[tuple[float, float, int], ...], width: float, height: float, least: float, gap: float
) -> tuple[Disc, ...]:
    sizes = [people for _, _, people in nodes]
    scale = min(
        math.sqrt(_COVERED * width * height / math.pi / sum(sizes)),
        _WIDEST * min(width, height) / 2 / math.sqrt(max(sizes)),
    )
    radii = [max(scale * math.sqrt(people), least) for people in sizes]

    def inside(point: complex, radius: float) -> complex:
        margin = radius + gap / 4
        return complex(min(max(point.real, margin), width - margin), min(max(point.imag, margin), height - margin))

    points = [
        inside(complex(radius + x * (width - 2 * radius), radius + y * (height - 2 * radius)), radius)
        for (x, y, _), radius in zip(nodes, radii, strict=True)
    ]
    for _ in range(_ROUNDS):
        is_settled = True
        for one, other in combinations(range(len(points)), 2):
            apart = points[other] - points[one] or 1 + 1j
            if (overlap := radii[one] + radii[other] + gap - abs(apart)) > gap / 20:
                # Slightly askew, so that discs in a line can slide past each other.
                push = apart / abs(apart) * overlap * (0.55 + 0.05j)
                points[one] = inside(points[one] - push, radii[one])
                points[other] = inside(points[other] + push, radii[other])
                is_settled = False
        if is_settled:
            break
    return tuple(Disc(point.real, point.imag, radius) for point, radius in zip(points, radii, strict=True))
