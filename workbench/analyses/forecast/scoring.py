"""Turns backtests into the tables that every forecast stores."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from workbench.analyses.forecast.backtest import Backtest, Scale
from workbench.analyses.forecast.timeline import Timeline
from workbench.stats.arrays import Flags, Floats, round_for_ranking
from workbench.stats.conformal import weighted_interval_score


def score(backtests: Sequence[Backtest], scale: Scale, timeline: Timeline | None = None) -> dict[str, pl.DataFrame]:
    """The tables models, points, next and quantiles. Launches have no timeline."""
    upcoming = _next(backtests, scale)
    return {
        "models": score_models(backtests, scale),
        "points": pl.concat((_points(backtest, scale) for backtest in backtests), how="diagonal"),
        "next": upcoming.drop("modelled", "half_widths"),
        "quantiles": _quantiles(upcoming, backtests[0].levels, scale, timeline),
    }


def score_models(backtests: Sequence[Backtest], scale: Scale) -> pl.DataFrame:
    """Each model's accuracy at each lead."""
    models = [row for backtest in backtests for row in _models(backtest, scale)]
    return pl.DataFrame(models, schema_overrides={"segment": pl.String})


def score_items(backtest: Backtest) -> pl.DataFrame:
    """Each item's error with search, over the baseline's."""
    model = next(iter(backtest.contenders), "baseline")
    losses = backtest.rows.with_columns(ours=backtest.losses[model], theirs=backtest.losses["baseline"])
    items = losses.group_by("item_id").agg(
        n=pl.len(), rmse=pl.col("ours").mean().sqrt(), baseline_rmse=pl.col("theirs").mean().sqrt()
    )
    relative = round_for_ranking((items["rmse"] / items["baseline_rmse"]).to_numpy())
    items = items.with_columns(lead=backtest.lead, model=pl.lit(model), relative_rmse=relative)
    return items.sort("relative_rmse", "item_id")


def _models(backtest: Backtest, scale: Scale) -> Iterator[dict[str, Any]]:
    segments: dict[str | None, Flags] = {None: np.ones(len(backtest.actual), bool)}
    if "segment" in backtest.rows:
        labels = backtest.rows["segment"]
        segments |= {label: (labels == label).to_numpy() for label in labels.unique().sort()}
    for segment, is_inside in segments.items():
        for model, predicted in backtest.predicted.items():
            kept = is_inside & ~np.isnan(predicted)
            if not kept.any():
                continue
            losses, against_baseline = backtest.losses[model][kept], backtest.compare(model, among=kept)
            # The mean of all the others falls as an item's own outcome rises, which says nothing about accuracy.
            is_mean = backtest.overlap is None and np.array_equal(predicted[kept], backtest.predicted["naive"][kept])
            yield {
                "model": model,
                "lead": backtest.lead,
                "n": len(losses),
                "correlation": math.nan if is_mean else _correlation(predicted[kept], backtest.actual[kept]),
                "rmse": math.sqrt(losses.mean()),
                "mae": float(np.sqrt(losses).mean()),
                "relative_rmse": against_baseline.ratio,
                "p_value": math.nan if model == "baseline" else against_baseline.p_value,
                "relative_to_naive": backtest.compare(model, "naive", kept).ratio,
                "coverage": _mean(backtest.held(model, kept)),
                "segment": segment,
                "wis": _mean(_interval_scores(backtest, model, scale)[kept]),
            }


def _mean(values: Floats | Flags) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def _interval_scores(backtest: Backtest, model: str, scale: Scale) -> Floats:
    forecasts, widths = backtest.predicted[model], backtest.widths[model]
    bounds = (scale.lowest, scale.highest) if scale.log_shift is None else (-np.inf, np.inf)
    median, lower, upper = (np.clip(each, *bounds) for each in (forecasts, forecasts - widths, forecasts + widths))
    return weighted_interval_score(backtest.actual, median, lower, upper, backtest.levels)


def _correlation(one: Floats, other: Floats) -> float:
    if np.ptp(one) == 0 or np.ptp(other) == 0:
        return math.nan
    return float(((one - one.mean()) * (other - other.mean())).mean() / (one.std() * other.std()))


def _points(backtest: Backtest, scale: Scale) -> pl.DataFrame:
    values = {"actual": backtest.actual, **backtest.predicted}
    return backtest.rows.with_columns(
        lead=backtest.lead, **{name: scale.in_units(each) for name, each in values.items()}
    )


def _next(backtests: Sequence[Backtest], scale: Scale) -> pl.DataFrame:
    """Each period is recommended from the shortest lead that reaches it, and from the best model that has its data.

    Launches are forecast one by one, and have no path to keep to. Theirs is the best of any lead.
    """
    is_path = backtests[0].overlap is not None

    def ranked(backtest: Backtest) -> pl.DataFrame:
        models = backtests[0].preferred if is_path else backtest.preferred
        losses = [[each.losses[model].mean() for each in (backtests if is_path else [backtest])] for model in models]
        errors = round_for_ranking(np.exp(np.log(np.array(losses) + 1e-300).mean(axis=1)))
        error = pl.col("model").replace_strict(models, errors, default=math.inf, return_dtype=pl.Float64)
        if backtest.stand_in:
            error = pl.when(pl.col("model") == backtest.stand_in).then(-math.inf).otherwise(error)
        return backtest.upcoming.with_columns(lead=backtest.lead, error=error)

    order = ("lead", "error") if is_path else ("error", "lead")
    rows = pl.concat(map(ranked, backtests)).sort("period", "item_id", *order, "model")
    forecast, width = rows["forecast"].to_numpy(), rows["half_widths"].arr.first().to_numpy()
    return (
        rows.with_columns(
            is_recommended=pl.struct("period", "item_id").is_first_distinct(),
            is_rival=pl.col("model") == backtests[0].rival,
            modelled=forecast,
            forecast=scale.bounded(forecast),
            lower=scale.bounded(forecast - width),
            upper=scale.bounded(forecast + width),
        )
        .sort("is_recommended", descending=True, maintain_order=True)
        .drop("error")
    )


def _quantiles(
    upcoming: pl.DataFrame, levels: tuple[float, ...], scale: Scale, timeline: Timeline | None
) -> pl.DataFrame:
    rows = upcoming.filter("is_recommended")
    if rows.is_empty():
        return rows
    if timeline:
        numbers = timeline.numbers(rows["period"])
        # The run stands in the period that lies the longest lead before its furthest forecast.
        now = int(numbers.max()) - int(upcoming["lead"].to_numpy().max())
        last_days = timeline.starts(numbers + 1).dt.offset_by("-1d")
        rows = rows.with_columns(horizon=numbers - now, reference_date=timeline.start(now), last_day=last_days)
    else:
        made_on = pl.col("period") - pl.duration(days="lead")
        rows = rows.with_columns(horizon="lead", reference_date=made_on, last_day="period")
    forecast, widths = rows["modelled"].to_numpy(), rows["half_widths"].to_numpy().T
    ends = {0.5: forecast}
    for level, width in zip(levels, widths, strict=True):
        ends |= {round((1 - level) / 2, 10): forecast - width, round((1 + level) / 2, 10): forecast + width}
    labels = rows.select("item_id", "period", "horizon", "model", "reference_date", "last_day")
    parts = [labels.with_columns(quantile=chance, value=scale.bounded(values)) for chance, values in ends.items()]
    return pl.concat(parts).filter(pl.col("value").is_not_nan()).sort("period", "item_id", "quantile")
