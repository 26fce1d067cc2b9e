"""Estimates with their intervals: how every verdict words them, and how they become stored findings."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from workbench import words
from workbench.store.runs import Conclusion, Evidence, Finding

__all__ = ["Conclusion", "Estimate", "Evidence", "Finding"]

IntervalKind = Literal["confidence interval", "credible interval", "prediction interval", "range of runs"]


class Style(Protocol):
    """Spells a number, with `extra` more decimals than usual."""

    def __call__(self, value: float, /, extra: int = 0) -> str: ...


@dataclass(frozen=True)
class Estimate:
    """A figure, with the interval that holds `level` of the chance or of the runs. NaN stands for none."""

    value: float
    lower: float = math.nan
    upper: float = math.nan
    kind: IntervalKind = "confidence interval"
    level: float = 0.95

    @classmethod
    def of(
        cls, row: Mapping[str, Any], column: str, kind: IntervalKind = "confidence interval", *, prefix: str = ""
    ) -> "Estimate":
        """From a table's row, whose bounds are in `lower` and `upper`, after any prefix."""
        value, lower, upper = (row[name] for name in (column, f"{prefix}lower", f"{prefix}upper"))
        return cls(_number(value), _number(lower), _number(upper), kind)

    def mapped(self, change: Callable[[float], float]) -> "Estimate":
        """On another scale, by a function that keeps the order."""
        return replace(self, value=change(self.value), lower=change(self.lower), upper=change(self.upper))

    @property
    def numbers(self) -> tuple[float, float, float]:
        """The value and its bounds."""
        return self.value, self.lower, self.upper

    @property
    def interval_name(self) -> str:
        """What a sentence calls the interval. A range of simulated runs says nothing of confidence."""
        return f"{words.percent(self.level)} {'of simulations:' if self.kind == 'range of runs' else 'interval'}"

    def spelled(self, style: Style, unit: str = "", *, is_first: bool = False, null: float | None = None) -> str:
        """`52 buyers (95% interval 31 to 73)`, or the value alone where nothing was left to chance.

        Only a text's first interval is named. A bound is never rounded to `null`, the value that means no effect.
        """
        is_hidden = null is not None and any(
            bound != null and style(abs(bound)) == style(null) for bound in (self.lower, self.upper) if bound == bound
        )
        value = words.with_minus(style(self.value, is_hidden)) + unit
        if not self.lower < self.upper:
            return value
        name = f"{self.interval_name} " if is_first else ""
        return f"{value} ({name}{self.span(style, is_hidden)})"

    def as_change(self, more: str = "more", less: str = "fewer", *, is_first: bool = False) -> str:
        """A ratio as `12% more (3% to 21%)`, or as `3% more (4% fewer to 9% more)` where it may go either way."""
        value, lower, upper = (words.change(each, more, less) for each in self.numbers)
        if not self.lower < self.upper:
            return value
        if self.lower > 1 and self.value > 1:
            lower, upper = lower.split()[0], upper.split()[0]
        elif self.upper < 1 and self.value < 1:
            lower, upper = upper.split()[0], lower.split()[0]
        return f"{value} ({f'{self.interval_name} ' * is_first}{lower} to {upper})"

    def negated(self) -> "Estimate":
        """A loss as a positive figure."""
        return replace(self, value=-self.value, lower=-self.upper, upper=-self.lower)

    def span(self, style: Style, extra: int = 0) -> str:
        """`1.03 to 2.18`."""
        return words.with_minus(f"{style(self.lower, extra)} to {style(self.upper, extra)}")

    def against(self, null: float) -> Conclusion:
        """Which side of `null` the whole interval lies on, where more is better."""
        return "helps" if self.lower > null else "hurts" if self.upper < null else "not_shown"

    def finding(
        self, name: str, evidence: Evidence, baseline: str | None = None, conclusion: Conclusion | None = None
    ) -> Finding:
        """The claim to store. `baseline` names what the estimate is compared with."""
        value, lower, upper = (None if math.isnan(each) else float(each) for each in self.numbers)
        kind = None if lower is None else f"{words.percent(self.level)} {self.kind}"
        return Finding(name, evidence, value, lower, upper, kind, baseline, conclusion)


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)
