"""Simulated worlds in which the true contagion is known, written apart from the product's simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import expit

from benchmarks.harness import SHARED

PERIODS = 12
# The log odds of adopting in a period, for a person of average taste with no adopting contact.
LEVEL = -3.2


@dataclass(frozen=True)
class World:
    """Ties from person to contact, and each person's hidden taste in each period."""

    ties: sparse.csr_array
    tastes: Callable[[int], np.ndarray]
    is_directed: bool = False

    def spread(self, random, contagion, periods, adopted=None, first=0):
        """Everyone's period of adoption, or infinity, after `periods` more."""
        adopted = np.full(self.ties.shape[0], np.inf) if adopted is None else adopted.copy()
        contacts = np.maximum(self.ties.sum(axis=1), 1)
        for period in range(first, first + periods):
            exposure = self.ties @ (adopted < period) / contacts
            adopts = random.random(len(adopted)) < expit(LEVEL + self.tastes(period) + contagion * exposure)
            adopted[adopts & np.isinf(adopted)] = period
        return adopted

    def frames(self, adopted) -> dict[str, pl.DataFrame]:
        """What a user would import, by kind. Periods are the months from January 2020."""
        ids = "p" + pl.int_range(len(adopted), eager=True).cast(pl.String).str.zfill(7)
        sources, targets = (self.ties if self.is_directed else sparse.triu(self.ties)).nonzero()
        adopters = np.flatnonzero(np.isfinite(adopted))
        days = pl.Series([date(2020 + month // 12, month % 12 + 1, 15) for month in range(60)])
        return {
            "people": pl.DataFrame({"person_id": ids}),
            "edges": pl.DataFrame({"source": ids[sources], "target": ids[targets]}),
            "transactions": pl.DataFrame(
                {"person_id": ids[adopters], "item_id": "thing", "occurred_at": days[adopted[adopters].astype(int)]}
            ),
        }


def tied(size, sources, targets, *, is_directed=False):
    """Distinct ties without loops."""
    is_tie = sources != targets
    ties = sparse.csr_array((np.ones(is_tie.sum()), (sources[is_tie], targets[is_tie])), shape=(size, size))
    return ((ties if is_directed else ties + ties.T) > 0).astype(float)


def _standard(values):
    return (values - values.mean()) / values.std()


def _field(random, places, waves=30, frequency=10.0):
    """A smooth random function of place."""
    directions = random.normal(0, frequency, (places.shape[1], waves))
    return _standard(np.cos(places @ directions + random.uniform(0, 2 * np.pi, waves)).sum(axis=1))


def _near(random, places, named=5, among=30, **direction):
    """Each person names some of their nearest."""
    size = len(places)
    nearest = KDTree(places).query(places, among + 1)[1][:, 1:]
    return tied(
        size, np.repeat(np.arange(size), named), random.permuted(nearest, axis=1)[:, :named].ravel(), **direction
    )


def _lasting(ties, taste, **direction):
    return World(ties, lambda period: taste, **direction)


def nobody(random, size):
    """Random ties, and tastes that friends do not share."""
    return _lasting(tied(size, *random.integers(size, size=(2, 5 * size))), random.normal(size=size))


def blocks(random, size):
    """Groups of 50 with a taste of their own, which keep nine ties in ten."""
    sources = np.repeat(np.arange(size), 5)
    inside = sources // 50 * 50 + random.integers(50, size=len(sources))
    targets = np.where(random.random(len(sources)) < 0.9, inside, random.integers(size, size=len(sources)))
    return _lasting(tied(size, sources, targets), random.normal(size=size // 50).repeat(50))


def plane(random, size):
    """Neighbours on a plane, over which taste varies smoothly."""
    places = random.random((size, 2)) * (size / 2000) ** 0.5
    return _lasting(_near(random, places), _field(random, places))


def shocks(random, size):
    """The plane, with fresh local shocks each period."""
    places = random.random((size, 2)) * (size / 2000) ** 0.5
    lasting, passing = _field(random, places), [_field(random, places) for _ in range(2 * PERIODS)]
    return World(_near(random, places), lambda period: 0.8 * lasting + 0.6 * passing[period])


def five_dimensions(random, size):
    """Neighbours in five dimensions."""
    places = random.random((size, 5)) * (size / 2000) ** 0.2
    return _lasting(_near(random, places), _field(random, places, frequency=2.5))


def clubs(random, size):
    """Everyone is in two clubs of about 20, has friends in both, and has the mean of their tastes."""
    count = size // 10
    joined = random.integers(count, size=(size, 2))
    order = np.argsort(joined.ravel(), kind="stable")
    sizes = np.bincount(joined.ravel(), minlength=count)
    own = joined.ravel().repeat(3)
    targets = order[(sizes.cumsum() - sizes)[own] + random.integers(sizes[own])] // 2
    ties = tied(size, np.arange(size).repeat(6), targets)
    return _lasting(ties, _standard(random.normal(size=count)[joined].sum(axis=1)))


def rollout(random, size):
    """Directed nominations of neighbours, and a product that reaches the shops from west to east."""
    places = random.random((size, 2))
    ties = _near(random, places, named=8, is_directed=True)
    return World(ties, lambda period: np.where(places[:, 0] * 9 < period + 1, 1.0, -2.0), is_directed=True)


def school(random, size, number=48):
    """A real school's friendships, with a taste that is noise averaged over three steps of them."""
    pairs = pl.read_csv(SHARED / f"data/networks/schools/school_{number}.csv").to_numpy()
    people, ends = np.unique(pairs, return_inverse=True)
    ties = tied(len(people), *ends.reshape(pairs.shape).T)
    taste = random.normal(size=len(people))
    for _ in range(3):
        taste = (taste + ties @ taste) / (1 + ties.sum(axis=1))
    return _lasting(ties, _standard(taste))


def other_school(random, size):
    """The same on another school's friendships."""
    return school(random, size, 39)


def chosen_friends(random, size):
    """People befriend those of nearly their own taste, wherever they are."""
    taste = random.normal(size=size)
    order, sources = np.argsort(taste), np.repeat(np.arange(size), 5)
    places = np.searchsorted(taste[order], taste[sources] + random.normal(0, 0.5, len(sources)))
    is_inside = (places > 0) & (places < size)
    return _lasting(tied(size, sources[is_inside], order[places[is_inside]]), taste)


def shared_ties(random, size):
    """Random ties, each with a cause of its own that only its two ends share. No control can see that."""
    ties = tied(size, *random.integers(size, size=(2, 2 * size)))
    causes = sparse.triu(ties).tocsr()
    causes.data = random.normal(size=causes.nnz)
    return _lasting(ties, 1.5 * _standard((causes + causes.T).sum(axis=1)))


KINDS = (
    nobody,
    blocks,
    plane,
    shocks,
    five_dimensions,
    clubs,
    rollout,
    school,
    other_school,
    chosen_friends,
    shared_ties,
)
