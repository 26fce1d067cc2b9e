"""The list to act on, with what it can be expected to bring, on runs that chose neither seeds nor leader."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl

from workbench.analyses.seed.policies import Optimiser
from workbench.analyses.seed.ranking import LEAD_COLUMNS, NO_LEAD, lead_in_runs, leader_and_rival
from workbench.analyses.seed.trial import Trial
from workbench.parallel import map_tasks
from workbench.spreading.cascade import NEVER
from workbench.spreading.models import affordable_runs
from workbench.spreading.parameters import Model
from workbench.stats.arrays import Floats, Integers
from workbench.stats.intervals import percentile_interval


def plan_tables(trial: Trial, best_first: dict[str, Integers], optimiser: Optimiser) -> dict[str, pl.DataFrame]:
    """The tables `plan`, `budget` and `models`, for the leading policy beside the best other rule of thumb."""
    plans = {policy: best_first[policy] for policy in leader_and_rival(best_first)}
    leader = next(iter(plans))
    costs = trial.goal(trial.inputs.costs[0]).costs
    listed = optimiser.search.in_order(plans[leader], costs, trial.options.reserves)
    totals = {policy: _running_totals(trial, seeds) for policy, seeds in {**plans, leader: listed}.items()}
    budget = pl.concat(
        _expected(totals[policy]).with_columns(
            policy=pl.lit(policy), seeds=np.arange(len(seeds) + 1), spend=np.concatenate([[0], costs[seeds].cumsum()])
        )
        for policy, seeds in {**plans, leader: listed}.items()
    )
    plan = pl.DataFrame(
        {
            "rank": np.arange(1, len(listed) + 1),
            "person_id": trial.network.person_ids[listed],
            "role": np.where(np.arange(len(listed)) < len(plans[leader]), "seed", "reserve"),
            "marginal_gain": np.diff(totals[leader].mean(axis=0)),
            "cost": costs[listed],
            "degree": trial.ties.audiences.lengths[listed],
            "threshold": trial.estimated_thresholds[listed],
            "is_surveyed": trial.is_surveyed[listed],
        }
    ).with_columns(policy=pl.lit(leader))
    models = [
        _under_model(trial, model, plans)
        for model in get_args(Model)
        if trial.options.has_study or not trial.options.uses_thresholds(model)
    ]
    return {"plan": _with_traits(plan, trial), "budget": budget, "models": pl.concat(models)}


def _running_totals(trial: Trial, seeds: Integers) -> Integers:
    adopted = trial.network.adopted

    def run(draw: int) -> Integers:
        return trial.truth.draw(trial.random("plan", draw))[0].running_totals(adopted, seeds) - len(adopted)

    return np.array(map_tasks(run, range(trial.draws), "Checking the plan"))


def _under_model(trial: Trial, model: Model, plans: dict[str, Integers]) -> pl.DataFrame:
    spreading, adopted = replace(trial.truth, model=model), trial.network.adopted

    def run(draw: int) -> tuple[list[int], list[float]]:
        process, parameters = spreading.draw(trial.random("plan", draw))
        each_plan = (process.steps(np.concatenate([adopted, seeds])) for seeds in plans.values())
        costs = trial.costs(trial.inputs.costs[0], parameters)
        spend = [float(costs[seeds].sum()) for seeds in plans.values()]
        return [int(np.count_nonzero(steps != NEVER)) - len(adopted) for steps in each_plan], spend

    draws = 1 if spreading.is_certain else trial.options.draws or affordable_runs(trial.ties, 200)
    adopters, spend = np.array(map_tasks(run, range(draws), f"Trying the {model} model"), float).swapaxes(0, 1)
    leads = [NO_LEAD, lead_in_runs(adopters, spend, trial.options)] if len(plans) > 1 else [NO_LEAD]
    return (
        _expected(adopters)
        .with_columns(model=pl.lit(model), policy=pl.Series(list(plans)), spend=spend.mean(axis=0))
        .hstack(pl.DataFrame(np.array([lead.numbers for lead in leads]), LEAD_COLUMNS, orient="row"))
    )


def _expected(runs: Floats | Integers) -> pl.DataFrame:
    lower, upper = percentile_interval(runs)
    return pl.DataFrame({"adopters": runs.mean(axis=0), "lower": lower, "upper": upper})


def _with_traits(plan: pl.DataFrame, trial: Trial) -> pl.DataFrame:
    traits = trial.inputs.traits
    if traits is None or traits.width == 1:
        return plan
    listed = traits.join(plan, on="person_id", how="semi")
    encoded = listed.select("person_id", traits=pl.struct(pl.exclude("person_id")).struct.json_encode())
    return plan.join(encoded, on="person_id", maintain_order="left")
