"""The Gibbs step of the hierarchical logit: draws the population, given all respondents."""

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.layout import LANES, Layout
from workbench.stats.hierarchical_logit.likelihood import bounded
from workbench.stats.hierarchical_logit.model import FACTOR_SHAPE
from workbench.stats.hierarchical_logit.simd import lanes, load, store
from workbench.stats.hierarchical_logit.small_matrices import cholesky, inverse, times, transposed
from workbench.stats.hierarchical_logit.state import BOUNDED, State
from workbench.stats.kernel import kernel

_OVERRELAXATION = -0.8


@kernel
def tally(data: Layout, state: State, block: int) -> None:
    """Add a block to the population's cross products, and to the sums of its partworths."""
    position, products, vectors, size = state.position, state.products, state.vectors, len(data.scale)
    for k in range(size):
        z = load(position, (block, k))
        store(vectors, (BOUNDED, k), bounded(z) if data.is_positive[k] else z)
        z *= load(data.covariates, (block, 0))
        for j in range(k + 1):
            store(products, (k, j), load(products, (k, j)) + z * load(position, (block, j)))
        for term in range(len(state.effects)):
            at = (size + term, k)
            store(products, at, load(products, at) + z * load(data.covariates, (block, term)))
    for parameter in range(len(data.coding)):
        at, value = (block, parameter), lanes(0)
        for k in range(size):
            value += data.coding[parameter, k] * load(vectors, (BOUNDED, k))
        store(state.partworths, at, value)
        store(state.sums, at, load(state.sums, at) + value)
        store(state.squares, at, load(state.squares, at) + value * value)


@kernel
def _draw_factors(data: Layout, precision: Floats, random: np.random.Generator) -> Floats:
    """Each group's factor on the prior's scale, from its gamma posterior given Σ. The last is that of group −1."""
    factors = np.ones(len(precision) + 1)
    for group in range(len(precision)):
        members, rate = 0, FACTOR_SHAPE
        for k in range(len(precision)):
            if data.groups[k] == group:
                members += 1
                for j in range(len(precision)):
                    rate += data.scale[k, j] * precision[k, j] / 2
        if members:
            factors[group] = random.chisquare(2 * FACTOR_SHAPE + data.degrees * members) / (2 * rate)
    return factors


@kernel
def draw_population(
    data: Layout, state: State, count: int, random: np.random.Generator, trace: Floats, spreads: Floats
) -> None:
    """Draw Σ and the effects from their normal-inverse-Wishart posterior.

    Writes the effects and the coefficients' variances to `trace`, and the partworths' variances to `spreads`.
    """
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
    whitener = inverse(data.covariate_root)
    fitted = times(whitener, crossed)
    bartlett = np.zeros((size, size))
    for k in range(size):
        for j in range(k + 1):
            for term in range(terms):
                scatter[k, j] -= fitted[term, k] * fitted[term, j]
            bartlett[k, j] = random.standard_normal() if j < k else np.sqrt(random.chisquare(data.degrees + count - k))
        trace[terms, k] = scatter[k, k] / count
    for parameter in range(len(spreads)):
        spreads[parameter] = 0
        for k in range(size):
            for j in range(size if data.coding[parameter, k] else 0):
                weight = data.coding[parameter, k] * data.coding[parameter, j]
                spreads[parameter] += weight * scatter[max(k, j), min(k, j)] / count

    # The effects' whitened error is standard normal whatever Σ is. Reflecting it through zero, where a plain
    # Gibbs step would draw it afresh, keeps μ and the respondents moving the same way (Adler's over-relaxation).
    error = times(transposed(data.covariate_root), state.effects)
    for term in range(terms):
        for k in range(size):
            error[term, k] -= fitted[term, k]
    error = times(error, state.precision_root)
    for term in range(terms):
        for k in range(size):
            error[term, k] = (
                _OVERRELAXATION * error[term, k] + np.sqrt(1 - _OVERRELAXATION**2) * random.standard_normal()
            )

    factor = times(transposed(bartlett), inverse(cholesky(scatter)))
    precision = times(transposed(factor), factor)
    root = cholesky(precision)
    error = times(error, inverse(root))
    for k in range(size):
        for term in range(terms):
            fitted[term, k] += error[term, k]
        for j in range(size):
            state.precision[k, j], state.precision_root[k, j] = precision[k, j], root[k, j]
    effects = times(transposed(whitener), fitted)
    for term in range(terms):
        for k in range(size):
            state.effects[term, k] = trace[term, k] = effects[term, k]
