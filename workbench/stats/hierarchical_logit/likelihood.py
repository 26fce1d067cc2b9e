"""The logit likelihood of a block of respondents, with its gradient and curvature. `Any` is sixteen lanes wide."""

from typing import Any

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.layout import ROW_GROUP, Layout
from workbench.stats.hierarchical_logit.model import SOFTNESS
from workbench.stats.hierarchical_logit.simd import if_less, lanes, load, square_root, store
from workbench.stats.hierarchical_logit.simd_maths import exp, log
from workbench.stats.hierarchical_logit.state import BOUNDED, CENTRE, SLOPE, TRIAL, WORK, State
from workbench.stats.kernel import kernel


@kernel
def bounded(z: Any) -> Any:
    """A constrained coefficient, from its normal."""
    return 0.5 * (z + square_root(z * z + SOFTNESS))


@kernel
def _bounded_slope(z: Any) -> Any:
    return bounded(z) / square_root(z * z + SOFTNESS)


@kernel
def centre(covariates: Floats, block: int, effects: Floats, vectors: Floats) -> None:
    """Write the mean of each respondent's prior to CENTRE."""
    for k in range(effects.shape[1]):
        mean = lanes(0)
        for term in range(len(effects)):
            mean += effects[term, k] * load(covariates, (block, term))
        store(vectors, (CENTRE, k), mean)


@kernel
def log_likelihood(data: Layout, block: int, vectors: Floats, weights: Floats) -> Any:
    """The log likelihood of TRIAL. Leaves its gradient in SLOPE, and each row's probability in `weights`."""
    x, offsets, slot_rows, is_positive = data.differences, data.offsets, data.slot_rows, data.is_positive
    size, first, last = x.shape[1], data.block_rows[block, 0], data.block_rows[block, 1]
    for k in range(size):
        z = load(vectors, (TRIAL, k))
        store(vectors, (BOUNDED, k), bounded(z) if is_positive[k] else z)
        store(vectors, (SLOPE, k), lanes(0))
    for row in range(first, last, ROW_GROUP):
        a, b, c, d = load(offsets, row), load(offsets, row + 1), load(offsets, row + 2), load(offsets, row + 3)
        for k in range(size):
            beta = load(vectors, (BOUNDED, k))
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
        total = exp(0 - top)
        for row in range(start, end):
            weight = exp(load(weights, row) - top)
            store(weights, row, weight)
            total += weight
        share = 1 / total
        for row in range(start, end):
            store(weights, row, load(weights, row) * share)
        fit -= top
        product *= total
        # One logarithm serves eight tasks, whose totals are each at most their number of alternatives.
        if slot % 8 == 7:
            fit, product = fit - log(product), lanes(1)

    for row in range(first, last, ROW_GROUP):
        at = row - first
        a, b, c, d = load(weights, at), load(weights, at + 1), load(weights, at + 2), load(weights, at + 3)
        for k in range(size):
            slope = load(vectors, (SLOPE, k)) - a * load(x, (row, k)) - b * load(x, (row + 1, k))
            store(vectors, (SLOPE, k), slope - c * load(x, (row + 2, k)) - d * load(x, (row + 3, k)))
    for k in range(size):
        if is_positive[k]:
            store(vectors, (SLOPE, k), load(vectors, (SLOPE, k)) * _bounded_slope(load(vectors, (TRIAL, k))))
    return fit - log(product)


@kernel
def _add_joint(joint: Floats, vectors: Floats, k: int, j: int, curvature: Any) -> None:
    """Add the curvature in coefficients k ≥ j to the lower triangle of that in their shifts and stretches."""
    size = vectors.shape[1]
    one = load(vectors, (TRIAL, k)) - load(vectors, (CENTRE, k))
    other = load(vectors, (TRIAL, j)) - load(vectors, (CENTRE, j))
    store(joint, (k, j), load(joint, (k, j)) + curvature)
    store(joint, (size + k, size + j), load(joint, (size + k, size + j)) + curvature * one * other)
    store(joint, (size + k, j), load(joint, (size + k, j)) + curvature * one)
    if j < k:
        store(joint, (size + j, k), load(joint, (size + j, k)) + curvature * other)


@kernel
def measure(data: Layout, state: State, share: float) -> None:
    """Evaluate the likelihood at the position, and give its curvature there `share` of the running average."""
    x, vectors, weights, curvature = data.differences, state.vectors, state.weights, state.root
    size, joint = x.shape[1], state.joint_information
    for k in range(2 * size):
        for j in range(k + 1):
            store(joint, (k, j), (1 - share) * load(joint, (k, j)))
    for block in range(len(state.position)):
        centre(data.covariates, block, state.effects, vectors)
        for k in range(size):
            store(vectors, (TRIAL, k), load(state.position, (block, k)))
            for j in range(k + 1):
                store(curvature, (k, j), lanes(0))
        store(state.fit, block, log_likelihood(data, block, vectors, weights))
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
            store(state.slope, (block, k), load(vectors, (SLOPE, k)))
            store(vectors, (WORK, k), _bounded_slope(load(vectors, (TRIAL, k))) if data.is_positive[k] else lanes(1))
            for j in range(k + 1):
                new = load(curvature, (k, j)) * load(vectors, (WORK, k)) * load(vectors, (WORK, j))
                store(
                    state.information, (block, k, j), share * new + (1 - share) * load(state.information, (block, k, j))
                )
                _add_joint(joint, vectors, k, j, share * new)
