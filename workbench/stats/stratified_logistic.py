"""Logistic regression with an intercept for each stratum, on more rows than one design matrix could hold.

The intercepts are eliminated from each Newton step (a Schur complement), so a thousand strata cost no more than one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.parallel import map_tasks, stop_if_abandoned
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.logistic import expit, independent_columns, invert_information

_MOST_STEPS = 100
# Twice the gain in log likelihood that the last step may promise, for each success.
_TOLERANCE = 1e-8
# Rows are worked on in pieces that stay in the processor's cache.
_PIECE = 16_384


@dataclass(frozen=True)
class Stratum:
    """Rows that share an intercept. Both outcomes must occur among them."""

    outcomes: Flags
    # The terms of some of the rows, as one array for each term.
    terms: Callable[[slice], Sequence[Floats | Flags]]
    # Each row's cluster, which occurs once in the stratum.
    clusters: Integers


@dataclass(frozen=True)
class StratifiedFit:
    """A term that the strata and earlier terms explain has a coefficient of 0 and a standard error of NaN."""

    coefficients: Floats
    standard_errors: Floats
    # Terms that predict some outcomes perfectly. Predictions are right, but these coefficients mean nothing.
    is_unbounded: Flags


def fit_stratified(
    strata: Sequence[Stratum], start: Floats, *, clusters: int | None = None, ridge: Floats | None = None
) -> StratifiedFit:
    """Maximise the likelihood of logit P = α_stratum + β·x by Newton's method, from β = `start`.

    Given the number of `clusters`, standard errors are the sandwich ones of Liang and Zeger (1986).
    Given a `ridge` λ for each term, Σ λ·β²/2 is taken off the log likelihood.
    """
    parameters = np.array([[_first_intercept(stratum, start), *start] for stratum in strata])
    likelihood, scores, information = _derivatives(strata, parameters, ridge)
    squares = np.diag(information.sum(axis=0))[1:]
    sizes = np.sqrt(squares / information[:, 0, 0].sum())
    _, within = _without_intercepts(information)
    is_kept = np.diag(within) > 1e-10 * squares
    is_kept[is_kept] = independent_columns(within[np.ix_(is_kept, is_kept)])
    if start[~is_kept].any():
        return fit_stratified(strata, start * is_kept, clusters=clusters, ridge=ridge)

    tolerance = _TOLERANCE * sum(np.count_nonzero(stratum.outcomes) for stratum in strata)
    kept, inverse = np.ix_(is_kept, is_kept), np.zeros_like(within)
    for _ in range(_MOST_STEPS):
        means, within = _without_intercepts(information)
        inverse[kept] = invert_information(within[kept])
        slopes = inverse @ (scores[:, 1:].sum(axis=0) - scores[:, 0] @ means)
        intercepts = scores[:, 0] / information[:, 0, 0] - means @ slopes
        step = np.column_stack([intercepts, np.tile(slopes, (len(strata), 1))])
        if np.vdot(scores, step) < tolerance:
            parameters += step
            break
        while (tried := _derivatives(strata, parameters + step, ridge))[0] < likelihood - 1e-12 * (1 + abs(likelihood)):
            step /= 2
        parameters += step
        likelihood, scores, information = tried

    if clusters is not None:
        inverse = inverse @ _cluster_products(strata, parameters, means, clusters) @ inverse
    errors = np.where(is_kept, np.sqrt(np.abs(np.diag(inverse))), np.nan)
    # Under separation the likelihood levels off while a coefficient still grows at each step.
    return StratifiedFit(parameters[0, 1:], errors, np.abs(slopes) * sizes > 2e-3)


def fit_intercept(offsets: Floats, successes: float) -> float:
    """The α at which Σ expit(α + offset) equals `successes`, taken to be at least ½ away from none and from all."""
    wanted = min(max(successes, 0.5), len(offsets) - 0.5)
    intercept = float(np.log(wanted / (len(offsets) - wanted)) - offsets.mean())
    low, high = -np.inf, np.inf
    for _ in range(_MOST_STEPS):
        chances = expit(intercept + offsets)
        total = chances.sum()
        step = float(np.log(wanted / total) * total / max(total - chances @ chances, 1e-12))
        if abs(step) < 1e-5:
            return intercept + step
        low, high = (intercept, high) if step > 0 else (low, intercept)
        # Newton's step, or bisection where that would leave the bracket.
        tried = intercept + min(max(step, -20), 20)
        intercept = tried if low < tried < high else (low + high) / 2
    return intercept


def _first_intercept(stratum: Stratum, slopes: Floats) -> float:
    """Roughly right for these slopes, judging by rows from all over the stratum."""
    rows = slice(0, len(stratum.outcomes), len(stratum.outcomes) // _PIECE + 1)
    offsets = slopes @ _design(stratum, rows)[1:]
    return fit_intercept(offsets, stratum.outcomes.mean() * len(offsets))


def _design(stratum: Stratum, rows: slice) -> Floats:
    terms = stratum.terms(rows)
    design = np.empty((len(terms) + 1, len(stratum.outcomes[rows])))
    design[0] = 1
    for place, values in enumerate(terms, 1):
        design[place] = values
    return design


def _pieces(stratum: Stratum) -> list[slice]:
    return [slice(first, first + _PIECE) for first in range(0, len(stratum.outcomes), _PIECE)]


def _derivatives(strata: Sequence[Stratum], parameters: Floats, ridge: Floats | None) -> tuple[float, Floats, Floats]:
    """The log likelihood, and each stratum's score and information, for its intercept and then the slopes."""
    count, width = parameters.shape
    likelihoods, scores, information = np.zeros(count), np.zeros((count, width)), np.zeros((count, width, width))

    def add_up(index: int) -> None:
        stratum = strata[index]
        for rows in _pieces(stratum):
            design, outcomes = _design(stratum, rows), stratum.outcomes[rows]
            logits = np.clip(parameters[index] @ design, -300, 300)
            odds = np.exp(logits)
            scale = 1 + odds
            likelihoods[index] += logits[outcomes].sum() - np.log(scale).sum()
            chances = np.divide(odds, scale, out=odds)
            scores[index] += design @ (outcomes - chances)
            information[index] += (design * np.divide(chances, scale, out=scale)) @ design.T
            stop_if_abandoned()

    map_tasks(add_up, range(count))
    if ridge is not None:
        # The slopes are shared, so any one stratum can carry their penalty.
        likelihoods[0] -= ridge @ parameters[0, 1:] ** 2 / 2
        scores[0, 1:] -= ridge * parameters[0, 1:]
        information[0, 1:, 1:] += np.diag(ridge)
    return float(likelihoods.sum()), scores, information


def _without_intercepts(information: Floats) -> tuple[Floats, Floats]:
    """Each stratum's weighted mean of the terms, and the information that is left about the slopes."""
    means = information[:, 0, 1:] / information[:, 0, :1]
    return means, information[:, 1:, 1:].sum(axis=0) - means.T @ information[:, 0, 1:]


def _cluster_products(strata: Sequence[Stratum], parameters: Floats, means: Floats, clusters: int) -> Floats:
    """Σ u·uᵀ over clusters, where u is a cluster's score for the slopes."""
    totals = np.zeros((clusters, means.shape[1]))
    for stratum, own, mean in zip(strata, parameters, means, strict=True):
        for rows in _pieces(stratum):
            design = _design(stratum, rows)
            residuals = stratum.outcomes[rows] - expit(own @ design)
            totals[stratum.clusters[rows]] += (design[1:].T - mean) * residuals[:, None]
    return totals.T @ totals
