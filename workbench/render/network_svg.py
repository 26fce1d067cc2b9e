"""A map of communities as SVG."""

import math
from collections.abc import Iterator

from workbench.analyses.charts import Chart, Node
from workbench.render import svg
from workbench.render.network_discs import Disc, discs, main_links, route
from workbench.words import people, printable

_HEIGHT = 216
_FILL, _EDGE, _LINK = "#D3E6F3", "#0072B2", "#9AA3AD"
# A disc with this radius has room for its size under its label.
_ROOMY = 14


def network_svg(chart: Chart) -> str:
    """One `<svg>` element, without the chart's title."""
    graph = chart.graph
    assert graph is not None
    placed, caption = discs(graph, svg.WIDTH, _HEIGHT, least=7, gap=16), svg.wrapped(printable(chart.y_label))
    shapes = [
        svg.lines([((each.real, each.imag) for each in points)], _LINK, round(0.3 + 4 * strength, 1))
        for one, other, strength in main_links(graph)
        for points in [route(placed, one, other, svg.WIDTH, _HEIGHT)]
    ]
    shapes += [shape for node, disc in zip(graph.nodes, placed, strict=True) for shape in _disc(node, disc)]
    shapes += [svg.text(0, _HEIGHT + row * svg.LINE, text, colour=svg.QUIET) for row, text in enumerate(caption, 1)]
    return svg.figure(shapes, _HEIGHT + len(caption) * svg.LINE + 4)


def _disc(node: Node, disc: Disc) -> Iterator[str]:
    x, y, radius = disc
    yield (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{_FILL}" stroke="{_EDGE}">'
        f"<title>{people(node.people)}</title></circle>"
    )
    label = printable(node.label)
    if radius < _ROOMY:
        size = min(9, 3 * radius / math.hypot(len(label), 1))
        yield svg.text(x, y + size * 0.36, label, "middle", font_size=f"{size:.1f}", font_weight="bold")
    else:
        yield svg.text(x, y - 1, label, "middle", font_weight="bold")
        yield svg.text(x, y + 8, f"{node.people:,}", "middle", font_size="7")
