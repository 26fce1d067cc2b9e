"""The verdict and findings: what one product's plan should bring, or which policy leads over many trials."""

from dataclasses import replace
from math import isnan
from typing import Any, NamedTuple

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.seed.declaration import SEARCHED, Options
from workbench.analyses.seed.read import Inputs
from workbench.analyses.spreading_assumptions import (
    NO_CONTAGION,
    adopting_anyway,
    advice_in_doubt,
    assumed,
    partial_map,
    provisos,
)
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.words import amount, multiple, whole

Tables = dict[str, pl.DataFrame]
Row = dict[str, Any]

IN_WORDS = {
    "optimised": "the optimised plan",
    "optimised_cluster": "the optimised cluster",
    "top_degree": "the best connected",
    "degree_discount": "well-connected people who are far apart",
    "top_susceptibility": "those with the most easily swayed contacts",
    "least_likely": "those least likely to adopt anyway",
    "top_pagerank": "the most central people",
    "nominated": "random people's contacts",
    "scattered": "random people",
    "degree": "a cluster around the best-connected person",
    "betweenness": "a cluster around the main go-between",
    "closeness": "a cluster closest to everyone",
    "collective_influence": "a cluster with the most second-hand reach",
    "uncalibrated_cc": "a cluster that is central for a typical product",
    "calibrated_cc": "a cluster that is central for this product",
    "low_threshold": "a cluster around the readiest adopter",
    "susceptibility": "a cluster with the most easily swayed contacts",
    "random": "a cluster around a random person",
    "none": "nobody",
}
_PRICED = {
    "unit": "Where everyone costs the same",
    "degree": "Where the well connected cost more",
    "resistance": "Where the reluctant cost more",
}
_CONFIRM = "and confirm with a trial."


def is_about_a_plan(inputs: Inputs) -> bool:
    """Whether the answer is one product's plan, rather than a comparison of policies."""
    return inputs.makes_plans and len(inputs.products) == 1


def is_told_by_added(row: Row, inputs: Inputs) -> bool:
    """Whether some would adopt anyway, so that a row's figure is what it adds, and not its adopters."""
    return inputs.fitted is not None or bool(row["added"] < row["adopters"])


def map_caveat(inputs: Inputs, options: Options) -> str | None:
    """What to say of a partial map of real people. A fit has measured adoption on that very map."""
    is_assumed = options.is_about_real_people and not inputs.fitted
    return partial_map(inputs.unasked, sum(each.ties.size for each in inputs.networks)) if is_assumed else None


def verdict(tables: Tables, inputs: Inputs, options: Options) -> Verdict:
    """What the plan should bring, or which policy leads, against the best simple rule."""
    partial = map_caveat(inputs, options)
    by_cost = [_comparison(tables, cost, inputs, options, has_total=not partial) for cost in inputs.costs]
    if is_about_a_plan(inputs):
        summary = tables["summary"].row(0, named=True)
        said = _plan(summary, inputs, options, has_total=not partial)
    else:
        said = by_cost[0]
    warnings = inputs.study.warnings if inputs.study else ()
    advice = advice_in_doubt(inputs.study, inputs.fitted, is_partial=bool(partial)) or said.advice
    fitting = within_limit([said.opening, *warnings, said.comparison, said.anyway, partial], advice)
    further = [" ".join([each.opening[0], *each.comparison[:1]]) for each in by_cost[1:]]
    return replace(
        fitting, left_over=[*fitting.left_over, assumed(inputs.study, inputs.reliability, options), *further]
    )


class _Said(NamedTuple):
    # Each in its wordings, the fullest first.
    opening: tuple[str, ...]
    comparison: tuple[str, ...]
    advice: str
    # Those who would adopt with no seeds, if any would.
    anyway: str = ""


