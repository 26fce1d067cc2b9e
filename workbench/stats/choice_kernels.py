"""One sweep of the hierarchical logit: a Hamiltonian move per respondent, then the population given them all.

These kernels call each other, so they share a file. Every value of the type `Any` is sixteen lanes wide.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.choice_layout import LANES, ROW_GROUP, Layout
from workbench.stats.choice_model import SOFTNESS
from workbench.stats.kernel import kernel
from workbench.stats.lanes import (
    binary_exponent,
    if_less,
    lanes,
    load,
    power_of_two,
    square_root,
    store,
    truncated,
)

_LEAPFROG_STEPS, _LONGEST_STEP, _ACCEPTANCE = 3, 0.7, 0.8
_OVERRELAXATION = -0.8
# Of the gamma prior on the scale's factors. Above 1, it keeps a variance that the answers barely show away from 0.
_FACTOR_SHAPE = 2.5


class State(NamedTuple):
    """One chain. Arrays of respondents are blocks × … × lanes."""

    position: Floats
    # The log likelihood and its gradient at the position, which the population does not change.
    fit: Floats
    slope: Floats
    # The likelihood's curvature, averaged over warm-up. With Σ⁻¹ it is the mass matrix.
    information: Floats
    step: Floats
    # Terms × coefficients: μ, then each covariate's effect.
    effects: Floats
    # Σ⁻¹, and its lower Cholesky factor.
    precision: Floats
    precision_root: Floats
    # The partworths after the last sweep, and their sums and sums of squares since the caller last cleared them.
    partworths: Floats
    sums: Floats
    squares: Floats
    # Scratch space: vectors and matrices of coefficients, a value per row, and the population's cross products.
    vectors: Floats
    root: Floats
    weights: Floats
    products: Floats


# The rows of `State.vectors`.
_TRIAL, _BOUNDED, _SLOPE, _CENTRE, _MOMENTUM, _WORK, _CHANCE = range(7)
VECTORS = 7


@kernel
def _exp(x: Any) -> Any:
    """e^x for x ≤ 0, to float32 precision. It stops at e^−40, because subnormal numbers are slow."""
    x = if_less(-40.0, x, x, -40.0)
    whole = truncated(x * 1.4426950409 - 0.5)
    r = x - whole * 0.6931471806
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * power_of_two(whole)


@kernel
def _log(x: Any) -> Any:
    whole = binary_exponent(x * 1.4142135624)
    mantissa = x * power_of_two(0 - whole)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    return whole * 0.6931471806 + s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@kernel
def _bounded(z: Any) -> Any:
    return 0.5 * (z + square_root(z * z + SOFTNESS))


@kernel
def _bounded_slope(z: Any) -> Any:
    return _bounded(z) / square_root(z * z + SOFTNESS)


@kernel
def _likelihood(data: Layout, block: int, vectors: Floats, weights: Floats) -> Any:
    """The log likelihood of _TRIAL. Leaves its gradient in _SLOPE, and each row's probability in `weights`."""
    x, offsets, slot_rows, is_positive = data.differences, data.offsets, data.slot_rows, data.is_positive
    size, first, last = x.shape[1], data.block_rows[block, 0], data.block_rows[block, 1]
    for k in range(size):
        z = load(vectors, (_TRIAL, k))
        store(vectors, (_BOUNDED, k), _bounded(z) if is_positive[k] else z)
        store(vectors, (_SLOPE, k), lanes(0))
    for row in range(first, last, ROW_GROUP):
        a, b, c, d = load(offsets, row), load(offsets, row + 1), load(offsets, row + 2), load(offsets, row + 3)
        for k in range(size):
            beta = load(vectors, (_BOUNDED, k))
            a += beta * load(x, (row, k))
            b += beta * load(x, (row + 1, k))
            c += beta * load(x, (row + 2, k))
            d += beta * load(x, (row + 3, k))
        store(weights, row - first, a)
        store(weights, row - first + 1, b)
        store(weights, row - first + 2, c)
        store(weights, row - first + 3, d)

    fit, product = lanes(0), lanes(1)
    for slot in range(data.block_slots[block, 0], data.block_slots[block, 1]):
        start, end = slot_rows[slot, 0] - first, slot_rows[slot, 1] - first
        top = lanes(0)
        for row in range(start, end):
            top = if_less(top, load(weights, row), load(weights, row), top)
        total = _exp(0 - top)
        for row in range(start, end):
            weight = _exp(load(weights, row) - top)
            store(weights, row, weight)
            total += weight
        share = 1 / total
        for row in range(start, end):
            store(weights, row, load(weights, row) * share)
        fit -= top
        product *= total
        # One logarithm serves eight tasks, whose totals are each at most their number of alternatives.
        if slot % 8 == 7:
            fit, product = fit - _log(product), lanes(1)

    for row in range(first, last, ROW_GROUP):
        at = row - first
        a, b, c, d = load(weights, at), load(weights, at + 1), load(weights, at + 2), load(weights, at + 3)
        for k in range(size):
            slope = load(vectors, (_SLOPE, k)) - a * load(x, (row, k)) - b * load(x, (row + 1, k))
            store(vectors, (_SLOPE, k), slope - c * load(x, (row + 2, k)) - d * load(x, (row + 3, k)))
    for k in range(size):
        if is_positive[k]:
            store(vectors, (_SLOPE, k), load(vectors, (_SLOPE, k)) * _bounded_slope(load(vectors, (_TRIAL, k))))
    return fit - _log(product)


