"""The answer, in words and as a chart."""

from collections.abc import Mapping
from math import expm1

import polars as pl

from workbench.analyses.charts import Chart, Series

# A few life cycles only approximate how items differ, and what is left over can pass for an exponent up to this.
_SLACK = 0.1


def verdict(tables: Mapping[str, pl.DataFrame], origin: str) -> str:
    exponent = tables["estimates"].row(0, named=True)
    models = {row["model"]: row for row in tables["models"].rows(named=True)}
    both = models["both"]
    if exponent["lower"] > _SLACK and both["lower"] > 0:
        answer = "Popularity breeds popularity"
    elif exponent["upper"] < 2 * _SLACK:
        answer = "Popularity breeds little or no popularity"
    else:
        answer = "Popularity is not shown to breed popularity"
    top = tables["concentration"].filter(top_percent=10).row(0, named=True)
    return (
        f"{answer}: for items of the same fitness, life cycle and age, twice the adopters go with "
        f"{2 ** exponent['estimate']:.2f}× the new adopters (exponent {exponent['estimate']:.2f}, 95% interval "
        f"{exponent['lower']:.2f} to {exponent['upper']:.2f}). In the held-out period, using popularity changed the "
        f"chance given to the item chosen by {expm1(both['gain']):+.1%} ({expm1(both['lower']):+.1%} to "
        f"{expm1(both['upper']):+.1%}), against a model without it. Ignoring how items differ would put the "
        f"exponent at {models['popularity']['exponent']:.2f}. "
        f"The top tenth of items hold {top['observed']:.0%} of adoptions, "
        f"against {top['lower']:.0%} to {top['upper']:.0%} in replays of the fitted market. {origin}"
    )


def chart(tables: Mapping[str, pl.DataFrame]) -> Chart:
    rows = tables["concentration"]
    return Chart(
        "How concentrated the market is",
        "line",
        "percent of items, from the most popular",
        "share of adoptions",
        (
            Series("observed", rows["top_percent"], rows["observed"]),
            Series("fitted market", rows["top_percent"], rows["replayed"], rows["lower"], rows["upper"], "baseline"),
        ),
    )
