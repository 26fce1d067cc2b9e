"""A network's communities as a map of a few discs, however many there are."""

import numpy as np

from workbench.analyses.charts import Graph, Node
from workbench.graph.communities import merged
from workbench.graph.layout import group_positions
from workbench.stats.arrays import Integers

# As many as a small terminal can tell apart.
MOST_DISCS = 28
# Merging takes the square of this. Smaller communities share one disc, with those who have no ties.
_MOST_MERGED = 1000
REST = "rest"


def community_map(community: Integers, between: Integers) -> tuple[Graph, Integers]:
    """The map, and each person's disc on it, from their communities and the rows of `ties_between`.

    Where there are too many, a disc holds several closely tied communities, and is labelled as in `3+`.
    """
    numbers, places, sizes = np.unique(community, return_inverse=True, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes > 1), _MOST_MERGED)]
    count, has_rest = len(largest), len(largest) < len(numbers)
    ranks = np.full(len(numbers), count)
    ranks[largest] = np.arange(count)
    ends = ranks[np.searchsorted(numbers, between[:, :2])]
    tied = _matrix(ends, between[:, 2], count + 1)[:count, :count]
    unions = merged(sizes[largest], tied, MOST_DISCS - has_rest)
    firsts, members = np.unique(unions, return_index=True, return_counts=True)[1:]
    labels = [f"{number}{'+' * int(held > 1)}" for number, held in zip(numbers[largest[firsts]], members, strict=True)]
    labels += [REST] * has_rest

    disc_of_rank = np.append(unions, len(firsts))
    discs = disc_of_rank[ranks][places]
    people, links = np.bincount(discs), _matrix(disc_of_rank[ends], between[:, 2], len(labels))
    nodes = (
        Node(label, x, y, size)
        for label, (x, y), size in zip(labels, group_positions(people, links).tolist(), people.tolist(), strict=True)
    )
    pairs = np.argwhere(np.triu(links, 1)).tolist()
    return Graph(tuple(nodes), tuple((one, other, int(links[one, other])) for one, other in pairs)), discs


def _matrix(ends: Integers, ties: Integers, size: int) -> Integers:
    matrix = np.zeros((size, size), np.int64)
    np.add.at(matrix, (ends[:, 0], ends[:, 1]), ties)
    return matrix + matrix.T
