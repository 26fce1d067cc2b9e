"""Turns backtests into the tables that every forecast stores."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from workbench.analyses.forecast.backtest import Backtest, Scale
from workbench.stats.arrays import Flags, Floats, round_for_ranking


def score(backtests: Sequence[Backtest], scale: Scale) -> dict[str, pl.DataFrame]:
    models = [row for backtest in backtests for row in _models(backtest)]
    return {
        "models": pl.DataFrame(models, schema_overrides={"segment": pl.String}),
        "points": pl.concat((_points(backtest, scale) for backtest in backtests), how="diagonal"),
        "next": _next(backtests, scale),
    }


def score_items(backtest: Backtest) -> pl.DataFrame:
    model = next(iter(backtest.contenders), "baseline")
    losses = backtest.rows.with_columns(ours=backtest.losses[model], theirs=backtest.losses["baseline"])
    items = losses.group_by("item_id").agg(
        n=pl.len(), rmse=pl.col("ours").mean().sqrt(), baseline_rmse=pl.col("theirs").mean().sqrt()
    )
    relative = round_for_ranking((items["rmse"] / items["baseline_rmse"]).to_numpy())
    items = items.with_columns(lead=backtest.lead, model=pl.lit(model), relative_rmse=relative)
    return items.sort("relative_rmse", "item_id")


def coverage(held: Floats) -> float:
    return math.nan if np.isnan(held).all() else float(np.nanmean(held))


def _models(backtest: Backtest) -> Iterator[dict[str, Any]]:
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
                "coverage": coverage(backtest.held[model][kept]),
                "segment": segment,
            }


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
    """Of the models that each lead prefers, the one with the least error in its backtest is recommended."""

    def with_errors(backtest: Backtest) -> pl.DataFrame:
        errors = round_for_ranking(np.array([backtest.losses[model].mean() for model in backtest.preferred]))
        error = pl.col("model").replace_strict(backtest.preferred, errors, default=math.inf, return_dtype=pl.Float64)
        return backtest.upcoming.with_columns(lead=backtest.lead, error=error)

    rows = pl.concat(map(with_errors, backtests)).sort("period", "item_id", "error", "lead", "model")
    forecast, width = rows["forecast"].to_numpy(), rows["half_width"].to_numpy()
    ends = {"forecast": forecast, "lower": forecast - width, "upper": forecast + width}
    return (
        rows.with_columns(
            is_recommended=pl.struct("period", "item_id").is_first_distinct(),
            **{name: np.clip(scale.in_units(values), scale.lowest, scale.highest) for name, values in ends.items()},
        )
        .sort("is_recommended", descending=True, maintain_order=True)
        .drop("half_width", "error")
    )
