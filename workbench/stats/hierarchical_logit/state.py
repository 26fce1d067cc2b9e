"""All that one chain of the hierarchical logit holds, and where it starts."""

from typing import NamedTuple

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.layout import Layout, lane_zeros


class State(NamedTuple):
    """One chain. Arrays of respondents are blocks × … × lanes."""

    position: Floats
    # The log likelihood and its gradient at the position, which the population does not change.
    fit: Floats
    slope: Floats
    # The likelihood's curvature, averaged over warm-up. With Σ⁻¹ it is the mass matrix.
    information: Floats
    step: Floats
    # For the move of everyone together: the likelihood's curvature in its shifts and stretches, the inverse root of
    # the posterior's, its one step size, and where it would take the respondents.
    joint_information: Floats
    joint_whitener: Floats
    joint_step: Floats
    moved_position: Floats
    moved_fit: Floats
    moved_slope: Floats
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
TRIAL, BOUNDED, SLOPE, CENTRE, MOMENTUM, WORK, CHANCE = range(7)
VECTORS = 7


def first_state(data: Layout, random: np.random.Generator) -> State:
    """A chain's start, with everyone at one random mean."""
    (blocks, terms, _), (parameters, size) = data.covariates.shape, data.coding.shape
    # Chains start apart, by about a unit of utility in each coefficient, so that their agreement means something.
    reach = np.maximum(np.abs(data.differences).max(axis=(0, 2), initial=0), 1)
    effects = np.zeros((terms, size))
    effects[0] = random.normal(size=size) / reach
    precision = np.linalg.inv(data.scale / data.degrees)
    state = State(
        position=lane_zeros(blocks, size),
        fit=lane_zeros(blocks),
        slope=lane_zeros(blocks, size),
        information=lane_zeros(blocks, size, size),
        step=lane_zeros(blocks),
        joint_information=lane_zeros(2 * size, 2 * size),
        joint_whitener=np.zeros((2 * size, 2 * size)),
        joint_step=np.ones(1),
        moved_position=lane_zeros(blocks, size),
        moved_fit=lane_zeros(blocks),
        moved_slope=lane_zeros(blocks, size),
        effects=effects,
        precision=precision.astype(np.float32),
        precision_root=np.linalg.cholesky(precision),
        partworths=lane_zeros(blocks, parameters),
        sums=lane_zeros(blocks, parameters),
        squares=lane_zeros(blocks, parameters),
        vectors=lane_zeros(VECTORS, size),
        root=lane_zeros(size, size),
        weights=lane_zeros(int(np.diff(data.block_rows).max())),
        products=lane_zeros(size + terms, size),
    )
    state.position[:] = effects[0][:, None]
    state.step[:] = 0.3
    return state
