"""Spillover in a randomised trial: the effect of having a larger share of treated contacts than the design expects.

The recentring is Borusyak and Hull's (Nonrandom exposure to exogenous shocks), and the test by randomisation is
Athey, Eckles and Imbens's (Exact p-values for network interference).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.treatment_effects import BlockRegression, Effect, Trial, block_means, renumbered

# With more units to redraw than this, the test's distribution is normal, and its variance is known.
_MOST_REDRAWN = 200_000
_VALUES_AT_ONCE = 4_000_000
_UNKNOWN = Effect(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Spillover:
    """The effect of all of a person's contacts being in an arm, against none."""

    effect: Effect
    p_value: float


def spillovers(
    trial: Trial,
    shares: Any,
    outcome: Floats,
    is_measured: Flags,
    is_held: Flags,
    redraws: int,
    random: np.random.Generator,
) -> list[Spillover]:
    """One for each arm but the control.

    `shares` is a sparse matrix whose row i has 1 / (i's contacts) for each contact in the trial. The test keeps the
    arms of those in `is_held`, who are whole clusters, and redraws the others' within blocks.
    """
    treated = _indicators(trial.arms)
    units = np.arange(len(outcome)) if trial.clusters is None else trial.clusters
    members = np.unique(units, return_index=True)[1]
    unit_blocks, unit_arms = trial.blocks[members], treated[members]
    chances = block_means(unit_arms, unit_blocks)[trial.blocks]
    exposure = shares @ (treated - chances)

    fit = _regression(trial, outcome, np.column_stack([exposure, treated]), is_measured)
    is_focal = is_measured & is_held
    residuals = np.zeros(len(outcome))
    if is_focal.any():
        residuals[is_focal] = _regression(trial, outcome, treated, is_focal).residuals
    # The statistic is Σ residual × exposure, of which redraws move only a weighted sum of the free units' arms.
    is_free = ~is_held[members]
    pulls = np.bincount(units, shares.T @ residuals).astype(float)[is_free]
    p_values = randomisation_p_values(
        residuals @ exposure, pulls, unit_arms[is_free], unit_blocks[is_free], redraws, random
    )

    found = []
    for arm, p_value in enumerate(p_values):
        contrast = np.zeros(len(fit.sizes)), np.eye(len(fit.slopes))[arm]
        variance, weights = fit.variance(*contrast), fit.coefficients(*contrast)
        if not (variance.freedom and weights @ weights < 1e9):
            found.append(Spillover(_UNKNOWN, np.nan))
            continue
        # Neighbours share contacts and are alike, which HC2 overlooks. The design's own variance does not.
        residuals[:], residuals[is_measured] = 0, fit.residuals
        with_own_arm = _regression(trial, exposure[:, arm], treated, is_measured).slopes[arm]
        pulls = np.bincount(units, shares.T @ residuals - with_own_arm * residuals).astype(float)
        by_design = _permutation_variance(pulls, unit_arms[:, arm], unit_blocks) ** 0.5 * (weights @ weights)
        least = max(by_design, variance.jackknife**0.5)
        found.append(Spillover(Effect(fit.slopes[arm], variance.robust**0.5, variance.freedom, least), p_value))
    return found


def spillovers_by_saturation(
    trial: Trial, shares: Any, outcome: Floats, is_measured: Flags, clusters: Integers
) -> list[Spillover]:
    """Where clusters were given different treated shares at random, so that everyone had the same chance beforehand."""
    treated = _indicators(trial.arms)
    exposure = shares @ (treated - block_means(treated, clusters).mean(axis=0))
    whole = Trial(trial.arms, np.zeros(len(outcome), np.int64), clusters)
    fit = _regression(whole, outcome, np.column_stack([exposure, treated]), is_measured)
    found = []
    for arm in range(treated.shape[1]):
        variance = fit.variance(np.zeros(1), np.eye(len(fit.slopes))[arm])
        effect = Effect(fit.slopes[arm], variance.robust**0.5, variance.freedom, variance.jackknife**0.5)
        effect = effect if variance.freedom else _UNKNOWN
        found.append(Spillover(effect, effect.p_value))
    return found


def randomisation_p_values(
    observed: Floats, weights: Floats, arms: Floats, blocks: Integers, redraws: int, random: np.random.Generator
) -> Floats:
    """For each column of `arms`, the chance of a statistic as far from 0, were its rows shuffled within blocks.

    The statistic is Σ weights·arms, plus whatever fixed part makes it equal to `observed`.
    """
    if not len(weights):
        return np.ones(arms.shape[1])
    blocks = renumbered(blocks)
    weights = weights - block_means(weights[:, None], blocks)[blocks, 0]
    fixed, observed = observed - weights @ arms, np.abs(observed)
    if len(weights) > _MOST_REDRAWN:
        errors = np.sqrt([max(_permutation_variance(weights, column, blocks), 1e-300) for column in arms.T])
        return np.asarray(ndtr((fixed - observed) / errors) + ndtr((-fixed - observed) / errors))

    # Blocks of one size are shuffled together, as the last axis of an array.
    sizes, by_block = np.bincount(blocks)[blocks], np.argsort(blocks, kind="stable")
    groups = [by_block[sizes[by_block] == size].reshape(-1, size) for size in np.unique(sizes)]
    batch = max(_VALUES_AT_ONCE // len(weights), 1)
    counts = [min(batch, redraws - done) for done in range(0, redraws, batch)]

    def redraw(task: tuple[int, np.random.Generator]) -> Floats:
        count, own = task
        shuffled = (_shuffled(weights[rows], count, own) for rows in groups)
        sums = [each.reshape(count, -1) @ arms[rows.ravel()] for each, rows in zip(shuffled, groups, strict=True)]
        totals: Floats = np.abs(fixed + np.sum(sums, axis=0))
        return totals

    drawn = np.concatenate(map_tasks(redraw, list(zip(counts, random.spawn(len(counts)), strict=True)), "Redrawing"))
    return np.asarray((1 + (drawn >= observed * (1 - 1e-9) - 1e-12).sum(axis=0)) / (1 + redraws))


def _shuffled(rows: Floats, count: int, random: np.random.Generator) -> Floats:
    """`count` copies, each with every row in a random order. Sorting random keys is faster than numpy's shuffle."""
    low_bits = np.uint64((1 << rows.size.bit_length()) - 1)
    keys = random.bit_generator.random_raw((count, *rows.shape))
    keys &= ~low_bits
    keys |= np.arange(rows.size, dtype=np.uint64).reshape(rows.shape)
    keys.sort(axis=2)
    keys &= low_bits
    return rows.take(keys.view(np.int64))


def _indicators(arms: Integers) -> Floats:
    return np.eye(arms.max() + 1)[arms, 1:]


def _regression(trial: Trial, outcome: Floats, covariates: Floats, chosen: Flags) -> BlockRegression:
    clusters = None if trial.clusters is None else renumbered(trial.clusters[chosen])
    return BlockRegression(outcome[chosen], covariates[chosen], renumbered(trial.blocks[chosen]), clusters)


def _permutation_variance(weights: Floats, values: Floats, blocks: Integers) -> float:
    """Of Σ weights·values under shuffles within blocks: Σ S(weights)·S(values) / (n − 1), with S a sum of squares."""
    pair = np.column_stack([weights, values])
    one, other = (np.bincount(blocks, column**2) for column in (pair - block_means(pair, blocks)[blocks]).T)
    return float(one * other @ (1 / np.maximum(np.bincount(blocks) - 1, 1)))
