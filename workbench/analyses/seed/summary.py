"""The verdict and the charts of `workbench seed`."""

from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.seed.inputs import Inputs
from workbench.analyses.seed.optimised import MOST_CANDIDATES
from workbench.analyses.seed.options import PAPERS_NINE, SEARCHED, THRESHOLD_AWARE, Options
from workbench.analyses.seed.rules import most_focals

Tables = dict[str, pl.DataFrame]
_SIGNIFICANT = 0.05


def verdict(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> str:
    sentences = [_plan(tables, options)] if _has_one_plan(tables, inputs) and options.is_sized else []
    if not sentences:
        sentences = [_scope(tables, inputs, options)]
        sentences += [_ranking(tables["policies"].filter(cost=cost), options) for cost in inputs.costs]
    return " ".join([*sentences, *_evidence(tables, inputs, options, coverage), *_shortcuts(inputs, options)])


def _has_one_plan(tables: Tables, inputs: Inputs) -> bool:
    return "plan" in tables and len(inputs.sites) * len(inputs.products) == 1


def _scope(tables: Tables, inputs: Inputs, options: Options) -> str:
    trials = tables["trials"].height // tables["policies"].height
    products = f" and {words.counted(len(inputs.products), 'product')}" if inputs.study else ""
    measure = "adopters per unit spent" if options.budget is None else "adopters"
    networks = words.counted(len(inputs.sites), "network")
    return f"Policies are ranked by {measure}, in {words.counted(trials, 'trial')} on {networks}{products}."


def _ranking(policies: pl.DataFrame, options: Options) -> str:
    leader, *others = policies.rows(named=True)
    cost = f"Under the {leader['cost']} cost, {leader['policy']}"
    if not others:
        return f"{cost} wins {_outcome(leader)}."
    sentence = f"{cost} leads with {_outcome(leader)}{_lead(others[0]['policy'], others[0]['p_value'])}"
    by_chance = [row for row in others if row["policy"] == "random"]
    sentence += f"; a random cluster wins {_outcome(by_chance[0])}." if by_chance else "."
    nine = policies.filter(pl.col("policy").is_in(PAPERS_NINE)).sort("rank_among_nine", maintain_order=True)
    if leader["policy"] in SEARCHED and nine.height > 1:
        first, second = nine.head(2).rows(named=True)
        sentence += f" Of the paper's rules, {first['policy']} leads{_lead(second['policy'], second['p_among_nine'])}."
    return sentence


def _outcome(row: dict[str, Any]) -> str:
    return f"{row['adopters']:,.0f} adopters for a spend of {row['spend']:,.4g}"


def _lead(runner_up: str, p_value: float) -> str:
    if not p_value >= 0:
        return f", ahead of {runner_up}"
    return f", {'' if p_value < _SIGNIFICANT else 'but not clearly '}ahead of {runner_up} ({words.p_value(p_value)})"


def _plan(tables: Tables, options: Options) -> str:
    seeds = tables["plan"].filter(role="seed")
    ours, *rival = tables["models"].filter(model=options.model).rows(named=True)
    sentence = (
        f"Seeding the {words.people(seeds.height)} of the {ours['policy']} plan, for a spend of "
        f"{seeds['cost'].sum():,.6g}, should bring {_band(ours)}"
    )
    if rival:
        sentence += f", against {_band(rival[0])} for the best rule of thumb, {rival[0]['policy']}"
    unseeded = tables["budget"]["adopters"][0]
    return f"{sentence}." + (f" Without any seeds, {unseeded:,.0f} would adopt." if unseeded else "")


def _band(row: dict[str, Any]) -> str:
    band = f" ({row['lower']:,.0f} to {row['upper']:,.0f} in 95% of runs)" if row["lower"] < row["upper"] else ""
    return f"{row['adopters']:,.0f} adopters{band}"


def _evidence(tables: Tables, inputs: Inputs, options: Options, coverage: float) -> list[str]:
    """How far the figures can be trusted."""
    sentences = [] if options.model == "threshold" else [f"These are runs of the {options.model} model."]
    if inputs.study is None:
        return sentences
    if options.survey:
        recovery = tables["recovery"].mean().row(0, named=True)
        sentences.append(
            f"Seeds were chosen from simulated surveys, whose partworths correlate at {recovery['correlation']:.2f} "
            f"with the true ones and cover {recovery['coverage']:.0%} of them in 95% intervals."
        )
    elif inputs.study.fit:
        sentences.append(
            "Seeds were chosen on half of the conjoint fit's posterior draws, and scored on the other half."
        )
    elif {*SEARCHED, *THRESHOLD_AWARE} & {*options.policies}:
        sentences.append("The same thresholds chose and scored the seeds, which flatters the threshold-aware policies.")
    if inputs.study.fit and inputs.study.fit.is_stale:
        sentences.append("The survey data has changed since that fit: run `workbench conjoint` again.")
    if coverage < 1:
        sentence = (
            f"Thresholds were known for {words.share(coverage)} of people, and drawn from respondents for the rest"
        )
        if _has_one_plan(tables, inputs):
            seeds = tables["plan"].filter(role="seed")
            sentence += f"; {seeds.height - int(seeds['is_surveyed'].sum())} of the plan's seeds were not surveyed"
        sentences.append(sentence + ".")
    return sentences


def _shortcuts(inputs: Inputs, options: Options) -> list[str]:
    """What was cut short on the largest network."""
    site = max(inputs.sites, key=lambda each: each.network.ties.size)
    eligible, focals, asked = int(site.eligible.sum()), most_focals(site.network.ties), {*options.policies}
    notes = []
    if eligible > MOST_CANDIDATES and "optimised" in asked:
        notes.append(f"the search was pruned to the {MOST_CANDIDATES:,} most promising candidates")
    if eligible > focals and asked & {"optimised_cluster", "calibrated_cc", "uncalibrated_cc"}:
        notes.append(f"whole clusters were tried for {words.people(focals)}")
    if site.centralities.pivots and asked & {"betweenness", "closeness"}:
        notes.append(f"betweenness and closeness come from {site.centralities.pivots:,} sampled pivots")
    return [f"Because {site.network.name} is large, {words.listed(notes)}."] if notes else []


def charts(tables: Tables, inputs: Inputs, options: Options) -> list[Chart]:
    ranks = [
        Chart(
            f"Mean rank under the {cost} cost (lower is better)",
            "bar",
            "policy",
            "mean rank",
            (Series("mean rank", rows["policy"], rows["mean_rank"]),),
            baseline=(len(options.policies) + 1) / 2,
            baseline_label="average",
        )
        for (cost,), rows in tables["policies"].group_by("cost", maintain_order=True)
    ]
    if not _has_one_plan(tables, inputs):
        return ranks
    plan = [
        Chart("Adopters against spend", "line", "spend", "adopters", _by_policy(tables["budget"], "spend")),
        Chart("The plan under each model", "bar", "model", "adopters", _by_policy(tables["models"], "model")),
    ]
    return plan + ranks if options.is_sized else ranks + plan


def _by_policy(rows: pl.DataFrame, x: str) -> tuple[Series, ...]:
    return tuple(
        Series(str(policy), group[x], group["adopters"], group["lower"], group["upper"])
        for (policy,), group in rows.group_by("policy", maintain_order=True)
    )
