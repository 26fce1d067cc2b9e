"""The steps that the search for seeds can take: one person, or a few who share an audience."""

import numpy as np

from workbench.graph.ties import Ties
from workbench.stats.arrays import Flags, Integers
from workbench.stats.kernel import kernel

WIDTH = 3
# Someone with more contacts than this says little about which of them belong together.
_CROWD = 200


def singles(people: Integers) -> Integers:
    """Moves are rows of people, padded with −1."""
    moves = np.full((len(people), WIDTH), -1, np.int32)
    moves[:, 0] = people
    return moves


def small_clusters(ties: Ties, people: Integers, eligible: Flags) -> Integers:
    """For each person, with the two who share most of their audience: both pairs, and the triple."""
    first, second = _partners(*ties.audiences, *ties.contacts, people.astype(np.int32), eligible)
    none = np.full(len(people), -1)
    moves = np.concatenate(
        [
            np.stack(columns, axis=1)
            for columns in ((people, first, none), (people, second, none), (people, first, second))
        ]
    )
    moves = moves[np.concatenate([first, second, second]) >= 0]
    return np.unique(-np.sort(-moves, axis=1), axis=0).astype(np.int32)


@kernel
def _partners(
    starts: Integers, others: Integers, back_starts: Integers, back: Integers, people: Integers, eligible: Flags
) -> tuple[Integers, Integers]:
    partners = np.full((2, len(people)), -1, np.int32)
    shared, met = np.zeros(len(eligible)), np.empty(len(eligible), np.int32)
    for row, person in enumerate(people):
        count = 0
        for listener in others[starts[person] : starts[person + 1]]:
            contacts = back[back_starts[listener] : back_starts[listener + 1]]
            for other in contacts[: len(contacts) * (len(contacts) <= _CROWD)]:
                if other != person and eligible[other]:
                    if shared[other] == 0:
                        met[count] = other
                        count += 1
                    shared[other] += 1 / len(contacts)
        for rank in range(min(count, 2)):
            best = met[0]
            for other in met[:count]:
                best = other if shared[other] > shared[best] else best
            partners[rank, row], shared[best] = best, 0
        shared[met[:count]] = 0
    return partners[0], partners[1]
