"""Effects in randomised trials, with robust errors.

statsmodels has HC2, but neither absorbed blocks nor CR2, so the least squares are written out. They are tested against
it and against R's estimatr, and `benchmarks/experiment.py` times both.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from workbench.stats.arrays import Flags, Floats, Integers

# Below this many rows per unit of squared skewness, an arm's own spread cannot be trusted (after Cochran's rule).
_ROWS_PER_SKEW = 100
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Effect:
    """An estimate with its robust error and degrees of freedom. Tests use `least_error` where that is larger."""

    estimate: float
    standard_error: float
    freedom: float
    least_error: float = 0.0

    @property
    def p_value(self) -> float:
        """Two-sided, of no effect."""
        if not (error := max(self.standard_error, self.least_error)) > 1e-12:
            return float(abs(self.estimate) < 1e-12)
        return float(2 * stdtr(self.freedom, -abs(self.estimate) / error))

    def margin(self, alpha: float) -> float:
        """Half the width of the interval that misses with this chance."""
        return float(stdtrit(self.freedom, 1 - alpha / 2)) * max(self.standard_error, self.least_error)

    def detectable(self, alpha: float) -> float:
        """The true effect that a trial with this error finds four times in five."""
        return self.margin(alpha) + self.margin(0.4)


class Variance(NamedTuple):
    """Of an estimate. Every field adds up over independent regressions."""

    # HC2, or CR2 with clusters.
    robust: float
    # With clusters, the jackknife's. CR2 alone claims too much where few clusters are unequal and alike within.
    jackknife: float
    # The degrees of freedom are trace² / squares (Bell and McCaffrey, Bias reduction in standard errors for linear
    # regression with multi-stage samples).
    trace: float
    squares: float

    @property
    def freedom(self) -> float:
        """0 where the variance cannot be estimated."""
        return self.trace**2 / self.squares if self.squares > 0 else 0.0


class BlockRegression:
    """Least squares of an outcome on covariates, with an intercept for each block.

    Blocks and clusters are numbered from 0, every number is used, and a cluster lies within one block. The covariates
    are overwritten, which saves two copies of them.
    """

    def __init__(self, outcome: Floats, covariates: Floats, blocks: Integers, clusters: Integers | None) -> None:
        self.blocks, self.clusters, self.sizes = blocks, clusters, np.bincount(blocks)
        self.means = np.bincount(blocks, outcome) / self.sizes
        self.covariate_means = block_means(covariates, blocks)
        pieces = [slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(blocks), _ROWS_AT_ONCE)]
        for rows in pieces:
            covariates[rows] -= self.covariate_means.take(blocks[rows], axis=0)
        # `root` makes the centred covariates orthonormal, and drops those that others explain.
        products = covariates.T @ covariates
        scale = np.sqrt(np.maximum(np.diag(products), 1e-18))
        values, vectors = np.linalg.eigh(products / np.outer(scale, scale))
        is_kept = values > 1e-9
        self._root = vectors[:, is_kept] / np.sqrt(values[is_kept]) / scale[:, None]
        self._basis = covariates[:, : is_kept.sum()]
        for rows in pieces:
            self._basis[rows] = covariates[rows] @ self._root
        deviations = outcome - self.means[blocks]
        projections = self._basis.T @ deviations
        self.slopes: Floats = self._root @ projections
        self.residuals: Floats = deviations - self._basis @ projections

    def coefficients(self, block_weights: Floats, slope_weights: Floats) -> Floats:
        """Each row's weight in the estimate Σ block_weights·means + Σ slope_weights·slopes."""
        weights: Floats = (block_weights / self.sizes)[self.blocks] + self._basis @ (self._root.T @ slope_weights)
        return weights

    def variance(self, block_weights: Floats, slope_weights: Floats) -> Variance:
        """Of that estimate."""
        if self.clusters is not None:
            return self._cr2(block_weights, slope_weights, self.clusters)
        squares = self.coefficients(block_weights, slope_weights) ** 2
        room = 1 - 1 / self.sizes[self.blocks] - np.einsum("ij,ij->i", self._basis, self._basis)
        is_free = room > 1e-9
        variance = float((squares * self.residuals**2)[is_free] @ (1 / room[is_free]))
        trace = float(squares[is_free].sum())
        return Variance(variance, 0.0, trace, trace**2 / max(len(room) - len(self.sizes) - self._basis.shape[1], 1))

    def _cr2(self, block_weights: Floats, slope_weights: Floats, clusters: Integers) -> Variance:
        # Each cluster's block of the hat matrix is Q·Q' for its rows Q of the basis, so all work is on Q'·Q.
        columns = [1 / np.sqrt(self.sizes[self.blocks]), *self._basis.T]
        grams = np.array([[np.bincount(clusters, one * other) for one in columns] for other in columns]).T
        scores = np.array([np.bincount(clusters, column * self.residuals) for column in columns]).T
        blocks = np.zeros(len(grams), np.int64)
        blocks[clusters] = self.blocks
        slopes = np.broadcast_to(self._root.T @ slope_weights, (len(grams), len(columns) - 1))
        contrast = np.column_stack([(block_weights / np.sqrt(self.sizes))[blocks], slopes])

        values, vectors = np.linalg.eigh(grams)
        stretch = np.where(values < 1 - 1e-9, 1 / np.sqrt(np.maximum(1 - values, 1e-9)), 0)
        rotated = np.einsum("gij,gi->gj", vectors, contrast)
        adjusted, left_out = (np.einsum("gij,gj->gi", vectors, rotated * stretch**power) for power in (1, 2))
        robust, jackknife = (float(((each * scores).sum(axis=1) ** 2).sum()) for each in (adjusted, left_out))

        projected = np.einsum("gij,gj->gi", grams, adjusted)
        own, shared = (adjusted * projected).sum(axis=1), (projected**2).sum(axis=1)
        by_block = np.array([np.bincount(blocks, projected[:, 0] * column) for column in projected.T])
        overlap = (by_block[0] ** 2).sum() + 2 * (by_block[1:] ** 2).sum()
        overlap += ((projected[:, 1:].T @ projected[:, 1:]) ** 2).sum()
        return Variance(robust, jackknife, (own - shared).sum(), (own**2 - 2 * own * shared).sum() + overlap)


