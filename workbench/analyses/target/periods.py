"""The periods of a campaign: one for features, one for the outcome, and the newest one for the list."""

from dataclasses import dataclass
from datetime import date

from workbench.analyses.parameters import When
from workbench.analyses.shared.periods import add_months, require_covered, require_order, resolve_date
from workbench.analyses.target.declaration import Options
from workbench.errors import DataError


@dataclass(frozen=True)
class Periods:
    start: date
    split: date
    until: date
    # Of all transactions.
    first_day: date
    last_day: date

    @property
    def newest_start(self) -> date:
        """The list's features cover as long a time as those that the models learnt from."""
        return _earlier_by(self.until, self.start, self.split)

    @property
    def halfway(self) -> date:
        return self.split + (self.until - self.split) // 2


def choose_periods(options: Options, first_day: date, last_day: date) -> Periods:
    until = resolve_date(options.until or When("0m"), last_day)
    split = resolve_date(options.split, last_day) if options.split else add_months(max(until, date(2, 1, 1)), -6)
    require_order(("--split", split), ("--until", until))
    if split <= first_day:
        raise DataError(
            f"The transactions run from {first_day} to {last_day}, so there are none to learn from before the "
            f"split on {split}. Give --split and --until within them."
        )
    require_covered(split, until, last_day)
    if options.from_:
        start = resolve_date(options.from_, last_day)
    else:
        start = _earlier_by(split, split, until)
        # A period that is largely empty would count less than the newest one, and inflate the list's scores.
        if first_day - start > (split - start) / 4:
            start = first_day
    require_order(("--from", start), ("--split", split))
    return Periods(start, split, until, first_day, last_day)


def _earlier_by(day: date, start: date, end: date) -> date:
    """`day` less the time from `start` to `end`, in months where that is whole months."""
    if day - date.min <= end - start:
        return date.min
    if start.day == end.day:
        return add_months(day, (start.year - end.year) * 12 + start.month - end.month)
    return day - (end - start)