@kernel
def measure(data: Layout, state: State, share: float) -> None:
    """Evaluate the likelihood at the position, and give its curvature there `share` of the running average."""
    x, vectors, weights, curvature = data.differences, state.vectors, state.weights, state.root
    size = x.shape[1]
    for block in range(len(state.position)):
        for k in range(size):
            store(vectors, (_TRIAL, k), load(state.position, (block, k)))
            for j in range(k + 1):
                store(curvature, (k, j), lanes(0))
        store(state.fit, block, _likelihood(data, block, vectors, weights))
        first = data.block_rows[block, 0]
        for slot in range(data.block_slots[block, 0], data.block_slots[block, 1]):
            start, end = data.slot_rows[slot, 0], data.slot_rows[slot, 1]
            for k in range(size):
                mean = lanes(0)
                for row in range(start, end):
                    mean += load(weights, row - first) * load(x, (row, k))
                for row in range(start, end):
                    weight = load(weights, row - first) * (load(x, (row, k)) - mean)
                    for j in range(k + 1):
                        store(curvature, (k, j), load(curvature, (k, j)) + weight * load(x, (row, j)))
        for k in range(size):
            store(state.slope, (block, k), load(vectors, (_SLOPE, k)))
            store(vectors, (_WORK, k), _bounded_slope(load(vectors, (_TRIAL, k))) if data.is_positive[k] else lanes(1))
            for j in range(k + 1):
                new = load(curvature, (k, j)) * load(vectors, (_WORK, k)) * load(vectors, (_WORK, j))
                store(
                    state.information, (block, k, j), share * new + (1 - share) * load(state.information, (block, k, j))
                )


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
    """Push the whitened momentum up the log posterior at _TRIAL, and return the log prior there."""
    prior = lanes(0)
    for k in range(len(precision)):
        store(vectors, (_BOUNDED, k), load(vectors, (_TRIAL, k)) - load(vectors, (_CENTRE, k)))
    for k in range(len(precision)):
        pull = lanes(0)
        for j in range(len(precision)):
            pull += precision[k, j] * load(vectors, (_BOUNDED, j))
        prior -= 0.5 * pull * load(vectors, (_BOUNDED, k))
        force = load(vectors, (_SLOPE, k)) - pull
        for j in range(k):
            force -= load(root, (k, j)) * load(vectors, (_WORK, j))
        force *= load(root, (k, k))
        store(vectors, (_WORK, k), force)
        store(vectors, (_MOMENTUM, k), load(vectors, (_MOMENTUM, k)) + step * force)
    return prior


@kernel
def _drift(vectors: Floats, root: Floats, step: Any) -> None:
    for k in range(len(root) - 1, -1, -1):
        speed = load(vectors, (_MOMENTUM, k))
        for j in range(len(root) - 1, k, -1):
            speed -= load(root, (j, k)) * load(vectors, (_WORK, j))
        speed *= load(root, (k, k))
        store(vectors, (_WORK, k), speed)
        store(vectors, (_TRIAL, k), load(vectors, (_TRIAL, k)) + step * speed)


