"""A Hamiltonian move for each respondent of a block, given the population. `Any` is sixteen lanes wide."""

from typing import Any

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.layout import LANES, Layout
from workbench.stats.hierarchical_logit.likelihood import centre, log_likelihood
from workbench.stats.hierarchical_logit.simd import if_less, lanes, load, square_root, store
from workbench.stats.hierarchical_logit.simd_maths import exp
from workbench.stats.hierarchical_logit.state import BOUNDED, CENTRE, CHANCE, MOMENTUM, SLOPE, TRIAL, WORK, State
from workbench.stats.kernel import kernel

_LEAPFROG_STEPS, _LONGEST_STEP, _ACCEPTANCE = 3, 0.7, 0.8


@kernel
def _factor_mass(information: Floats, block: int, precision: Floats, root: Floats) -> None:
    """The Cholesky factor of the mass matrix, with its diagonal inverted."""
    for j in range(len(precision)):
        for k in range(j, len(precision)):
            rest = load(information, (block, k, j)) + precision[k, j]
            for i in range(j):
                rest -= load(root, (k, i)) * load(root, (j, i))
            if k == j:
                # Rounding can eat a pivot. Any positive one leaves the move exact.
                least = 1e-6 * (load(information, (block, j, j)) + precision[j, j])
                store(root, (j, j), 1 / square_root(if_less(least, rest, rest, least)))
            else:
                store(root, (k, j), rest * load(root, (j, j)))


@kernel
def _kick(vectors: Floats, precision: Floats, root: Floats, step: Any) -> Any:
    """Push the whitened momentum up the log posterior at TRIAL, and return the log prior there."""
    prior = lanes(0)
    for k in range(len(precision)):
        store(vectors, (BOUNDED, k), load(vectors, (TRIAL, k)) - load(vectors, (CENTRE, k)))
    for k in range(len(precision)):
        pull = lanes(0)
        for j in range(len(precision)):
            pull += precision[k, j] * load(vectors, (BOUNDED, j))
        prior -= 0.5 * pull * load(vectors, (BOUNDED, k))
        force = load(vectors, (SLOPE, k)) - pull
        for j in range(k):
            force -= load(root, (k, j)) * load(vectors, (WORK, j))
        force *= load(root, (k, k))
        store(vectors, (WORK, k), force)
        store(vectors, (MOMENTUM, k), load(vectors, (MOMENTUM, k)) + step * force)
    return prior


@kernel
def _drift(vectors: Floats, root: Floats, step: Any) -> None:
    for k in range(len(root) - 1, -1, -1):
        speed = load(vectors, (MOMENTUM, k))
        for j in range(len(root) - 1, k, -1):
            speed -= load(root, (j, k)) * load(vectors, (WORK, j))
        speed *= load(root, (k, k))
        store(vectors, (WORK, k), speed)
        store(vectors, (TRIAL, k), load(vectors, (TRIAL, k)) + step * speed)


@kernel
def _kinetic(vectors: Floats) -> Any:
    energy = lanes(0)
    for k in range(vectors.shape[1]):
        energy += 0.5 * load(vectors, (MOMENTUM, k)) * load(vectors, (MOMENTUM, k))
    return energy


@kernel
def move(data: Layout, state: State, block: int, precision: Floats, random: np.random.Generator, rate: float) -> None:
    """One Hamiltonian move for a block. In warm-up, each respondent's step size adapts at `rate`."""
    vectors, root, size = state.vectors, state.root, len(precision)
    _factor_mass(state.information, block, precision, root)
    centre(data.covariates, block, state.effects, vectors)
    for k in range(size):
        store(vectors, (TRIAL, k), load(state.position, (block, k)))
        store(vectors, (SLOPE, k), load(state.slope, (block, k)))
        for lane in range(LANES):
            vectors[MOMENTUM, k, lane] = random.standard_normal()
    for lane in range(LANES):
        vectors[CHANCE, 0, lane] = random.random()

    step = load(state.step, block) * (0.8 + 0.4 * random.random())
    fit = load(state.fit, block)
    gain = _kinetic(vectors) - fit
    gain -= _kick(vectors, precision, root, 0.5 * step)
    for leap in range(1, _LEAPFROG_STEPS + 1):
        _drift(vectors, root, step)
        fit = log_likelihood(data, block, vectors, state.weights)
        prior = _kick(vectors, precision, root, 0.5 * step if leap == _LEAPFROG_STEPS else step)
    gain += fit + prior - _kinetic(vectors)

    acceptance, chance = exp(if_less(0, gain, 0, gain)), load(vectors, (CHANCE, 0)) + 1e-12
    store(state.fit, block, if_less(chance, acceptance, fit, load(state.fit, block)))
    for k in range(size):
        at = (block, k)
        store(state.position, at, if_less(chance, acceptance, load(vectors, (TRIAL, k)), load(state.position, at)))
        store(state.slope, at, if_less(chance, acceptance, load(vectors, (SLOPE, k)), load(state.slope, at)))
    adapted = load(state.step, block) * (1 + rate * (acceptance - _ACCEPTANCE))
    store(state.step, block, if_less(adapted, _LONGEST_STEP, adapted, _LONGEST_STEP))
