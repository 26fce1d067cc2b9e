"""Plays one trial: every policy chooses, and then all are scored on the same runs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.seed.optimised import Optimiser
from workbench.analyses.seed.options import SEARCHED
from workbench.analyses.seed.plan import plan_tables
from workbench.analyses.seed.ranking import performance_ranks
from workbench.analyses.seed.rules import threshold_scores, topped_up
from workbench.analyses.seed.trial import Trial
from workbench.graph.cascade import NEVER, adoption_curves
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers

# Seeds by cost, and then by policy.
Choices = dict[str, dict[str, Integers]]


@dataclass(frozen=True)
class Played:
    network: str
    product: str | None
    assignment: int
    # Costs by policies.
    seeds: Integers
    # Draws by costs by policies.
    adopters: Integers
    spend: Floats
    # Costs by policies by steps: the mean adopters so far.
    curves: Floats
    coverage: float
    tables: dict[str, pl.DataFrame]


def play(trial: Trial, structure: dict[str, Floats]) -> Played:
    optimiser = Optimiser(trial)
    choices = _choose(trial, structure, optimiser)
    runs = map_tasks(lambda draw: _score(trial, choices, draw), range(trial.draws), "Scoring")
    adopters, spend = np.array([run[0] for run in runs]), np.array([run[1] for run in runs])
    curves = adoption_curves([new for run in runs for new in run[2]])
    tables = {}
    if trial.options.is_about_real_people and trial.assignment == 1:
        tables["people"] = _people(trial, choices)
        if trial.inputs.traits is not None:
            ranks = performance_ranks(adopters[:, 0], spend[:, 0], trial.options)[0].mean(axis=0)
            first_cost = list(choices[trial.inputs.costs[0]].items())
            tables |= plan_tables(
                trial, dict(first_cost[place] for place in np.argsort(ranks, kind="stable")), optimiser
            )
    return Played(
        trial.site.network.name,
        trial.product,
        trial.assignment,
        np.array([[len(seeds) for seeds in by_policy.values()] for by_policy in choices.values()]),
        adopters,
        spend,
        curves.reshape(*adopters.shape, -1).mean(axis=0),
        float(trial.is_surveyed.mean()),
        tables,
    )


def _choose(trial: Trial, structure: dict[str, Floats], optimiser: Optimiser) -> Choices:
    choices: Choices = {cost: {} for cost in trial.inputs.costs}
    # Only a budget makes a rule look at costs, and a budget has one cost.
    goal = trial.goal(trial.inputs.costs[0])
    for policy in trial.options.policies:
        if policy in SEARCHED:
            for cost, by_policy in choices.items():
                by_policy[policy] = optimiser.seeds(cost) if policy == "optimised" else optimiser.cluster(cost)
        else:
            scores = structure[policy] if policy in structure else threshold_scores(trial, policy)
            seeds = topped_up(trial, np.zeros(0, np.int32), scores, goal, trial.random(policy))
            for by_policy in choices.values():
                by_policy[policy] = seeds
    return choices


def _score(trial: Trial, choices: Choices, draw: int) -> tuple[list[list[int]], list[list[float]], list[Integers]]:
    process, leanings = trial.truth.draw(trial.random("score", draw))
    adopted, new_by_step = trial.site.adopted, {}
    for seeds in (seeds for by_policy in choices.values() for seeds in by_policy.values()):
        if id(seeds) not in new_by_step:
            steps = process.steps(np.concatenate([adopted, seeds]))
            steps[adopted] = NEVER
            new_by_step[id(seeds)] = np.bincount(steps[steps != NEVER], minlength=1)
    adopters, spend = [], []
    for cost, by_policy in choices.items():
        costs = trial.costs(cost, leanings)
        adopters.append([int(new_by_step[id(seeds)].sum()) for seeds in by_policy.values()])
        spend.append([float(costs[seeds].sum()) for seeds in by_policy.values()])
    return adopters, spend, [new_by_step[id(seeds)] for by_policy in choices.values() for seeds in by_policy.values()]


def _people(trial: Trial, choices: Choices) -> pl.DataFrame:
    lists = [
        (policy, cost if policy in SEARCHED else None, by_policy[policy])
        for policy in trial.options.policies
        for cost, by_policy in list(choices.items())[: None if policy in SEARCHED else 1]
    ]
    seeds = np.concatenate([seeds for _, _, seeds in lists])
    rows = np.repeat(np.arange(len(lists)), [len(seeds) for _, _, seeds in lists])
    return pl.DataFrame(
        {
            "policy": pl.Series([policy for policy, _, _ in lists])[rows],
            "person_id": trial.site.network.person_ids[seeds],
            "is_surveyed": trial.is_surveyed[seeds],
            "cost": pl.Series([cost for _, cost, _ in lists], dtype=pl.String)[rows],
        }
    )
