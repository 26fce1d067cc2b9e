"""The folds, and the surprisals against chance."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.discover.verdict import Tables, largest_segments

_MOST_CHARTED = 3


def charts(tables: Tables) -> list[Chart]:
    drawn = []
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
                "multiple of all new items' rate",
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


def _folds(rows: pl.DataFrame, signal: str) -> Series:
    bounds = (rows["lower"], rows["upper"]) if signal == "discoverers" else ()
    return Series(signal.replace("_", " "), rows["earliest"], rows["fold"], *bounds)
