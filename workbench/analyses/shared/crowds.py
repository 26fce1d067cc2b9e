"""Puts a study's respondents on a network, and draws what is not known about its people."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from workbench.analyses.shared.networks import Network
from workbench.analyses.shared.studies import Leanings, Study
from workbench.errors import DataError
from workbench.stats.arrays import Flags, Floats, Integers

UNKNOWN = -1


@dataclass(frozen=True)
class Crowd:
    """One account of a network's people: each is a respondent, or else like any of them."""

    # Each person's respondent, or UNKNOWN.
    respondents: Integers
    # Equally likely versions of all respondents, by respondents. Imported thresholds have one version.
    versions: Leanings
    # The respondents who can stand in for an unknown person.
    pool: Integers

    @cached_property
    def is_known(self) -> Flags:
        return np.asarray(self.respondents != UNKNOWN)

    @property
    def is_certain(self) -> bool:
        return len(self.versions.threshold) == 1 and bool(self.is_known.all())

    def draw(self, random: np.random.Generator) -> Leanings:
        respondents = self.respondents.copy()
        respondents[~self.is_known] = random.choice(self.pool, len(respondents) - int(self.is_known.sum()))
        versions = random.integers(len(self.versions.threshold), size=len(respondents))
        return self.versions.take((versions, respondents))

    def spanning_draws(self, count: int, random: np.random.Generator) -> Iterator[Leanings]:
        """Draws over which each person's threshold covers their whole range evenly: a Latin hypercube.

        A search on plain draws favours the people who happened to be drawn low.
        """
        versions, respondents = self.versions.threshold.shape
        cells = np.arange(versions * respondents).reshape(versions, respondents)
        own = np.take_along_axis(cells, self.versions.threshold.argsort(axis=0, kind="stable"), axis=0)
        anyones = cells[:, self.pool].ravel()
        anyones = anyones[self.versions.threshold.ravel()[anyones].argsort(kind="stable")]
        flat = Leanings(*(values.ravel() for values in self.versions))
        strata = np.repeat(np.arange(count, dtype=np.uint8)[:, None], len(self.respondents), axis=1)
        for stratum in random.permuted(strata, axis=0):
            places = (stratum + random.random(len(stratum))) / count
            known = own[(places * versions).astype(int), self.respondents]
            yield flat.take(np.where(self.is_known, known, anyones[(places * len(anyones)).astype(int)]))

    def mean(self, values: Floats) -> Floats:
        """Each person's expectation of `values`, which are versions by respondents."""
        means: Floats = values.mean(axis=0)
        return np.asarray(np.where(self.is_known, means[self.respondents], means[self.pool].mean()))


def one_version(leanings: Leanings) -> Leanings:
    return Leanings(*(values[None] for values in leanings))


def answering(leanings: Leanings) -> Integers:
    """The respondents who have a threshold."""
    return np.flatnonzero(~np.isnan(leanings.threshold))


def match_ids(network: Network, study: Study) -> Integers:
    """Each person's place among the study's respondents, or UNKNOWN."""
    places = pl.DataFrame({"id": study.respondent_ids}).with_row_index("place")
    matched = pl.DataFrame({"id": network.person_ids}).join(places, on="id", how="left", maintain_order="left")
    if matched["place"].null_count() == matched.height:
        raise DataError(
            f"No respondent of {study.name!r} is in the network {network.name!r}: their ids look like "
            f"{study.respondent_ids[0]!r} and {network.person_ids[0]!r}. Use --assign random, or --network for another."
        )
    return matched["place"].cast(pl.Int64).fill_null(UNKNOWN).to_numpy()


def among(matched: Integers, pool: Integers) -> Integers:
    """`matched`, with respondents who are not in the pool made UNKNOWN."""
    return np.where(np.isin(matched, pool), matched, UNKNOWN)
