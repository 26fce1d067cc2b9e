"""A series' calendar, on which periods are numbered from its first, and the span that a backtest covers."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from workbench.analyses.forecast.declaration import Rolling
from workbench.data import Session
from workbench.data.periods import When, require_covered, require_order, resolve_date
from workbench.errors import DataError
from workbench.stats.arrays import Integers

# A period's length in numpy's days or months.
_LENGTHS = {"day": (1, "D"), "week": (7, "D"), "month": (1, "M"), "quarter": (3, "M"), "year": (12, "M")}
_LONGEST_DEFAULT_TEST = 260


@dataclass(frozen=True)
class Timeline:
    """Numbers a series' periods."""

    frequency: str
    first: date
    # The number of the last period with an outcome.
    last: int = 0

    @classmethod
    def of(cls, series: str, outcomes: pl.DataFrame) -> "Timeline":
        """From the columns `period` and `frequency`, refusing periods that share no calendar."""
        days = outcomes["period"].unique().sort()
        frequencies = sorted(set(outcomes["frequency"].unique()) - {"event"})
        if len(frequencies) != 1:
            found = f"mixes {' and '.join(frequencies)} periods" if frequencies else "has no regular periods"
            raise DataError(
                f"The series {series!r} {found}. Import it with one row per day, week, month, quarter or year, "
                "dated by the period's first day. For one figure per item, use `forecast launch`."
            )
        timeline = cls(frequencies[0], days[0])
        numbers = timeline.numbers(days)
        if len(strays := days.filter(days != timeline.starts(numbers))):
            raise DataError(
                f"In the series {series!r}, {timeline.frequency}s start on different days: {days[0]:%A %Y-%m-%d} and "
                f"{strays[0]:%A %Y-%m-%d}. Import it with each {timeline.frequency} dated by its first day, on one "
                "calendar, or import the two parts under different names."
            )
        return cls(timeline.frequency, days[0], int(numbers[-1]))

    def numbers(self, days: pl.Series) -> Integers:
        """The periods that these days fall in."""
        length, unit = _LENGTHS[self.frequency]
        numbers: Integers = (days.to_numpy().astype(f"M8[{unit}]") - self._origin).astype(np.int64) // length
        return numbers

    def starts(self, numbers: Integers) -> pl.Series:
        """The first days of these periods."""
        return pl.Series("period", (self._origin + numbers * _LENGTHS[self.frequency][0]).astype("M8[D]"))

    def start(self, number: int) -> date:
        """The first day of this period."""
        day: date = self.starts(np.array([number]))[0]
        return day

    def test_span(self, options: Rolling, usable: Integers, warm_up: int) -> range:
        """By default the later half of the `usable` periods, and not the first `warm_up` of them."""
        dates = {"--train-from": options.train_from, "--test-from": options.test_from, "--until": options.until}
        given = {flag: self._resolve(when) for flag, when in dates.items() if when}
        require_order(*given.items())
        if "--test-from" in given or "--until" in given:
            require_covered(
                given.get("--test-from", self.first), given.get("--until", self.start(self.last + 1)), self._last_day
            )
        stop = min(self.first_from(options.until), self.last + 1) if options.until else self.last + 1
        if options.test_from:
            return range(self.first_from(options.test_from), stop)
        usable = usable[usable < stop]
        skipped = max(len(usable) // 2, len(usable) - _LONGEST_DEFAULT_TEST, warm_up)
        return range(int(usable[skipped]) if skipped < len(usable) else stop, stop)

    def record_dates(self, session: Session, options: Rolling) -> None:
        """Note for the run the dates that were given, resolved, and the defaults of the first and the last."""
        given = {"train_from": options.train_from, "test_from": options.test_from, "until": options.until}
        session.inputs.dates |= {"train_from": self.first, "until": self.start(self.last + 1)}
        session.inputs.dates |= {name: self._resolve(when) for name, when in given.items() if when}

    def first_from(self, when: When | None) -> int:
        """The first period that starts on or after this date."""
        if when is None or (day := self._resolve(when)) <= self.first:
            return 0
        return int(self.numbers(pl.Series([day - timedelta(days=1)]))[0]) + 1

    def _resolve(self, when: When) -> date:
        return resolve_date(when, self._last_day)

    @property
    def _last_day(self) -> date:
        return self.start(self.last + 1) - timedelta(days=1)

    @property
    def _origin(self) -> Any:
        return np.datetime64(self.first).astype(f"M8[{_LENGTHS[self.frequency][1]}]")
