"""One place of a map in its colours at one moment: the graph to draw, and a row for each node."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Graph, Node
from workbench.browse.network_colours import BEFORE, NONE, Colouring
from workbench.browse.network_places import NetworkMap, Place
from workbench.stats.arrays import Integers


@dataclass(frozen=True, eq=False)
class Scene:
    """`moment` counts only where the colouring goes over time. `seeds` are people's numbers."""

    network: NetworkMap
    place: Place
    colouring: Colouring | None
    moment: int
    seeds: Integers

    @property
    def timed(self) -> Colouring | None:
        """The colouring, if it goes over time."""
        return self.colouring if self.colouring and self.colouring.scale == "adoption" else None

    @cached_property
    def graph(self) -> Graph:
        """The place's graph, with each node's classes and seeds. A ring of contacts goes round in their order."""
        place, (classes, codes) = self.place, self._classes
        plain, width = place.graph.nodes, len(classes) + 1
        parts = np.bincount(place.nodes * width + codes + 1, minlength=len(plain) * width).reshape(-1, width)[:, 1:]
        seeds = np.bincount(place.nodes[np.isin(place.people, self.seeds, kind="table")], minlength=len(plain))
        seats = [plain[rank] for rank in np.argsort(self.order)] if place.is_ring else plain
        nodes = tuple(
            Node(node.label, seat.x, seat.y, node.people, tuple(own_parts), own_seeds)
            for node, seat, own_parts, own_seeds in zip(plain, seats, parts.tolist(), seeds.tolist(), strict=True)
        )
        scale = self.colouring.scale if self.colouring else "categories"
        return replace(place.graph, nodes=nodes, classes=classes, scale=scale, spreading=self._spreading())

    @cached_property
    def order(self) -> list[int]:
        """Groups by their number. People in the order in which they adopt, and then the best connected first."""
        place, count = self.place, len(self.place.graph.nodes)
        if place.contacts is None:
            return list(range(count))
        codes = self.timed.codes[place.people] if self.timed else np.zeros(count, int)
        is_other = np.arange(count) >= place.is_neighbourhood
        return np.lexsort((-place.contacts.lengths, codes, codes < 0, is_other)).tolist()  # type: ignore[no-any-return]

    @cached_property
    def table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """Headings, and a row of text for each node in `order`."""
        columns = [(self.place.noun, [node.label for node in self.graph.nodes])]
        contacts = self.place.contacts
        columns += self._group_columns() if contacts is None else self._people_columns(contacts.lengths.tolist())
        headings, cells = zip(*columns, strict=True)
        return headings, [tuple(column[node] for column in cells) for node in self.order]

    @cached_property
    def new_adopters(self) -> list[int]:
        """Of this place, at each moment. Empty unless the colouring goes over time."""
        if not (timed := self.timed):
            return []
        codes = timed.codes[self.place.people]
        return [int(count) for count in np.bincount(codes[codes >= 0], minlength=len(timed.labels))]

    @property
    def progress(self) -> str:
        """`step 3: 142 of 1,131 (+37)`, or nothing."""
        if not self.timed:
            return ""
        so_far, new = sum(self.new_adopters[: self.moment + 1]), self.new_adopters[self.moment]
        return f"{self.timed.labels[self.moment]}: {so_far:,} of {len(self.place.people):,} (+{new:,})"

    @cached_property
    def _classes(self) -> tuple[tuple[str, ...], Integers]:
        if self.colouring is None:
            return (), np.full(len(self.place.people), NONE)
        return self.colouring.classes_at(self.moment, self.place.people)

    def _spreading(self) -> tuple[tuple[int, int], ...]:
        """The ties from earlier adopters to those who adopt now."""
        if not self.timed or self.place.ties is None:
            return ()
        codes, rows = self._classes[1], self.place.ties.contacts
        carries = (codes[rows.owners] == 1) & np.isin(codes[rows.others], (0, 2))
        return tuple(zip(rows.others[carries].tolist(), rows.owners[carries].tolist(), strict=True))

    def _group_columns(self) -> list[tuple[str, list[str]]]:
        graph, colouring = self.graph, self.colouring
        columns = [("people", [f"{node.people:,}" for node in graph.nodes])]
        if self.timed:
            columns.append(("adopted", [f"{sum(node.parts[:2]) / node.people:.0%}" for node in graph.nodes]))
        elif colouring and colouring.values is not None and colouring.scale == "ordered":
            rows = pl.DataFrame({"node": self.place.nodes, "value": colouring.values[self.place.people]})
            medians = rows.group_by("node").median().sort("node")["value"]
            medians = medians.dt.date() if medians.dtype.is_temporal() else medians
            columns.append(("median", [*map(colouring.spell, medians)]))
        elif colouring:
            commonest = [graph.classes[np.argmax(node.parts)] if any(node.parts) else "–" for node in graph.nodes]
            columns.append(("commonest", commonest))
        return columns

    def _people_columns(self, contacts: list[int]) -> list[tuple[str, list[str]]]:
        colouring, people, ties = self.colouring, self.place.people, self.place.ties
        columns = []
        if self.place.is_neighbourhood and self.network.is_directed and ties:
            ways = np.zeros(len(people), int)
            ways[ties.contacts.row(0)] += 1
            ways[ties.audiences.row(0)] += 2
            columns.append(("", [("", "named", "names", "both")[way] for way in ways]))
        if colouring and colouring.thresholds is not None and not np.isnan(colouring.thresholds).all():
            columns.append(("thresh.", [_threshold(value) for value in colouring.thresholds[people].tolist()]))
        if colouring and colouring.needs is not None:
            needs = zip(colouring.needs[people].tolist(), contacts, strict=True)
            columns.append(("needs", [f"{need if need <= count else '–'}/{count}" for need, count in needs]))
        else:
            columns.append(("contacts", [f"{count:,}" for count in contacts]))
        if timed := self.timed:
            moments = [
                {NONE: "–", BEFORE: "before"}.get(code) or timed.labels[code] for code in timed.codes[people].tolist()
            ]
            columns.append(
                (
                    "step" if timed.is_simulated else "adopted",
                    [each.removeprefix("step ").removeprefix("week of ") for each in moments],
                )
            )
        elif colouring and colouring.values is not None:
            columns.append((colouring.name, [*map(colouring.spell, colouring.values[people])]))
        return columns


def _threshold(value: float) -> str:
    return "–" if value != value else "never" if value > 1 else words.with_minus(f"{value:.2f}")
