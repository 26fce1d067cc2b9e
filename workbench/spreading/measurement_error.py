"""What people's true thresholds may be, given imported ones that were measured with error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.stats.arrays import Floats, Integers
from workbench.stats.deconvolution import NormalMixture, normal_scores, sample_mixtures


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
        scores = self.reliability * normal_scores(ranks) + (1 - self.reliability**2) ** 0.5 * normal_scores(quantiles)
        lookalikes: Integers = order[np.minimum((ndtr(scores) * len(order)).astype(int), len(order) - 1)]
        return lookalikes

    def within_errors(self, respondents: Integers, quantiles: Floats, random: np.random.Generator) -> Floats:
        """The true thresholds of respondents who have a standard error, from uniform draws in `quantiles`.

        The most extreme estimates are partly luck, so each truth is drawn from its posterior. The prior is one of the
        distributions that could have given the study's estimates.
        """
        true, errors = self.thresholds[respondents], self.errors[respondents]
        if (is_noisy := (errors > 0) & np.isfinite(true)).any():
            prior = self._priors[random.integers(len(self._priors))]
            true[is_noisy] = prior.true_values(true[is_noisy], errors[is_noisy] ** 2, quantiles[is_noisy])[0]
        return true

    @cached_property
    def _ranks(self) -> tuple[Integers, Integers, Integers]:
        """The respondents in rising order, and for each how many are lower, and how many equal."""
        order = np.argsort(self.thresholds, kind="stable")[: np.count_nonzero(~np.isnan(self.thresholds))]
        below = np.searchsorted(self.thresholds[order], self.thresholds)
        return order, below, np.searchsorted(self.thresholds[order], self.thresholds, "right") - below

    @cached_property
    def _priors(self) -> list[NormalMixture]:
        is_finite, noise = np.isfinite(self.thresholds), np.nan_to_num(self.errors) ** 2
        return sample_mixtures(self.thresholds[is_finite], noise[is_finite], np.random.default_rng(0))
