"""The charts of a forecast."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.forecast.backtest import Backtest, Scale


def actual_and_predicted(backtest: Backtest, scale: Scale, series: str) -> Chart:
    """Over time. With items, the total of those tested in each period."""
    values = {"actual": backtest.actual} | {model: backtest.predicted[model] for model in _shown(backtest)}
    totals = _per_period(backtest, pl.DataFrame({name: scale.in_units(each) for name, each in values.items()}), "sum")
    label = series + (", all items" if backtest.rows["item_id"].n_unique() > 1 else "")
    return Chart("Actual against predicted", "line", "period", label, _lines(totals, "period"))


def actual_by_predicted(backtest: Backtest, scale: Scale, series: str) -> Chart:
    """A point for each forecast."""
    actual, is_log = scale.in_units(backtest.actual), scale.log_shift == 0
    points = [Series(_label(model), scale.in_units(backtest.predicted[model]), actual) for model in _shown(backtest)]
    ends = [actual.min(), actual.max()]
    perfect = Series("no error", ends, ends, style="baseline")
    return Chart(
        "Actual against predicted", "scatter", "predicted", series, (*points, perfect), log_x=is_log, log_y=is_log
    )


def error_over_time(backtest: Backtest, scale: Scale) -> Chart:
    """The moving RMSE, with search and without."""
    losses = _per_period(backtest, pl.DataFrame({model: backtest.losses[model] for model in _shown(backtest)}), "mean")
    span = max(losses.height // 8, 1)
    smooth = losses.with_columns(pl.exclude("period").rolling_mean(span).clip(0).sqrt()).drop_nulls()
    label = _error_label(scale) + (f", over the last {span} dates" if span > 1 else "")
    return Chart("Error over time", "line", "period", label, _lines(smooth, "period"))


def error_by_lead(backtests: Sequence[Backtest], scale: Scale, unit: str) -> Chart:
    """The fitted models' RMSE at each lead."""
    models = [model for model in backtests[0].predicted if "naive" not in model]
    errors = [
        {"lead": each.lead} | {model: float(np.sqrt(each.losses[model].mean())) for model in models}
        for each in backtests
    ]
    return Chart(
        "Accuracy by lead time", "line", f"{unit}s ahead", _error_label(scale), _lines(pl.DataFrame(errors), "lead")
    )


def _shown(backtest: Backtest) -> list[str]:
    return ["baseline", *(backtest.contenders[:1] or ["naive"])]


def _per_period(backtest: Backtest, values: pl.DataFrame, how: str) -> pl.DataFrame:
    groups = values.with_columns(backtest.rows["period"]).group_by("period")
    return (groups.sum() if how == "sum" else groups.mean()).sort("period")


def _lines(values: pl.DataFrame, x: str) -> tuple[Series, ...]:
    return tuple(
        Series(
            _label(name), values[x].to_list(), values[name].to_list(), style="baseline" if name == "baseline" else None
        )
        for name in values.drop(x).columns
    )


def _label(model: str) -> str:
    return model.replace("_", " ")


def _error_label(scale: Scale) -> str:
    return "RMSE" if scale.log_shift is None else "RMSE in logs"
