"""Betweenness and closeness from searches that start at a sample of people (Brandes and Pich)."""

import numpy as np

from workbench.graph.ties import Ties
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers, random_stream
from workbench.stats.kernel import kernel


def betweenness_and_closeness(ties: Ties, count: int) -> tuple[Floats, Floats]:
    """Estimates from `count` pivots. With everyone as a pivot they are exact."""
    size = ties.size
    # The results are kept with the network, so the pivots do not depend on any run's seed.
    pivots = random_stream(0, "pivots").permutation(size)[:count]
    per_task = max(1, 20_000_000 // (size + len(ties.contacts.others)))
    batches = [pivots[start : start + per_task] for start in range(0, len(pivots), per_task)]
    totals = np.zeros((3, size))

    def search(batch: Integers) -> Floats:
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


@kernel
def _search(starts: Integers, others: Integers, pivots: Integers) -> Floats:
    """Per person: Brandes's dependency, the pivots that they can influence, and the distance to those."""
    size = len(starts) - 1
    sums = np.zeros((3, size))
    order = np.empty(size, np.int32)
    for pivot in pivots:
        distance = np.full(size, -1, np.int32)
        paths, onward = np.zeros(size), np.zeros(size)
        order[0], distance[pivot], paths[pivot] = pivot, 0, 1
        head, tail = 0, 1
        while head < tail:
            person = order[head]
            head += 1
            for other in others[starts[person] : starts[person + 1]]:
                if distance[other] < 0:
                    distance[other] = distance[person] + 1
                    order[tail] = other
                    tail += 1
                if distance[other] == distance[person] + 1:
                    paths[other] += paths[person]
        for person in order[tail - 1 : 0 : -1]:
            through = 0.0
            for other in others[starts[person] : starts[person + 1]]:
                if distance[other] == distance[person] + 1:
                    through += onward[other]
            onward[person] = 1 / paths[person] + through
            sums[0, person] += through * paths[person]
            sums[1, person] += 1
            sums[2, person] += distance[person]
    return sums
