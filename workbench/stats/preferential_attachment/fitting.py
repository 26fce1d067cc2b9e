"""Preferential attachment with fitness and aging, fitted as a conditional logit.

An adopter picks item i with a chance in proportion to

    adopters_i ^ exponent · fitness_i · exp(−aging · years_i) · (1 + days_i) ^ −aging_power

(Tanase, Algesheimer and Mariani, S6.4). Good items and long-lived items gather adopters even if nobody copies anybody,
so fitness is an unseen gamma with mean 1, and each item has one of a few unseen life cycles, with its own aging.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from workbench.parallel import stop_if_abandoned
from workbench.stats.arrays import Floats
from workbench.stats.preferential_attachment.likelihood import Likelihood
from workbench.stats.preferential_attachment.panel import Panel

# The logarithm of the gamma's shape at which all items are as good as equal.
_NO_FITNESS = 14.0
MOST_CYCLES = 5
TRACE_STEP = 0.1
# A trace crosses valleys this deep in log likelihood, since a second peak may lie beyond one.
_DEEPEST_VALLEY = 6
_LONGEST_TRACE = 20


@dataclass(frozen=True)
class Fit:
    """The estimates at the maximum."""

    # The exponent, the mean aging and power of aging, and the logarithm of the fitness's shape.
    estimates: Floats
    # Robust to any dependence within an item. 0 for what was held fixed.
    errors: Floats
    # A row per life cycle: the exponent, aging, power of aging, and level.
    cycles: Floats
    shares: Floats
    # The log likelihood, less a charge for each life cycle by the Bayesian information criterion.
    merit: float
    parameters: Floats


def fit_attachment(panel: Panel, *, popularity: bool, fitness: bool, exponent: float = 0) -> Fit:
    """With one life cycle, starting from `exponent`."""
    offered = (np.exp(exponent * panel.terms[0]) * panel.on_offer).sum(axis=0)
    totals = panel.choices.sum(axis=0)
    levels = np.log(totals[totals > 0] / offered[totals > 0])
    start = np.concatenate([[exponent, 0, 0, 1 if fitness else _NO_FITNESS], levels])
    return _maximise(Likelihood(panel, 1), start, popularity, fitness)


def with_life_cycles(panel: Panel, fit: Fit, *, popularity: bool) -> Fit:
    """Add life cycles for as long as each is worth its four parameters."""
    while len(fit.shares) < MOST_CYCLES:
        # The new one starts as a shorter-lived twin of the commonest.
        twin = fit.cycles[fit.shares.argmax()]
        change = twin[1:] - fit.cycles[0, 1:] + [0.5 * abs(twin[1]) + 0.5, 0.1, 0.4]
        start = np.concatenate([fit.parameters, change, [np.log(fit.shares.max() / fit.shares[0] / 2)]])
        richer = _maximise(Likelihood(panel, len(fit.shares) + 1), start, popularity, fitness=True)
        if richer.merit <= fit.merit:
            break
        fit = richer
    return fit


def with_popularity(panel: Panel, fit: Fit) -> Fit:
    """Free the exponent of a fit that held it fixed."""
    return _maximise(Likelihood(panel, len(fit.shares)), fit.parameters, popularity=True, fitness=True)


def trace_exponent(panel: Panel, fit: Fit) -> list[Fit]:
    """The profile likelihood: the best fit with the exponent held at each step away from this fit's.

    With few adopters per item, popularity and fitness make nearly the same counts. The likelihood is then a long
    ridge, and its curvature at one point says nothing about how far it runs.
    """
    likelihood, trace = Likelihood(panel, len(fit.shares)), []
    for step in (-TRACE_STEP, TRACE_STEP):
        latest = fit
        for _ in range(_LONGEST_TRACE):
            start = np.append(latest.parameters[0] + step, latest.parameters[1:])
            latest = _maximise(likelihood, start, popularity=False, fitness=True)
            trace.append(latest)
            if latest.merit < fit.merit - _DEEPEST_VALLEY:
                break
    return trace


def _maximise(likelihood: Likelihood, start: Floats, popularity: bool, fitness: bool) -> Fit:
    values, is_free = start.copy(), np.ones(len(start), bool)
    is_free[[0, 3]] = popularity, fitness
    block = np.ix_(is_free, is_free)

    def at(free: Floats) -> Floats:
        stop_if_abandoned()
        values[is_free] = free
        return values

    found = minimize(
        lambda free: -likelihood.value(at(free)),
        values[is_free],
        jac=lambda free: -likelihood.derivatives(at(free))[0].sum(axis=0)[is_free],
        hess=lambda free: likelihood.derivatives(at(free))[1][block],
        method="trust-exact",
        options={"initial_trust_radius": 4, "gtol": 1e-4, "maxiter": 200},
    )
    scores, information = likelihood.derivatives(at(found.x))
    shares = np.exp(likelihood.log_shares(values))
    changes = values[likelihood.shared :].reshape(-1, 4)[:, :3]
    cycles = np.append(values[:3], 0) + np.pad(changes, ((1, 0), (1, 0)))
    estimates = np.append(shares @ cycles[:, :3], values[3])
    # How the four estimates move with each parameter, for the delta method.
    slopes = np.eye(len(values), 4)
    own = slopes[likelihood.shared :].reshape(-1, 4, 4)
    own[:, 0, 1] = own[:, 1, 2] = shares[1:]
    own[:, 3, 1:3] = shares[1:, None] * (cycles[1:, 1:3] - estimates[1:3])
    influence = scores[:, is_free] @ np.linalg.solve(information[block] + 1e-9 * np.eye(is_free.sum()), slopes[is_free])
    merit = -found.fun - 2 * len(shares) * np.log(len(scores))
    return Fit(estimates, np.linalg.norm(influence, axis=0), cycles, shares, merit, values)


def follow(panel: Panel, fit: Fit, first_scored: int) -> tuple[Floats, Floats]:
    """Predict each step's choices from the steps before it, learning each item's fitness and life cycle on the way.

    Returns each item's part of the log likelihood of the choices from `first_scored` on, and each step's level: the
    choices to expect for a unit of appeal.
    """
    exponent, shape = fit.estimates[0], np.exp(fit.estimates[3])
    chosen, parts = np.zeros((2, len(panel.choices)))
    exposure = np.zeros((len(fit.shares), len(chosen)))
    evidence = exposure + np.log(fit.shares)[:, None]

    levels = np.zeros(panel.choices.shape[1])
    for step in np.flatnonzero(panel.choices.any(axis=0)):
        choices, earlier, total = panel.choices[:, step], panel.earlier[:, step], panel.choices[:, step].sum()
        by_age = fit.cycles[:, 1:3] @ panel.terms[1:, :, step] + fit.cycles[:, 3:]
        rates = np.exp(np.clip(by_age, -100, 100)) * panel.on_offer[:, step]
        appeal = (_fitness_by_cycle(shape, chosen, exposure, evidence) * rates).sum(axis=0)
        if step >= first_scored:
            # Popularity midway through the step is itself predicted, from the step's opening.
            expected = np.zeros(len(choices))
            for _ in range(3):
                weights = appeal * (earlier + expected / 2) ** exponent
                expected = total * weights / weights.sum()
            # The residuals sum to 0, and make the items' parts close to independent.
            parts += choices * np.log(np.maximum(expected / total, 1e-300)) + choices - expected
        popularity = np.exp(exponent * panel.terms[0, :, step] + exponent**2 * panel.growth[:, step])
        chosen += choices
        evidence += choices * by_age
        levels[step] = total / (appeal @ popularity)
        exposure += rates * popularity * levels[step]
    return parts, levels


def item_fitness(panel: Panel, fit: Fit, levels: Floats) -> Floats:
    """Each item's posterior mean fitness at the end. Given the `levels` of `follow`, it needs no other item."""
    exponent, choices = fit.estimates[0], panel.choices * (levels > 0)
    offered = np.exp(exponent * panel.terms[0] + exponent**2 * panel.growth) * panel.on_offer * levels
    exposure, evidence = np.zeros((2, len(fit.shares), len(choices)))
    for cycle, (_, aging, power, level) in enumerate(fit.cycles):
        by_age = aging * panel.terms[1] + power * panel.terms[2] + level
        exposure[cycle] = (np.exp(np.clip(by_age, -100, 100)) * offered).sum(axis=1)
        evidence[cycle] = np.log(fit.shares[cycle]) + (choices * by_age).sum(axis=1)
    fitness: Floats = _fitness_by_cycle(np.exp(fit.estimates[3]), choices.sum(axis=1), exposure, evidence).sum(axis=0)
    return fitness


def _fitness_by_cycle(shape: float, chosen: Floats, exposure: Floats, evidence: Floats) -> Floats:
    """The chance of each life cycle, times the mean fitness under it."""
    chances = softmax(evidence - (shape + chosen) * np.log1p(exposure / shape), axis=0)
    weighted: Floats = chances * (shape + chosen) / (shape + exposure)
    return weighted
