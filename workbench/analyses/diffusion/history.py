"""What `diffusion` learns from: periods, and who adopted and was tied in each."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from workbench.analyses.diffusion.declaration import Period
from workbench.data.periods import add_months
from workbench.graph.ties import Ties
from workbench.stats.arrays import Integers

MONTHS = {"day": 0, "week": 0, "month": 1, "quarter": 3, "year": 12}
NEVER = np.iinfo(np.int32).max
_DAYS = {"day": 1, "week": 7}


@dataclass(frozen=True)
class Periods:
    """`count` periods of one length, numbered from 0."""

    length: Period
    first_day: date
    count: int

    @classmethod
    def between(cls, length: Period, first_day: date, until: date) -> "Periods":
        """As many whole periods as fit."""
        if length in _DAYS:
            return cls(length, first_day, (until - first_day).days // _DAYS[length])
        months = (until.year - first_day.year) * 12 + until.month - first_day.month
        return cls(length, first_day, (months - (add_months(first_day, months) > until)) // MONTHS[length])

    def start(self, period: int) -> date:
        """The first day of a period, which may lie after the last."""
        if self.length in _DAYS:
            return self.first_day + timedelta(days=period * _DAYS[self.length])
        return add_months(self.first_day, period * MONTHS[self.length])

    @property
    def bounds(self) -> list[date]:
        """Each period's first day, and the day after the last."""
        return [self.start(period) for period in range(self.count + 1)]


def calendar_start(length: Period, day: date) -> date:
    """The first day of the calendar period that holds `day`. Weeks start on Monday."""
    if length in _DAYS:
        return day - timedelta(days=day.weekday() % _DAYS[length])
    return date(day.year, day.month - (day.month - 1) % MONTHS[length], 1)


@dataclass(frozen=True)
class History:
    """People are numbered in the order of their text ids."""

    networks: list[str]
    person_ids: pl.Series
    item_ids: list[str]
    periods: Periods
    # By item and person: the day of adoption, counted from the first period's first day, or NEVER.
    days: Integers
    ties: Ties
    # The first period that each tie counts in. None if all count from the start.
    formed: Integers | None
    traits: dict[str, pl.Series]
    # Each item's adopters who are not among the people.
    outsiders: list[int]
    notes: list[str]

    @cached_property
    def adopted(self) -> Integers:
        """By item and person: the period of adoption. That is −1 before the first, and their count for never."""
        bounds = [(day - self.periods.first_day).days for day in self.periods.bounds]
        return (np.searchsorted(bounds, self.days, "right") - 1).astype(np.int16)

    @property
    def subject(self) -> str:
        """What a sentence calls the items."""
        return self.item_ids[0] if len(self.item_ids) == 1 else f"{len(self.item_ids)} items"
