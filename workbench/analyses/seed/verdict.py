"""The verdict, findings and notes: what one plan should bring, or which policy leads over many trials."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.seed.declaration import SEARCHED, THRESHOLD_AWARE, Options
from workbench.analyses.seed.policies import MOST_CANDIDATES, most_focals
from workbench.analyses.seed.ranking import LEAD_COLUMNS
from workbench.analyses.seed.read import Inputs
from workbench.words import amount, multiple, whole

Tables = dict[str, pl.DataFrame]
Row = dict[str, Any]

IN_WORDS = {
    "optimised": "the optimised plan",
    "optimised_cluster": "the optimised cluster",
    "degree": "a cluster around the best-connected person",
    "betweenness": "a cluster around the main go-between",
    "closeness": "a cluster around the person closest to everyone",
    "collective_influence": "a cluster around the person with the most second-hand reach",
    "uncalibrated_cc": "a cluster around the most central person for a typical product",
    "calibrated_cc": "a cluster around the most central person for this product",
    "low_threshold": "a cluster around the readiest adopter",
    "susceptibility": "a cluster around the person with the most easily swayed contacts",
    "random": "a cluster around a random person",
}
_PRICED = {
    "unit": "With all seeds priced alike",
    "degree": "With seeds priced by their contacts",
    "resistance": "With seeds priced by their resistance",
}


def verdict(tables: Tables, inputs: Inputs, options: Options) -> tuple[str, list[str]]:
    """The verdict, and the answers under further costs that it has no room for."""
    if inputs.has_one_plan and options.is_sized:
        return " ".join(_plan(tables, inputs, options)), []
    said, *further = (_comparison(tables, cost, options, is_first=cost == inputs.costs[0]) for cost in inputs.costs)
    leads = tables["leads"].rows(named=True)
    is_still_ahead = len(leads) > 1 and leads[1]["lead"] > 1 and not leads[1]["lead_lower"] <= 1
    if is_still_ahead and leads[0]["policy"] == leads[1]["policy"]:
        lead = _lead(leads[1]).spelled(multiple, "×", is_first=isnan(leads[0]["lead"]))
        return f"{said} {_priced(leads[1]['cost'])}, its lead is {lead}.", further[1:]
    return said, further


def _priced(cost: str) -> str:
    return _PRICED.get(cost, f"With seeds priced by {cost}")


def _plan(tables: Tables, inputs: Inputs, options: Options) -> list[str]:
    ours, *rivals = tables["models"].filter(model=options.model).rows(named=True)
    seeds = words.people(tables["plan"].filter(role="seed").height)
    spend = "" if inputs.costs[0] == "unit" and not options.base_cost else f" {price(ours)}"
    sentence = f"Seeding the plan's {seeds}{spend} should bring {_adopters(ours, is_first=True)}"
    sentence += "".join(f", {_against(ours, rival, options)}" for rival in rivals) + "."
    is_certain = tables["trials"]["draw"].max() == 1 and options.draws != 1
    if not is_certain:
        return [sentence]
    if not (inputs.study and inputs.study.has_resistance):
        return [sentence, "The thresholds are taken as exact, so there is no interval."]
    ours, *rivals = tables["models"].filter(model="logit").rows(named=True)
    leads = "".join(f", or {lead.spelled(multiple, '×')}" for lead in map(_lead, rivals) if not isnan(lead.value))
    noisy = f"with noise in people's choices it is {_adopters(ours, is_first=True)}{leads}"
    return [sentence, f"That takes the thresholds as exact; {noisy}."]


def _comparison(tables: Tables, cost: str, options: Options, *, is_first: bool) -> str:
    policies = {row["policy"]: row for row in tables["policies"].filter(cost=cost).rows(named=True)}
    ours = next(iter(policies.values()))
    opening, outcome = f"{_priced(cost)}, {IN_WORDS[ours['policy']]}", f"{whole(ours['adopters'])} adopters"
    outcome += "" if cost == "unit" and not options.base_cost else f" {price(ours)}"
    leads = tables["leads"].filter(cost=cost).rows(named=True)
    if not leads:
        return f"{opening} wins {outcome}."
    rival = policies[leads[0]["rival"]] | {name: leads[0][name] for name in LEAD_COLUMNS}
    if rival["lead_lower"] <= 1:
        lead = _lead(rival).spelled(multiple, "×", is_first=is_first)
        return f"{opening} ranks first with {outcome}, but is not shown to beat {_rule(ours)}: {lead}."
    return f"{opening} wins {outcome}, {_against(ours, rival, options, is_first=is_first)}."


def _against(ours: Row, rival: Row, options: Options, *, is_first: bool = False) -> str:
    if isnan(rival["lead"]):
        return f"against {whole(rival['adopters'])} {price(rival)} by {_rule(ours)}"
    per_spend = " per unit spent" if options.budget is None and ours["spend"] != rival["spend"] else ""
    return f"{_lead(rival).spelled(multiple, '×', is_first=is_first)} as many{per_spend} as {_rule(ours)}"


def _lead(row: Row) -> Estimate:
    """From a row of `models`, which has a range of runs, or else of `leads`."""
    return Estimate.of(row, "lead", "range of runs" if "model" in row else "confidence interval", prefix="lead_")


def findings(tables: Tables, inputs: Inputs, options: Options) -> list[Finding]:
    """The leader's lead over its rival, where one was compared, and its adopters."""
    if inputs.has_one_plan and options.is_sized:
        ours, *rows = tables["models"].filter(model=options.model).rows(named=True)
        leads = {row["policy"]: _lead(row) for row in rows}
    else:
        ours = tables["policies"].row(0, named=True)
        leads = {row["rival"]: _lead(row) for row in tables["leads"].filter(cost=ours["cost"]).rows(named=True)}
    return [
        *(lead.finding("lead", "simulated", rival, lead.against(1)) for rival, lead in leads.items()),
        Estimate.of(ours, "adopters", "range of runs").finding("adopters", "simulated"),
    ]


