"""Tests of whether a small group differs from everyone else."""

from math import erfc, nan, sqrt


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
