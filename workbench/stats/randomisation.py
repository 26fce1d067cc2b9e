"""Assigning units to arms, and how small an effect the assignment can detect."""

from collections.abc import Callable

import numpy as np

from workbench.stats.arrays import Floats, Integers
from workbench.stats.treatment_effects import Trial, block_means


def assign_within_blocks(blocks: Integers, shares: Floats, random: np.random.Generator) -> Integers:
    """Each unit's arm. In every block an arm has its share to within one unit, and every unit has the same chances.

    `shares` sum to 1, and have a row for each block or one for all.
    """
    sizes = np.bincount(blocks)
    order = np.lexsort((random.random(len(blocks)), blocks))
    places = np.empty(len(blocks))
    places[order] = np.arange(len(blocks)) - (sizes.cumsum() - sizes)[blocks[order]]
    # Evenly spaced points from a random start, cut where the arms' shares end.
    points = (places + random.random(len(sizes))[blocks]) / sizes[blocks]
    ends = np.broadcast_to(np.cumsum(shares, axis=-1), (len(sizes), np.shape(shares)[-1]))[:, :-1]
    arms: Integers = (points[:, None] >= ends[blocks]).sum(axis=1)
    return arms


def design_error(trial: Trial, arm: int, baseline: Floats) -> tuple[float, float]:
    """The standard error that the test of an arm's effect can be expected to use, and its degrees of freedom.

    `baseline` stands for everyone's outcome without treatment. Neyman's variance, on the totals of the units:
    Σ over blocks of units² · S² · (1/n₁ + 1/n₀) / people².
    """
    units = np.arange(len(baseline)) if trial.clusters is None else trial.clusters
    members = np.unique(units, return_index=True)[1]
    blocks, arms = trial.blocks[members], trial.arms[members]
    totals = np.bincount(units, baseline - block_means(baseline[:, None], trial.blocks)[trial.blocks, 0])
    count = np.bincount(blocks)
    spread = np.bincount(blocks, totals**2) / np.maximum(count - 1, 1)
    control, treated = (np.maximum(np.bincount(blocks[arms == each], minlength=len(count)), 1) for each in (0, arm))
    # The jackknife, which tests of clusters use, counts one unit fewer.
    fewer = trial.clusters is not None
    parts = [count**2 * spread / np.maximum(n - fewer, 1) / len(baseline) ** 2 for n in (control, treated)]
    variance = float(np.sum(parts))
    doubt = sum((part**2 / np.maximum(n - 1, 1)).sum() for part, n in zip(parts, (control, treated), strict=True))
    return variance**0.5, variance**2 / doubt if doubt else 1.0


def detectable_effect(error: Callable[[float], float], freedom: float, alpha: float) -> float:
    """The effect that a two-sided t test finds four times in five. The standard error may depend on the effect."""
    from scipy.optimize import brentq
    from statsmodels.stats.power import ttest_power

    def spare_power(errors: float) -> float:
        return float(np.nan_to_num(ttest_power(errors, 1, alpha / 2, max(freedom, 1), "larger"), nan=1)) - 0.8

    errors, effect = brentq(spare_power, 0, 1000), 0.0
    for _ in range(50):
        effect = errors * error(effect)
    return effect
