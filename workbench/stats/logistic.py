"""Logistic regression by Newton's method, on rows that each stand for any number of trials."""

from dataclasses import dataclass

import numpy as np

from workbench.stats.arrays import Flags, Floats

_MOST_STEPS = 100
# How far logits may move before curvature is computed afresh, where no covariance is wanted.
_MOST_DRIFT = 0.1
# A column is collinear when the earlier ones leave less than this share of its sum of squares.
_COLLINEAR = 1e-11
# Rows are multiplied in blocks that stay in the processor's cache.
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class LogisticFit:
    """The maximum that `fit_logistic` reached."""

    coefficients: Floats
    covariance: Floats
    """The inverse of the penalised information. NaN for columns that were left out."""
    is_estimated: Flags
    """False for a column that earlier columns explain. Its coefficient is 0."""
    is_separated: bool
    """No finite maximum exists. Predictions are right, but some coefficients and their errors mean nothing."""
    log_likelihood: float
    """NaN for a fit without the covariance, which is only for predicting."""

    @property
    def standard_errors(self) -> Floats:
        """The roots of the covariance's diagonal."""
        return np.sqrt(np.diag(self.covariance))

    def predict(self, design: Floats) -> Floats:
        """Each row's probability."""
        return expit(design @ self.coefficients)


def expit(logits: Floats) -> Floats:
    """1 / (1 + e^−x), without overflow."""
    probabilities: Floats = 1 / (1 + np.exp(-np.maximum(logits, -700)))
    return probabilities


def fit_logistic(
    design: Floats,
    successes: Floats,
    trials: Floats | None = None,
    *,
    ridge: float | Floats = 0.0,
    start: Floats | None = None,
    start_information: Floats | None = None,
    with_covariance: bool = True,
) -> LogisticFit:
    """Maximise Σ [successes·η − trials·ln(1 + e^η)] − ½·Σ ridge·β², where η = design·β.

    The design brings its own intercept, as a column of ones. `trials` is 1 a row unless given; both it and
    `successes` may be fractions or 0. `ridge` is a penalty per column, or one for all but the intercept.
    `start`, the coefficients of a similar fit, saves steps, and going without the covariance makes them cheaper.
    So does `start_information`, the `fisher_information` at `start`, where the caller can get it for less.
    """
    design, successes = np.asarray(design, dtype=float), np.asarray(successes, dtype=float)
    trials = np.ones(len(design)) if trials is None else np.asarray(trials, dtype=float)
    penalty = np.zeros(design.shape[1]) + ridge
    if not np.ndim(ridge) and ridge:
        penalty[np.all(design == 1, axis=0)] = 0
    beta = np.zeros(len(penalty)) if start is None else np.array(start, dtype=float)

    def invert(information: Floats) -> Floats:
        """Columns that are left out get zeros, and so never move."""
        inverse, kept = np.zeros_like(information), np.ix_(is_estimated, is_estimated)
        inverse[kept] = invert_information((information + np.diag(penalty))[kept])
        return inverse

    def objective(beta: Floats, logits: Floats) -> float:
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return float(successes @ logits - trials @ softplus - penalty @ beta**2 / 2)

    logits = design @ beta
    fitted = expit(logits)
    information = fisher_information(design, fitted, trials) if start_information is None else start_information
    is_estimated = independent_columns(information + np.diag(penalty))
    if not is_estimated.all() and start_information is None:
        # Asked again without the start's weights. A penalised column is always identified.
        is_free = penalty == 0
        is_estimated = ~is_free
        is_estimated[is_free] = independent_columns(_cross_products(design, trials)[np.ix_(is_free, is_free)])
    if beta[~is_estimated].any():
        beta[~is_estimated] = 0
        logits = design @ beta
        fitted = expit(logits)
        information = fisher_information(design, fitted, trials)
    inverse, drift, is_counted = invert(information), 0.0, (trials > 0).astype(float)
    for _ in range(_MOST_STEPS):
        gradient = (successes - trials * fitted) @ design - penalty * beta
        step = inverse @ gradient
        # Twice the gain that the step promises. A step on fresh curvature leaves about the square of that.
        is_last = gradient @ step < (1e-12 if drift else 1e-8)
        change = design @ step
        moved = float(np.abs(change * is_counted).max(initial=0))
        # Curvature changes by at most a factor of e^moved, so a short step is sure to climb.
        if moved > 0.5:
            floor = objective(beta, logits)
            while moved > 0.5 and objective(beta + step, logits + change) < floor - 1e-12 * (1 + abs(floor)):
                step, change, moved = step / 2, change / 2, moved / 2
        beta, logits, drift = beta + step, logits + change, drift + moved
        if is_last:
            break
        fitted = expit(logits)
        if with_covariance or drift > _MOST_DRIFT:
            inverse, drift = invert(fisher_information(design, fitted, trials)), 0.0
    covariance = np.where(np.outer(is_estimated, is_estimated) & with_covariance, inverse, np.nan)
    log_likelihood = objective(beta, logits) + float(penalty @ beta**2) / 2 if with_covariance else np.nan
    # Under separation the likelihood levels off while some logits still move by about 1 a step.
    return LogisticFit(beta, covariance, is_estimated, moved > 0.1, log_likelihood)


def fisher_information(design: Floats, fitted: Floats, trials: Floats) -> Floats:
    """Σ trials·p·(1 − p)·x·xᵀ over the rows x, where p is the fitted probability."""
    return _cross_products(design, trials * fitted * (1 - fitted))


def _cross_products(design: Floats, weights: Floats) -> Floats:
    total = np.zeros((design.shape[1],) * 2)
    roots = np.sqrt(weights)[:, None]
    for first in range(0, len(design), _BLOCK_ROWS):
        block = design[first : first + _BLOCK_ROWS] * roots[first : first + _BLOCK_ROWS]
        total += block.T @ block
    return total


def independent_columns(products: Floats) -> Flags:
    """Which columns the earlier ones do not explain, by Gaussian elimination in column order."""
    left, is_kept = products.copy(), np.zeros(len(products), dtype=bool)
    for column in range(len(products)):
        if left[column, column] > _COLLINEAR * products[column, column]:
            is_kept[column] = True
            left -= np.outer(left[column], left[column] / left[column, column])
    return is_kept


def invert_information(information: Floats) -> Floats:
    """The inverse, whatever the columns' units, and finite even when separation makes the matrix singular."""
    scale = np.sqrt(np.maximum(np.diag(information), 1e-150))
    scales = np.outer(scale, scale)
    inverse: Floats = np.linalg.inv(information / scales + 1e-14 * np.eye(len(scale))) / scales
    return inverse
