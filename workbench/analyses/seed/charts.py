"""The charts of `workbench seed`."""

from math import isnan
from typing import Any

import polars as pl

from workbench.analyses.charts import Chart, Series, Unit
from workbench.analyses.findings import Estimate
from workbench.analyses.seed.declaration import Options
from workbench.analyses.seed.read import Inputs
from workbench.analyses.seed.verdict import IN_WORDS, is_about_a_plan, is_told_by_added, map_caveat
from workbench.words import amount, counted, multiple, whole, whole_percent

_PLAN = "the plan"
_MOST_POLICIES = 8
_MODELS = {
    "threshold": "if people follow their thresholds",
    "logit": "if their thresholds are blurred",
    "cascade": "if each contact has one chance to persuade",
    "bass": "if some also adopt unprompted",
    "hazard": "as fitted to past adoption",
    "half_refuse": "if half of those approached refuse",
    "everyone_hears": "if everyone hears of it",
}


def draw_charts(tables: dict[str, pl.DataFrame], inputs: Inputs, options: Options) -> list[Chart]:
    """The plan against its rival, the policies under each cost, and a single plan's curve and models."""
    charts = [_policies(rows, options) for _, rows in tables["policies"].group_by("cost", maintain_order=True)]
    if is_about_a_plan(inputs):
        charts.insert(0, _plan(tables["summary"].row(0, named=True), inputs, options))
    if inputs.has_one_plan:
        summary = tables["summary"].row(0, named=True)
        charts += [
            _budget(tables["budget"], summary["seeds"], _label(is_told_by_added(summary, inputs))),
            _models(tables["models"], _label(True)),
        ]
    return charts


def _plan(summary: dict[str, Any], inputs: Inputs, options: Options) -> Chart:
    lead, rule = Estimate.of(summary, "lead", prefix="lead_"), IN_WORDS.get(summary["rival"])
    per_spend = not options.is_by_adopters(inputs.costs[0]) and summary["spend"] != summary["rival_spend"]
    is_clear = lead.against(1) == "helps" and (not inputs.fitted or inputs.fitted.fit.is_contagious)
    doubt = "" if is_clear else ": no clear lead"
    if rule and not isnan(lead.value) and (per_spend or map_caveat(inputs, options)):
        what = "adopters" + " per unit spent" * per_spend
        title = f"The plan brings {multiple(lead.value)} times as many {what} as the best simple rule{doubt}"
        bars = {_PLAN: lead, rule: Estimate(1)}
        return _bars(title, f"{what}, against that rule", bars, _PLAN, "times")
    anyway, is_net = summary["unseeded"], is_told_by_added(summary, inputs)
    ours = Estimate.of(summary, "added", prefix="added_")
    bars = {_PLAN: ours}
    title = f"The plan {'adds' if is_net else 'brings'} {counted(round(ours.value), 'adopter')}"
    if rule:
        bars[rule] = Estimate(summary["rival_adopters"] - anyway)
        title += f", and the best simple rule {whole(summary['rival_adopters'] - anyway)}{doubt}"
    return _bars(title, _label(is_net), bars, _PLAN)


def _label(is_net: bool) -> str:
    return "adopters added to those who would adopt anyway" if is_net else "adopters, with those approached"


def _policies(rows: pl.DataFrame, options: Options) -> Chart:
    cost, leader = rows.select("cost", "policy").row(0)
    best = rows.head(_MOST_POLICIES).sort("ratio_to_best", descending=True, nulls_last=True, maintain_order=True)
    bars = {IN_WORDS[policy]: Estimate(ratio) for policy, ratio in best.select("policy", "ratio_to_best").rows()}
    title = f"First of {counted(rows.height, 'way')} to choose people: {IN_WORDS[leader]}"
    if rows.height > 1:
        title += f". The next gets {whole_percent(rows['ratio_to_best'][1])} of the best result"
    what = "adopters" if options.is_by_adopters(cost) else "adopters per unit spent"
    priced = "" if cost == "unit" else f", with seeds priced by {cost}"
    return _bars(title, f"{what}, as a share of the best in each trial{priced}", bars, IN_WORDS[leader], "share")


def _bars(title: str, label: str, bars: dict[str, Estimate], highlight: str, unit: Unit = None) -> Chart:
    series = Series.of_estimates(label, list(bars), (each.numbers for each in bars.values()))
    return Chart(title, "bar", "", label, (series,), y_unit=unit, highlight=highlight)


def _budget(rows: pl.DataFrame, seeds: int, label: str) -> Chart:
    """The curve runs on past the plan's seeds, to its reserves."""
    own = rows.filter(pl.col("policy") == rows["policy"][0], pl.col("seeds") <= max(seeds, rows["seeds"][0]))
    half, last = own.row((own.height - 1) // 2, named=True), own.row(-1, named=True)
    title = f"A spend of {amount(last['spend'])} brings {counted(round(last['added']), 'adopter')}"
    title += f", and one of {amount(half['spend'])} brings {whole(half['added'])}" * (half["spend"] < last["spend"])
    return Chart(title, "line", "spend", label, _by_policy(rows, "spend"))


def _models(rows: pl.DataFrame, label: str) -> Chart:
    own = rows.filter(policy=rows["policy"][0])["added"].to_numpy()
    title = f"Under other assumptions, the plan adds from {whole(own.min())} to {whole(own.max())} adopters"
    series = _by_policy(rows.with_columns(pl.col("model").replace(_MODELS)), "model")
    return Chart(title, "bar", "", label, series)


def _by_policy(rows: pl.DataFrame, x: str) -> tuple[Series, ...]:
    """The first policy is the plan's."""
    return tuple(
        Series(
            IN_WORDS[policy] if number else _PLAN,
            group[x],
            group["added"],
            group["added_lower"],
            group["added_upper"],
            style="baseline" if number else None,
        )
        for number, ((policy,), group) in enumerate(rows.group_by("policy", maintain_order=True))
    )
