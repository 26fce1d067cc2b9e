"""A move of the population together with all respondents.

Where each respondent says little about a coefficient, its mean and spread are pinned by the respondents' draws, and
those by the mean and spread, so that a Gibbs sampler crawls. This move shifts each coefficient by a and stretches it
by e^s, in everyone at once: β → μ + a + e^s (β − μ), μ → μ + a and Σ → e^s Σ e^s. It is a non-centred step, woven in
after Yu and Meng ("To Center or Not to Center"). A damped Newton step proposes it, and Metropolis-Hastings decides.
"""

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.layout import LANES, MEAN_PRECISION, Layout
from workbench.stats.hierarchical_logit.likelihood import centre, log_likelihood
from workbench.stats.hierarchical_logit.model import FACTOR_SHAPE
from workbench.stats.hierarchical_logit.simd import lanes, load, store
from workbench.stats.hierarchical_logit.state import CENTRE, CHANCE, MOMENTUM, SLOPE, TRIAL, WORK, State
from workbench.stats.kernel import kernel

_ACCEPTANCE = 0.55


def tune(data: Layout, state: State) -> None:
    """Whiten the proposal by the log posterior's curvature in (a, s)."""
    size = len(data.scale)
    curvature = np.tril(state.joint_information.sum(axis=-1, dtype=float))
    curvature += np.tril(curvature, -1).T
    curvature[:size, :size] += MEAN_PRECISION * state.precision
    terms = data.scale * state.precision
    for group in np.unique(data.groups):
        own = terms * np.outer(data.groups == group, data.groups == group)
        pulls, rate = own.sum(axis=1), FACTOR_SHAPE + own.sum() / 2
        bend = own + np.diag(pulls)
        if group >= 0:
            shape = FACTOR_SHAPE + data.degrees * (data.groups == group).sum() / 2
            bend = shape / rate * (bend - np.outer(pulls, pulls) / rate)
        curvature[size:, size:] += bend
    # No stretch of over about e is proposed, even where the posterior is flat.
    curvature[size:, size:] += np.eye(size)
    units = np.sqrt(np.abs(np.diag(curvature)))
    values, vectors = np.linalg.eigh(curvature / np.outer(units, units))
    state.joint_whitener[:] = (vectors / np.sqrt(np.abs(values).clip(1e-9))) @ vectors.T / units


@kernel
def _log_prior(data: Layout, state: State, move: Floats, slope: Floats) -> float:
    """The population's log prior after `move`, with the move's Jacobian. Adds its gradient to `slope`.

    The factors on the prior's scale are integrated out, and the Gibbs step draws them afresh.
    """
    terms, size = state.effects.shape
    shrink, effects = np.exp(-move[size:]), state.effects.copy()
    pulls, total = np.zeros(size), 0.0
    # By group, of which the last is group −1: the shape and rate of its factor's posterior.
    shapes, rates = np.full(size + 1, FACTOR_SHAPE), np.full(size + 1, FACTOR_SHAPE)
    for k in range(size):
        effects[0, k] += move[k]
    for k in range(size):
        for j in range(size):
            precision = state.precision[k, j] * shrink[k] * shrink[j]
            pulls[k] += data.scale[k, j] * precision
            slope[k] -= MEAN_PRECISION * precision * effects[0, j]
            for term in range(terms):
                pull = MEAN_PRECISION * precision * effects[term, k] * effects[term, j]
                total -= pull / 2
                slope[size + k] += pull
        shapes[data.groups[k]] += data.degrees / 2
        rates[data.groups[k]] += pulls[k] / 2
    for k in range(size):
        group = data.groups[k]
        slope[size + k] += pulls[k] * (1 if group < 0 else shapes[group] / rates[group]) - data.degrees - terms
        total -= (data.degrees + terms) * move[size + k] + shapes[k] * np.log(rates[k])
    return float(total - rates[size])


