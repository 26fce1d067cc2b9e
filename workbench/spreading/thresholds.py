"""Puts a study's respondents on a network, and draws what is not known about its people."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers

UNKNOWN = -1


class AdoptionParameters(NamedTuple):
    """How people lean towards one product, in arrays of one shape. NaN marks someone without a threshold."""

    threshold: Floats
    resistance: Floats
    social_weight: Floats

    @classmethod
    def from_utilities(cls, resistance: Floats, social_weight: Floats) -> "AdoptionParameters":
        # Someone whom others' adoption does not encourage adopts on first hearing, or never.
        threshold = np.where(resistance > 0, np.inf, 0)
        np.divide(resistance, social_weight, out=threshold, where=social_weight > 0)
        return cls(threshold, resistance, social_weight)

    @classmethod
    def from_thresholds(cls, threshold: Floats) -> "AdoptionParameters":
        return cls(threshold, threshold, np.ones_like(threshold))

    def take(self, places: Integers | tuple[Integers, Integers] | int | slice) -> "AdoptionParameters":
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

    @cached_property
    def is_known(self) -> Flags:
        return np.asarray(self.respondents != UNKNOWN)

    @property
    def is_certain(self) -> bool:
        return len(self.versions.threshold) == 1 and bool(self.is_known.all())

    def draw(self, random: np.random.Generator) -> AdoptionParameters:
        respondents = self.respondents.copy()
        respondents[~self.is_known] = random.choice(self.pool, len(respondents) - int(self.is_known.sum()))
        versions = random.integers(len(self.versions.threshold), size=len(respondents))
        return self.versions.take((versions, respondents))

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
            yield flat.take(np.where(self.is_known, known, anyones[(places * len(anyones)).astype(int)]))

    def mean(self, values: Floats) -> Floats:
        """Each person's expectation of `values`, which are versions by respondents."""
        means: Floats = values.mean(axis=0)
        return np.asarray(np.where(self.is_known, means[self.respondents], means[self.pool].mean()))


def one_version(parameters: AdoptionParameters) -> AdoptionParameters:
    return AdoptionParameters(*(values[None] for values in parameters))


def answering(parameters: AdoptionParameters) -> Integers:
    """The respondents who have a threshold."""
    return np.flatnonzero(~np.isnan(parameters.threshold))


def among(matched: Integers, pool: Integers) -> Integers:
    """`matched`, with respondents who are not in the pool made UNKNOWN."""
    return np.where(np.isin(matched, pool), matched, UNKNOWN)
