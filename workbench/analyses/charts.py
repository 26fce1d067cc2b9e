"""Descriptions of charts, which know no plotting library.

Charts are stored with their run and go into reports that get forwarded, so they never name a person.

A run's first chart shows its verdict: it stands on a report's first page, and at a terminal. A title states the
chart's point, from the run's own numbers, and the axes say what is drawn. Where bars compare choices, the longest
is the best, so they show a gain and never an error or a rank.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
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

    @classmethod
    def of_estimates(cls, name: str, x: Any, estimates: Iterable[tuple[float, float, float]]) -> "Series":
        """From each point's value, lower bound and upper bound."""
        y, lower, upper = zip(*estimates, strict=True)
        return cls(name, x, y, lower, upper)


@dataclass(frozen=True)
class Node:
    """A group of people, or one person, at x and y from 0 to 1."""

    label: str
    x: float
    y: float
    people: int = 1
    # How many of them are in each of the graph's classes. The others are in none.
    parts: tuple[int, ...] = ()
    seeds: int = 0


@dataclass(frozen=True)
class Graph:
    """What a `network` chart draws."""

    nodes: tuple[Node, ...]
    # The places of two nodes, and the ties between them.
    links: tuple[tuple[int, int, int], ...]
    # Such a graph is for the screen alone, and cannot be stored.
    is_of_people: bool = False
    # Up to 6 categories, up to 4 ordered classes from the lowest, or earlier and then new adopters.
    classes: tuple[str, ...] = ()
    scale: Literal["categories", "ordered", "adoption"] = "categories"
    # The links by which new adopters were just won.
    spreading: tuple[tuple[int, int], ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The groups and their links."""
        if self.is_of_people:
            raise ValueError("A stored chart never names a person.")
        nodes = [[node.label, node.x, node.y, node.people] for node in self.nodes]
        return {"nodes": nodes, "links": [list(link) for link in self.links]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Graph":
        """The graph that `to_json` stored."""
        return cls(tuple(Node(*node) for node in stored["nodes"]), tuple(map(tuple, stored["links"])))


@dataclass(frozen=True)
class Chart:
    """For `bar`, x holds category labels. Otherwise it holds numbers, or dates (as ISO text once stored).

    A `network` has a graph and no series, and its `y_label` says how to read it.
    """

    title: str
    kind: Literal["line", "bar", "scatter", "network"]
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
    graph: Graph | None = None

    def to_json(self) -> dict[str, Any]:
        """Plain values, with None for what is not finite, and long series thinned evenly."""
        return {
            **vars(self),
            "baseline": _plain(self.baseline),
            "series": [_thinned(each) for each in self.series],
            "graph": self.graph and self.graph.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Chart":
        """The chart that `to_json` stored."""
        graph = Graph.from_json(stored["graph"]) if stored.get("graph") else None
        return cls(**{**stored, "series": tuple(Series(**each) for each in stored["series"]), "graph": graph})


def period_name(start: date, unit: str) -> str:
    """For a title: `March 2024`, `the week from 4 March 2024`."""
    day = f"{start.day} {start:%B %Y}"
    names = {"day": day, "month": f"{start:%B %Y}"}
    if start.timetuple().tm_yday == 1:
        names["year"] = str(start.year)
    return names.get(unit, f"the {unit} from {day}")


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
