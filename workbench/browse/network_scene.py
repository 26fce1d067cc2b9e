"""One place of a map in its colours at one moment: the graph to draw, a row for each node, and what to say of one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench import words
from workbench.analyses.charts import Graph
from workbench.browse.network_colours import NONE, Colouring, spelled
from workbench.browse.network_places import NetworkMap, Place
from workbench.stats.arrays import Integers

_MOST_NAMED = 3


@dataclass(frozen=True)
class Listing:
    """Text for each node, in the order in which to list them."""

    headings: tuple[str, ...]
    nodes: list[int]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Scene:
    """`moment` counts only where the colouring goes over time. `seeds` are people's numbers."""

    network: NetworkMap
    place: Place
    colouring: Colouring | None
    moment: int
    seeds: Integers

    @cached_property
    def graph(self) -> Graph:
        """The place's graph, with each node's classes and seeds."""
        place, colouring = self.place, self.colouring
        count, classes = len(place.graph.nodes), self._classes[0]
        cells = np.bincount(
            place.nodes * (len(classes) + 1) + self._classes[1] + 1, minlength=count * (len(classes) + 1)
        )
        seeds = np.bincount(place.nodes[np.isin(place.people, self.seeds, kind="table")], minlength=count)
        nodes = tuple(
            replace(node, parts=tuple(parts[1:]), seeds=own)
            for node, parts, own in zip(
                place.graph.nodes, cells.reshape(count, -1).tolist(), seeds.tolist(), strict=True
            )
        )
        scale = colouring.scale if colouring else "categories"
        return replace(place.graph, nodes=nodes, classes=classes, scale=scale, spreading=self._spreading())

    @cached_property
    def new_adopters(self) -> list[int]:
        """Of this place, at each moment. Empty unless the colouring goes over time."""
        if not (timed := self._timed):
            return []
        counts: list[int] = np.bincount(timed.codes[self.place.people] + 1, minlength=len(timed.labels) + 1)[
            1:
        ].tolist()
        return counts

    @property
    def progress(self) -> str:
        """`step 3: 142 of 1,131 (+37)`."""
        if not self._timed:
            return ""
        so_far, new = sum(self.new_adopters[: self.moment + 1]), self.new_adopters[self.moment]
        return f"{self._timed.labels[self.moment]}: {so_far:,} of {len(self.place.people):,} (+{new:,})"

    @cached_property
    def listing(self) -> Listing:
        """Groups by their number. People in the order in which they adopt, and the best connected first."""
        graph, colouring, place = self.graph, self.colouring, self.place
        order = list(range(len(graph.nodes)))
        columns = {place.noun: [node.label for node in graph.nodes]}
        if place.contacts is None:
            columns["people"] = [f"{node.people:,}" for node in graph.nodes]
            if colouring:
                columns["adopted" if self._timed else "mostly"] = [self._summary(node) for node in order]
        else:
            codes = self._timed.codes[place.people] if self._timed else np.zeros(len(order), int)
            is_other = np.arange(len(order)) >= place.is_neighbourhood
            order = np.lexsort((-place.contacts.lengths, codes, codes == NONE, is_other)).tolist()
            columns |= self._people_columns(place.contacts.lengths.tolist())
        rows = list(zip(*columns.values(), strict=True))
        return Listing(tuple(columns), order, [rows[node] for node in order])

    def about(self, node: int) -> str:
        """A sentence or two on a group or a person."""
        return self._about_person(node) if self.graph.is_of_people else self._about_group(node)

    @property
    def _timed(self) -> Colouring | None:
        return self.colouring if self.colouring and self.colouring.scale == "adoption" else None

    @cached_property
    def _classes(self) -> tuple[tuple[str, ...], Integers]:
        if self.colouring is None:
            return (), np.full(len(self.place.people), NONE)
        names, codes = self.colouring.classes_at(self.moment)
        return names, codes[self.place.people]

    def _spreading(self) -> tuple[tuple[int, int], ...]:
        """The ties from earlier adopters to those who adopt now."""
        if not self._timed or self.place.ties is None:
            return ()
        codes, (listeners, speakers) = (
            self._classes[1],
            (self.place.ties.contacts.owners, self.place.ties.contacts.others),
        )
        carries = (codes[listeners] == 1) & (codes[speakers] == 0)
        return tuple(zip(speakers[carries].tolist(), listeners[carries].tolist(), strict=True))

    def _people_columns(self, contacts: list[int]) -> dict[str, list[str]]:
        colouring, people, ties = self.colouring, self.place.people, self.place.ties
        columns = {}
        if self.place.is_neighbourhood and self.network.is_directed and ties:
            named, naming = set(ties.contacts.row(0).tolist()), set(ties.audiences.row(0).tolist())
            columns["sways"] = [("", "in", "out", "both")[(n in named) + 2 * (n in naming)] for n in range(len(people))]
        if colouring and colouring.thresholds is not None and not np.isnan(colouring.thresholds).all():
            columns["thresh."] = [_threshold(value) for value in colouring.thresholds[people].tolist()]
        if colouring and colouring.needs is not None:
            needs = zip(colouring.needs[people].tolist(), contacts, strict=True)
            columns["needs"] = [f"{need if need <= count else '–'}/{count}" for need, count in needs]
        else:
            columns["contacts"] = [f"{count:,}" for count in contacts]
        if colouring and colouring.is_simulated:
            columns["step"] = ["–" if step == NONE else str(step) for step in colouring.codes[people].tolist()]
        elif colouring and self._timed:
            columns["adopted"] = ["–" if code == NONE else colouring.labels[code] for code in colouring.codes[people]]
        elif colouring and colouring.values is not None:
            columns[f"{colouring.name} "] = [*map(spelled, colouring.values[people])]
        return columns

    def _summary(self, node: int) -> str:
        group = self.graph.nodes[node]
        if self._timed:
            return f"{sum(group.parts) / group.people:.0%}"
        return self.graph.classes[int(np.argmax(group.parts))] if any(group.parts) else "–"

    def _about_group(self, node: int) -> str:
        graph, group = self.graph, self.graph.nodes[node]
        name = self.place.node_name(node)
        said = [f"{name[0].upper()}{name[1:]} has {words.people(group.people)}"]
        said[0] += f" and {words.counted(group.seeds, 'seed')}." if group.seeds else "."
        if timed := self._timed:
            share = words.share(sum(group.parts) / group.people)
            said.append(f"By {timed.labels[self.moment]}, {sum(group.parts):,} had adopted ({share}).")
            if timed.chance is not None and timed.chance.any():
                said.append(
                    f"Over all simulations, {words.share(float(timed.chance[self.place.members(node)].mean()))} do."
                )
        elif self.colouring:
            parts = (
                f"{name} {part / group.people:.0%}"
                for name, part in zip(graph.classes, group.parts, strict=True)
                if part
            )
            said.append(f"{self.colouring.name}: {', '.join(parts) or 'unknown'}.")
        links = sorted(((-ties, one + other - node) for one, other, ties in graph.links if node in (one, other)))
        strongest = [f"{graph.nodes[other].label} ({-ties:,})" for ties, other in links[:_MOST_NAMED]]
        return " ".join(
            [*said, f"Most ties out go to {words.listed(strongest)}." if links else "No tie leads out of it."]
        )

    def _about_person(self, node: int) -> str:
        assert self.place.contacts is not None
        person, contacts, colouring = int(self.place.people[node]), self.place.contacts.row(node), self.colouring
        name = self.graph.nodes[node].label
        if not colouring or not self._timed:
            value = (
                ""
                if not colouring or colouring.values is None
                else f" {colouring.name}: {spelled(colouring.values[person])}."
            )
            known = words.counted(len(contacts), "contact")
            return f"{name} is in community {self.network.community[person]}, with {known}.{value}"
        step, theirs = int(colouring.codes[person]), colouring.codes[contacts]
        earlier = contacts[(theirs != NONE) & ((theirs < step) | (step == NONE))]
        of_all = f"{len(earlier):,} of {words.counted(len(contacts), 'contact')}"
        if 0 < len(earlier) <= _MOST_NAMED:
            of_all += f" ({', '.join(self.network.ids[earlier])})"
        if not colouring.is_simulated:
            if step == NONE:
                return f"{name} has not adopted, and {of_all} {'has' if len(earlier) == 1 else 'have'}."
            return f"{name} adopted in {colouring.labels[step]}, after {of_all}."
        return f"{name} {self._fate(person, step, of_all, contacts)}"

    def _fate(self, person: int, step: int, earlier: str, contacts: Integers) -> str:
        """Why someone adopts in a simulated run, or does not."""
        cascade = self.colouring
        assert cascade and cascade.chance is not None
        is_seed = person in self.seeds
        if is_seed and step == 0:
            steps = cascade.codes[contacts]
            following = (
                f"{np.count_nonzero(steps > 0):,} of their {words.counted(len(contacts), 'contact')} adopt later"
            )
            return f"is a seed. {following}, {np.count_nonzero(steps == 1):,} at the first step."
        need = None if cascade.needs is None else int(cascade.needs[person])
        needs = "" if need is None else " No number would do." if need > len(contacts) else f" They need {need:,}."
        said = "refuses to be a seed, and " * is_seed
        if step == NONE:
            said += f"does not adopt, with {earlier} adopting.{needs}"
        else:
            said += f"adopts at step {step}, after {earlier}.{needs}"
        chance = float(cascade.chance[person])
        return said + f" They adopt in {words.share(chance)} of simulations." * (0 < chance < 1)


def _threshold(value: float) -> str:
    return "–" if value != value else "never" if value > 1 else words.with_minus(f"{value:.2f}")
