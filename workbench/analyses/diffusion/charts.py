"""The charts of `workbench diffusion`."""

import polars as pl

from workbench.analyses.charts import Chart, Series


def charts(tables: dict[str, pl.DataFrame], period: str) -> list[Chart]:
    """The effects, the rates and the curve."""
    effects, rates = tables["effects"], tables["rates"].filter(measure="count")
    totals = tables["curve"].group_by("period", "is_forecast").agg(pl.sum("adopters"), pl.col("bass").fill_nan(0).sum())
    curve = totals.sort("period")
    past = curve.filter(~pl.col("is_forecast"))
    lines = [Series("adopters", past["period"], past["adopters"])]
    if curve["bass"].sum():
        lines.append(Series("Bass's curve and forecast", curve["period"], curve["bass"], style="baseline"))
    return [
        Chart(
            "The effect of contacts, as more is allowed for",
            "bar",
            "control",
            "log odds, all contacts against none",
            (Series("effect", effects["control"], effects["estimate"], effects["lower"], effects["upper"]),),
            baseline=0,
            baseline_label="no effect",
        ),
        Chart(
            "Adoption by exposure",
            "bar",
            "contacts who had adopted",
            f"chance of adopting in a {period}",
            (
                Series("seen", rates["exposure"], rates["rate"], rates["lower"], rates["upper"]),
                Series("from timing alone", rates["exposure"], rates["expected_rate"]),
            ),
        ),
        Chart(f"New adopters by {period}", "line", period, "adopters", tuple(lines)),
    ]
