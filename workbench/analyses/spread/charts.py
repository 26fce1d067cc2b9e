"""The chart of `workbench spread`."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.words import whole


def adopters_by_step(tables: dict[str, pl.DataFrame], *, has_total: bool) -> Chart:
    """The mean curve, against where it ends from random people. A partial map of people gives no total to quote."""
    curve, summary = tables["curve"], tables["summary"].row(0, named=True)
    band = (curve["lower"], curve["upper"]) if summary["runs"] > 1 else (None, None)
    ours, theirs = whole(curve["mean"][-1]), whole(summary["random_adopters"])
    title = f"Adoption ends at {ours} from these people, and at {theirs} from random ones"
    title += f". With nobody approached, it ends at {whole(summary['unseeded'])}" * (summary["unseeded"] >= 0.5)
    return Chart(
        title if has_total else f"On this partial map, a{title[1:]}",
        "line",
        "steps of word of mouth",
        "adopters so far",
        (Series("from these people", curve["step"], curve["mean"], *band),),
        baseline=summary["random_adopters"],
        baseline_label="where it ends from random people",
    )
