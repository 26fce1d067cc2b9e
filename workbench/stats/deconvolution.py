"""The distribution of true values behind estimates with known normal errors, as a mixture of normals.

A mixture can follow skew, several modes and long tails. Noisy estimates leave much of its shape unknown, so it is
sampled from its posterior rather than fitted once.
"""

from typing import NamedTuple

import numpy as np

from workbench.stats.arrays import Floats, Integers

_COMPONENTS = 6
_MOST_ESTIMATES = 3000
_WARM_UP, _SWEEPS, _THINNING = 200, 800, 10
# A normal distribution's quartiles lie this many standard deviations apart.
_QUARTILE_RANGE = 1.349
_EDGE = 1e-12


class NormalMixture(NamedTuple):
    """Arrays over the components."""

    weights: Floats
    means: Floats
    variances: Floats

    def true_values(self, estimates: Floats, noise: Floats, luck: Floats) -> tuple[Floats, Integers]:
        """A true value for each estimate x, and its component, from the error's variance e² and a uniform draw.

        In a component of mean m and variance s², it has mean m + w·(x − m) and variance w·e², for w = s² / (s² + e²).
        """
        totals, distances = self.variances[:, None] + noise, estimates - self.means[:, None]
        logs = np.log(self.weights)[:, None] - (np.log(totals) + distances**2 / totals) / 2
        odds = np.exp(logs - logs.max(axis=0))
        # The draw picks a component, and what is left of it the place within that component.
        ends = odds.cumsum(axis=0)
        luck = luck * ends[-1]
        components = (ends[:-1] <= luck).sum(axis=0)
        own = components, np.arange(len(estimates))
        scores = normal_scores(1 - (ends[own] - luck) / np.maximum(odds[own], _EDGE))
        shrinkage = noise / totals[own]
        means = estimates - shrinkage * distances[own]
        return means + np.sqrt(self.variances[components] * shrinkage) * scores, components


def sample_mixtures(estimates: Floats, noise: Floats, random: np.random.Generator) -> list[NormalMixture]:
    """Mixtures that could have given these estimates, by Gibbs sampling. Some of the errors' variances must be above 0.

    The priors are flat on the weights, normal on the means with the estimates' median and spread, and on each variance
    a scaled inverse χ² with one degree of freedom. Its scale, a quarter of the median `noise`, keeps people from
    seeming all alike, and so known exactly, where error explains all the variance.
    """
    scale = float(np.median(noise[noise > 0])) / 4
    low, centre, high = np.quantile(estimates, [0.25, 0.5, 0.75])
    spread = max(((high - low) / _QUARTILE_RANGE) ** 2, scale)
    kept = np.lexsort((noise, estimates))[:: -(-len(estimates) // _MOST_ESTIMATES)]
    estimates, noise = estimates[kept], noise[kept]

    # Narrow components are slow to widen, so the chain starts from wide ones, the last ten times so for any tails.
    variances = spread * np.array([1, 1, 1, 1, 1, 100])
    means = np.quantile(estimates, [0.1, 0.3, 0.5, 0.7, 0.9, 0.5])
    mixtures = [NormalMixture(np.full(_COMPONENTS, 1 / _COMPONENTS), means, variances)]

    def log_posterior(variances: Floats, squares: Floats, components: Integers) -> Floats:
        """Of each component's log variance, given its members' squared distances."""
        totals = variances[components] + noise
        deviance = np.bincount(components, np.log(totals) + squares / totals, _COMPONENTS)
        return np.asarray(-(deviance + np.log(variances) + scale / variances) / 2)

    # The true values are integrated out, since a chain that holds them fixed hardly moves where errors are large.
    for _ in range(_SWEEPS):
        components = mixtures[-1].true_values(estimates, noise, random.random(len(kept)))[1]
        sizes, weights = np.bincount(components, minlength=_COMPONENTS), 1 / (variances[components] + noise)
        precisions = np.bincount(components, weights, _COMPONENTS) + 1 / spread
        weighted = np.bincount(components, weights * estimates, _COMPONENTS) + centre / spread
        means = random.normal(weighted / precisions, precisions**-0.5)
        # A Metropolis step, which is shorter where more is known.
        tried = variances * np.exp(random.normal(0, 8 / np.sqrt(16 + sizes)))
        squares = (estimates - means[components]) ** 2
        gains = log_posterior(tried, squares, components) - log_posterior(variances, squares, components)
        variances = np.where(-random.exponential(size=_COMPONENTS) < gains, tried, variances)
        mixtures.append(NormalMixture(random.dirichlet(1 + sizes), means, variances))
    return mixtures[_WARM_UP::_THINNING]


def normal_scores(quantiles: Floats) -> Floats:
    """Φ⁻¹, kept finite at 0 and 1."""
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(quantiles, _EDGE, 1 - _EDGE)))
