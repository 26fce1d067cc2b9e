"""The charts of a trial's design and of its result."""

from dataclasses import replace
from math import nan

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series, Unit


def design_chart(control: str, usual: float, effect: float, *, is_rate: bool) -> Chart:
    """The usual outcome, and the least that the trial would tell from it."""
    spell, labels = words.percent if is_rate else words.amount, [f"expected in {control}", "the least it can detect"]
    title = f"The trial can detect a rise from {spell(usual)} to {spell(usual + effect)}"
    if is_rate and usual + effect > 1:
        title = "The trial is too small to detect any rise"
    series = Series("outcome", labels, [usual, min(usual + effect, 1) if is_rate else usual + effect])
    return Chart(title, "bar", "", _outcome(is_rate), (series,), y_unit=_unit(is_rate), highlight=labels[1])


def result_charts(tables: dict[str, pl.DataFrame], *, is_rate: bool, is_in_doubt: bool) -> list[Chart]:
    """The arms against the control, and what they added through contacts. A trial that failed a check is in doubt."""
    effects = tables["effects"].drop_nans("estimate").sort("estimate", descending=True, maintain_order=True)
    direct, spillover = effects.filter(effect="direct"), effects.filter(effect="spillover")
    control, usual = tables["arms"].select("arm", "mean").row(0)
    charts = [_arms(direct, control, usual, is_rate)] if direct.height else []
    charts += [_spillover(spillover, is_rate)] if spillover.height else []
    return [replace(chart, title=f"In doubt: {chart.title}") for chart in charts] if is_in_doubt else charts


def _arms(effects: pl.DataFrame, control: str, usual: float, is_rate: bool) -> Chart:
    """Each arm is the control's mean plus its effect, so that the gap and the whisker are the verdict's."""
    levels = [*(effects.select("estimate", "lower", "upper") + usual).rows(), (usual, nan, nan)]
    best, spell = effects.row(0, named=True), words.percent if is_rate else words.amount
    ours = f"{spell(usual + best['estimate'])} {'responded' if is_rate else 'per person'}"
    title = f"{ours} with {best['arm']}, against {spell(usual)} with {control}"
    title += ": chance could explain the gap" * bool(best["lower"] <= 0 <= best["upper"])
    label = f"{_outcome(is_rate)}, allowing for how the groups differed"
    series = Series.of_estimates("outcome", [*effects["arm"], control], levels)
    return Chart(title, "bar", "", label, (series,), y_unit=_unit(is_rate), highlight=best["arm"])


def _spillover(effects: pl.DataFrame, is_rate: bool) -> Chart:
    best = effects.row(0, named=True)
    size = f"{words.amount(100 * best['estimate'])} points" if is_rate else words.amount(best["estimate"])
    title = f"Through contacts, {best['arm']} adds {size} per person"
    title += ", which could be chance" * bool(best["lower"] <= 0 <= best["upper"])
    series = Series("effect", effects["arm"], effects["estimate"], effects["lower"], effects["upper"])
    label = "added by having all contacts in that arm, against none"
    return Chart(title, "bar", "", label, (series,), 0, y_unit=_unit(is_rate))


def _outcome(is_rate: bool) -> str:
    return "share who responded" if is_rate else "outcome per person"


def _unit(is_rate: bool) -> Unit:
    return "share" if is_rate else None
