"""A figure's SVG, shape by shape. Lengths are in points from the top left, and text stays text."""

from collections.abc import Iterable
from html import escape
from textwrap import wrap
from typing import Literal

from rich.cells import cell_len

from workbench.render.chart_points import shortened

WIDTH = 360
# The height of a line of text.
LINE = 13
INK, QUIET = "#1C2228", "#59636E"
Spot = tuple[float, float]
# Arial's widths at 10 points, by group and rounded up. Any other character counts 6.7 for each cell that it fills.
_WIDTHS = {
    character: width
    for characters, width in (
        (" !',./:;I[]\\fijlt|", 2.8),
        ("()-r`", 3.4),
        ("Jcksvxyz", 5),
        ("#$0123456789?L_abdeghnopqu", 5.6),
        ("&CDGHNOQRUw", 7.8),
        ("%@MWm…", 10),
    )
    for character in characters
}


def text_width(text: str) -> float:
    """About the most that the reader's font needs."""
    return sum(_WIDTHS.get(character) or 6.7 * cell_len(character) for character in text)


def fitted(text: str, room: float) -> str:
    """Cut to fit, with an ellipsis."""
    text = shortened(text, 150)
    while text_width(text) > room:
        text = shortened(text, len(text) - 1)
    return text


def wrapped(text: str) -> list[str]:
    """At most two lines of the figure's width."""
    return [fitted(line, WIDTH - 2) for line in wrap(text, 72, max_lines=2, placeholder="…")]


def text(
    x: float, y: float, words: str, anchor: Literal["start", "middle", "end"] = "start", colour: str = INK, **style: str
) -> str:
    """One line, with `y` at its baseline."""
    return (
        f'<text x="{x:.1f}" y="{y:.1f}"{_attributes(text_anchor=anchor, fill=colour, **style)}>{escape(words)}</text>'
    )


def lines(runs: Iterable[Iterable[Spot]], colour: str, width: float = 1, **style: str) -> str:
    """A line through each run of spots, unfilled unless `style` says so."""
    steps = "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in run) for run in runs)
    return f'<path d="{steps}"{_attributes(**{"fill": "none", **style}, stroke=colour, stroke_width=f"{width:g}")}/>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    """A filled rectangle."""
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def figure(shapes: Iterable[str], height: float) -> str:
    """The whole `<svg>` element, on white so that it can be read on a dark page. Later shapes cover earlier ones."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}pt" height="{height:.0f}pt" '
        f'viewBox="0 0 {WIDTH} {height:.0f}" font-family="Arial, Helvetica, sans-serif" font-size="10" '
        f'stroke-linejoin="round">\n{box(0, 0, WIDTH, height, "#FFF")}\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _attributes(**values: str) -> str:
    return "".join(f' {name.replace("_", "-")}="{value}"' for name, value in values.items() if value)
