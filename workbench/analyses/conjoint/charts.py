"""Charts of partworths and thresholds."""

import numpy as np
import polars as pl

from workbench.analyses.charts import Chart, Series

_MOST_DOTS = 600


def draw_charts(tables: dict[str, pl.DataFrame]) -> list[Chart]:
    """The population's partworths, and where there are thresholds, how they are spread."""
    population = tables["population"]
    means = Series("mean", population["parameter"], population["mean"], population["lower"], population["upper"])
    charts = [Chart("Partworths, with 95% intervals", "bar", "parameter", "utility", (means,), baseline=0)]
    if "mean_threshold" in tables["products"].columns:
        ranked = tables["products"]["product"]
        names = list(dict.fromkeys([ranked[0], ranked[len(ranked) // 2], ranked[-1]]))
        own = tables["thresholds"].filter(pl.col("product").is_in(names))
        own = own.join(tables["respondents"].select("respondent_id", "weight"), "respondent_id", maintain_order="left")
        charts += [_distributions(own, names), _stripe(own.filter(pl.col("product") == ranked[len(ranked) // 2]))]
    return charts


def _distributions(thresholds: pl.DataFrame, names: list[str]) -> Chart:
    signals, series = np.linspace(0, 1, 51), []
    for name in names:
        own = thresholds.filter(pl.col("product") == name).drop_nans("threshold").sort("threshold")
        below = np.append(0, own["weight"].cum_sum() / own["weight"].sum())
        series.append(Series(name, signals, below[np.searchsorted(own["threshold"].to_numpy(), signals, side="right")]))
    title = "Thresholds for the easiest, middle and hardest product"
    return Chart(title, "line", "share of friends who adopted", "share who would adopt", tuple(series))


def _stripe(thresholds: pl.DataFrame) -> Chart:
    """The susceptible lie between the lines R = 0 and R = γ."""
    dots = thresholds.sort("signal_weight", "resistance").gather_every(-(-thresholds.height // _MOST_DOTS))
    top = thresholds["signal_weight"].max()
    is_inside = pl.col("kind") == "susceptible"
    groups = {"susceptible": dots.filter(is_inside), "not susceptible": dots.filter(~is_inside)}
    series = [Series(name, rows["signal_weight"], rows["resistance"]) for name, rows in groups.items() if rows.height]
    series += [
        Series("above this, nobody adopts", (0, top), (0, top), style="baseline"),
        Series("below this, all adopt unprompted", (0, top), (0, 0), style="baseline"),
    ]
    title = f"Who is susceptible to {thresholds['product'][0]}"
    return Chart(title, "scatter", "weight given to friends", "resistance", tuple(series))
