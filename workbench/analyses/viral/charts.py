"""The charts of a `viral` run."""

from collections.abc import Mapping

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.viral.knowledge import AT_RANDOM, BY_EFFECT, BY_VALUE
from workbench.analyses.viral.market import highest_first
from workbench.stats.arrays import Floats

_RANKS_SHOWN = 500


def charts(tables: Mapping[str, pl.DataFrame], network_values: Floats) -> list[Chart]:
    """The lifts by cost, self-reliance and knowledge of the network, and the highest network values."""
    plans = tables["plans"].filter(pl.col("plan") != "none")
    costs = [f"{cost:g}" for cost in plans["cost"].unique(maintain_order=True)]
    by_plan = (Series(name, costs, plans.filter(plan=name)["lift"]) for name in ("viral", "direct", "mass"))
    top = network_values[highest_first(network_values, _RANKS_SHOWN)]
    by_rank = Series("network value", range(1, len(top) + 1), top)
    rates = tables["sensitivity"]
    names = {"viral_lift": "viral", "direct_lift": "direct", "mass_lift": "mass", "chosen_lift": "this run's plan"}
    # This run's plan is often as good as the best, and a line would hide under that one's.
    by_rate = (
        Series(name, rates["self_reliance"], rates[column], style="points" if column == "chosen_lift" else None)
        for column, name in names.items()
    )
    found = [
        Chart("Lift by plan and cost", "bar", "cost", "lift in profit", tuple(by_plan)),
        Chart("The highest network values", "line", "rank", "network value", (by_rank,)),
        Chart("Lift by self-reliance", "line", "self-reliance", "lift in profit", tuple(by_rate)),
    ]
    direct_lift, viral_lift = plans["lift"][1:3]

    def against_knowing_all(title: str, x_label: str, *series: Series) -> Chart:
        ends = [min(series[0].x), max(series[0].x)]
        direct = Series("direct marketing", ends, [direct_lift] * 2, style="baseline")
        return Chart(title, "line", x_label, "lift in profit", (*series, direct), viral_lift, "all ties known")

    if (known := tables.get("knowledge")) is not None:
        series = Series("viral", known["known_edges"], known["lift"], known["lower"], known["upper"])
        found.append(against_knowing_all("Lift by knowledge of the network", "share of ties known", series))
    if (asked := tables.get("acquisition")) is not None:
        parts = {name: asked.filter(strategy=name) for name in (BY_VALUE, BY_EFFECT, AT_RANDOM)}
        each = (Series(name, part["asked"], part["lift"], part["lower"], part["upper"]) for name, part in parts.items())
        found.append(against_knowing_all("Lift from asking people whom they trust", "people asked", *each))
    return found
