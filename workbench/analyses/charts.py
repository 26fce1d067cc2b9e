"""Descriptions of charts, which know no plotting library.

Charts are stored with their run and go into reports that get forwarded, so they never name a person.

A run's first chart shows its verdict: it stands on a report's first page, and at a terminal. A title states the
chart's point, from the run's own numbers, and the axes say what is drawn. Where bars compare choices, the longest
is the best, so they show a gain and never an error or a rank.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

MOST_POINTS = 1000
# A share of 0.25 is shown as 25%, and 1.5 times as 1.5×.
Unit = Literal["share", "times"] | None


@dataclass(frozen=True)
class Series:
    """Any iterables will do for the values, arrays included. `lower` and `upper` bound an interval."""

    name: str
    x: Any
    y: Any
    lower: Any = None
    upper: Any = None
    # Draw this series as a line or as points, whatever the chart's kind, or grey as a baseline. Bars can be grey too.
    style: Literal["line", "points", "baseline"] | None = None


@dataclass(frozen=True)
class Chart:
    """For `bar`, x holds category labels. Otherwise it holds numbers, or dates (as ISO text once stored)."""

    title: str
    kind: Literal["line", "bar", "scatter"]
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    # A level of y to compare with, such as a lift of 1.
    baseline: float | None = None
    baseline_label: str = ""
    log_x: bool = False
    log_y: bool = False
    x_unit: Unit = None
    y_unit: Unit = None
    # Among one series of bars, the label of the one that the title is about. The others are grey.
    highlight: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Plain values, with None for what is not finite, and long series thinned evenly."""
        return {
            **vars(self),
            "baseline": _plain(self.baseline),
            "series": [_thinned(each) for each in self.series],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Chart":
        """The chart that `to_json` stored."""
        return cls(**{**stored, "series": tuple(Series(**each) for each in stored["series"])})


def _thinned(series: Series) -> dict[str, Any]:
    stored = dict(vars(series))
    for name in ("x", "y", "lower", "upper"):
        if (values := stored[name]) is not None:
            values = values if hasattr(values, "__getitem__") else list(values)
            stored[name] = [_plain(values[index]) for index in _evenly(len(values))]
    return stored


def _evenly(count: int) -> Iterable[int]:
    if count <= MOST_POINTS:
        return range(count)
    return (round(step * (count - 1) / (MOST_POINTS - 1)) for step in range(MOST_POINTS))


def _plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    return value.isoformat() if hasattr(value, "isoformat") else value
