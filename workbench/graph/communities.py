"""Groups of people with many ties among them, and the people who join such groups."""

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.stats.arrays import Floats, Integers

# The second pass starts from the first one's answer, and mends most of what that left.
_PASSES = 2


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


def _either_way(ties: Ties) -> Rows:
    if not ties.is_directed:
        return ties.contacts
    one, other = ties.contacts.owners.astype(np.int64), ties.contacts.others.astype(np.int64)
    owners, others = np.divmod(np.union1d(one * ties.size + other, other * ties.size + one), ties.size)
    return Rows(np.searchsorted(owners, np.arange(ties.size + 1)), others)
