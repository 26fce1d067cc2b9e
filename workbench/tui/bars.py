"""Bars that run sideways, which leaves room for whole labels in a narrow terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from workbench.render.chart_points import tick_label
from workbench.tui.text import fit, line
from workbench.tui.themes import series_colour
from workbench.words import printable


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    lower: float | None = None
    upper: float | None = None
    series: int = 0


class Bars(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._bars: Sequence[Bar] = ()
        self._heading = ""
        self._baseline: float | None = None

    def show(self, bars: Sequence[Bar], heading: str, baseline: float | None = None) -> None:
        self._bars, self._heading, self._baseline = bars, heading, baseline
        self.styles.height = len(bars) + 1
        self.refresh()

    def render(self) -> Content:
        bars = self._bars
        ends = [end for bar in bars for end in (bar.value, bar.lower, bar.upper) if end is not None]
        if not ends:
            return Content("")
        figures = _figures(bars)
        labels = [printable(bar.label) for bar in bars]
        label_width = min(max(map(cell_len, labels)) or 1, max(self.size.width * 2 // 5, 1))
        room = max(self.size.width - label_width - max(map(len, figures)) - 2, 2)
        low, high = min(0, *ends, self._baseline or 0), max(0, *ends, self._baseline or 0)
        scale = (room - 1) / (high - low or 1)
        lines = [
            Content.assemble(fit(label, label_width), " ", self._drawn(bar, low, scale, room), " ", figure)
            for bar, label, figure in zip(bars, labels, figures, strict=True)
        ]
        return Content("\n").join([line(self._heading, "dim"), *lines])

    def _drawn(self, bar: Bar, low: float, scale: float, room: int) -> Content:
        colour = series_colour(bar.series, self.app.current_theme)
        cells = [(" ", "")] * room

        def fill(one: float, other: float, glyph: str) -> None:
            start, end = sorted(round((each - low) * scale) for each in (one, other))
            cells[start:end] = [(glyph, colour)] * (end - start)

        if bar.lower is not None and bar.upper is not None:
            fill(bar.lower, bar.upper, "─")
        if bar.value:
            # Too short a bar is still told from none.
            cells[round(-low * scale)] = ("▏", colour) if bar.value > 0 else (" ", "")
            fill(0, bar.value, "▆")
        if self._baseline is not None:
            cells[round((self._baseline - low) * scale)] = ("┊", "$foreground")
        return Content.assemble(*cells).simplify()


def _figures(bars: Sequence[Bar]) -> list[str]:
    values = ["∅" if bar.value is None else tick_label(bar.value, 3) for bar in bars]
    width = max(map(len, values))
    return [
        value.rjust(width)
        + (
            ""
            if bar.lower is None or bar.upper is None
            else f" ({tick_label(bar.lower, 3)} to {tick_label(bar.upper, 3)})"
        )
        for bar, value in zip(bars, values, strict=True)
    ]
