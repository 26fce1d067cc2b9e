"""Checks the theorems on simulated networks, and sums them up."""

import numpy as np
import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.homophily.charts import draw_charts
from workbench.analyses.homophily.declaration import Options
from workbench.analyses.homophily.read import GROUPS, Theory
from workbench.analyses.homophily.simulation import simulate
from workbench.analyses.homophily.verdict import agreement, verdict


def compute(theory: Theory, options: Options) -> Result:
    """The theorems' rates, beside those of simulated networks."""
    simulated, lower, upper = simulate(options)
    table = pl.DataFrame(
        {"group": GROUPS, "rate": np.array(theory.rates, float), "simulated": simulated, "lower": lower, "upper": upper}
    ).fill_nan(None)
    table = table.with_columns(
        lift=pl.col("rate") / theory.mean_rate,
        agrees=pl.col("rate").is_between(pl.col("lower") - 1e-12, pl.col("upper") + 1e-12),
    )
    tables = {"theory": table, "grid": theory.grid, "two_stage": theory.two_stage}
    said, findings = verdict(theory)
    notes = [*said.left_over, agreement(table)]
    return Result(said.answer, findings, tables, draw_charts(theory, table), notes=notes, advice=said.advice)