def _plan(summary: Row, inputs: Inputs, options: Options, *, has_total: bool) -> _Said:
    fitted, lead, is_net = inputs.fitted, _lead(summary), has_total and is_told_by_added(summary, inputs)
    has_price = inputs.costs[0] != "unit" or options.base_cost > 0
    where = words.named(inputs.parts[0].network.name) if len(inputs.parts) == 1 else f"{len(inputs.parts):,} networks"
    plan = f"{words.people(summary['seeds'])} in {where}{_allowance(inputs, options)}"
    plan += f" {price(summary['spend'])}" * has_price
    product, anyway = inputs.products[0], ""
    about = f" for {words.named(inputs.study.description(product))}" if inputs.study and product else ""
    if fitted:
        added = _added(summary)
        opening = (
            f"Approaching {plan} should add {_adopters(added)} for {fitted.subject} in {fitted.duration}, "
            f"themselves included{provisos(added, options)}."
        )
    elif has_total:
        added, verb = _added(summary), "add" if is_net else "bring"
        opening = f"Approaching {plan} should {verb} {_adopters(added)}{about}{provisos(added, options)}."
        anyway = adopting_anyway(summary["unseeded"])
    else:
        opening = f"The simulated plan{about} approaches {plan}."

    advice = f"Approach those in the plan, {_CONFIRM}"
    comparison: tuple[str, ...] = ()
    if fitted and not fitted.fit.is_contagious:
        return _Said((opening,), (NO_CONTAGION,), advice)
    if summary["rival"] and summary["policy"] == summary["rival"]:
        comparison = _for_each_name(summary["rival"], "No plan was shown to beat {rule}, so that is the plan.")
    elif summary["rival"]:
        theirs = summary["rival_adopters"] - summary["unseeded"]
        if is_net and not isnan(lead.value):
            outcome = {"helps": "clearly beats", "not_shown": "does not clearly beat", "hurts": "falls short of"}
            spend = f" {price(summary['rival_spend'])}" * has_price
            template = f"That {outcome[lead.against(1)]} the {whole(theirs)} from {{rule}}{spend}."
        else:
            per_spend = _per_spend(summary["spend"], summary["rival_spend"], inputs.costs[0], options)
            template = _against(lead, per_spend, theirs, summary["rival_spend"], has_total=has_total)
        comparison = (*_for_each_name(summary["rival"], template), *_in_brief(lead))
        advice = _choice(lead, "Approach those in the plan")
    if not summary["random_seeds"]:
        advice = "Do not pay for this plan: it adds nobody."
    return _Said((opening,), comparison, advice, anyway)


def _adopters(estimate: Estimate) -> str:
    return estimate.spelled(whole, words.unit(estimate.value, "adopter"), is_first=True)


def _for_each_name(rival: str, template: str) -> tuple[str, ...]:
    """The sentence with the rule spelled out, and without."""
    return tuple(template.format(rule=name) for name in (IN_WORDS[rival], "the best simple rule"))


def _in_brief(lead: Estimate) -> tuple[str, ...]:
    """The comparison without its figures, which the advice cannot do without."""
    outcome = {"helps": "It beats the best simple rule.", "hurts": "A simple rule does better."}
    return () if isnan(lead.value) else (outcome.get(lead.against(1), "A simple rule may do as well."),)


def _against(
    lead: Estimate, per_spend: str, theirs: float, their_spend: float, *, has_total: bool, is_first: bool = False
) -> str:
    """The comparison, with `{rule}` for the rival. A free plan has no ratio, so both plans' figures are given."""
    if isnan(lead.value):
        return f"Choosing {{rule}} brings {f'{whole(theirs)} ' if has_total else 'adopters '}{price(their_spend)}."
    adopters, is_first = "" if has_total else " adopters", is_first or not has_total
    if lead.value == 1 and not lead.lower < lead.upper:
        return f"Choosing {{rule}} does just as well{per_spend}."
    if lead.against(1) == "not_shown":
        return f"It does not clearly beat {{rule}}{per_spend}: {lead.as_change(is_first=is_first)}."
    if lead.value >= 2:
        times = lead.spelled(multiple, f" times as many{adopters}", is_first=is_first, null=1)
        return f"It brings {times}{per_spend} as {{rule}}."
    change = lead.as_change(f"more{adopters}", f"fewer{adopters}", is_first=is_first)
    return f"It brings {change}{per_spend} than {{rule}}."


