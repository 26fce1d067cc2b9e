"""Confidence intervals that several analyses share."""

import warnings
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from workbench.stats.arrays import Floats

LEVEL = 0.95


def normal_margin(level: float = LEVEL) -> float:
    """How many standard errors a two-sided interval reaches to each side: 1.96 at 95%."""
    return NormalDist().inv_cdf((1 + level) / 2)


def wilson(successes: ArrayLike, trials: ArrayLike, level: float = LEVEL) -> tuple[Floats, Floats]:
    """The lower and upper bounds of each proportion (Wilson, 1927). With no trials they are 0 and 1.

    (x + z²/2 ± z·√(x·(n − x)/n + z²/4)) / (n + z²)

    Not statsmodels's, which takes a second to load: over half of the `discover` and `conjoint` benchmarks.
    """
    x, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    z = normal_margin(level)
    centre = x + z**2 / 2
    margin = z * np.sqrt(x * (n - x) / np.where(n > 0, n, 1) + z**2 / 4)
    # At the ends the bounds are exact, where rounding could leave the estimate outside them.
    return np.where(x > 0, (centre - margin) / (n + z**2), 0.0), np.where(x < n, (centre + margin) / (n + z**2), 1.0)


def percentile_interval(draws: ArrayLike, level: float = LEVEL) -> tuple[Floats, Floats]:
    """The central `level` of bootstrap draws, which run along the first axis.

    Draws that are NaN are left out. Where all are, so are the bounds.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice", RuntimeWarning)
        lower, upper = np.nanquantile(np.asarray(draws, dtype=float), [(1 - level) / 2, (1 + level) / 2], axis=0)
    return lower, upper
