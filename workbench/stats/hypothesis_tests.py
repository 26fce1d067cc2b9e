"""Tests of significance.

Holm's method and Mood's test are written out, and tested against statsmodels and scipy, because `discover` uses them:
loading those two libraries takes a second, which is over half of its whole benchmark.
"""

from math import erfc, nan, sqrt

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.surprisal import log_hypergeometric


def moods_p_value(above: int, size: int, all_above: int, all_size: int) -> float:
    """Mood's median test, with Yates's correction, of a group against the rest of the population.

    `above` of the group's `size` values, and `all_above` of all `all_size`, exceed the population's median.
    """
    margins = size * (all_size - size) * all_above * (all_size - all_above)
    if not margins:
        return nan
    gap = max(abs(above * all_size - size * all_above) - all_size / 2, 0)
    return erfc(sqrt(all_size * gap**2 / margins / 2))


def binomial_p_value(count: int, size: int, share: float) -> float:
    """The exact two-sided binomial test: twice the smaller tail."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(min(bdtr(count, size, share), bdtr(size - count, size, 1 - share))))


def stratified_p_value(is_flagged: Flags, is_success: Flags, strata: Integers) -> float:
    """The exact chance of at least as many hits, were the flags shuffled within each stratum."""
    sizes = np.bincount(strata)
    successes, flagged = (np.bincount(strata[each], minlength=len(sizes)) for each in (is_success, is_flagged))
    chances = np.ones(1)
    for size, one, other in zip(sizes.tolist(), successes.tolist(), flagged.tolist(), strict=True):
        if one and other:
            chances = np.convolve(chances, np.exp(log_hypergeometric(size, max(one, other), min(one, other))))
    return min(float(chances[np.count_nonzero(is_flagged & is_success) :].sum()), 1.0)


def holm(p_values: Floats) -> Floats:
    """P-values that allow for all of the tests having been tried (Holm, 1979)."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def wilcoxon_p_value(differences: Floats) -> float:
    """Wilcoxon's signed-rank test, one-sided, that the differences lean above zero. Zeros are dropped."""
    nonzero = differences[differences != 0]
    if len(nonzero) < 2:
        return 0.5 if nonzero.sum() > 0 else 1.0
    _, places, counts = np.unique(np.abs(nonzero), return_inverse=True, return_counts=True)
    if len(differences) > (50 if len(counts) == len(differences) else 13):
        # Where scipy takes the normal approximation. Loading it would add half a second to every seeding plan.
        ranks = (counts.cumsum() - (counts - 1) / 2)[places]
        return erfc(float(np.sign(nonzero) @ ranks) / sqrt(2 * float(ranks @ ranks))) / 2
    from scipy.stats import permutation_test, rankdata, wilcoxon

    if len(differences) > 13:
        return float(wilcoxon(differences, alternative="greater").pvalue)
    # For so few, `wilcoxon` tries every flip of the signs too, but one at a time, which takes a second.
    signed_ranks = np.sign(nonzero) * rankdata(np.abs(nonzero))
    return float(permutation_test([signed_ranks], np.sum, permutation_type="samples", alternative="greater").pvalue)
