"""Centralities and structure. On a directed network, each looks at whom a person can influence."""

from functools import cached_property
from typing import cast

import numpy as np
import rustworkx as rx

from workbench.graph.communities import communities
from workbench.graph.ties import Ties
from workbench.graph.triangles import transitivity
from workbench.stats.arrays import Floats, Integers

# People times ties beyond which betweenness and closeness are sampled: about 15 s on two cores.
EXACT_WORK = 10**10
# rustworkx's distance matrix takes 8n² bytes. Past this, one search from everyone gives both measures exactly.
_MATRIX_PEOPLE = 5000
# People times ties beyond which that search also beats rustworkx's betweenness, though it must load numba first.
_KERNEL_WORK = 2 * 10**8
_TOLERANCE = 1e-13


def default_pivots(ties: Ties) -> int | None:
    """How many people to search from, or None for all of them."""
    steps = ties.size + len(ties.contacts.others)
    if ties.size * steps <= EXACT_WORK:
        return None
    return int(np.clip(EXACT_WORK // (4 * steps), 64, 2000))


def collective_influence(ties: Ties) -> Floats:
    """(k − 1)·Σ(k_j − 1) over those whom a person can influence (Morone and Makse, at radius 1)."""
    onward = np.maximum(ties.audiences.lengths - 1, 0)
    return onward * ties.audiences.sums(onward)


class Measures:
    """Each method gives a value per person, or one for the network. Graphs are built once, when first needed."""

    def __init__(self, ties: Ties, pivots: int | None = None) -> None:
        self._ties = ties
        self._pivots = pivots
        self._uses_pivots = bool(pivots) or ties.size > _MATRIX_PEOPLE

    def betweenness(self) -> Floats:
        """The share of shortest paths between two others that pass through a person (Freeman)."""
        if self._uses_pivots or self._ties.size * len(self._ties.contacts.others) > _KERNEL_WORK:
            return self._from_pivots[0]
        return self._per_person(rx.digraph_betweenness_centrality(self._arrows))

    def closeness(self) -> Floats:
        """(r / (n − 1))·(r / Σ distance) over the r people reached (Wasserman and Faust).

        The first factor keeps a detached pair from looking central.
        """
        if self._uses_pivots:
            return self._from_pivots[1]
        # Arrows point at the influencer, so a column holds the distances from one person.
        distances = rx.digraph_distance_matrix(self._arrows)
        reached = np.count_nonzero(distances, axis=0)
        closeness: Floats = reached**2 / np.maximum(distances.sum(axis=0) * (self._ties.size - 1), 1)
        return closeness

    def pagerank(self) -> Floats:
        """With damping 0.85 (Brin and Page)."""
        return self._per_person(rx.pagerank(self._arrows, tol=_TOLERANCE, max_iter=1000))

    def eigenvector(self) -> Floats:
        """The leading eigenvector, of length 1. It is NaN where the iteration does not settle, as in a hierarchy."""
        rounds = int(np.clip(EXACT_WORK // (10 * (self._arrows.num_edges() + self._ties.size)), 200, 20_000))
        try:
            return self._per_person(rx.eigenvector_centrality(self._arrows, tol=_TOLERANCE, max_iter=rounds))
        except rx.FailedToConverge:
            return np.full(self._ties.size, np.nan)

    def core_number(self) -> Floats:
        """The largest k such that a person is in a group where all have k ties, whatever their direction."""
        # rustworkx's type stub says int, but it returns a mapping.
        return self._per_person(cast("dict[int, int]", rx.core_number(self._lines)))

    def component(self) -> Floats:
        """The person's connected part, numbered from 1 by size, whatever the ties' direction."""
        parts = sorted(rx.connected_components(self._lines), key=lambda part: (-len(part), min(part)))
        numbers = np.zeros(self._ties.size)
        for number, part in enumerate(parts, 1):
            numbers[list(part)] = number
        return numbers

    def community(self) -> Floats:
        """The person's Leiden community, numbered from 1 by size."""
        return communities(self._ties).astype(float)

    def transitivity(self) -> Floats:
        """The share of two-step paths that a third tie closes, whatever the ties' direction."""
        return np.array([transitivity(self._ties.size, *self._pairs)])

    @cached_property
    def _arrows(self) -> rx.PyDiGraph[None, None]:
        # Filled in order of source, and both ways if undirected: rustworkx walks that fastest.
        graph: rx.PyDiGraph[None, None] = rx.PyDiGraph()
        fill_graph(graph, self._ties.size, self._ties.contacts.owners, self._ties.contacts.others)
        return graph

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers]:
        """Each tie once, whatever its direction."""
        one, other, size = self._ties.contacts.owners, self._ties.contacts.others, self._ties.size
        return np.divmod(np.unique(np.minimum(one, other).astype(np.int64) * size + np.maximum(one, other)), size)

    @cached_property
    def _lines(self) -> rx.PyGraph[None, None]:
        graph: rx.PyGraph[None, None] = rx.PyGraph()
        fill_graph(graph, self._ties.size, *self._pairs)
        return graph

    @cached_property
    def _from_pivots(self) -> tuple[Floats, Floats]:
        from workbench.graph.sampled_betweenness import betweenness_and_closeness

        return betweenness_and_closeness(self._ties, self._pivots or self._ties.size)

    def _per_person(self, values: rx.CentralityMapping | dict[int, int]) -> Floats:
        ordered = np.zeros(self._ties.size)
        ordered[np.fromiter(values.keys(), np.int64)] = np.fromiter(values.values(), np.float64)
        return ordered


def fill_graph(
    graph: rx.PyGraph[None, None] | rx.PyDiGraph[None, None], size: int, sources: Integers, targets: Integers
) -> None:
    """Give an empty graph its people and ties."""
    graph.add_nodes_from([None] * size)
    # In pieces, because Python's tuples take ten times the memory of the graph.
    for start in range(0, len(sources), 500_000):
        piece = slice(start, start + 500_000)
        graph.add_edges_from_no_data(list(zip(sources[piece].tolist(), targets[piece].tolist(), strict=True)))
