"""The verdict and the charts."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.viral.declaration import Options
from workbench.analyses.viral.knowledge import AT_RANDOM, BY_EFFECT
from workbench.analyses.viral.market import highest_first
from workbench.stats.arrays import Floats
from workbench.stats.intervals import percentile_interval

Tables = Mapping[str, pl.DataFrame]
_RANKS_SHOWN = 500


def verdict(tables: Tables, options: Options, account: str, asking_gains: Floats | None) -> str:
    answer = f"{_comparison(tables['plans'], options)} {_sensitivity(tables['sensitivity'])}"
    sentences = [account]
    if "knowledge" in tables:
        least = tables["knowledge"].row(0, named=True)
        kept = "" if np.isnan(least["share_of_lift"]) else f", or {least['share_of_lift']:.0%} of the full lift"
        kept += "" if np.isnan(least["share_of_gain"]) else f" and {least['share_of_gain']:.0%} of the gain"
        sentences.append(
            f"Knowing {100 * least['known_edges']:g}% of the ties gives {_amount(least['lift'])} "
            f"({_amount(least['lower'])} to {_amount(least['upper'])}){kept}."
        )
    if asking_gains is not None:
        lower, upper = map(float, percentile_interval(asking_gains))
        outcome = "beats" if lower > 1e-9 else "loses to" if upper < -1e-9 else "does not reliably beat"
        sentences.append(
            f"From no known ties, asking {words.people(tables['acquisition']['asked'][-1])} by network effect "
            f"{outcome} asking at random: "
            f"a gain of {_amount(float(asking_gains.mean()))} ({_amount(lower)} to {_amount(upper)})."
        )
    return f"{answer}\n\n{' '.join(filter(None, sentences))}".strip()


def _comparison(plans: pl.DataFrame, options: Options) -> str:
    _, mass, direct, viral = plans.head(4).rows(named=True)
    opening = f"At a cost of {viral['cost']:g} per {'unit of effort' if options.continuous else 'person'}"
    opening += ", " if options.budget is None else f" and a budget of {options.budget:,g}, "
    if viral["people"] == 0:
        return opening + (
            "no marketing pays, even counting influence."
            if options.budget is None or options.budget >= viral["cost"]
            else "the plan is to market to nobody within this budget."
        )
    plan = f"viral marketing to {words.people(viral['people'])} lifts profit by {_amount(viral['lift'])}"
    rivals = f"direct marketing to {words.people(direct['people'])}" if direct["people"] else "direct marketing"
    if viral["lift"] - direct["lift"] <= 1e-3 * abs(viral["lift"]):
        return f"{opening}{plan}, and so does {rivals}: knowing the network adds next to nothing."
    return (
        f"{opening}{plan}, against {_amount(direct['lift'])} for {rivals}"
        f"{'' if direct['people'] else ', which finds nobody worth the cost,'} "
        f"and {_amount(mass['lift'])} for mass marketing."
    )


def _sensitivity(sensitivity: pl.DataFrame) -> str:
    gains = [
        f"{_amount(viral - direct)} at {'' if place else 'a self-reliance of '}{self_reliance:.3g}"
        for place, (self_reliance, direct, viral, _) in enumerate(sensitivity.rows())
    ]
    return (
        "This is a model's estimate, and rests on how much people decide for themselves: "
        f"the gain over direct marketing is {words.listed(gains)}."
    )


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 7) + 0.0:.3g}"


def charts(tables: Tables, network_values: Floats) -> list[Chart]:
    plans = tables["plans"].filter(pl.col("plan") != "none")
    costs = [f"{cost:g}" for cost in plans["cost"].unique(maintain_order=True)]
    by_plan = (Series(name, costs, plans.filter(plan=name)["lift"]) for name in ("viral", "direct", "mass"))
    top = network_values[highest_first(network_values, _RANKS_SHOWN)]
    by_rank = Series("network value", range(1, len(top) + 1), top)
    rates = tables["sensitivity"]
    names = {"viral_lift": "viral", "direct_lift": "direct", "chosen_lift": "this run's plan"}
    by_rate = (Series(name, rates["self_reliance"], rates[column]) for column, name in names.items())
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
        parts = {"by network effect": asked.filter(strategy=BY_EFFECT), "at random": asked.filter(strategy=AT_RANDOM)}
        each = (Series(name, part["asked"], part["lift"], part["lower"], part["upper"]) for name, part in parts.items())
        found.append(against_knowing_all("Lift from asking people whom they trust", "people asked", *each))
    return found
