"""Runs every trial, and gathers the tables."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.seed.charts import draw_charts
from workbench.analyses.seed.declaration import COST_AWARE, Options
from workbench.analyses.seed.notes import notes
from workbench.analyses.seed.plan import Plan, Planner, communities_of
from workbench.analyses.seed.policies import (
    Choices,
    Optimiser,
    choose_seeds,
    structural_scores,
)
from workbench.analyses.seed.ranking import best_of, leads_table, performance_ranks, summarise
from workbench.analyses.seed.read import Inputs
from workbench.analyses.seed.totals import promises, summary_row
from workbench.analyses.seed.trial import Survey, Trial
from workbench.analyses.seed.verdict import findings, is_about_a_plan, map_caveat, verdict
from workbench.data.centralities import keep_all
from workbench.errors import UsageError
from workbench.parallel import map_tasks
from workbench.spreading.cascade import NEVER, adoption_curves
from workbench.stats.arrays import Floats, Integers, random_stream


@dataclass(frozen=True)
class TrialResult:
    """What is kept of a trial."""

    network: str
    product: str | None
    assignment: int
    # Costs by policies.
    seeds: Integers
    # Draws by costs by policies.
    adopters: Integers
    added: Integers
    spend: Floats
    # Costs by policies by steps: the mean adopters so far.
    curves: Floats
    coverage: float
    tables: dict[str, pl.DataFrame]
    plan: Plan | None


def compute(inputs: Inputs, options: Options) -> Result:
    """Compare the policies on every network, product and assignment, and make any plans."""
    _require_a_seed(inputs, options)
    surveys, recovery = simulated_surveys(inputs, options)
    structure = {network.name: structural_scores(network, inputs.policies, options) for network in inputs.networks}
    for network in inputs.networks if inputs.makes_plans else ():
        # Found here, so that trials on other threads only look them up.
        communities_of(network)
    settings = [
        (network, product, assignment, surveys[assignment - 1])
        for network in inputs.networks
        for product in inputs.products
        for assignment in range(1, options.repeats + 1)
    ]
    # A trial holds large arrays, so each lives only while it runs.
    results = map_tasks(
        lambda setting: run_trial(Trial(inputs, options, *setting), structure[setting[0].name]), settings, "Trials"
    )
    tables = {**_rankings(results, inputs, options), "curves": _curves(results, inputs), "recovery": recovery}
    for name in results[0].tables:
        tables[name] = pl.concat((_placed(each.tables[name], each) for each in results if each.tables), how="diagonal")
    if inputs.makes_plans:
        rows = [
            summary_row(product, [each.plan for each in results if each.plan and each.product == product])
            for product in inputs.products
        ]
        tables["summary"] = pl.DataFrame(rows, infer_schema_length=None)
    if is_about_a_plan(inputs) and not map_caveat(inputs, options):
        tables["promises"] = promises(tables["networks"], tables["summary"]["rival"][0], inputs, options)
    tables["leads"] = leads_table(tables["policies"], tables["trials"], options)
    said = verdict(tables, inputs, options)
    coverage = float(np.mean([each.coverage for each in results]))
    return Result(
        said.answer,
        findings(tables, inputs, options),
        tables,
        draw_charts(tables, inputs, options),
        subject=inputs.study.name if inputs.study else inputs.networks[0].name,
        advice=said.advice,
        notes=[*said.left_over, *notes(tables, inputs, options, coverage)],
        warnings=list(filter(None, [map_caveat(inputs, options)])),
        headline="plan" if options.is_sized and "plan" in tables else None,
        keep=partial(keep_all, each_network=inputs.parts),
    )


def _require_a_seed(inputs: Inputs, options: Options) -> None:
    for network in inputs.networks if options.budget is not None else ():
        cheapest = (
            network.costs.get(inputs.costs[0], np.zeros(len(network.eligible)))[network.eligible].min()
            + options.base_cost
        )
        if cheapest > options.budget:
            raise UsageError(f"--budget {options.budget:g} buys nobody in {network.name!r}: the least is {cheapest:g}.")


def simulated_surveys(inputs: Inputs, options: Options) -> tuple[list[Survey | None], pl.DataFrame]:
    """As in the paper, the study's respondents answer a simulated survey, anew for each assignment."""
    fit = inputs.study.fit if inputs.study and options.survey else None
    if fit is None:
        return [None] * options.repeats, pl.DataFrame()
    from workbench.analyses.seed.resurvey import resurvey

    everyone, assignments = np.arange(len(fit.partworths)), range(1, options.repeats + 1)
    estimates = [resurvey(fit, everyone, random_stream(options.random_seed, "survey", each)) for each in assignments]
    recovery = {
        "assignment": assignments,
        "correlation": [each.correlation for each in estimates],
        "coverage": [each.coverage for each in estimates],
    }
    return [(each.partworths, each.draws) for each in estimates], pl.DataFrame(recovery)


