"""Groups of people with many ties among them, and the people who join such groups."""

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.stats.arrays import Floats, Integers

# The second pass starts from the first one's answer, and mends most of what that left.
_PASSES = 2
# Past this many people, finding communities takes longer than a plan or a map should.
MOST_PEOPLE_TO_GROUP = 50_000


def communities(ties: Ties, *, resolution: float = 1.0, random_seed: int = 0) -> Integers:
    """Each person's community, numbered from 1 by size. Direction and weights are ignored.

    Maximises modularity by the method of Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing
    well-connected communities". A higher `resolution` gives smaller communities. Someone without ties is their own.
    """
    from graspologic_native import leiden_csr

    starts, others = _either_way(ties)
    labels = np.arange(ties.size)
    if len(others):
        rows = starts.astype(np.int64, copy=False), others.astype(np.int32, copy=False), np.ones(len(others))
        _, found = leiden_csr(*rows, ties.size, resolution=resolution, iterations=_PASSES, seed=random_seed)
        labels[np.fromiter(found.keys(), np.int64)] = np.fromiter(found.values(), np.int64)
    _, first, places, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    numbers: Integers = np.lexsort((first, -sizes)).argsort()[places] + 1
    return numbers


def participation(ties: Ties, community: Integers) -> Floats:
    """How far each person bridges: 1 − Σ (k_c / k)², where k_c of their k ties go to community c.

    It is 0 for someone whose ties all go to one community, or who has none. From Guimerà and Amaral, "Functional
    cartography of complex metabolic networks".
    """
    rows, count = _either_way(ties), int(community.max()) + 1
    cells, within = np.unique(rows.owners.astype(np.int64) * count + community[rows.others], return_counts=True)
    squares = np.bincount(cells // count, within.astype(float) ** 2, ties.size)
    return np.where(rows.lengths > 0, 1 - squares / np.maximum(rows.lengths, 1) ** 2, 0)


def modularity(ties: Ties, community: Integers) -> float:
    """The share of ties within communities, less the share that chance would put there (Newman and Girvan)."""
    rows = _either_way(ties)
    if not len(rows.others):
        return 0.0
    ends = np.bincount(community, rows.lengths) / len(rows.others)
    return float(np.mean(community[rows.owners] == community[rows.others]) - ends @ ends)


def ties_between(ties: Ties, community: Integers) -> Integers:
    """A row of one community, a later one and their ties, for each pair with any. Ties count as in `ties.contacts`."""
    count = int(community.max(initial=0)) + 1
    one, other = community[ties.contacts.owners].astype(np.int64), community[ties.contacts.others]
    cells = (np.minimum(one, other) * count + np.maximum(one, other))[one != other]
    pairs, ends = np.unique(cells, return_counts=True)
    return np.column_stack([*np.divmod(pairs, count), ends // (1 if ties.is_directed else 2)])


def merged(sizes: Integers, between: Integers, most: int) -> Integers:
    """Each group's place among at most `most` unions of them, from a symmetric matrix of the ties between groups.

    The smallest joins the union with which it has most ties for that union's size or, without ties, the next smallest.
    Unions are in the order of their first groups.
    """
    people, between, owners = sizes.astype(float), between.astype(float), np.arange(len(sizes))
    for _ in range(len(sizes) - most):
        # The last of equals, so that the largest communities keep a place of their own.
        smallest = len(people) - 1 - int(people[::-1].argmin())
        size, people[smallest] = people[smallest], np.inf
        pull = between[smallest] / people
        partner = int(pull.argmax()) if pull.any() else len(people) - 1 - int(people[::-1].argmin())
        kept, gone = sorted((smallest, partner))
        people[kept], people[gone] = people[partner] + size, np.inf
        between[kept] += between[gone]
        between[:, kept] = between[kept]
        owners[owners == gone] = kept
    return np.unique(owners, return_inverse=True)[1]


def _either_way(ties: Ties) -> Rows:
    if not ties.is_directed:
        return ties.contacts
    one, other = ties.contacts.owners.astype(np.int64), ties.contacts.others.astype(np.int64)
    owners, others = np.divmod(np.union1d(one * ties.size + other, other * ties.size + one), ties.size)
    return Rows(np.searchsorted(owners, np.arange(ties.size + 1)), others)
