"""What people's true thresholds may be, given imported ones that were measured with error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.stats.arrays import Floats, Integers

# A normal distribution's quartiles lie this many standard deviations apart.
_QUARTILE_RANGE = 1.349
_EDGE = 1e-12


@dataclass(frozen=True)
class MeasurementError:
    """The arrays run over a study's respondents. NaN marks one without a threshold, or without a standard error."""

    thresholds: Floats
    errors: Floats
    reliability: float

    def lookalikes(self, respondents: Integers, quantiles: Floats, random: np.random.Generator) -> Integers:
        """For each respondent, the one whose imported values are their true ones, at a quantile of what they may be.

        A Gaussian copula: z′ = ρ·z + √(1 − ρ²)·ε, where z is the normal score of the imported rank and ρ is the
        reliability. So the truth has the imported distribution, with its ranks disturbed.
        """
        from scipy.special import ndtr

        if self.reliability == 1:
            return respondents
        order, below, equal = self._ranks
        # Equal values take any of the ranks that they share.
        ranks = (below[respondents] + equal[respondents] * random.random(len(respondents))) / len(order)
        scores = self.reliability * _normal(ranks) + (1 - self.reliability**2) ** 0.5 * _normal(quantiles)
        lookalikes: Integers = order[np.minimum((ndtr(scores) * len(order)).astype(int), len(order) - 1)]
        return lookalikes

    def within_errors(self, respondents: Integers, quantiles: Floats) -> Floats:
        """The true thresholds of respondents who have a standard error e, at these quantiles.

        Normal, with mean m + w·(τ − m) and variance w·e², where w = s² / (s² + e²) (empirical Bayes). The lowest
        estimates are partly luck, so they are drawn towards the median m. s² is the variance that error leaves.
        """
        centre, variance = self._prior
        squares = self.errors[respondents] ** 2
        shrinkage = np.divide(squares, variance + squares, out=np.zeros(len(squares)), where=squares > 0)
        estimates = self.thresholds[respondents]
        spread = np.sqrt((1 - shrinkage) * squares)
        return np.asarray(estimates - shrinkage * (estimates - centre) + spread * _normal(quantiles))

    @cached_property
    def _ranks(self) -> tuple[Integers, Integers, Integers]:
        """The respondents in rising order, and for each how many are lower, and how many equal."""
        order = np.argsort(self.thresholds, kind="stable")[: np.count_nonzero(~np.isnan(self.thresholds))]
        below = np.searchsorted(self.thresholds[order], self.thresholds)
        return order, below, np.searchsorted(self.thresholds[order], self.thresholds, "right") - below

    @cached_property
    def _prior(self) -> tuple[float, float]:
        # From quartiles, because a threshold is a ratio and can have very long tails.
        low, centre, high = np.nanquantile(self.thresholds, [0.25, 0.5, 0.75])
        noise = float(np.nanmedian(self.errors**2))
        # The floor keeps people from seeming all alike, and so known exactly, where error explains all the variance.
        return float(centre), max(float((high - low) / _QUARTILE_RANGE) ** 2 - noise, noise / 4)


def _normal(quantiles: Floats) -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(quantiles, _EDGE, 1 - _EDGE)))