def run_trial(trial: Trial, structure: dict[str, Floats]) -> TrialResult:
    """Let every policy choose, score them with the same luck, and check the best one's seeds as a plan."""
    optimiser = Optimiser(trial)
    choices = choose_seeds(trial, structure, optimiser)
    runs = map_tasks(lambda draw: _score(trial, choices, draw), range(trial.draws), "Scoring")
    adopters, spend = np.array([run.adopters for run in runs]), np.array([run.spend for run in runs])
    added = adopters - np.array([run.unseeded for run in runs])[:, None, None]
    curves = adoption_curves([new for run in runs for new in run.new_by_step])
    tables, plan = {}, None
    if trial.options.is_about_real_people and trial.assignment == 1:
        tables["people"] = _people(trial, choices)
        if trial.inputs.makes_plans:
            # Seeding nobody, which comes last, is no plan.
            lists = {policy: seeds for policy, seeds in choices[trial.inputs.costs[0]].items() if policy != "none"}
            won, spent = (values[:, 0, : len(lists)].mean(axis=0) for values in (added, spend))
            # No rule keeps the pinned seeds, so none can be the plan.
            leader = "optimised" if trial.options.pin else list(lists)[best_of(won, spent, trial.is_by_adopters)]
            plan = Planner(trial, lists, leader, optimiser).plan()
            tables |= plan.tables
    return TrialResult(
        trial.network.name,
        trial.product,
        trial.assignment,
        np.array([[len(seeds) for seeds in by_policy.values()] for by_policy in choices.values()]),
        adopters,
        added,
        spend,
        curves.reshape(*adopters.shape, -1).mean(axis=0),
        float(trial.is_surveyed.mean()),
        tables,
        plan,
    )


class _Scores(NamedTuple):
    # Costs by policies.
    adopters: list[list[int]]
    spend: list[list[float]]
    new_by_step: list[Integers]
    unseeded: int


def _score(trial: Trial, choices: Choices, draw: int) -> _Scores:
    run, new_by_step = trial.truth.draw(trial.random("score", draw)), {}
    for seeds in (seeds for by_policy in choices.values() for seeds in by_policy.values()):
        if id(seeds) not in new_by_step:
            steps = run.steps(seeds)
            new_by_step[id(seeds)] = np.bincount(steps[steps != NEVER], minlength=1)
    adopters, spend = [], []
    for cost, by_policy in choices.items():
        costs = trial.costs(cost, run.parameters)
        adopters.append([int(new_by_step[id(seeds)].sum()) for seeds in by_policy.values()])
        spend.append([float(costs[seeds].sum()) for seeds in by_policy.values()])
    each_list: list[Integers] = [
        new_by_step[id(seeds)] for by_policy in choices.values() for seeds in by_policy.values()
    ]
    return _Scores(adopters, spend, each_list, run.unseeded() if trial.truth.may_spread_unseeded else 0)


def _people(trial: Trial, choices: Choices) -> pl.DataFrame:
    lists = [
        (policy, cost if policy in COST_AWARE else None, by_policy[policy])
        for policy in trial.inputs.policies
        for cost, by_policy in list(choices.items())[: None if policy in COST_AWARE else 1]
    ]
    seeds = np.concatenate([seeds for _, _, seeds in lists])
    rows = np.repeat(np.arange(len(lists)), [len(seeds) for _, _, seeds in lists])
    return pl.DataFrame(
        {
            "policy": pl.Series([policy for policy, _, _ in lists])[rows],
            "person_id": trial.network.person_ids[seeds],
            "is_surveyed": trial.is_surveyed[seeds],
            "cost": pl.Series([cost for _, cost, _ in lists], dtype=pl.String)[rows],
        }
    )


def _rankings(results: list[TrialResult], inputs: Inputs, options: Options) -> dict[str, pl.DataFrame]:
    """The tables `policies` and `trials`."""
    adopters, added, spend = (
        np.concatenate([each.adopters for each in results]),
        np.concatenate([each.added for each in results]),
        np.concatenate([each.spend for each in results]),
    )
    draws = np.array([len(each.adopters) for each in results])
    owners = np.repeat(np.arange(len(results)), draws)
    policies = pl.concat(
        summarise(
            adopters[:, place],
            added[:, place],
            spend[:, place],
            1 / draws[owners],
            inputs.policies,
            options.is_by_adopters(cost),
        ).with_columns(cost=pl.lit(cost))
        for place, cost in enumerate(inputs.costs)
    )
    each_cost = [
        performance_ranks(added[:, place], spend[:, place], inputs.policies, options.is_by_adopters(cost))[0]
        for place, cost in enumerate(inputs.costs)
    ]
    ranks = np.stack(each_cost, axis=1)
    rows, costs, columns = np.indices(adopters.shape).reshape(3, -1)
    settings = pl.DataFrame(
        [(each.network, each.product, each.assignment) for each in results],
        {"network": pl.String, "product": pl.String, "assignment": pl.Int32},
        orient="row",
    )
    trials = settings[owners[rows]].with_columns(
        draw=np.concatenate([np.arange(1, count + 1) for count in draws])[rows],
        cost=pl.Series(inputs.costs)[costs],
        policy=pl.Series(inputs.policies)[columns],
        seeds=np.array([each.seeds for each in results])[owners].ravel(),
        adopters=adopters.ravel(),
        added=added.ravel(),
        spend=spend.ravel(),
        rank=ranks.ravel(),
    )
    return {"policies": policies, "trials": trials}


def _curves(results: list[TrialResult], inputs: Inputs) -> pl.DataFrame:
    frames = []
    for _, group in groupby(results, lambda each: (each.network, each.product)):
        repeats = list(group)
        new_by_step = [np.diff(curve, prepend=0) for each in repeats for curves in each.curves for curve in curves]
        means = adoption_curves(new_by_step).reshape(len(repeats), *repeats[0].seeds.shape, -1).mean(axis=0)
        costs, policies, steps = np.indices(means.shape).reshape(3, -1)
        names = {"cost": pl.Series(inputs.costs)[costs], "policy": pl.Series(inputs.policies)[policies]}
        frames.append(_placed(pl.DataFrame({**names, "step": steps, "adopters": means.ravel()}), repeats[0]))
    return pl.concat(frames)


def _placed(rows: pl.DataFrame, result: TrialResult) -> pl.DataFrame:
    """Rows that name their own network, within a pool, keep it."""
    network = pl.col("network") if "network" in rows.columns else pl.lit(result.network)
    return rows.with_columns(network=network, product=pl.lit(result.product, pl.String))
