"""The dates of a run: the cut-offs that the models learn from, and the list's own."""

from dataclasses import dataclass
from datetime import date, timedelta

from workbench.analyses.target.declaration import Options
from workbench.data.periods import When, add_months, require_covered, require_order, resolve_date
from workbench.data.span import Span
from workbench.errors import DataError


@dataclass(frozen=True)
class Periods:
    """Period 1 runs from `start` to the cut-off `split`, and gives features. Period 2 gives the outcome."""

    start: date
    split: date
    until: date

    @property
    def halfway(self) -> date:
        """The middle of period 2."""
        return self.split + (self.until - self.split) // 2

    def moved_to(self, split: date) -> "Periods":
        """Periods of the same lengths, around another cut-off."""
        return Periods(_moved(split, self.split, self.start), split, _moved(split, self.split, self.until))


def choose_until(options: Options, span: Span) -> date:
    """The day after period 2."""
    return resolve_date(options.until or When("0m"), span.last_day)


def middle_of_life(sold: tuple[date, date]) -> date:
    """Halfway from the first sale to the end of the last, or the start of that month where a month is little."""
    first, last = sold
    middle = first + (last + timedelta(1) - first) // 2
    return middle.replace(day=1) if middle - first > timedelta(60) else middle


def choose_periods(options: Options, span: Span, sold: tuple[date, date] | None) -> Periods:
    """By default the outcome is that of the last six complete months, or of the last year in a yearly log.

    `sold` has the first and the last sale of the chosen items. New ones are split in the middle of their life, since
    an earlier split would show the models too few adopters.
    """
    first_day, last_day, months = span.first_day, span.last_day, max(6, span.grain_months)
    until = choose_until(options, span)
    split = resolve_date(options.split, last_day) if options.split else add_months(max(until, date(2, 1, 1)), -months)
    if sold and not (options.split or options.from_) and split - sold[0] < (until - split) / 2:
        split = max(split, middle_of_life(sold))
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
        start = _moved(split, until, split)
        if not _is_covered(start, split, span):
            start = first_day
    require_order(("--from", start), ("--split", split))
    return Periods(start, split, until)


def list_periods(periods: Periods, options: Options, span: Span) -> Periods:
    """The list's period 2 is still to come. It is made from all the data, unless --until sets its date."""
    return periods.moved_to(periods.until if options.until else span.end)


def earlier_periods(periods: Periods, span: Span, most: int) -> list[Periods]:
    """Up to `most` earlier cut-offs, the newest first, back to the log's start or its last hole."""
    found = [periods]
    while len(found) <= most:
        end = found[-1].split
        split = _moved(end, periods.until, periods.split)
        start = periods.moved_to(split).start
        has_hole = any(first < end and last >= start for first, last in span.holes)
        if has_hole or split <= span.first_day or not _is_covered(start, split, span):
            break
        found.append(Periods(start, split, end))
    return found[1:]


def _is_covered(start: date, split: date, span: Span) -> bool:
    """A period 1 that is largely empty would count less than the newest one, and inflate the list's scores."""
    return span.first_day - start <= (split - start) / 4


def _moved(day: date, one: date, other: date) -> date:
    """`day` plus the time from `one` to `other`, in months where that is whole months."""
    if day - date.min <= one - other:
        return date.min
    if one.day == other.day:
        return add_months(day, (other.year - one.year) * 12 + other.month - one.month)
    return day + (other - one)
