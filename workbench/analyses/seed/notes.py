"""The notes of `workbench seed`: what stands behind the verdict, and how far to trust it."""

from collections.abc import Iterator

import polars as pl

from workbench import words
from workbench.analyses.seed.inputs import Inputs
from workbench.analyses.seed.optimised import MOST_CANDIDATES
from workbench.analyses.seed.options import SEARCHED, THRESHOLD_AWARE, Options
from workbench.analyses.seed.rules import most_focals
from workbench.analyses.seed.verdict import IN_WORDS, Tables, price
from workbench.analyses.shared.estimates import multiple, whole


def notes(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> list[str]:
    is_about_plan = inputs.has_one_plan and options.is_sized
    return [
        *(inputs.study.warnings if inputs.study else ()),
        *(_plan(tables, inputs, options) if is_about_plan else _comparison(tables, inputs, options)),
        *_knowledge(tables, inputs, options, coverage),
        *_shortcuts(inputs, options),
    ]


def _plan(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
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


def _comparison(tables: Tables, inputs: Inputs, options: Options) -> Iterator[str]:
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
    yield f"The figures are from {trials} on {words.counted(len(inputs.sites), 'network')}{products}. {names}."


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
    site = max(inputs.sites, key=lambda each: each.network.ties.size)
    eligible, focals, asked = int(site.eligible.sum()), most_focals(site.network.ties), {*options.policies}
    cuts = []
    if eligible > MOST_CANDIDATES and "optimised" in asked:
        cuts.append(f"the search was pruned to the {MOST_CANDIDATES:,} most promising candidates")
    if eligible > focals and asked & {"optimised_cluster", "calibrated_cc", "uncalibrated_cc"}:
        cuts.append(f"whole clusters were tried for {words.people(focals)}")
    if site.centralities.pivots and asked & {"betweenness", "closeness"}:
        cuts.append(f"betweenness and closeness come from {site.centralities.pivots:,} sampled pivots")
    if cuts:
        yield f"Because {site.network.name} is large, {words.listed(cuts)}."
