"""Betweenness and closeness from searches that start at a sample of people (Brandes and Pich)."""

import numpy as np

from workbench.graph import multi_source_search
from workbench.graph.ties import Ties
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers, random_stream
from workbench.stats.kernel import kernel

# Up to this mean distance, as found from a few pivots, searching from everyone is faster sixteen at a time.
_SMALL_WORLD, _PROBES = 8, 8


def betweenness_and_closeness(ties: Ties, count: int) -> tuple[Floats, Floats]:
    """Estimates from `count` pivots. With everyone as a pivot they are exact."""
    size = ties.size
    # The results are kept with the network, so the pivots do not depend on any run's seed.
    pivots: Integers = random_stream(0, "pivots").permutation(size)[:count]
    per_task = max(1, 20_000_000 // (size + len(ties.contacts.others)))
    is_by_lanes = count >= size and _is_small_world(ties, pivots[:_PROBES])
    if is_by_lanes:
        pivots = multi_source_search.in_neighbourly_order(ties)
        per_task = -(-per_task // 4) * multi_source_search.LANES
    batches = [pivots[start : start + per_task] for start in range(0, len(pivots), per_task)]
    totals = np.zeros((3, size))

    def search(batch: Integers) -> Floats:
        if is_by_lanes:
            return multi_source_search.search(*ties.contacts, *ties.audiences, batch)
        return _search(*ties.contacts, batch)

    def add(sums: Floats) -> None:
        np.add(totals, sums, out=totals)

    map_tasks(search, batches, "Shortest paths", then=add)
    dependency, reached, distance = totals
    other_pivots = np.full(size, float(len(pivots)))
    other_pivots[pivots] -= 1
    return (
        dependency / np.maximum(other_pivots * (size - 2), 1),
        reached**2 / np.maximum(distance * other_pivots, 1),
    )


def _is_small_world(ties: Ties, probes: Integers) -> bool:
    _, reached, distance = _search(*ties.contacts, probes).sum(axis=1)
    return bool(distance <= _SMALL_WORLD * reached)


@kernel
def _search(starts: Integers, others: Integers, pivots: Integers) -> Floats:
    """Per person: Brandes's dependency, the pivots that they can influence, and the distance to those."""
    size = len(starts) - 1
    sums = np.zeros((3, size))
    order = np.empty(size + 1, np.uint32)
    # The ties that lie on shortest paths from the pivot, in the order that they were found.
    nears, fars = np.empty(len(others) + 1, np.uint32), np.empty(len(others) + 1, np.uint32)
    for pivot in pivots:
        distance = np.full(size, size, np.int32)
        paths, through = np.zeros(size), np.zeros(size)
        order[0], distance[pivot], paths[pivot] = pivot, 0, 1
        head, tail, steps = 0, 1, np.uint64(0)
        # Each loop writes ahead and then decides whether to advance, since a branch would often be mispredicted.
        while head < tail:
            person, first = order[head], steps
            further = distance[person] + 1
            head += 1
            for other in others[starts[person] : starts[person + 1]]:
                fars[steps] = other
                steps += np.uint64(distance[np.uint32(other)] >= further)
            for step in range(first, steps):
                far = fars[step]
                nears[step], order[tail] = person, far
                tail += distance[far] != further
                distance[far] = further
                paths[far] += paths[person]
        for step in range(np.int64(steps) - 1, -1, -1):
            through[nears[step]] += through[fars[step]] + 1 / paths[fars[step]]
        for person in order[1:tail]:
            sums[0, person] += through[person] * paths[person]
            sums[1, person] += 1
            sums[2, person] += distance[person]
    return sums