@kernel
def _kinetic(vectors: Floats) -> Any:
    energy = lanes(0)
    for k in range(vectors.shape[1]):
        energy += 0.5 * load(vectors, (_MOMENTUM, k)) * load(vectors, (_MOMENTUM, k))
    return energy


@kernel
def _move(data: Layout, state: State, block: int, precision: Floats, random: np.random.Generator, rate: float) -> None:
    """One Hamiltonian move for a block. In warm-up, each respondent's step size adapts at `rate`."""
    vectors, root, size = state.vectors, state.root, len(precision)
    _factor_mass(state.information, block, precision, root)
    for k in range(size):
        centre = lanes(0)
        for term in range(len(state.effects)):
            centre += state.effects[term, k] * load(data.covariates, (block, term))
        store(vectors, (_CENTRE, k), centre)
        store(vectors, (_TRIAL, k), load(state.position, (block, k)))
        store(vectors, (_SLOPE, k), load(state.slope, (block, k)))
        for lane in range(LANES):
            vectors[_MOMENTUM, k, lane] = random.standard_normal()
    for lane in range(LANES):
        vectors[_CHANCE, 0, lane] = random.random()

    step = load(state.step, block) * (0.8 + 0.4 * random.random())
    fit = load(state.fit, block)
    gain = _kinetic(vectors) - fit
    gain -= _kick(vectors, precision, root, 0.5 * step)
    for leap in range(1, _LEAPFROG_STEPS + 1):
        _drift(vectors, root, step)
        fit = _likelihood(data, block, vectors, state.weights)
        prior = _kick(vectors, precision, root, 0.5 * step if leap == _LEAPFROG_STEPS else step)
    gain += fit + prior - _kinetic(vectors)

    acceptance, chance = _exp(if_less(0, gain, 0, gain)), load(vectors, (_CHANCE, 0)) + 1e-12
    store(state.fit, block, if_less(chance, acceptance, fit, load(state.fit, block)))
    for k in range(size):
        at = (block, k)
        store(state.position, at, if_less(chance, acceptance, load(vectors, (_TRIAL, k)), load(state.position, at)))
        store(state.slope, at, if_less(chance, acceptance, load(vectors, (_SLOPE, k)), load(state.slope, at)))
    adapted = load(state.step, block) * (1 + rate * (acceptance - _ACCEPTANCE))
    store(state.step, block, if_less(adapted, _LONGEST_STEP, adapted, _LONGEST_STEP))


@kernel
def _tally(data: Layout, state: State, block: int) -> None:
    """Add a block to the population's cross products, and to the sums of its partworths."""
    position, products, vectors, size = state.position, state.products, state.vectors, len(data.scale)
    for k in range(size):
        z = load(position, (block, k))
        store(vectors, (_BOUNDED, k), _bounded(z) if data.is_positive[k] else z)
        z *= load(data.covariates, (block, 0))
        for j in range(k + 1):
            store(products, (k, j), load(products, (k, j)) + z * load(position, (block, j)))
        for term in range(len(state.effects)):
            at = (size + term, k)
            store(products, at, load(products, at) + z * load(data.covariates, (block, term)))
    for parameter in range(len(data.coding)):
        at, value = (block, parameter), lanes(0)
        for k in range(size):
            value += data.coding[parameter, k] * load(vectors, (_BOUNDED, k))
        store(state.partworths, at, value)
        store(state.sums, at, load(state.sums, at) + value)
        store(state.squares, at, load(state.squares, at) + value * value)


# numba's own linear algebra would load LAPACK, which takes longer than a small fit.
@kernel
def _cholesky(matrix: Floats) -> Floats:
    root = np.zeros(matrix.shape)
    for k in range(len(matrix)):
        for j in range(k + 1):
            rest = matrix[k, j]
            for i in range(j):
                rest -= root[k, i] * root[j, i]
            root[k, j] = np.sqrt(rest) if j == k else rest / root[j, j]
    return root


