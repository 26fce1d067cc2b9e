"""The charts of a forecast: what is to come, and then how the methods did in the test."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series, period_name
from workbench.analyses.forecast.backtest import Backtest, Scale
from workbench.analyses.forecast.series_read import Panel
from workbench.analyses.forecast.verdict import Wording

_MOST_ITEMS = 6
_RECENT_PERIODS = 36


def series_forecast(panel: Panel, backtest: Backtest, forecasts: pl.DataFrame, series: str) -> list[Chart]:
    """The latest figures and the recommended forecasts. The title is about the same period as the verdict."""
    rows = forecasts.filter("is_recommended").sort("period", maintain_order=True)
    if rows.is_empty() or panel.item_ids.is_not_null().any():
        return item_forecasts(rows.filter(pl.col("period") == pl.col("period").min()), series)
    timeline = panel.timeline
    recent = np.arange(max(timeline.last + 1 - max(_RECENT_PERIODS, 3 * rows.height), 0), timeline.last + 1)
    reached = rows.filter(pl.col("period").is_in(backtest.upcoming["period"].implode()))
    coming = reached.row(-1, named=True) if reached.height else rows.row(0, named=True)
    lines = (
        Series("so far", timeline.starts(recent), panel.values[0, recent]),
        Series("forecast, with its interval", *rows.select("period", "forecast", "lower", "upper")),
    )
    title = f"Expect about {words.amount(coming['forecast'])} for {period_name(coming['period'], timeline.frequency)}"
    return [Chart(title, "line", "", series, lines)]


def item_forecasts(forecasts: pl.DataFrame, series: str) -> list[Chart]:
    """The items with the highest forecasts, if there are any."""
    rows = forecasts.filter("is_recommended").sort("forecast", descending=True, maintain_order=True)
    if rows.is_empty():
        return []
    item, value = rows.select("item_id", "forecast").row(0)
    title = f"{item} should lead, with about {words.amount(value)}"
    if rows.height == 1:
        title = f"Expect about {words.amount(value)} for {item}"
    bars = Series("forecast", *rows.head(_MOST_ITEMS).select("item_id", "forecast", "lower", "upper"))
    among = f": the top {_MOST_ITEMS} of {rows.height:,}" * (rows.height > _MOST_ITEMS)
    return [Chart(title, "bar", "", f"forecast of {series}{among}", (bars,))]


def climbers(forecasts: pl.DataFrame, unit: str) -> list[Chart]:
    """The items that should gain the most places on the next chart. The naive forecast is the last rank."""
    rows = forecasts.filter(pl.col("period") == pl.col("period").min())
    last = rows.filter(model="naive").group_by("item_id").agg(last=pl.min("forecast"))
    rows = rows.filter("is_recommended").join(last, "item_id", maintain_order="left")
    gains = {name: pl.col("last") - pl.col(name) for name in ("forecast", "upper", "lower")}
    rows = rows.with_columns(**gains).filter(pl.col("forecast") >= 0.5)
    if rows.is_empty():
        return []
    rows = rows.sort("forecast", descending=True, maintain_order=True).head(_MOST_ITEMS)
    item, before, gain = rows.select("item_id", "last", "forecast").row(0)
    title = f"{item} should climb the most, from place {before:.0f} to about {before - gain:.0f}"
    bars = Series("places gained", *rows.select("item_id", "forecast", "upper", "lower"))
    return [Chart(title, "bar", "", f"places gained by {period_name(rows['period'][0], unit)}", (bars,))]


def error_avoided(backtest: Backtest, wording: Wording) -> Chart:
    """1 − RMSE / the naive model's, so that the longest bar is the best."""
    ours, _ = _compared(backtest)
    models = [model for model in dict.fromkeys([ours, "baseline", "seasonal_naive"]) if model in backtest.predicted]
    ratios = {model: backtest.compare(model, "naive").ratio for model in models}
    models.sort(key=lambda model: np.nan_to_num(ratios[model], nan=np.inf))
    bars = Series("error avoided", list(map(wording.model, models)), [1 - ratios[model] for model in models])
    title = f"In the test, the model {_effect(ratios[ours])}"
    if backtest.contenders:
        title += f" with search, and {_effect(ratios['baseline'], 'it')} without"
    label = f"error avoided, against {wording.naive}"
    return Chart(title, "bar", "", label, (bars,), y_unit="share", highlight=wording.model(ours))


