"""A map of communities as SVG."""

import math
from collections.abc import Iterator
from html import escape

from workbench.analyses.charts import Chart, Node
from workbench.render.network_discs import Disc, discs, main_links, route
from workbench.words import people, printable

_WIDTH, _HEIGHT, _CAPTION = 360, 216, 16
_FILL, _EDGE, _LINK, _TEXT = "#D3E6F3", "#0072B2", "#9AA3AD", "#222222"
# A disc this wide has room for its size under its label.
_ROOMY = 15


def network_svg(chart: Chart) -> str:
    """One `<svg>` element, without the chart's title. It has no ids, so a page can hold several."""
    graph = chart.graph
    assert graph is not None
    placed = discs(graph, _WIDTH, _HEIGHT, least=7, gap=16)
    lines = (
        f'<polyline points="{_points(route(placed, one, other, _WIDTH, _HEIGHT))}" fill="none" '
        f'stroke="{_LINK}" stroke-width="{0.3 + 4 * strength:.1f}"/>'
        for one, other, strength in main_links(graph)
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}pt" height="{_HEIGHT + _CAPTION}pt" '
            f'viewBox="0 0 {_WIDTH} {_HEIGHT + _CAPTION}" font-family="Arial, sans-serif" text-anchor="middle">',
            '<rect width="100%" height="100%" fill="white"/>',
            *lines,
            *(part for node, disc in zip(graph.nodes, placed, strict=True) for part in _disc(node, disc)),
            _text(_WIDTH / 2, _HEIGHT + 12, chart.y_label, 8.5, "#666666"),
            "</svg>\n",
        ]
    )


def _points(points: tuple[complex, ...]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _disc(node: Node, disc: Disc) -> Iterator[str]:
    yield (
        f'<circle cx="{disc.x:.1f}" cy="{disc.y:.1f}" r="{disc.radius:.1f}" fill="{_FILL}" stroke="{_EDGE}">'
        f"<title>{people(node.people)}</title></circle>"
    )
    if disc.radius < _ROOMY:
        size = min(9, 3 * disc.radius / math.hypot(len(node.label), 1))
        yield _text(disc.x, disc.y + size * 0.36, node.label, size, _TEXT, "bold")
    else:
        yield _text(disc.x, disc.y - 1, node.label, 10, _TEXT, "bold")
        yield _text(disc.x, disc.y + 8, f"{node.people:,}", 7.5, _TEXT)


def _text(x: float, y: float, text: str, size: float, colour: str, weight: str = "normal") -> str:
    style = f'font-size="{size:.1f}" font-weight="{weight}" fill="{colour}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable(text))}</text>'
