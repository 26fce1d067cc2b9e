"""One lead's forecasts, past and real, in the form that all three kinds share."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.forecast_errors import FEWEST_STEPS, SIGNIFICANCE, Comparison, diebold_mariano

SIMPLE_MODELS = ("baseline", "naive", "seasonal_naive")
# A change in the error of less than this share is no reason to act, however significant.
NEGLIGIBLE = 0.01
# Search stands in for unfinished figures only if it should cut the error by this share.
_CLEAR_CUT = 0.1


@dataclass(frozen=True)
class Scale:
    """How outcomes are modelled, and the bounds that a real forecast keeps to."""

    log_shift: float | None = None
    lowest: float = -math.inf
    highest: float = math.inf

    def modelled(self, values: Floats) -> Floats:
        """From the outcome's units to the scale on which errors are measured."""
        return values if self.log_shift is None else np.log(values + self.log_shift)

    def in_units(self, values: Floats) -> Floats:
        """Back again."""
        if self.log_shift is None:
            return values
        values = np.clip(values, -600, 600)
        # To 13 digits, so that 100 does not come back from its logarithm as 99.99999999999999.
        places = 10 ** (12 - np.floor(values / math.log(10)))
        rounded: Floats = np.round((np.exp(values) - self.log_shift) * places) / places
        return rounded

    def bounded(self, values: Floats) -> Floats:
        """In the outcome's units, and within its bounds."""
        return np.clip(self.in_units(values), self.lowest, self.highest)


@dataclass(frozen=True)
class Backtest:
    """Every model's tested and real forecasts, on the modelled scale."""

    lead: int
    # The columns item_id and period, and perhaps segment, of each tested forecast.
    rows: pl.DataFrame
    # Orders the rows in time. Errors at one step are summed before any test, as they need not be independent.
    steps: Integers
    # The steps from the last known outcome to the forecast one. None for launches, which are independent.
    overlap: int | None
    actual: Floats
    predicted: dict[str, Floats]
    levels: tuple[float, ...]
    # Levels × rows: the half-width of each interval, from earlier errors. NaN where there was none.
    widths: dict[str, Floats]
    # The real forecasts: item_id, period, model, forecast, and half_widths with one for each level.
    upcoming: pl.DataFrame
    # The series whose real forecasts have no interval, because their latest outcomes jumped.
    broken_out: int = 0
    # The mean squared error that unfinished figures add to each model's real forecasts, beyond what the test saw.
    untested_losses: dict[str, float] = field(default_factory=dict)

    @cached_property
    def losses(self) -> dict[str, Floats]:
        """The squared errors."""
        return {model: (values - self.actual) ** 2 for model, values in self.predicted.items()}

    def held(self, model: str, among: Flags | None = None) -> Flags:
        """Whether the first level's interval held the outcome, for the rows that had one."""
        excess = np.abs(self.predicted[model] - self.actual) - self.widths[model][0]
        dust = 1e-12 * np.abs(self.actual).max()
        held: Flags = excess[~np.isnan(excess) & (True if among is None else among)] <= dust
        return held

    def compare(self, model: str, rival: str = "baseline", among: Flags | None = None, tries: int = 1) -> Comparison:
        """The Diebold-Mariano test, on the rows that both models forecast."""
        ours, theirs = self.losses[model], self.losses[rival]
        kept = ~np.isnan(ours + theirs) & (True if among is None else among)
        if not kept.any():
            return Comparison(math.nan)
        steps = self.steps[kept]
        is_tested = np.bincount(steps) > 0
        ours, theirs = (np.bincount(steps, losses[kept]).astype(float)[is_tested] for losses in (ours, theirs))
        # A perfect fit leaves rounding errors, and these must not win or lose a test.
        dust = 1e-22 * np.bincount(steps, self.actual[kept] ** 2).max()
        return diebold_mariano(ours * (ours > dust), theirs * (theirs > dust), self.overlap, tries)

    @cached_property
    def contenders(self) -> list[str]:
        """The models that add search to the baseline, the best first."""
        models = [model for model in ("combined", "many_terms") if model in self.predicted]
        return sorted(models, key=lambda model: float(self.losses[model].mean()))

    @property
    def rival(self) -> str:
        """The model that the verdict compares with."""
        return "baseline" if self.contenders else "naive"

    @cached_property
    def gain(self) -> Comparison:
        """The best contender against the baseline, allowing for its having been picked."""
        return self.compare(self.contenders[0], tries=len(self.contenders)) if self.contenders else Comparison(math.nan)

    @property
    def does_search_help(self) -> bool:
        """Whether the gain is significant, and not negligible."""
        return self.gain.p_value < SIGNIFICANCE and self.gain.ratio < 1 - NEGLIGIBLE

    @cached_property
    def early_and_late(self) -> tuple[Comparison, Comparison] | None:
        """The gain in the first two thirds of the steps and in the last third, if there are enough."""
        steps = np.flatnonzero(np.bincount(self.steps))
        if not self.contenders or len(steps) < 3 * FEWEST_STEPS:
            return None
        is_late = self.steps >= steps[-(len(steps) // 3)]
        return self.compare(self.contenders[0], among=~is_late), self.compare(self.contenders[0], among=is_late)

    @property
    def has_faded(self) -> bool:
        """Whether the late gain is significantly smaller than the early one."""
        if not self.early_and_late:
            return False
        early, late = self.early_and_late
        if not 0 < early.ratio < min(late.ratio, 1):
            return False
        return math.log(late.ratio / early.ratio) > 1.645 * math.hypot(early.log_error, late.log_error)

    @property
    def is_gain_gone(self) -> bool:
        """Whether it has faded to nothing."""
        return self.has_faded and self.early_and_late is not None and self.early_and_late[1].ratio >= 1

    @cached_property
    def preferred(self) -> list[str]:
        """The models to act on, the best first. Search has to have proved itself, and not to have lost its gain."""
        models = self.contenders[:1] if self.does_search_help and not self.is_gain_gone else []
        models += [each for each in SIMPLE_MODELS if each in self.losses and not np.isnan(self.losses[each]).any()]
        return sorted(models, key=lambda model: float(self.losses[model].mean()))

    @cached_property
    def stand_in(self) -> str | None:
        """The model with search that beats the preferred ones once the error of unfinished figures is counted.

        A test on finished figures flatters the models that start from them.
        """
        available = set(self.upcoming["model"]) & self.untested_losses.keys()
        loss = {model: self.losses[model].mean() + self.untested_losses[model] for model in available}
        searching = [model for model in (*self.contenders[:1], "search", "averaged") if model in available]
        usual = [model for model in self.preferred if model in available]
        if not searching or not usual:
            return None
        best = min(searching, key=lambda model: loss[model])
        return best if loss[best] < (1 - _CLEAR_CUT) ** 2 * loss[usual[0]] else None


def upcoming_rows(rows: pl.DataFrame, forecasts: dict[str, Floats], widths: dict[str, Floats]) -> pl.DataFrame:
    """`Backtest.upcoming`, from each model's values for `rows`. Forecasts that lack an input are dropped."""
    return pl.concat(
        rows.select("item_id", "period").with_columns(
            model=pl.lit(model),
            forecast=pl.Series(values, dtype=pl.Float64),
            half_widths=pl.Series(
                np.ascontiguousarray(widths[model].T), dtype=pl.Array(pl.Float64, len(widths[model]))
            ),
        )
        for model, values in forecasts.items()
    ).filter(pl.col("forecast").is_not_nan())