@kernel
def _inverse(root: Floats) -> Floats:
    inverse = np.zeros(root.shape)
    for k in range(len(root)):
        inverse[k, k] = 1 / root[k, k]
        for i in range(k):
            for j in range(i + 1):
                inverse[k, j] -= root[k, i] * inverse[k, k] * inverse[i, j]
    return inverse


@kernel
def _times(left: Floats, right: Floats) -> Floats:
    product = np.zeros((left.shape[0], right.shape[1]))
    for k in range(left.shape[0]):
        for i in range(left.shape[1]):
            for j in range(right.shape[1]):
                product[k, j] += left[k, i] * right[i, j]
    return product


@kernel
def _transposed(matrix: Floats) -> Floats:
    flipped = np.empty((matrix.shape[1], matrix.shape[0]))
    for k in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            flipped[j, k] = matrix[k, j]
    return flipped


@kernel
def _draw_factors(data: Layout, precision: Floats, random: np.random.Generator) -> Floats:
    """Each group's factor on the prior's scale, from its gamma posterior given Σ. The last is that of group −1."""
    factors = np.ones(len(precision) + 1)
    for group in range(len(precision)):
        members, rate = 0, _FACTOR_SHAPE
        for k in range(len(precision)):
            if data.groups[k] == group:
                members += 1
                for j in range(len(precision)):
                    rate += data.scale[k, j] * precision[k, j] / 2
        if members:
            factors[group] = random.chisquare(2 * _FACTOR_SHAPE + data.degrees * members) / (2 * rate)
    return factors


@kernel
def _draw_population(data: Layout, state: State, count: int, random: np.random.Generator, trace: Floats) -> None:
    """Draw Σ and the effects from their normal-inverse-Wishart posterior, and write effects and spreads to `trace`."""
    terms, size = state.effects.shape
    factors = _draw_factors(data, state.precision, random)
    scatter, crossed = np.zeros((size, size)), np.zeros((terms, size))
    for k in range(size + terms):
        for j in range(size):
            total = 0.0
            for lane in range(LANES):
                total += state.products[k, j, lane]
            store(state.products, (k, j), lanes(0))
            if k < size:
                scatter[k, j] = total + data.scale[k, j] * factors[data.groups[k]]
            else:
                crossed[k - size, j] = total
    whitener = _inverse(data.covariate_root)
    fitted = _times(whitener, crossed)
    bartlett = np.zeros((size, size))
    for k in range(size):
        for j in range(k + 1):
            for term in range(terms):
                scatter[k, j] -= fitted[term, k] * fitted[term, j]
            bartlett[k, j] = random.standard_normal() if j < k else np.sqrt(random.chisquare(data.degrees + count - k))
        trace[terms, k] = scatter[k, k] / count

    # The effects' whitened error is standard normal whatever Σ is. Reflecting it through zero, where a plain
    # Gibbs step would draw it afresh, keeps μ and the respondents moving the same way (Adler's over-relaxation).
    error = _times(_transposed(data.covariate_root), state.effects)
    for term in range(terms):
        for k in range(size):
            error[term, k] -= fitted[term, k]
    error = _times(error, state.precision_root)
    for term in range(terms):
        for k in range(size):
            error[term, k] = (
                _OVERRELAXATION * error[term, k] + np.sqrt(1 - _OVERRELAXATION**2) * random.standard_normal()
            )

    factor = _times(_transposed(bartlett), _inverse(_cholesky(scatter)))
    precision = _times(_transposed(factor), factor)
    root = _cholesky(precision)
    error = _times(error, _inverse(root))
    for k in range(size):
        for term in range(terms):
            fitted[term, k] += error[term, k]
        for j in range(size):
            state.precision[k, j], state.precision_root[k, j] = precision[k, j], root[k, j]
    effects = _times(_transposed(whitener), fitted)
    for term in range(terms):
        for k in range(size):
            state.effects[term, k] = trace[term, k] = effects[term, k]


@kernel
def sweep(data: Layout, state: State, count: int, random: np.random.Generator, rate: float, trace: Floats) -> None:
    """Sweep over `count` respondents once for each row of `trace`."""
    for row in range(len(trace)):
        for block in range(len(state.position)):
            _move(data, state, block, state.precision, random, rate)
            _tally(data, state, block)
        _draw_population(data, state, count, random, trace[row])