def _rule(ours: Row) -> str:
    return "the best rule of thumb" if ours["policy"] in SEARCHED else "the next best rule of thumb"


def _adopters(row: Row, *, is_first: bool) -> str:
    return Estimate.of(row, "adopters", "range of runs").spelled(whole, " adopters", is_first=is_first)


def price(row: Row) -> str:
    return f"for a spend of {amount(row['spend'])}" if row["spend"] else "at no cost"


def notes(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> list[str]:
    is_about_plan = inputs.has_one_plan and options.is_sized
    return [
        *(_plan_notes(tables, inputs, options) if is_about_plan else _comparison_notes(tables, inputs, options)),
        *_knowledge(tables, inputs, options, coverage),
        *_shortcuts(inputs, options),
    ]


def _plan_notes(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
    seeds = tables["plan"].filter(role="seed")
    ours, *rivals = tables["models"].filter(model=options.model).rows(named=True)
    parts = [] if ours["policy"] == "optimised" else [f"The plan is {_named(ours['policy'])}."]
    for rival in rivals:
        spend = f" {price(rival)}" if rival["spend"] != ours["spend"] else ""
        parts.append(f"The rule to beat, {_named(rival['policy'])}, brings {whole(rival['adopters'])}{spend}.")
    if unseeded := tables["budget"]["adopters"][0]:
        parts.append(f"Without any seeds, {whole(unseeded)} would adopt.")
    if parts:
        yield " ".join(parts)
    others = tables["models"].filter(pl.col("model") != options.model, pl.col("lead").is_not_nan())
    if behind := others.filter(pl.col("lead") <= 1)["model"].to_list():
        yield f"That rule does as well or better under the {words.listed(behind, 'or')} model: see the table models."
    elif others.height == tables["models"]["model"].n_unique() - 1 > 0:
        yield f"Under every other spreading model the plan still leads, by {multiple(min(others['lead']))}× or more."
    if seeds.height > 3 and max(seeds["marginal_gain"]) > seeds["marginal_gain"].sum() / 2:
        top = seeds.sort("marginal_gain", maintain_order=True).row(-1, named=True)
        yield f"Seed {top['rank']} tips the network, and adds {whole(top['marginal_gain'])}: see the table budget."
    is_priced_in = inputs.costs[0] == "resistance" or not options.uses_thresholds()
    if not is_priced_in and (unwilling := seeds.filter(pl.col("threshold").fill_nan(0) > 1).height):
        yield f"Every seed is assumed to adopt, but friends alone would never persuade {unwilling:,} of these."


def _comparison_notes(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
    for (rival,), rows in tables["leads"].group_by("rival", maintain_order=True):
        yield f"Under the {words.listed(rows['cost'].to_list(), 'or')} cost, the rule to beat is {_named(rival)}."
    trials = words.counted(tables["trials"].height // tables["policies"].height, "trial")
    products = f" and {words.counted(len(inputs.products), 'product')}" if inputs.study else ""
    if "plan" in tables:
        names = "The table plan lists whom to approach" + " for each" * (not inputs.has_one_plan)
    elif "people" in tables:
        names = "The table people lists each policy's seeds"
    else:
        names = "Respondents were placed at random, so nobody is named: match them by id for a list"
    yield f"The figures are from {trials} on {words.counted(len(inputs.networks), 'network')}{products}. {names}."


def _named(policy: str) -> str:
    return f"{IN_WORDS[policy]} (the policy {policy})"


def _knowledge(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> Iterator[str]:
    if options.model != "threshold":
        yield f"These are runs of the {options.model} model."
    if inputs.study is None:
        return
    if coverage < 1:
        note = f"Thresholds were known for {words.share(coverage)} of people, and drawn from respondents for the rest."
        if inputs.has_one_plan:
            surveyed = tables["plan"].filter(role="seed")["is_surveyed"]
            note += f" They were known for {surveyed.sum():,} of the plan's {words.counted(len(surveyed), 'seed')}."
        yield note
    if options.survey:
        recovery = tables["recovery"].mean().row(0, named=True)
        yield (
            f"Seeds were chosen from simulated surveys, whose partworths correlate at {recovery['correlation']:.2f} "
            f"with the true ones and cover {recovery['coverage']:.0%} of them in 95% intervals."
        )
    elif inputs.study.fit:
        yield "Seeds were chosen on half of the conjoint fit's draws, and scored on the other half."
    elif {*SEARCHED, *THRESHOLD_AWARE} & {*options.policies}:
        yield "The same thresholds chose and scored the seeds, which flatters the policies that use them."


def _shortcuts(inputs: Inputs, options: Options) -> Iterator[str]:
    """What was cut short on the largest network."""
    network = max(inputs.networks, key=lambda each: each.ties.size)
    eligible, focals, asked = int(network.eligible.sum()), most_focals(network.ties), {*options.policies}
    cuts = []
    if eligible > MOST_CANDIDATES and "optimised" in asked:
        cuts.append(f"the search was pruned to the {MOST_CANDIDATES:,} most promising candidates")
    if eligible > focals and asked & {"optimised_cluster", "calibrated_cc", "uncalibrated_cc"}:
        cuts.append(f"whole clusters were tried for {words.people(focals)}")
    if network.centralities.pivots and asked & {"betweenness", "closeness"}:
        cuts.append(f"betweenness and closeness come from {network.centralities.pivots:,} sampled pivots")
    if cuts:
        yield f"Because {network.name} is large, {words.listed(cuts)}."
