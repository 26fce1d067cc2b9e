"""Axes with round ticks, for the terminal and for pages alike."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from workbench.analyses.charts import Unit
from workbench.render.chart_points import tick_label

_EPOCH = date(1970, 1, 1)
# In months.
_DATE_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000)


@dataclass(frozen=True)
class Scale:
    """An axis."""

    low: float
    high: float
    is_log: bool

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        low, high, value = (math.log(each) if self.is_log else each for each in (self.low, self.high, value))
        return (value - low) / (high - low) if high > low else 0.5

    def ticks(self, most: int, *, are_whole: bool = False) -> list[float]:
        """From 2 to `most` round values within the axis."""
        if self.high <= self.low:
            return [self.low]
        choices = []
        if self.is_log:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            choices = [[digit * 10.0**power for power in powers for digit in digits] for digits in ((1, 2, 5), (1,))]
        if not self.is_log or self.high < 100 * self.low:
            unit = max(10.0 ** math.floor(math.log10((self.high - self.low) / most)), are_whole)
            choices += [
                [round(count * step, 12) for count in range(int(self.low // step), int(self.high // step) + 2)]
                for step in (unit, 2 * unit, 5 * unit, 10 * unit)
            ]
        inside = ([tick for tick in ticks if self.low <= tick <= self.high] for ticks in choices)
        usable = [ticks for ticks in inside if len(ticks) > 1] or [[self.low]]
        # Where every choice has too many, some of the coarsest are skipped.
        ticks = next((ticks for ticks in usable if len(ticks) <= most), usable[-1])
        return ticks[:: math.ceil(len(ticks) / most)]

    def labelled(self, most: int, values: list[float], unit: Unit) -> dict[float, str]:
        """The ticks with their labels. They are whole if the `values` that are drawn are."""
        are_whole = not unit and all(value % 1 == 0 for value in values)
        return {tick: tick_label(tick, unit=unit) for tick in self.ticks(most, are_whole=are_whole)}

    def dated(self, most: int) -> dict[float, str]:
        """For days since 1970: the starts of years, quarters or months where two fit, and otherwise days."""
        first, last = (_EPOCH + timedelta(days=day) for day in (math.ceil(self.low), math.floor(self.high)))
        months = range(12 * first.year + first.month - (first.day == 1), 12 * last.year + last.month)
        if len(months) < 2:
            days = range(math.ceil(self.low), math.floor(self.high) + 1) or [math.floor(self.low)]
            step = next(step for step in (1, 2, 7, 14, 28, 56) if len(days[::step]) <= most)
            return {float(day): str(_EPOCH + timedelta(days=day)) for day in days[::step]}
        choices = ((step, months[-months[0] % step :: step]) for step in _DATE_STEPS)
        step, kept = next(((step, kept) for step, kept in choices if 2 <= len(kept) <= most), (1, months))
        starts = [date(month // 12, month % 12 + 1, 1) for month in kept[:: math.ceil(len(kept) / most)]]
        return {float((start - _EPOCH).days): str(start)[: 7 if step < 12 else 4] for start in starts}
