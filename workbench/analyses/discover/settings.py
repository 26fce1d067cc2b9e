"""The dates and parameters of one trial, and the variations of them that a sweep tries."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import count, takewhile

from workbench import words
from workbench.analyses.discover.declaration import Options
from workbench.data.periods import (
    add_months,
    end_of_complete_months,
    require_covered,
    require_order,
    resolve_date,
)
from workbench.errors import DataError, UsageError

# The numbers of first customers that every signal is scored at.
WINDOWS = range(5, 31)
# The stretch before a cut-off that counts as recent.
RECENT_DAYS = timedelta(days=14)
# Online appendix E of the paper. The longest window stands for no limit.
_GRID: dict[str, tuple[float, ...]] = {
    "discovery_days": (60, 90, 120, 100_000),
    "discovery_percent": (5, 10, 20, 30, 100),
    "success_percent": (5, 10, 20),
    "group_percent": (0.5, 1),
}


@dataclass(frozen=True)
class Settings:
    """One trial's dates, and the options of the same names."""

    train_from: date
    validate_from: date
    until: date
    discovery_days: int
    discovery_percent: float
    success_percent: float
    group_percent: float
    tail_months: int
    horizon_months: int

    @cached_property
    def cut_offs(self) -> list[date]:
        """The days on which a watchlist could have been made: `until`, and each month back from it."""
        return list(takewhile(lambda day: day > self.train_from, (add_months(self.until, -each) for each in count())))

    @property
    def due_on(self) -> date:
        """When the watchlist's items are to be judged."""
        return add_months(self.until, self.horizon_months)

    def tail_before(self, end: date) -> date:
        """Items born from this day on are too young to judge at `end`."""
        return add_months(end, -self.tail_months)

    @property
    def has_room(self) -> bool:
        """Whether training and validation are each longer than the tail."""
        periods = ((self.train_from, self.validate_from), (self.validate_from, self.until))
        return all(start < self.tail_before(end) for start, end in periods)


def resolve_settings(options: Options, first_day: date, last_day: date) -> Settings:
    """Fill in the dates that were not given, in the ratio 1:3:2, on month boundaries."""
    train_from, validate_from, until = (
        resolve_date(when, last_day) if when else None
        for when in (options.train_from, options.validate_from, options.until)
    )
    flagged = (("--train-from", train_from), ("--validate-from", validate_from), ("--until", until))
    require_order(*((flag, day) for flag, day in flagged if day))
    # A month that the log joins in its first week counts as whole.
    start = add_months((first_day - timedelta(days=7)).replace(day=1), 1)
    end = until or end_of_complete_months(last_day)
    if validate_from is None:
        validate_from = _between(train_from, end, 3, 5) if train_from else _between(start, end, 2, 3)
    settings = Settings(
        train_from or _between(start, validate_from, 1, 4),
        validate_from,
        end,
        options.discovery_days,
        options.discovery_percent,
        options.success_percent,
        options.group_percent,
        options.tail_months,
        options.horizon_months,
    )
    if not settings.has_room:
        raise _too_short(settings, options, first_day, last_day)
    require_covered(settings.validate_from, settings.until, last_day)
    return settings


def variations(settings: Settings) -> dict[tuple[str, str], Settings]:
    """The paper's robustness grid, by option and value. A split that leaves a period too short is left out."""
    varied = {
        (name, f"{value:g}"): replace(settings, **{name: value})  # type: ignore[arg-type]
        for name, values in _GRID.items()
        for value in values
        if value != getattr(settings, name)
    }
    for months in (-2, 2):
        day = add_months(settings.validate_from, months)
        varied["validate_from", str(day)] = replace(settings, validate_from=day)
    return {("--" + name.replace("_", "-"), value): each for (name, value), each in varied.items() if each.has_room}


def _share(months: int, part: int, whole: int) -> int:
    return (2 * months * part + whole) // (2 * whole)


def _between(start: date, end: date, part: int, whole: int) -> date:
    months = (end.year - start.year) * 12 + end.month - start.month
    return add_months(start.replace(day=1), _share(months, part, whole))


def _too_short(settings: Settings, options: Options, first_day: date, last_day: date) -> DataError | UsageError:
    tail = words.counted(options.tail_months, "month")
    needed = next(months for months in count(1) if months - _share(months, 2, 3) > options.tail_months)
    rule = f"Training and validation must each be longer than the {tail} of --tail-months"
    if options.train_from or options.validate_from or options.until:
        return UsageError(
            f"{rule}, but they run from {settings.train_from} to {settings.validate_from} to {settings.until}. "
            f"Move the dates apart: the log covers {first_day} to {last_day}, and a split needs {needed} months."
        )
    return DataError(
        f"The log is too short to split: it covers {first_day} to {last_day}, and must cover at least {needed} "
        f"complete months. {rule}. Import a longer log."
    )
