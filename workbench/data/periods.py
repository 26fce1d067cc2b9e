"""Dates as users give them, resolved against the data. Periods are half-open."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NewType

from workbench.errors import DataError, UsageError

# A date, or a distance from the end of the data's last complete month, such as -6m.
When = NewType("When", str)
RELATIVE_DATE = re.compile(r"([-+]?\d{1,5})([dwmy])")


def add_months(day: date, months: int) -> date:
    """The same day so many months later, or that month's last if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def end_of_complete_months(last_day: date) -> date:
    """The first day after the last month that data ending on `last_day` covers in full."""
    return (last_day + timedelta(days=1)).replace(day=1)


def resolve_date(when: When, last_day: date) -> date:
    """The date itself, or a relative one counted from the end of the log's complete months."""
    relative = RELATIVE_DATE.fullmatch(when)
    if not relative:
        return date.fromisoformat(when)
    count, unit, anchor = int(relative[1]), relative[2], end_of_complete_months(last_day)
    try:
        if unit in "my":
            return add_months(anchor, count * (12 if unit == "y" else 1))
        return anchor + timedelta(days=count * (7 if unit == "w" else 1))
    except (ValueError, OverflowError):
        raise UsageError(f"The date {when} is outside the calendar. Give a smaller distance.") from None


def require_order(*flagged: tuple[str, date]) -> None:
    """Refuse dates, each given with its option, that are not strictly increasing."""
    for index in range(1, len(flagged)):
        (flag, day), (next_flag, next_day) = flagged[index - 1], flagged[index]
        if day >= next_day:
            raise UsageError(f"{flag} ({day}) must come before {next_flag} ({next_day}).")


def require_covered(start: date, until: date, last_day: date) -> None:
    """Refuse a period that runs well past the data, since its empty end would be read as no activity."""
    overrun = (until - last_day).days - 1
    if start > last_day or overrun > max(7, (until - start).days // 10):
        raise DataError(
            f"The period from {start} until {until} runs past the data, which ends on {last_day}. "
            f"Use --until {last_day + timedelta(days=1)} or earlier."
        )
