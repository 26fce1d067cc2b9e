"""The verdict and findings: what one product's plan should bring, or which policy leads over many trials."""

from math import isnan
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.seed.declaration import SEARCHED, Options
from workbench.analyses.seed.read import Inputs
from workbench.analyses.spreading_assumptions import NO_CONTAGION, assumed, partial_map, within_limit
from workbench.data.fitted_hazards import FittedHazard
from workbench.words import amount, multiple, whole

Tables = dict[str, pl.DataFrame]
Row = dict[str, Any]

IN_WORDS = {
    "optimised": "the optimised plan",
    "optimised_cluster": "the optimised cluster",
    "top_degree": "the best connected",
    "degree_discount": "the best connected, spaced apart",
    "top_susceptibility": "those with most easily swayed contacts",
    "top_pagerank": "those with the highest PageRank",
    "nominated": "random people's contacts",
    "scattered": "random people",
    "degree": "a cluster around the best-connected person",
    "betweenness": "a cluster around the main go-between",
    "closeness": "a cluster around the person closest to everyone",
    "collective_influence": "a cluster around the person with the most second-hand reach",
    "uncalibrated_cc": "a cluster around the most central person for a typical product",
    "calibrated_cc": "a cluster around the most central person for this product",
    "low_threshold": "a cluster around the readiest adopter",
    "susceptibility": "a cluster around the person with the most easily swayed contacts",
    "random": "a cluster around a random person",
    "none": "nobody",
}
_PRICED = {
    "unit": "With all seeds priced alike",
    "degree": "With seeds priced by their contacts",
    "resistance": "With seeds priced by their resistance",
}


def is_about_a_plan(inputs: Inputs) -> bool:
    """Whether the answer is one product's plan, rather than a comparison of policies."""
    return inputs.makes_plans and len(inputs.products) == 1


def map_caveat(inputs: Inputs, options: Options) -> str | None:
    """What to say of a partial map of real people. A fit has measured adoption on that very map."""
    is_assumed = options.is_about_real_people and not inputs.fitted
    return partial_map([each.ties for each in inputs.networks]) if is_assumed else None


def verdict(tables: Tables, inputs: Inputs, options: Options) -> tuple[str, list[str]]:
    """The verdict, and the sentences that it has no room for."""
    partial = map_caveat(inputs, options)
    said, *further = (_comparison(tables, cost, inputs, options, has_total=not partial) for cost in inputs.costs)
    wanted = [assumed(inputs.study, inputs.reliability, options)]
    if is_about_a_plan(inputs):
        summary = tables["summary"].row(0, named=True)
        if inputs.fitted:
            said = _fitted_plan(summary, inputs.fitted, has_price=inputs.costs[0] != "unit" or options.base_cost > 0)
        else:
            said = _plan(summary, inputs, options, has_total=not partial)
        matching = summary["random_seeds"]
        wanted.append(f"{words.counted(matching, 'random seed')} would match it." if matching else "Seeds add nothing.")
    elif further:
        wanted.insert(0, further.pop(0))
    warnings = inputs.study.warnings if inputs.study else ()
    said, left = within_limit([said, *filter(None, [partial]), *warnings], wanted)
    return said, [*left, *further]


def _plan(summary: Row, inputs: Inputs, options: Options, *, has_total: bool) -> str:
    spend = "" if inputs.costs[0] == "unit" and not options.base_cost else f" {price(summary['spend'])}"
    product = inputs.products[0]
    about = f" for {inputs.study.description(product)}" if inputs.study and product else ""
    where = f"in {inputs.parts[0].network.name}" if len(inputs.parts) == 1 else f"in {len(inputs.parts):,} networks"
    opening = (
        f"Seeding {words.people(summary['seeds'])}{about} {where}{_allowance(inputs, options)}{spend} should bring"
    )
    unit = " adopter" if round(summary["adopters"]) == 1 else " adopters"
    adopters = Estimate.of(summary, "adopters", "range of runs").spelled(whole, unit, is_first=True)
    if summary["rival"] is None:
        return f"{opening} {adopters if has_total else 'adopters'}."
    rule, lead = IN_WORDS[summary["rival"]], _lead(summary)
    if isnan(lead.value):
        theirs = f"{whole(summary['rival_adopters'])} {price(summary['rival_spend'])}"
        return f"{opening} {adopters}, against {theirs} by {rule}." if has_total else f"{opening} adopters."
    times = lead.spelled(multiple, "×", is_first=not has_total, null=1)
    per_spend = _per_spend(summary["spend"], summary["rival_spend"], inputs.costs[0], options)
    if not has_total:
        doubt = "" if lead.against(1) == "helps" else ", which is not shown to help"
        return f"{opening} {times} as many adopters{per_spend} as {rule}{doubt}."
    if summary["policy"] == summary["rival"]:
        return f"{opening} {adopters}. The search is not shown to help, so they are simply {rule}."
    if lead.against(1) == "helps":
        return f"{opening} {adopters}, {times} as many{per_spend} as {rule}."
    return f"{opening} {adopters}. Planning is not shown to help: {times} as many{per_spend} as {rule}."


