"""The verdict of `workbench seed`: what one plan should bring, or which policy leads over many trials."""

from math import isnan
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.seed.inputs import Inputs
from workbench.analyses.seed.leads import LEAD_COLUMNS
from workbench.analyses.seed.options import SEARCHED, Options
from workbench.analyses.shared.estimates import Estimate, multiple, whole
from workbench.words import amount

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
    return Estimate(*(row[name] for name in LEAD_COLUMNS))


def _rule(ours: Row) -> str:
    return "the best rule of thumb" if ours["policy"] in SEARCHED else "the next best rule of thumb"


def _adopters(row: Row, *, is_first: bool) -> str:
    return Estimate(row["adopters"], row["lower"], row["upper"]).spelled(whole, " adopters", is_first=is_first)


def price(row: Row) -> str:
    return f"for a spend of {amount(row['spend'])}" if row["spend"] else "at no cost"