def _choice(lead: Estimate, ours: str) -> str:
    """The advice, where `ours` is what to do if the leader is no worse than the rule."""
    if isnan(lead.value) or lead.against(1) == "helps":
        return f"{ours}, {_CONFIRM}"
    return f"Use {'that simpler rule instead' if lead.against(1) == 'hurts' else 'whichever is easier'}, {_CONFIRM}"


def _added(summary: Row) -> Estimate:
    return Estimate.of(summary, "added", "range of runs", prefix="added_")


def _allowance(inputs: Inputs, options: Options) -> str:
    """Says that a count or a budget holds for each network."""
    if len(inputs.networks) == 1 or not options.is_sized:
        return ""
    each = f"{options.count:,}" if options.budget is None else f"a budget of {amount(options.budget)}"
    return f" ({each} per network)"


def _comparison(tables: Tables, cost: str, inputs: Inputs, options: Options, *, has_total: bool) -> _Said:
    policies = {row["policy"]: row for row in tables["policies"].filter(cost=cost).rows(named=True)}
    ours, scale = next(iter(policies.values())), _scale(inputs, options)
    subject = words.named(inputs.study.name if inputs.study else inputs.networks[0].name)
    setting = "In simulations" if list(inputs.costs) == ["unit"] else _PRICED.get(cost, f"At the prices in {cost}")
    opening = f"{setting}, {'choosing ' * (ours['policy'] not in SEARCHED)}{IN_WORDS[ours['policy']]} ranks first"
    opening += f" for {subject}" * (inputs.study is not None or len(inputs.networks) == 1)
    brief = f"In simulations, {opening.removeprefix(f'{setting}, ')}."
    if has_total:
        total, verb = scale * ours["added"], "adding" if is_told_by_added(ours, inputs) else "with"
        opening += (
            f", {verb} {whole(total)}{' simulated' * (setting != 'In simulations')}{words.unit(total, 'adopter')}"
        )
        opening += f" in {scale:,} networks" if scale > 1 else " per network" * (len(inputs.networks) > 1)
        opening += _allowance(inputs, options)
        opening += "" if cost == "unit" and not options.base_cost else f" {price(scale * ours['spend'])}"
    opening += "."
    action = "Approach the people listed for it" if options.is_about_real_people else "Choose people that way"
    leads = tables["leads"].filter(cost=cost).rows(named=True)
    if not leads:
        return _Said((opening, brief), (), "Compare it with other ways to choose people before you act.")
    rival, lead = policies[leads[0]["rival"]], _lead(leads[0])
    per_spend = _per_spend(ours["spend"], rival["spend"], cost, options)
    theirs, their_spend = scale * rival["added"], scale * rival["spend"]
    template = _against(lead, per_spend, theirs, their_spend, has_total=has_total, is_first=True)
    comparison = (*_for_each_name(rival["policy"], template), template.format(rule="its rival"))
    return _Said((opening, brief), comparison, _choice(lead, action))


def _scale(inputs: Inputs, options: Options) -> int:
    """What turns a mean over trials into a total over real people's networks."""
    return len(inputs.networks) if options.is_about_real_people else 1


def _per_spend(ours: float, theirs: float, cost: str, options: Options) -> str:
    return "" if options.is_by_adopters(cost) or ours == theirs else " for the money"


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
        adopters, unseeded = Estimate.of(ours, "adopters", "range of runs"), ours["unseeded"]
        matching = [Estimate(ours["random_seeds"]).finding("random_seeds", "simulated")]
        added = _added(ours)
    else:
        ours, scale = tables["policies"].row(0, named=True), _scale(inputs, options)
        leads, matching = tables["leads"].filter(cost=ours["cost"]).rows(named=True), []
        # The range is of single trials, and says nothing of their total.
        adopters = Estimate.of(ours, "adopters", "range of runs") if scale == 1 else Estimate(scale * ours["adopters"])
        added = _added(ours) if scale == 1 else Estimate(scale * ours["added"])
        unseeded = scale * (ours["adopters"] - ours["added"])
    totals = [
        *([added.finding("added_adopters", "simulated", "no seeds")] if is_told_by_added(ours, inputs) else []),
        adopters.finding("adopters", "simulated"),
        Estimate(unseeded).finding("unseeded_adopters", "simulated"),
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
