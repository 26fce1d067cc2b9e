"""How the young items stood at a cut-off, and how many customers they had a horizon later."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from workbench.analyses.discover.groups import Groups, top_count
from workbench.analyses.discover.model import Features, TraitCoding
from workbench.analyses.discover.read import DAY, Inputs, instant
from workbench.analyses.discover.settings import RECENT_DAYS
from workbench.stats.arrays import Flags, Floats, Integers

# Added to an item's age, so that one sale just before the cut-off is no rush.
_SHRINKAGE_DAYS = 7
# The columns of a snapshot's terms, after the five about its sales.
DISCOVERERS, BUYERS, TRAITS = 5, slice(5, 7), slice(7, None)


@dataclass(frozen=True)
class Snapshot:
    """The items born in the tail before a cut-off, in the order of their ids."""

    cut_off: date
    # Their rows among the launches.
    rows: Integers
    cohort: Integers
    customers: Integers
    recent: Integers
    age: Floats
    discoverers: Integers
    # What the model may know at the cut-off.
    terms: Floats
    # Their customers when the horizon ends, or None if the period ends before that.
    later: Integers | None

    @property
    def rate(self) -> Floats:
        """Customers a day, shrunk towards 0 for the youngest."""
        return self.customers / (self.age + _SHRINKAGE_DAYS)

    @property
    def cohorts(self) -> list[Integers]:
        """The places of each cohort's items."""
        order = np.argsort(self.cohort, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.cohort[order])) + 1) if len(order) else []


class Snapshots:
    """One segment's snapshots, by the number of months from the cut-off to the end of the period."""

    def __init__(self, inputs: Inputs, groups: Groups, earliest: int) -> None:
        launches, trial = inputs.launches, inputs.trial
        self._settings, self._growth, self._earliest = trial.settings, inputs.growth, earliest
        self._rows = np.flatnonzero(launches.items["segment"].to_numpy() == groups.segment)
        self._features = Features(launches, self._rows, groups.records, trial.training, trial.settings)
        self.coding = TraitCoding(self._features.traits)
        self._traits = self.coding.code(self._features.traits)
        cohort = pl.struct("category", pl.col("born_at").dt.truncate("1mo")).rank("dense")
        self._cohorts = launches.items[self._rows].select(cohort).to_series().to_numpy()
        self.by_month = [self._take(months) for months in range(len(self._settings.cut_offs))]

    def _take(self, months: int) -> Snapshot:
        settings, growth = self._settings, self._growth
        cut_off, born = settings.cut_offs[months], self._features.times[:, 0]
        places = np.flatnonzero((born >= instant(settings.tail_before(cut_off))) & (born < instant(cut_off)))
        rows = self._rows[places]
        customers, last_sale = growth.before(rows, cut_off)
        recent = customers - growth.before(rows, cut_off - RECENT_DAYS)[0]
        age, idle = (instant(cut_off) - born[places]) / DAY, (instant(cut_off) - last_sale) / DAY
        size, time, seen = np.log(customers), np.log(age + _SHRINKAGE_DAYS), np.minimum(customers, self._earliest)
        sales = [size, time, size * time, np.log1p(recent), np.log1p(idle)]
        terms = np.column_stack([*sales, self._features.buyers(places, seen), self._traits[places]])
        due = months - settings.horizon_months
        later = growth.before(rows, settings.cut_offs[due])[0] if due >= 0 else None
        discoverers = self._features.discoverers[places, seen - 1]
        return Snapshot(cut_off, rows, self._cohorts[places], customers, recent, age, discoverers, terms, later)


def successes(customers: Integers, min_customers: int, percent: float) -> Flags:
    """The rule of the macro `item_cohorts`, for many outcomes at once: a row for each, over one cohort's items."""
    is_counted = customers >= min_customers
    counts, which = np.unique(is_counted.sum(axis=1), return_inverse=True)
    places = np.array([max(top_count(count, percent), 1) for count in counts.tolist()])[which]
    bars = np.sort(customers, axis=1)[np.arange(len(customers)), -places]
    is_success: Flags = is_counted & (customers >= bars[:, None])
    return is_success
