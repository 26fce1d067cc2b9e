"""Threshold cascades from many seed sets on all cores, and complex centrality, which is made of them."""

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.parallel import map_tasks
from workbench.spreading import bitparallel_cascade
from workbench.spreading.clusters import clusters
from workbench.stats.arrays import Floats, Integers, Words

# Ties times words per task, which is a few milliseconds: enough to be worth a thread.
_TASK_WORK = 200_000


def adopters(ties: Ties, needs: Integers, sets: Rows) -> Integers:
    """The size of the cascade from each seed set."""
    return per_set(ties, bitparallel_cascade.initial_state(needs[None], ties.contacts.lengths), sets)


def distance_sums(ties: Ties, needs: Integers, sets: Rows) -> Integers:
    """From each set's first member, the hops to everyone over ties with an adopting end, after its cascade."""
    return per_set(
        ties, bitparallel_cascade.initial_state(needs[None], ties.contacts.lengths), sets, with_distances=True
    )


def complex_centrality(
    ties: Ties, needs: Integers, focals: Integers, draws: int, random: np.random.Generator
) -> Floats:
    """As in Guilbeault and Centola's code, averaged over draws.

    A person with count threshold T is seeded with their T − 1 nearest people. The score is the distance sum over n.
    """
    # A person's draws sit side by side, since lanes that spread alike share their work.
    repeated = np.repeat(focals, draws)
    sizes = np.minimum(needs, ties.contacts.lengths + 1)[repeated]
    sums = distance_sums(ties, needs, clusters(ties, repeated, sizes, random))
    return np.asarray(sums.reshape(-1, draws).mean(axis=1) / ties.size)


def per_set(ties: Ties, state: Words, sets: Rows, *, with_distances: bool = False) -> Integers:
    """Each seed set's adopters or, `with_distances`, its distance sum, on all cores."""
    per_task = bitparallel_cascade.LANES * max(1, _TASK_WORK // (ties.size + len(ties.contacts.others)))

    def work(first: int) -> Integers:
        bounds = sets.starts[first : first + per_task + 1]
        return bitparallel_cascade.one_set_per_lane(*ties.audiences, state, bounds, sets.others, with_distances)

    label = "Complex centrality" if with_distances else "Cascades"
    return np.concatenate([np.zeros(0, np.int64), *map_tasks(work, range(0, len(sets.starts) - 1, per_task), label)])