@kernel
def _add_slope(vectors: Floats, shift: Floats) -> None:
    """Add the gradient in (a, s) of a block at TRIAL, whose centre has moved by `shift`, to MOMENTUM and WORK."""
    for k in range(vectors.shape[1]):
        slope = load(vectors, (SLOPE, k))
        gap = load(vectors, (TRIAL, k)) - load(vectors, (CENTRE, k)) - shift[k]
        store(vectors, (MOMENTUM, k), load(vectors, (MOMENTUM, k)) + slope)
        store(vectors, (WORK, k), load(vectors, (WORK, k)) + slope * gap)


@kernel
def _evaluate(data: Layout, state: State, move: Floats, whitened: Floats) -> float:
    """The log posterior after `move`, less the present log likelihood. Writes its whitened gradient."""
    vectors, size = state.vectors, len(data.scale)
    stretch, gain, is_moved = np.exp(move[size:]), lanes(0), move.any()
    for k in range(size):
        store(vectors, (MOMENTUM, k), lanes(0))
        store(vectors, (WORK, k), lanes(0))
    for block in range(len(state.position)):
        centre(data.covariates, block, state.effects, vectors)
        for k in range(size):
            middle = load(vectors, (CENTRE, k))
            store(vectors, (TRIAL, k), middle + move[k] + stretch[k] * (load(state.position, (block, k)) - middle))
            store(vectors, (SLOPE, k), load(state.slope, (block, k)))
        if is_moved:
            fit = log_likelihood(data, block, vectors, state.weights)
            gain += fit - load(state.fit, block)
            store(state.moved_fit, block, fit)
            for k in range(size):
                store(state.moved_position, (block, k), load(vectors, (TRIAL, k)))
                store(state.moved_slope, (block, k), load(vectors, (SLOPE, k)))
        _add_slope(vectors, move)
    store(vectors, (CHANCE, 0), gain)
    slope = np.zeros(2 * size)
    total = _log_prior(data, state, move, slope)
    for lane in range(LANES):
        total += vectors[CHANCE, 0, lane]
        for k in range(size):
            slope[k] += vectors[MOMENTUM, k, lane]
            slope[size + k] += vectors[WORK, k, lane]
    for k in range(2 * size):
        whitened[k] = 0
        for j in range(2 * size):
            whitened[k] += state.joint_whitener[k, j] * slope[j]
    return total


@kernel
def move_together(data: Layout, state: State, random: np.random.Generator, rate: float) -> None:
    """Propose one shift and stretch. In warm-up, the step adapts at `rate`."""
    size, noise = len(data.scale), state.joint_step[0]
    # With a noise of 1 this is a whole Newton step, which would draw exactly from a normal posterior.
    drift = 1 - np.sqrt(1 - noise * noise)
    move, step, slope = np.zeros(2 * size), np.zeros(2 * size), np.zeros(2 * size)
    gain = -_evaluate(data, state, move, slope)
    for k in range(2 * size):
        error = random.standard_normal()
        step[k] = drift * slope[k] + noise * error
        gain += error * error / 2
        for j in range(2 * size):
            move[j] += state.joint_whitener[k, j] * step[k]
    gain += _evaluate(data, state, move, slope)
    for k in range(2 * size):
        gain -= ((step[k] + drift * slope[k]) / noise) ** 2 / 2
    acceptance = np.exp(min(gain, 0.0)) if np.isfinite(gain) else 0.0
    state.joint_step[0] = min(noise * (1 + rate * (acceptance - _ACCEPTANCE)), 1.0)
    if random.random() >= acceptance:
        return
    for block in range(len(state.position)):
        store(state.fit, block, load(state.moved_fit, block))
        for k in range(size):
            store(state.position, (block, k), load(state.moved_position, (block, k)))
            store(state.slope, (block, k), load(state.moved_slope, (block, k)))
    for k in range(size):
        state.effects[0, k] += move[k]
        for j in range(size):
            state.precision[k, j] *= np.exp(-move[size + k] - move[size + j])
            state.precision_root[k, j] *= np.exp(-move[size + k])
