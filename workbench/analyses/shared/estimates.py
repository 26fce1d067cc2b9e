"""An estimate with its interval, as verdicts and notes spell it."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.words import amount, with_minus


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float

    def spelled(self, spell: Callable[[float], str], unit: str = "", *, is_first: bool = False) -> str:
        """`309 adopters (95% interval 254 to 365)`, or the value alone where nothing was left to chance."""
        value, lower, upper = (with_minus(spell(each)) for each in self)
        interval = f" ({'95% interval ' * is_first}{lower} to {upper})" if self.lower < self.upper else ""
        return value + unit + interval


def whole(value: float) -> str:
    return f"{round(value):,}"


def multiple(value: float) -> str:
    return f"{value:.2f}" if value < 10 else amount(value)


def percentage(value: float) -> str:
    return f"{value:.0%}"