def _fitted_plan(summary: Row, fitted: FittedHazard, *, has_price: bool) -> str:
    """Many would adopt anyway, so a plan on a fit is told by what it adds."""
    ours, theirs = (f" {price(summary[name] or 0)}" * has_price for name in ("spend", "rival_spend"))
    added = _added(summary).spelled(whole, " adopters", is_first=True)
    said = (
        f"Seeding {words.people(summary['seeds'])} for {fitted.subject}{ours} should add {added} in {fitted.duration}"
    )
    if not fitted.fit.is_contagious:
        return f"{said}, seeds included. {NO_CONTAGION}"
    if summary["rival"] is None:
        return f"{said}, seeds included."
    rule = IN_WORDS[summary["rival"]]
    if summary["policy"] == summary["rival"]:
        return f"{said}. The search is not shown to help, so they are simply {rule}."
    doubt = "" if _lead(summary).against(1) == "helps" else " Planning is not shown to help."
    return f"{said}, against {whole(summary['rival_adopters'] - summary['unseeded'])}{theirs} by {rule}.{doubt}"


def _added(summary: Row) -> Estimate:
    return Estimate.of(summary, "added", "range of runs", prefix="added_")


def _allowance(inputs: Inputs, options: Options) -> str:
    """Says that a count or a budget holds for each network."""
    if len(inputs.networks) == 1 or not options.is_sized:
        return ""
    each = f"{options.count:,}" if options.budget is None else f"a budget of {amount(options.budget)}"
    return f" ({each} per network)"


def _comparison(tables: Tables, cost: str, inputs: Inputs, options: Options, *, has_total: bool) -> str:
    policies = {row["policy"]: row for row in tables["policies"].filter(cost=cost).rows(named=True)}
    ours, scale = next(iter(policies.values())), _scale(inputs, options)
    opening = f"{_PRICED.get(cost, f'With seeds priced by {cost}')}, {'' if ours['policy'] in SEARCHED else 'seeding '}"
    opening += f"{IN_WORDS[ours['policy']]} ranks first"
    if has_total:
        opening += f" with {whole(scale * ours['adopters'])} adopters"
        opening += f" in {scale:,} networks" if scale > 1 else " per network" * (len(inputs.networks) > 1)
        opening += _allowance(inputs, options)
        opening += "" if cost == "unit" and not options.base_cost else f" {price(scale * ours['spend'])}"
    leads = tables["leads"].filter(cost=cost).rows(named=True)
    if not leads:
        return f"{opening}."
    rival, lead = policies[leads[0]["rival"]], _lead(leads[0])
    rule = IN_WORDS[rival["policy"]]
    if isnan(lead.value):
        theirs = f"{whole(scale * rival['adopters'])} {price(scale * rival['spend'])} by " * has_total
        return f"{opening}, against {theirs}{rule}."
    times = lead.spelled(multiple, "×", is_first=True, null=1)
    doubt = "" if lead.against(1) == "helps" else "but is not shown to help: "
    return f"{opening}, {doubt}{times} as many{_per_spend(ours['spend'], rival['spend'], cost, options)} as {rule}."


def _scale(inputs: Inputs, options: Options) -> int:
    """What turns a mean over trials into a total over real people's networks."""
    return len(inputs.networks) if options.is_about_real_people else 1


def _per_spend(ours: float, theirs: float, cost: str, options: Options) -> str:
    return "" if options.is_by_adopters(cost) or ours == theirs else " per unit spent"


def _lead(row: Row) -> Estimate:
    """From a row of `leads`, which has a confidence interval, or else of `summary`."""
    return Estimate.of(row, "lead", "confidence interval" if "cost" in row else "range of runs", prefix="lead_")


def price(spend: float) -> str:
    """`for a spend of 12`."""
    return f"for a spend of {amount(spend)}" if spend else "at no cost"


def findings(tables: Tables, inputs: Inputs, options: Options) -> list[Finding]:
    """The lead over the best simple rule, where one was compared, and then the adopters and what to set them beside."""
    if is_about_a_plan(inputs):
        ours = tables["summary"].row(0, named=True)
        leads = [ours] if ours["rival"] else []
        adopters, unseeded = Estimate.of(ours, "adopters", "range of runs"), [ours["unseeded"]]
        matching = [Estimate(ours["random_seeds"]).finding("random_seeds", "simulated")]
        if inputs.fitted:
            matching.insert(0, _added(ours).finding("added_adopters", "simulated", "no seeds"))
    else:
        ours, scale = tables["policies"].row(0, named=True), _scale(inputs, options)
        leads, matching = tables["leads"].filter(cost=ours["cost"]).rows(named=True), []
        # The range is of single trials, and says nothing of their total.
        adopters = Estimate.of(ours, "adopters", "range of runs") if scale == 1 else Estimate(scale * ours["adopters"])
        unseeded = [scale * each for each in tables["policies"].filter(cost=ours["cost"], policy="none")["adopters"]]
    totals = [
        adopters.finding("adopters", "simulated"),
        *(Estimate(each).finding("unseeded_adopters", "simulated") for each in unseeded),
    ]
    may_matter = not inputs.fitted or inputs.fitted.fit.is_contagious
    return [
        *(
            _lead(row).finding("lead", "simulated", row["rival"], _lead(row).against(1) if may_matter else "not_shown")
            for row in leads
        ),
        *([] if map_caveat(inputs, options) else totals),
        *matching,
    ]
