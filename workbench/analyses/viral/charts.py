"""The charts of a `viral` run."""

from collections.abc import Mapping

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series, Unit
from workbench.analyses.viral.knowledge import AT_RANDOM, BY_EFFECT, BY_VALUE
from workbench.analyses.viral.verdict import PLANS
from workbench.words import amount, percent

_PROFIT = "added profit"


def charts(tables: Mapping[str, pl.DataFrame]) -> list[Chart]:
    """What each plan adds, and how that depends on self-reliance, the cost and knowledge of the network."""
    plans = tables["plans"].filter(pl.col("plan") != "none")
    found = [_plans(plans.head(3)), _by_self_reliance(tables["sensitivity"])]
    if plans.height > 3:
        found.append(_by_cost(plans))
    direct_lift, viral_lift = plans["lift"][1:3]

    def against_knowing_all(title: str, x_label: str, *series: Series, x_unit: Unit = None) -> Chart:
        ends = [min(series[0].x), max(series[0].x)]
        lines = (*series, Series(f"chosen {PLANS['direct']}", ends, [direct_lift] * 2, style="baseline"))
        return Chart(title, "line", x_label, _PROFIT, lines, viral_lift, "all ties known", x_unit=x_unit)

    if (known := tables.get("knowledge")) is not None:
        share, lift = known["known_edges", "lift"].row(int((known["known_edges"] > 0).arg_max() or 0))
        title = f"Knowing {percent(share)} of the ties adds {amount(lift)}, against {amount(viral_lift)} for all"
        series = Series(PLANS["viral"], known["known_edges"], known["lift"], known["lower"], known["upper"])
        found.append(against_knowing_all(title, "share of ties known", series, x_unit="share"))
    if (asked := tables.get("acquisition")) is not None:
        parts = {name: asked.filter(strategy=name) for name in (BY_VALUE, BY_EFFECT, AT_RANDOM)}
        each = (Series(name, part["asked"], part["lift"], part["lower"], part["upper"]) for name, part in parts.items())
        best = max(part["lift"][-1] for part in parts.values())
        title = f"Asking {words.people(asked['asked'][-1])} whom they trust adds {amount(best)} at best"
        found.append(against_knowing_all(title, "people asked", *each))
    return found


def _plans(plans: pl.DataFrame) -> Chart:
    # Where plans tie, the simplest comes first.
    ranked = plans.sort(pl.col("lift").round(7), descending=True, maintain_order=True)
    ours, rival = plans["lift"][2], max(plans["lift"][:2])
    title = f"Counting influence adds {amount(ours)} in profit, against {amount(rival)} at best without"
    series = Series(_PROFIT, [PLANS[name] for name in ranked["plan"]], ranked["lift"])
    return Chart(
        title if ours > 0 else "No plan pays",
        "bar",
        "how people are picked",
        _PROFIT,
        (series,),
        highlight=PLANS["viral"],
    )


def _by_self_reliance(rows: pl.DataFrame) -> Chart:
    series = [Series(label, rows["self_reliance"], rows[f"{name}_lift"]) for name, label in PLANS.items()]
    # This run's plan is often as good as the best, and a line would hide under that one's.
    series.append(Series("this run's plan", rows["self_reliance"], rows["chosen_lift"], style="points"))
    least, most = amount(min(rows["chosen_lift"])), amount(max(rows["chosen_lift"]))
    title = f"The plan adds {least if least == most else f'{least} to {most}'}, by how far people are swayed"
    return Chart(title, "line", "share of a decision that is one's own", _PROFIT, tuple(series), x_unit="share")


def _by_cost(plans: pl.DataFrame) -> Chart:
    plans = plans.sort("cost")
    costs = [f"{cost:g}" for cost in plans["cost"].unique(maintain_order=True)]
    series = tuple(Series(label, costs, plans.filter(plan=name)["lift"]) for name, label in PLANS.items())
    title = f"At a cost of {costs[-1]}, counting influence adds {amount(series[0].y[-1])}"
    return Chart(title, "bar", "cost", _PROFIT, series)
