"""Logistic regression by Newton's method, on rows that each stand for any number of trials."""

from dataclasses import dataclass

import numpy as np

from workbench.stats.arrays import Flags, Floats

_MOST_STEPS = 100
_MOST_HALVINGS = 40
# A column is collinear when the earlier ones leave less than this share of its sum of squares.
_COLLINEAR = 1e-11
# Rows are multiplied in blocks that stay in the processor's cache.
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    covariance: Floats
    """The inverse of the penalised information. NaN for columns that were left out."""
    is_estimated: Flags
    """False for a column that earlier columns explain. Its coefficient is 0."""
    is_separated: bool
    """No finite maximum exists. Predictions are right, but some coefficients and their errors mean nothing."""
    log_likelihood: float

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def predict(self, design: Floats) -> Floats:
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
) -> LogisticFit:
    """Maximise Σ [successes·η − trials·ln(1 + e^η)] − ½·Σ ridge·β², where η = design·β.

    The design brings its own intercept, as a column of ones. `trials` is 1 a row unless given; both it and
    `successes` may be fractions or 0. `ridge` is a penalty per column, or one for all but the intercept.
    `start`, the coefficients of a similar fit, saves steps.
    """
    design, successes = np.asarray(design, dtype=float), np.asarray(successes, dtype=float)
    trials = np.ones(len(design)) if trials is None else np.asarray(trials, dtype=float)
    penalty = np.asarray(ridge, dtype=float) if np.ndim(ridge) else ridge * ~np.all(design == 1, axis=0)
    is_estimated = np.ones(len(penalty), dtype=bool)
    # A penalised column is always identified, so only the others can be collinear.
    free = penalty == 0
    is_estimated[free] = _independent(_cross_products(design[:, free], trials))
    if not is_estimated.all():
        design, penalty = design[:, is_estimated], penalty[is_estimated]

    def evaluate(beta: Floats) -> tuple[Floats, float]:
        logits = design @ beta
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return logits, float(successes @ logits - trials @ softplus - penalty @ beta**2 / 2)

    beta = np.zeros(len(penalty)) if start is None else start[is_estimated]
    logits, objective = evaluate(beta)
    for _ in range(_MOST_STEPS):
        fitted = expit(logits)
        gradient = (successes - trials * fitted) @ design - penalty * beta
        inverse = _invert(_cross_products(design, trials * fitted * (1 - fitted)) + np.diag(penalty))
        step = inverse @ gradient
        # Twice the gain that the step promises. Convergence is quadratic, so the last step leaves about its square.
        is_last = gradient @ step < 1e-8
        before = logits
        for _ in range(_MOST_HALVINGS):
            logits, reached = evaluate(beta + step)
            if reached >= objective - 1e-12 * (1 + abs(objective)):
                break
            step = step / 2
        beta, objective = beta + step, reached
        if is_last:
            break
    # Under separation the likelihood levels off while some logits still move by about 1 a step.
    is_separated = bool(np.any(np.abs(logits - before)[trials > 0] > 0.1))
    coefficients, covariance = np.zeros(len(is_estimated)), np.full((len(is_estimated),) * 2, np.nan)
    coefficients[is_estimated] = beta
    covariance[np.ix_(is_estimated, is_estimated)] = inverse
    return LogisticFit(coefficients, covariance, is_estimated, is_separated, objective + float(penalty @ beta**2) / 2)


def _cross_products(design: Floats, weights: Floats) -> Floats:
    total = np.zeros((design.shape[1],) * 2)
    roots = np.sqrt(weights)[:, None]
    for first in range(0, len(design), _BLOCK_ROWS):
        block = design[first : first + _BLOCK_ROWS] * roots[first : first + _BLOCK_ROWS]
        total += block.T @ block
    return total


def _independent(products: Floats) -> Flags:
    """Which columns the earlier ones do not explain, by Gaussian elimination in column order."""
    left, is_kept = products.copy(), np.zeros(len(products), dtype=bool)
    for column in range(len(products)):
        if left[column, column] > _COLLINEAR * products[column, column]:
            is_kept[column] = True
            left -= np.outer(left[column], left[column] / left[column, column])
    return is_kept


def _invert(information: Floats) -> Floats:
    """The inverse, whatever the columns' units, and finite even when separation makes the matrix singular."""
    scale = np.sqrt(np.maximum(np.diag(information), 1e-150))
    scales = np.outer(scale, scale)
    inverse: Floats = np.linalg.inv(information / scales + 1e-14 * np.eye(len(scale))) / scales
    return inverse
