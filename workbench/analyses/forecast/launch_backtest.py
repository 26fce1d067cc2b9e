"""Forecasts each item's opening from a fit to all the others."""

import numpy as np
import polars as pl

from workbench.analyses.forecast.backtest import Backtest, upcoming_rows
from workbench.analyses.forecast.read import Launches
from workbench.stats.arrays import Flags, Floats
from workbench.stats.conformal import half_widths, held_in_pool
from workbench.stats.least_squares import fit_and_predict, leave_one_out

_MODELS = ("naive", "baseline", "search", "combined")
# A group needs this many more launches than it has traits.
_SPARE_ROWS = 6


def backtest_launches(launches: Launches, outcome: Floats, lead: int, level: float) -> Backtest | None:
    items, is_reported = launches.items, ~np.isnan(outcome)
    days = items["period"].to_physical().to_numpy()
    predicted, held, widths = ({model: np.full(items.height, np.nan) for model in _MODELS} for _ in range(3))
    for is_inside in _groups(items):
        # A trait that a whole group lacks, such as a predecessor's sales, is not asked of it.
        traits = [each for each in launches.traits.values() if not np.isnan(each[is_inside & is_reported]).all()]
        features = np.column_stack([*traits, launches.volumes[lead]])
        is_fitted, is_new = is_inside & is_reported & ~np.isnan(features).any(axis=1), is_inside & ~is_reported
        if is_fitted.sum() < features.shape[1] - 1 + _SPARE_ROWS:
            continue
        for model, columns in zip(
            _MODELS, (features[:, :0], features[:, :-1], features[:, -1:], features), strict=True
        ):
            predicted[model][is_fitted] = leave_one_out(columns[is_fitted], outcome[is_fitted])
            predicted[model][is_new] = fit_and_predict(columns[is_fitted], outcome[is_fitted], columns[is_new])
            errors = np.abs(predicted[model] - outcome)[is_fitted]
            held[model][is_fitted] = held_in_pool(errors, days[is_fitted], 1, level)
            widths[model][is_new] = half_widths(errors, level)
    is_tested = is_reported & ~np.isnan(predicted["combined"])
    if not is_tested.any():
        return None
    return Backtest(
        lead=lead,
        rows=items.filter(is_tested).drop("value"),
        steps=np.arange(is_tested.sum()),
        overlap=None,
        actual=outcome[is_tested],
        predicted=_among(predicted, is_tested),
        held=_among(held, is_tested),
        upcoming=upcoming_rows(
            items.filter(~is_reported), _among(predicted, ~is_reported), _among(widths, ~is_reported)
        ),
    )


def _groups(items: pl.DataFrame) -> list[Flags]:
    if "segment" not in items:
        return [np.ones(items.height, bool)]
    return [(items["segment"] == label).to_numpy() for label in items["segment"].unique()]


def _among(values: dict[str, Floats], kept: Flags) -> dict[str, Floats]:
    return {model: each[kept] for model, each in values.items()}
