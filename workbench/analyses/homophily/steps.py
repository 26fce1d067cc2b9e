"""Checks the theorems on simulated networks, and sums them up."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Result
from workbench.analyses.homophily.declaration import Options
from workbench.analyses.homophily.simulation import simulate
from workbench.analyses.homophily.theory import COUNTS, GROUPS, Theory
from workbench.words import percent


def compute(theory: Theory, options: Options) -> Result:
    simulated, lower, upper = simulate(options)
    table = pl.DataFrame(
        {"group": GROUPS, "rate": np.array(theory.rates, float), "simulated": simulated, "lower": lower, "upper": upper}
    ).fill_nan(None)
    table = table.with_columns(
        lift=pl.col("rate") / theory.mean_rate,
        agrees=pl.col("rate").is_between(pl.col("lower") - 1e-12, pl.col("upper") + 1e-12),
    )
    tables = {"theory": table, "grid": theory.grid, "two_stage": theory.two_stage}
    return Result(_verdict(theory), tables, _charts(theory, table), notes=[_check(table)])


def _verdict(theory: Theory) -> str:
    lift, mean = theory.with_contact / theory.mean_rate, percent(theory.mean_rate)
    rate, two_stage_lift = theory.two_stage.filter(contacts=theory.contacts).select("rate", "lift").row(0)
    opening = "network data can help" if lift >= 1.05 else "adopters' contacts are little or no better to target"
    return (
        f"In theory, {opening}: someone with an adopting contact adopts at {percent(theory.with_contact)}, "
        f"{lift:.2f}× the average rate of {mean}. A campaign that goes on to {theory.contacts:g} contacts of each "
        f"adopter converts {percent(rate)}, {two_stage_lift:.2f}× the rate of one that does not."
    )


def _check(table: pl.DataFrame) -> str:
    checked = table.drop_nulls("agrees")
    if missed := checked.filter(~pl.col("agrees"))["group"].to_list():
        return (
            f"Simulated networks differ from the theory for {words.listed(missed)}. Chance does that in 1 run in 20, "
            "and so do networks that are small for their number of contacts: try more people."
        )
    if checked.height:
        rates = words.counted(checked.height, "rate")
        return f"Simulated networks agree with the theory wherever there is enough adoption to check ({rates})."
    return "Adoption is too rare for the simulated networks to check the theory."


def _charts(theory: Theory, table: pl.DataFrame) -> list[Chart]:
    skews = {skew: theory.grid.filter(skew=skew) for skew in (2, 4, 6, 8, 10)}
    grid = tuple(Series(f"keen block at {skew}%", rows["homophily"], rows["rate"]) for skew, rows in skews.items())
    counts = table.head(len(COUNTS))
    by_count = (
        Series("in theory", COUNTS, counts["rate"]),
        Series("simulated", COUNTS, counts["simulated"], counts["lower"], counts["upper"], style="points"),
    )
    stages = (Series("two stages", theory.two_stage["contacts"], theory.two_stage["rate"]),)
    rate, mean = "adoption rate", theory.mean_rate
    return [
        Chart("Adoption by adopting contacts", "line", "adopting contacts", rate, by_count, mean, "everyone"),
        Chart("A two-stage campaign", "line", "contacts per adopter", rate, stages, mean, "one stage"),
        Chart("With an adopting contact, over the paper's grid", "line", "homophily", rate, grid, 0.01, "everyone"),
    ]
