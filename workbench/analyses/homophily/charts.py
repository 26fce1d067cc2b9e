"""The charts of `workbench homophily`."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.homophily.read import COUNTS, Theory
from workbench.words import percent

_RATE = "share who adopt"


def draw_charts(theory: Theory, table: pl.DataFrame) -> list[Chart]:
    """The verdict's two rates, then the rate by adopting contacts, two stages, and the paper's grid."""
    skews = {skew: theory.grid.filter(skew=skew) for skew in (2, 4, 6, 8, 10)}
    grid = tuple(Series(f"keen block at {skew}%", rows["homophily"], rows["rate"]) for skew, rows in skews.items())
    counts = table.head(len(COUNTS))
    by_count = (
        Series("in theory", COUNTS, counts["rate"]),
        Series("simulated", COUNTS, counts["simulated"], counts["lower"], counts["upper"], style="points"),
    )
    stages = (Series("two stages", theory.two_stage["contacts"], theory.two_stage["rate"]),)
    mean, exposed = theory.mean_rate, "with an adopting contact"
    bars = sorted([(exposed, theory.with_contact), ("everyone", mean)], key=lambda bar: -bar[1])
    title = f"With an adopting contact {percent(theory.with_contact)} adopt, against {percent(mean)} of everyone"
    groups, shares = zip(*bars, strict=True)
    first = Chart(title, "bar", "who", _RATE, (Series(_RATE, groups, shares),), y_unit="share", highlight=exposed)

    def line(title: str, x_label: str, series: tuple[Series, ...], level: float, label: str) -> Chart:
        return Chart(title, "line", x_label, _RATE, series, level, label, y_unit="share")

    rates, contacts = counts["rate"].drop_nulls(), theory.two_stage.row(-1, named=True)
    return [
        first,
        line(
            f"By their adopting contacts, from {percent(min(rates))} to {percent(max(rates))} of people adopt",
            "adopting contacts",
            by_count,
            mean,
            "everyone",
        ),
        line(
            f"Going on to {contacts['contacts']:g} contacts of each adopter wins {percent(contacts['rate'])}",
            "contacts per adopter",
            stages,
            mean,
            "one stage",
        ),
        line(
            "The more that like knows like, the more an adopting contact tells",
            "share of contacts within one's own block",
            grid,
            0.01,
            "everyone",
        ),
    ]