def block_means(values: Floats, blocks: Integers) -> Floats:
    """Blocks × columns."""
    sizes = np.bincount(blocks)
    if len(sizes) == 1:
        return np.ones((1, len(values))) @ values / len(values)
    return np.array([np.bincount(blocks, column) / sizes for column in values.T]).reshape(-1, len(sizes)).T


def renumbered(numbers: Integers) -> Integers:
    """From 0 and without gaps, in the same order."""
    places: Integers = (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]
    return places


@dataclass(frozen=True)
class Trial:
    """People as they were assigned. Arms, blocks and clusters are numbered from 0, and arm 0 is the control."""

    arms: Integers
    blocks: Integers
    clusters: Integers | None = None

    def among(self, chosen: Flags) -> Trial:
        """Some of the people, under the same numbers."""
        return Trial(self.arms[chosen], self.blocks[chosen], None if self.clusters is None else self.clusters[chosen])

    def comparable(self, arm: int) -> Flags:
        """Those in the blocks that have both this arm and the control."""
        count = int(self.blocks.max(initial=0)) + 1
        control, treated = (np.bincount(self.blocks, self.arms == each, count) > 0 for each in (0, arm))
        is_comparable: Flags = (control & treated)[self.blocks]
        return is_comparable


def average_effect(trial: Trial, arm: int, outcome: Floats, covariates: Floats | None = None) -> Effect:
    """An arm's mean outcome less the control's, with blocks weighted by their size.

    With covariates this is Lin's estimator (Agnostic notes on regression adjustments to experimental data): each arm
    has slopes of its own, and is read at everyone's mean. Errors are HC2, or CR2 with clusters. Blocks in which an arm
    has one unit, such as pairs, get their variance from how their effects differ. NaN where no error can be found.
    """
    covariates = np.empty((len(outcome), 0)) if covariates is None else covariates
    if not (is_used := trial.comparable(arm)).all():
        trial, outcome, covariates = trial.among(is_used), outcome[is_used], covariates[is_used]
    if not len(outcome):
        return Effect(np.nan, np.nan, np.nan)
    blocks = renumbered(trial.blocks)
    weights, centres = np.bincount(blocks) / len(blocks), block_means(covariates, blocks)

    fits = []
    for rows in (np.flatnonzero(trial.arms == each) for each in (0, arm)):
        clusters = None if trial.clusters is None else renumbered(trial.clusters[rows])
        fits.append(BlockRegression(outcome[rows], covariates[rows], blocks[rows], clusters))
    control, treated = (fit.means + (centres - fit.covariate_means) @ fit.slopes for fit in fits)
    parts, is_small = weights * (treated - control), (_units(fits[0]) < 2) | (_units(fits[1]) < 2)
    if len(weights) == 1 and is_small[0]:
        return Effect(float(parts.sum()), np.nan, np.nan)

    contrasts = [(weights * ~is_small, weights @ (centres - fit.covariate_means)) for fit in fits]
    variance = Variance(*np.sum([fit.variance(*each) for fit, each in zip(fits, contrasts, strict=True)], axis=0))
    between, small = 0.0, int(is_small.sum())
    if small:
        centre = parts[is_small].mean() if small > 1 else weights[is_small] * parts.sum()
        between = ((parts[is_small] - centre) ** 2).sum() * small / max(small - 1, 1)
    return Effect(
        estimate=float(parts.sum()),
        standard_error=math.sqrt(variance.robust + between),
        freedom=max(variance.freedom + max(small - 1, 0), 1.0),
        least_error=max(_pooled_error(fits, weights), math.sqrt(variance.jackknife + between)),
    )


def _units(fit: BlockRegression) -> Integers:
    """How many were randomised in each block."""
    if fit.clusters is None:
        return fit.sizes
    return np.bincount(fit.blocks[np.unique(fit.clusters, return_index=True)[1]], minlength=len(fit.sizes))


def is_too_skewed(rows: int, second: float, third: float) -> bool:
    """Whether so few rows cannot show the spread of an outcome with these central moments."""
    return bool(rows * second**3 < _ROWS_PER_SKEW * third**2)


def _pooled_error(fits: list[BlockRegression], weights: Floats) -> float:
    """The error if both arms had one spread, or 0 where each arm's own spread can be trusted.

    With a rare outcome or heavy tails, a small arm often lacks the few large values. Its mean and its spread are then
    both too low, which would pass for an effect.
    """
    rows = [len(fit.residuals) for fit in fits]
    squares = [fit.residuals**2 for fit in fits]
    second = sum(each.sum() for each in squares) / sum(rows)
    third = sum(float(each @ fit.residuals) for each, fit in zip(squares, fits, strict=True)) / sum(rows)
    if not is_too_skewed(min(rows), second, third):
        return 0.0
    control, treated = (fit.sizes for fit in fits)
    totals = sum(np.bincount(fit.blocks, each) for each, fit in zip(squares, fits, strict=True))
    spread = totals / np.maximum(control + treated - 2, 1)
    return float(np.sqrt(weights**2 @ (spread * (1 / control + 1 / treated))))
