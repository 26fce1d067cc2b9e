"""The charts of `workbench diffusion`."""

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series, period_name
from workbench.analyses.diffusion.verdict import Effect
from workbench.analyses.findings import Estimate

_CONTROLS = {
    "raw": "as it first appears",
    "traits": "allowing for people's traits",
    "likeness": "among people who are alike",
}


def charts(tables: dict[str, pl.DataFrame], effect: Effect, period: str) -> list[Chart]:
    """The effects, the rates and the curve."""
    return [_effects(tables["effects"], effect), _rates(tables["rates"], period), _curve(tables["curve"], period)]


def _effects(effects: pl.DataFrame, effect: Effect) -> Chart:
    odds = [effect.odds_ratio(Estimate.of(row, "estimate")).numbers for row in effects.rows(named=True)]
    series = Series.of_estimates("odds", [_CONTROLS[control] for control in effects["control"]], odds)
    raw, alike = (words.multiple(effect.odds_ratio(each).value) for each in (effect.raw, effect.alike))
    if effect.conclusion == "helps":
        title = f"Even among people who are alike, the odds are {alike} times as high once contacts adopt"
    else:
        title = f"What looks like {raw} times the odds is {alike} times among people who are alike"
    label = "odds of adopting once contacts have, against none"
    return Chart(title, "bar", "", label, (series,), 1, "no effect", y_unit="times", highlight=_CONTROLS["likeness"])


def _rates(rates: pl.DataFrame, period: str) -> Chart:
    rates = rates.filter(measure="count")
    labels = [f"{count} contact{'' if count == '1' else 's'}" for count in rates["exposure"]]
    first, last = (words.percent(rates["rate"][at], -1) if rates["rate"][at] < 0.99 else "all" for at in (0, -1))
    return Chart(
        f"In a {period}, {last} adopt where {labels[-1]} had, and {first} where {labels[0]} had",
        "bar",
        "contacts who had adopted",
        f"chance of adopting in a {period}",
        (
            Series("seen", labels, rates["rate"], rates["lower"], rates["upper"]),
            Series("expected from timing alone", labels, rates["expected_rate"], style="baseline"),
        ),
        y_unit="share",
    )


def _curve(curve: pl.DataFrame, period: str) -> Chart:
    totals = curve.group_by("period", "is_forecast").agg(pl.sum("adopters"), pl.col("bass").fill_nan(0).sum())
    totals = totals.sort("period")
    past = totals.filter(~pl.col("is_forecast"))
    lines = [Series("new adopters", past["period"], past["adopters"])]
    if totals["bass"].sum():
        lines.append(Series("Bass's curve and its forecast", totals["period"], totals["bass"], style="baseline"))
    peak = past.row(past["adopters"].arg_max() or 0, named=True)
    title = f"New adopters peaked at {peak['adopters']:,}, for {period_name(peak['period'], period)}"
    return Chart(title, "line", "", f"new adopters in a {period}", tuple(lines))
