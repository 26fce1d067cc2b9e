"""The plain sorts that an analyst would try first. The best of them is the list's rival."""

from typing import NamedTuple

import numpy as np

from workbench.analyses.target.population import Population, feature
from workbench.stats.arrays import Floats

# More than any count of days.
_NEVER = 1e7


class Sort(NamedTuple):
    """By one feature, and among equals by a second."""

    name: str
    first: str
    second: str

    def scores(self, population: Population) -> Floats:
        """The higher, the earlier in the list."""
        first, second = (population.frame[feature(name)].cast(float).to_numpy() for name in (self.first, self.second))
        if self.first.startswith("days"):
            first, second = (np.where(days > 0, _NEVER - days, 0) for days in (first, second))
        return np.asarray(first * _NEVER + second)


SORTS = (
    Sort("a sort by past trips", "adoption_trips", "trips"),
    Sort("a sort by trips in the last year", "adoption_trips_365", "trips_365"),
    Sort("a sort by latest purchase", "days_since_adoption", "days_since_trip"),
    Sort("a sort by adopting contacts", "adopting_contacts", "trips"),
)
