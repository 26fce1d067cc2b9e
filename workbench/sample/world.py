"""The people and ties that every part of the sample shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from workbench.stats.arrays import Floats, Integers, random_stream

PEOPLE_AT_SCALE_ONE = 2000
NEIGHBOURHOOD_SIZE = 100


@dataclass(frozen=True)
class Dataset:
    """One file's worth of data, with the columns that `workbench import KIND` looks for."""

    kind: str
    name: str
    rows: pl.DataFrame


@dataclass(frozen=True)
class World:
    """The people whom all parts of the sample share."""

    scale: float = 1
    seed: int = 0

    def random(self, purpose: str) -> np.random.Generator:
        """Each purpose has its own stream, so that a change to one part leaves the others as they are."""
        return random_stream(self.seed, "sample", purpose)

    @property
    def size(self) -> int:
        """The number of people."""
        return round(PEOPLE_AT_SCALE_ONE * self.scale)

    @cached_property
    def person_ids(self) -> pl.Series:
        """Their ids, in order."""
        return numbered_ids("p", self.size)

    @cached_property
    def neighbourhoods(self) -> Integers:
        """Each person's neighbourhood, from 0."""
        return np.arange(self.size) // NEIGHBOURHOOD_SIZE

    @cached_property
    def ages(self) -> Integers:
        """Ages, which are alike within a neighbourhood."""
        random = self.random("ages")
        typical = random.normal(44, 7, self.neighbourhoods[-1] + 1)[self.neighbourhoods]
        return np.asarray(np.clip(random.normal(typical, 13), 18, 90), np.int64)

    @cached_property
    def openness(self) -> Floats:
        """A hidden taste for new things, standard normal, which neighbours partly share."""
        random = self.random("openness")
        shared: Floats = random.normal(size=self.neighbourhoods[-1] + 1)[self.neighbourhoods]
        return 0.6 * shared + 0.8 * random.normal(size=self.size)

    @cached_property
    def ties(self) -> tuple[Integers, Integers]:
        """About five distinct undirected ties per person: most between near neighbours, some to far hubs."""
        random = self.random("ties")
        sociability = random.lognormal(0, 0.5, self.size)
        sources = np.repeat(np.arange(self.size), 1 + random.poisson(4.4 * sociability))
        steps = random.geometric(0.16, len(sources)) * random.choice([-1, 1], len(sources))
        targets = (sources + steps) % self.size
        is_far = random.random(len(sources)) < 0.15
        fame = sociability**3
        targets[is_far] = random.choice(self.size, int(is_far.sum()), p=fame / fame.sum())
        pairs = (np.minimum(sources, targets) * self.size + np.maximum(sources, targets))[sources != targets]
        return np.divmod(np.unique(pairs), self.size)


def numbered_ids(prefix: str, count: int) -> pl.Series:
    """`p0001`, `p0002`, …, which sort as text in the order of their numbers."""
    return prefix + pl.int_range(1, count + 1, eager=True).cast(pl.String).str.zfill(len(str(count)))
