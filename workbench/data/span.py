"""The time that a log really covers, and its holes.

A few rows that lie apart at either end are strays, such as a late entry or a placeholder date. They stay in the data,
but set no default period. A hole is two weeks or more without a row, in a log that is not otherwise so quiet.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate, pairwise

from workbench import words
from workbench.data.periods import add_months
from workbench.errors import DataError
from workbench.store.session import Session

_SHORTEST_HOLE = 14
# A stretch without rows is telling only where the rate beside it would have filled it with this many.
_LEAST_EXPECTED = 20
# Strays come at under this share of the rate beside them, and are at most 1% of rows, or five.
_STRAY_RATE = 0.1
# Months between a coarse log's dates, by the days that these can make.
_GRAINS = {1: range(28, 32), 3: range(89, 93), 12: range(365, 367)}


@dataclass(frozen=True)
class Span:
    """The days from `first_day` to `last_day`, both included."""

    first_day: date
    last_day: date
    # 1, 3 or 12 where all rows are dated by the month, quarter or year. The span then takes in all of the last one.
    grain_months: int
    # The first and last day of each.
    holes: tuple[tuple[date, date], ...]
    strays: int

    @property
    def end(self) -> date:
        """The day after the span."""
        return self.last_day + timedelta(days=1)


def find_span(rows_by_day: Mapping[date, int]) -> Span | None:
    """From each day's number of rows. None if no day is a plausible one."""
    days = sorted(day.toordinal() for day in rows_by_day if 1000 < day.year < 9000)
    if not days:
        return None
    counts = [rows_by_day[date.fromordinal(day)] for day in days]
    totals = [0, *accumulate(counts)]
    spare = max(totals[-1] // 100, min(5, totals[-1] // 10))
    low, high = bisect_right(totals, spare) - 1, bisect_left(totals, totals[-1] - spare) - 1
    gaps = sorted(later - earlier for earlier, later in pairwise(days[low : high + 1])) or [1]
    usual, long = gaps[(len(gaps) - 1) // 2], gaps[(len(gaps) - 1) * 9 // 10]
    window = max(28, 4 * usual)

    def rate(place: int, side: int) -> float:
        """Rows per day in the window that ends (side −1) or starts (side 1) at the day in this place."""
        start = days[place] if side > 0 else days[place] - window + 1
        return (totals[bisect_left(days, start + window)] - totals[bisect_left(days, start)]) / window

    def outermost(place: int, side: int) -> int:
        """Going outwards from a place, the last day before the strays."""
        while 0 <= (beyond := place + side) < len(days):
            gap = abs(days[beyond] - days[place])
            # The rows just past the gap, against what the rate before it would have given over the gap alone.
            expected, seen = rate(place, -side) * gap, rate(beyond, side) * window
            if gap > 1.5 * usual and expected >= _LEAST_EXPECTED and seen < _STRAY_RATE * expected:
                break
            place = beyond
        return place

    # One day sets no rate to judge others by.
    first, last = (outermost(low, -1), outermost(high, 1)) if low < high else (0, len(days) - 1)
    holes = []
    for place in range(first, last):
        gap = days[place + 1] - days[place]
        is_unusual = gap - usual >= _SHORTEST_HOLE and gap > long + 6 * (long - usual) + usual / 2
        if is_unusual and min(rate(place, -1), rate(place + 1, 1)) * (gap - usual) >= _LEAST_EXPECTED:
            holes.append((date.fromordinal(days[place] + 1), date.fromordinal(days[place + 1] - 1)))
    grain = next((months for months, lengths in _GRAINS.items() if gaps[0] in lengths and usual in lengths), 0)
    last_day = date.fromordinal(days[last])
    if grain:
        last_day = add_months(last_day.replace(day=1), grain - (last_day.month - 1) % grain) - timedelta(days=1)
    return Span(
        date.fromordinal(days[first]),
        last_day,
        grain,
        tuple(holes),
        sum(rows_by_day.values()) - sum(counts[first : last + 1]),
    )


def transaction_span(session: Session) -> Span | None:
    """The span of the transactions, returns aside."""
    rows = session.rows(
        """SELECT greatest(least(day, DATE '9999-12-31'), DATE '0001-01-01'), sum(transactions)
        FROM store.daily_transactions GROUP BY ALL"""
    )
    return find_span(dict(rows))


def read_span(session: Session) -> Span:
    """The span of the transactions, for an analysis that sets its periods by it."""
    session.depend_on("transactions")
    if (span := transaction_span(session)) is None:
        raise DataError("No transaction is a purchase with a plausible date. Import some with `workbench import`.")
    if span.strays:
        session.inputs.warnings.append(
            f"The log is taken to run from {span.first_day} to {span.last_day}, "
            f"apart from {words.counted(span.strays, 'transaction')} dated well outside that."
        )
    return span


def use_period(session: Session, span: Span, dates: Mapping[str, date], *, allow_holes: bool) -> None:
    """Record a run's resolved dates, by option, and refuse a hole between the first and the last."""
    session.inputs.dates |= dates
    start, until = min(dates.values()), max(dates.values())
    holes = [f"from {first} to {last}" for first, last in span.holes if first < until and last >= start]
    if not holes:
        return
    problem = f"The log has no transactions {words.listed(holes[:5], 'or')}"
    if not allow_holes:
        raise DataError(
            f"{problem}, inside the period from {start} until {until}. If an export is missing, import it. "
            "If nothing was sold then, add --allow-holes."
        )
    session.inputs.warnings.append(f"{problem}. That is taken to mean that nothing was sold.")
