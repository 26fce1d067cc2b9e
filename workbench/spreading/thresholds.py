"""Puts a study's respondents on a network, and draws what is not known about its people."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.spreading.measurement_error import MeasurementError
from workbench.stats.arrays import Flags, Floats, Integers

UNKNOWN = -1
_MEAN_DRAWS = 32


class AdoptionParameters(NamedTuple):
    """How people lean towards one product, in arrays of one shape. NaN marks someone without a threshold."""

    threshold: Floats
    resistance: Floats
    social_weight: Floats

    @classmethod
    def from_utilities(cls, resistance: Floats, social_weight: Floats) -> "AdoptionParameters":
        """τ = R / γ."""
        # Someone whom others' adoption does not encourage adopts on first hearing, or never.
        threshold = np.where(resistance > 0, np.inf, 0)
        np.divide(resistance, social_weight, out=threshold, where=social_weight > 0)
        return cls(threshold, resistance, social_weight)

    @classmethod
    def from_thresholds(cls, threshold: Floats) -> "AdoptionParameters":
        """Where only τ is known, R is τ and γ is 1."""
        return cls(threshold, threshold, np.ones_like(threshold))

    def take(self, places: Integers | tuple[Integers, Integers] | int | slice) -> "AdoptionParameters":
        """Index each array."""
        return AdoptionParameters(*(values[places] for values in self))


@dataclass(frozen=True)
class ThresholdAssignment:
    """One account of a network's people: each is a respondent, or else like any of them."""

    # Each person's respondent, or UNKNOWN.
    respondents: Integers
    # Equally likely versions of all respondents, by respondents. Imported thresholds have one version.
    versions: AdoptionParameters
    # The respondents who can stand in for an unknown person.
    pool: Integers
    # How far the truth may lie from an import's one version.
    error: MeasurementError | None = None

    @classmethod
    def exactly(cls, thresholds: Floats) -> "ThresholdAssignment":
        """Everyone has a known threshold."""
        everyone = np.arange(len(thresholds))
        return cls(everyone, one_version(AdoptionParameters.from_thresholds(thresholds)), everyone)

    @cached_property
    def is_known(self) -> Flags:
        """Whether each person is a respondent."""
        return np.asarray(self.respondents != UNKNOWN)

    @property
    def is_certain(self) -> bool:
        """Whether every draw is the same."""
        return len(self.versions.threshold) == 1 and self.error is None and bool(self.is_known.all())

    def draw(self, random: np.random.Generator) -> AdoptionParameters:
        """Everyone's parameters in one run."""
        respondents = self.respondents.copy()
        respondents[~self.is_known] = random.choice(self.pool, len(respondents) - int(self.is_known.sum()))
        versions = random.integers(len(self.versions.threshold), size=len(respondents))
        drawn = self.versions.take((versions, respondents))
        return self._with_error(drawn, random.random(len(respondents)), random) if self.error else drawn

    def spanning_draws(self, count: int, random: np.random.Generator) -> Iterator[AdoptionParameters]:
        """Draws over which each person's threshold covers their whole range evenly: a Latin hypercube.

        A search on plain draws favours the people who happened to be drawn low.
        """
        versions, respondents = self.versions.threshold.shape
        cells = np.arange(versions * respondents).reshape(versions, respondents)
        own = np.take_along_axis(cells, self.versions.threshold.argsort(axis=0, kind="stable"), axis=0)
        anyones = cells[:, self.pool].ravel()
        anyones = anyones[self.versions.threshold.ravel()[anyones].argsort(kind="stable")]
        flat = AdoptionParameters(*(values.ravel() for values in self.versions))
        strata = np.repeat(np.arange(count, dtype=np.uint8)[:, None], len(self.respondents), axis=1)
        for stratum in random.permuted(strata, axis=0):
            places = (stratum + random.random(len(stratum))) / count
            known = own[(places * versions).astype(int), self.respondents]
            drawn = flat.take(np.where(self.is_known, known, anyones[(places * len(anyones)).astype(int)]))
            yield self._with_error(drawn, places, random)

    def mean(self, measure: Callable[[AdoptionParameters], Floats]) -> Floats:
        """Each person's expectation of a function of their parameters."""
        means: Floats = measure(self.versions).mean(axis=0)
        if self.error:
            means, draws = means.copy(), self._own_draws(self.error)
            means[self.pool] = sum(map(measure, draws), np.zeros(len(self.pool))) / _MEAN_DRAWS
        return np.asarray(np.where(self.is_known, means[self.respondents], means[self.pool].mean()))

    def _own_draws(self, error: MeasurementError) -> Iterator[AdoptionParameters]:
        """The pool's true parameters, at evenly spaced quantiles."""
        random = np.random.default_rng(0)
        for step in range(_MEAN_DRAWS):
            yield self._true(error, self.pool, np.full(len(self.pool), (step + 0.5) / _MEAN_DRAWS), random)

    def _with_error(
        self, drawn: AdoptionParameters, quantiles: Floats, random: np.random.Generator
    ) -> AdoptionParameters:
        """Changes `drawn`, so that known people have true values in place of their imported ones."""
        if self.error:
            true = self._true(self.error, self.respondents[self.is_known], quantiles[self.is_known], random)
            for values, own in zip(drawn, true, strict=True):
                values[self.is_known] = own
        return drawn

    def _true(
        self, error: MeasurementError, respondents: Integers, quantiles: Floats, random: np.random.Generator
    ) -> AdoptionParameters:
        has_error = ~np.isnan(error.errors[respondents])
        true = self.versions.take(0).take(
            np.where(has_error, respondents, error.lookalikes(respondents, quantiles, random))
        )
        if has_error.any():
            thresholds = error.within_errors(respondents[has_error], quantiles[has_error], random)
            true.resistance[has_error] += (thresholds - true.threshold[has_error]) * true.social_weight[has_error]
            true.threshold[has_error] = thresholds
        return true


def one_version(parameters: AdoptionParameters) -> AdoptionParameters:
    """With a first axis of length one."""
    return AdoptionParameters(*(values[None] for values in parameters))


def answering(parameters: AdoptionParameters) -> Integers:
    """The respondents who have a threshold."""
    return np.flatnonzero(~np.isnan(parameters.threshold))


def among(matched: Integers, pool: Integers) -> Integers:
    """`matched`, with respondents who are not in the pool made UNKNOWN."""
    return np.where(np.isin(matched, pool), matched, UNKNOWN)
