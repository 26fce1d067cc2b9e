"""Wilcoxon's signed-rank test. Loading scipy's takes longer than a whole comparison of policies."""

from math import erfc, sqrt

import numpy as np

from workbench.stats.arrays import Floats

_MOST_EXACT = 50


def signed_rank_p_value(differences: Floats) -> float:
    """One-sided, that the differences lean above zero. Zeros are dropped, and ties share their mean rank.

    Exact for up to 50 differences, and by the normal approximation beyond.
    """
    nonzero = differences[differences != 0]
    _, groups, counts = np.unique(np.abs(nonzero), return_inverse=True, return_counts=True)
    # Doubled, so that shared ranks are whole numbers.
    ranks = (2 * counts.cumsum() - counts + 1)[groups]
    observed = int(ranks[nonzero > 0].sum())
    if len(differences) > _MOST_EXACT and len(nonzero):
        return erfc((2 * observed - int(ranks.sum())) / sqrt(2 * (ranks**2.0).sum())) / 2
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return float(chances[observed:].sum())
