"""The charts of `workbench homophily`."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.homophily.read import COUNTS, Theory


def draw_charts(theory: Theory, table: pl.DataFrame) -> list[Chart]:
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
