"""Forecasts each item's opening from a fit to all the others, or to the earlier ones."""

import numpy as np
import polars as pl

from workbench.analyses.forecast.backtest import Backtest, upcoming_rows
from workbench.analyses.forecast.read import Launches
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.conformal import half_widths, widths_in_pool
from workbench.stats.least_squares import fit_and_predict, leave_one_out
from workbench.stats.rolling import nested_fits, window_moments

_MODELS = ("naive", "baseline", "search", "combined")
# A group needs this many more launches than it has traits.
SPARE_ROWS = 6


def backtest_launches(
    launches: Launches, outcome: Floats, lead: int, levels: tuple[float, ...], *, in_order: bool = False
) -> Backtest | None:
    """None if no group has enough launches. `in_order` fits only on those that were out when a forecast was due."""
    items, is_reported = launches.items, ~np.isnan(outcome)
    days = items["period"].to_physical().to_numpy()
    predicted = {model: np.full(items.height, np.nan) for model in _MODELS}
    widths = {model: np.full((len(levels), items.height), np.nan) for model in _MODELS}
    for is_inside in _groups(items):
        # A trait that a whole group lacks, such as a predecessor's sales, is not asked of it.
        traits = [each for each in launches.traits.values() if not np.isnan(each[is_inside & is_reported]).all()]
        features = np.column_stack([*traits, launches.volumes[lead]])
        is_fitted, is_new = is_inside & is_reported & ~np.isnan(features).any(axis=1), is_inside & ~is_reported
        if is_fitted.sum() < features.shape[1] - 1 + SPARE_ROWS:
            continue
        for model, columns in zip(
            _MODELS, (features[:, :0], features[:, :-1], features[:, -1:], features), strict=True
        ):
            known = columns[is_fitted], outcome[is_fitted]
            fewest = features.shape[1] - 1 + SPARE_ROWS
            tested = _from_earlier(*known, days[is_fitted], lead, fewest) if in_order else leave_one_out(*known)
            predicted[model][is_fitted] = tested
            predicted[model][is_new] = fit_and_predict(*known, columns[is_new])
            errors = np.abs(predicted[model] - outcome)[is_fitted]
            widths[model][:, is_fitted] = widths_in_pool(errors, days[is_fitted], 1, levels)
            widths[model][:, is_new] = half_widths(errors, levels)[:, None]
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
        levels=levels,
        widths=_among(widths, is_tested),
        upcoming=upcoming_rows(
            items.filter(~is_reported), _among(predicted, ~is_reported), _among(widths, ~is_reported)
        ),
    )


def _from_earlier(features: Floats, outcome: Floats, days: Integers, lead: int, fewest: int) -> Floats:
    """Each launch's forecast from those released more than `lead` days before it, if there are `fewest` of them."""
    earlier = np.searchsorted(days, days - lead)
    columns = np.vstack([features.T, outcome])[:, None]
    forecasts = np.full(len(outcome), np.nan)
    if (is_tested := earlier >= fewest).any():
        moments = window_moments(columns, np.ones(columns.shape[1:], bool), earlier[is_tested] - 1, None)
        forecasts[is_tested] = nested_fits(moments, columns[..., is_tested], list(range(len(features.T))))[-1].forecast[
            0
        ]
    return forecasts


def _groups(items: pl.DataFrame) -> list[Flags]:
    if "segment" not in items:
        return [np.ones(items.height, bool)]
    return [(items["segment"] == label).to_numpy() for label in items["segment"].unique()]


def _among(values: dict[str, Floats], kept: Flags) -> dict[str, Floats]:
    return {model: each[..., kept] for model, each in values.items()}
