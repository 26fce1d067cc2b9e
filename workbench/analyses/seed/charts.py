"""The charts of `workbench seed`."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.seed.declaration import Options
from workbench.analyses.seed.read import Inputs


def draw_charts(tables: dict[str, pl.DataFrame], inputs: Inputs, options: Options) -> list[Chart]:
    """The ranks under each cost, and a single plan's curve and models."""
    ranks = [
        Chart(
            f"Mean rank under the {cost} cost (lower is better)",
            "bar",
            "policy",
            "mean rank",
            (Series("mean rank", rows["policy"], rows["mean_rank"]),),
            baseline=(len(inputs.policies) + 1) / 2,
            baseline_label="average",
        )
        for (cost,), rows in tables["policies"].group_by("cost", maintain_order=True)
    ]
    if not inputs.has_one_plan:
        return ranks
    plan = [
        Chart("Adopters against spend", "line", "spend", "adopters", _by_policy(tables["budget"], "spend")),
        Chart("The plan under each model", "bar", "model", "adopters", _by_policy(tables["models"], "model")),
    ]
    return plan + ranks if options.is_sized else ranks + plan


def _by_policy(rows: pl.DataFrame, x: str) -> tuple[Series, ...]:
    return tuple(
        Series(str(policy), group[x], group["adopters"], group["lower"], group["upper"])
        for (policy,), group in rows.group_by("policy", maintain_order=True)
    )
