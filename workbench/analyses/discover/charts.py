"""The watchlist's hits, the folds, and the surprisals against chance."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.discover.verdict import Tables, largest_segments

_MOST_CHARTED = 3


def charts(tables: Tables) -> list[Chart]:
    """The watchlist's backtest, and two charts for each of the largest segments."""
    drawn = [_backtest(tables["backtest"])] if "backtest" in tables else []
    for name, own in largest_segments(tables, _MOST_CHARTED):
        where = "" if name is None else f" in {name}"
        predicting = own["signals"].filter("predicts")["signal"]
        shown = dict.fromkeys(["discoverers", "model", "pace", "explorers", *predicting])
        null = own["bootstrap"]
        drawn += [
            Chart(
                f"Success rate of flagged items{where}",
                "line",
                "first customers looked at",
                "multiple of all that got that far",
                tuple(_folds(own["validation"].filter(signal=signal), signal) for signal in shown),
                baseline=1,
                baseline_label="chance",
            ),
            Chart(
                f"The best early buyers{where}, against luck",
                "line",
                "rank",
                "surprisal (−ln of the chance)",
                (
                    Series("observed", null["rank"], null["surprisal"]),
                    Series("by chance", null["rank"], null["by_chance"], null["lower"], null["upper"], "baseline"),
                ),
                log_x=True,
            ),
        ]
    return drawn


def _backtest(rows: pl.DataFrame) -> Chart:
    totals = rows.group_by("cut_off").agg(pl.col("hits", "rival_hits", "promised").sum().round(6)).sort("cut_off")
    names = {"hits": "watchlist", "rival_hits": "sort by customers", "promised": "promised"}
    series = (Series(name, totals["cut_off"].cast(pl.String), totals[column]) for column, name in names.items())
    return Chart("Hits in earlier watchlists", "bar", "cut-off", "hits", tuple(series))


def _folds(rows: pl.DataFrame, signal: str) -> Series:
    bounds = (rows["lower"], rows["upper"]) if signal == "discoverers" else ()
    return Series(signal.replace("_", " "), rows["earliest"], rows["fold"], *bounds)