def actual_and_predicted(backtest: Backtest, scale: Scale, series: str) -> Chart:
    """Over time. With items, the total of those tested in each period."""
    values = {"actual": backtest.actual} | {name: backtest.predicted[model] for model, name in _names(backtest).items()}
    totals = _per_period(backtest, pl.DataFrame({name: scale.in_units(each) for name, each in values.items()}), "sum")
    label = series + (", all items" if backtest.rows["item_id"].n_unique() > 1 else "")
    return Chart(_typical_miss(backtest, scale), "line", "", label, _lines(totals))


def actual_by_predicted(backtest: Backtest, scale: Scale, series: str) -> Chart:
    """A point for each forecast."""
    actual, is_log = scale.in_units(backtest.actual), scale.log_shift == 0
    points = [
        Series(name, scale.in_units(backtest.predicted[model]), actual) for model, name in _names(backtest).items()
    ]
    ends = [actual.min(), actual.max()]
    drawn = (*points, Series("no error", ends, ends, style="baseline"))
    title = _typical_miss(backtest, scale)
    return Chart(title, "scatter", "forecast", f"actual {series}", drawn, log_x=is_log, log_y=is_log)


def error_over_time(backtest: Backtest, scale: Scale) -> Chart:
    """The moving RMSE, with search and without."""
    losses = pl.DataFrame({name: backtest.losses[model] for model, name in _names(backtest).items()})
    losses = _per_period(backtest, losses, "mean")
    span = max(losses.height // 8, 1)
    smooth = losses.with_columns(pl.exclude("period").rolling_mean(span).clip(0).sqrt()).drop_nulls()
    ours, theirs = (smooth[name].to_numpy() for name in _names(backtest).values())
    ahead = float((ours < theirs).mean())
    extent = "throughout" if ahead == 1 else f"for {words.share(ahead)} of"
    title = f"{_subject(backtest).capitalize()} kept the error lower {extent} the test"
    label = "error (RMSE" + " in logs" * (scale.log_shift is not None) + f", over the last {span} dates" * (span > 1)
    return Chart(title, "line", "", f"{label}): lower is better", _lines(smooth))


def gain_by_lead(backtests: Sequence[Backtest], unit: str) -> Chart:
    """The share of the rival's RMSE that is avoided at each lead."""
    gains = [each.gain if each.contenders else each.compare("baseline", "naive") for each in backtests]
    ends = [
        f"{words.counted(lead, unit)} ahead" if lead else f"for the current {unit}"
        for lead in (backtests[0].lead, backtests[-1].lead)
    ]
    title = (
        f"{ends[0].capitalize()}, {_subject(backtests[0])} {_effect(gains[0].ratio)}; "
        f"{ends[1]}, it {_effect(gains[-1].ratio, 'it')}"
    )
    avoided = ((1 - gain.ratio, 1 - gain.upper, 1 - gain.lower) for gain in gains)
    series = Series.of_estimates("error avoided", [each.lead for each in backtests], avoided)
    label = f"error avoided by {_subject(backtests[0])}"
    return Chart(title, "line", f"{unit}s ahead", label, (series,), 0, "no gain", y_unit="share")


def _compared(backtest: Backtest) -> tuple[str, str]:
    return next(iter(backtest.contenders), "baseline"), backtest.rival


def _names(backtest: Backtest) -> dict[str, str]:
    names = ("with search", "without search") if backtest.contenders else ("the model", "naive forecast")
    return dict(zip(_compared(backtest), names, strict=True))


def _subject(backtest: Backtest) -> str:
    return "search" if backtest.contenders else "the model"


def _effect(ratio: float, what: str = "the error") -> str:
    if np.isnan(ratio) or ratio == 1:
        return f"did not change {what}"
    size = abs(ratio - 1)
    return f"{'cut' if ratio < 1 else 'raised'} {what} by {size:,.{1 if size < 0.095 else 0}%}"


def _typical_miss(backtest: Backtest, scale: Scale) -> str:
    actual = scale.in_units(backtest.actual)
    ours, theirs = (
        words.amount(float(np.median(np.abs(scale.in_units(backtest.predicted[model]) - actual))))
        for model in _compared(backtest)
    )
    if backtest.contenders:
        return f"Half of past forecasts missed by under {ours} with search, and {theirs} without"
    return f"Half of past forecasts missed by under {ours}, and the naive ones by under {theirs}"


def _per_period(backtest: Backtest, values: pl.DataFrame, how: str) -> pl.DataFrame:
    groups = values.with_columns(backtest.rows["period"]).group_by("period")
    return (groups.sum() if how == "sum" else groups.mean()).sort("period")


def _lines(values: pl.DataFrame) -> tuple[Series, ...]:
    """The last column is the rival's."""
    names = values.drop("period").columns
    return tuple(
        Series(name, values["period"], values[name], style="baseline" if name == names[-1] else None) for name in names
    )
