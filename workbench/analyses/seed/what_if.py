"""Changes to a plan, each scored on the very runs on which `seed` scores a plan.

The search still chooses on worlds of its own, so nothing that it adds was chosen by the runs that score it.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.seed.compute import simulated_surveys
from workbench.analyses.seed.declaration import Options
from workbench.analyses.seed.policies import Optimiser
from workbench.analyses.seed.read import Inputs
from workbench.analyses.seed.trial import Trial
from workbench.errors import DataError
from workbench.parallel import map_tasks
from workbench.spreading.cascade import NEVER, Contagion
from workbench.spreading.goal import Goal
from workbench.spreading.models import Run
from workbench.spreading.search import THOROUGH
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.intervals import percentile_interval

# Someone is waiting, and the search has a plan to start from.
_EFFORT = THOROUGH._replace(work=THOROUGH.work // 5)


class WhatIf:
    """One network and product, with its runs drawn once. `start` is the plan that changes are set against."""

    def __init__(self, inputs: Inputs, options: Options, start: Integers) -> None:
        [network], [product] = inputs.networks, inputs.products
        self.trial = trial = Trial(inputs, options, network, product, 1, simulated_surveys(inputs, options)[0][0])
        self.goal = trial.goal(inputs.costs[0])
        self.runs = map_tasks(self._lean_run, trial.plan_runs())
        self._start, self._unseeded = np.array([run.totals([start, start[:0]]) for run in self.runs]).T
        # The run to picture is the starting plan's median, and stays so that only the seeds change between pictures.
        self.shown = int(np.argsort(self._start, kind="stable")[(len(self.runs) - 1) // 2])

    def _lean_run(self, number: int) -> Run:
        run = self.trial.plan_run(number)
        return run if self.trial.inputs.costs[0] == "resistance" else replace(run, parameters=None)

    def score(self, seeds: Integers) -> tuple[dict[str, Estimate], Floats]:
        """The `adopters`, those `added` to no seeds, and the `change` on the start. Then each person's chance."""
        adoptions, totals = np.zeros(self.trial.ties.size, np.int32), []

        def record(has_adopted: Flags) -> None:
            np.add(adoptions, has_adopted, out=adoptions)
            totals.append(np.count_nonzero(has_adopted))

        map_tasks(lambda run: run.steps(seeds) != NEVER, self.runs, then=record)
        adopters = np.array(totals)
        each = {"adopters": adopters, "added": adopters - self._unseeded, "change": adopters - self._start}
        return {name: _over_runs(runs) for name, runs in each.items()}, adoptions / len(self.runs)

    def spend(self, seeds: Integers) -> float:
        """The seeds' mean cost."""
        cost = self.trial.inputs.costs[0]
        runs = self.runs if cost == "resistance" else self.runs[:1]
        return float(np.mean([self.trial.costs(cost, run.parameters)[seeds].sum() for run in runs]))

    def worth(self, seeds: Integers) -> Floats:
        """The mean adopters lost if each seed alone is dropped."""
        plans = [seeds, *(np.delete(seeds, place) for place in range(len(seeds)))]
        runs = self.runs[: len(self.trial.plan_runs(passes=self.trial.passes_for(len(plans))))]
        means = np.mean(map_tasks(lambda run: run.totals(plans), runs), axis=0)
        return np.asarray(means[0] - means[1:])

    @property
    def needs(self) -> Integers | None:
        """How many contacts each person needs in the run shown, where the model counts them."""
        process = self.runs[self.shown].process
        return process.needs if isinstance(process, Contagion) and self.trial.options.model != "cascade" else None

    def filled(self, seeds: Integers, pinned: Integers, barred: Integers) -> Integers:
        """The best plan found that has the `pinned` and none of the `barred`. It is `seeds` unless it beats them."""
        goal = self.goal.with_pinned(pinned)
        return self._optimiser.search.best(goal, self.trial.random("what if"), barred=barred, start=seeds)

    def best_addition(self, seeds: Integers, barred: Integers, among: Integers | None = None) -> int:
        """Who would add most to these seeds for their cost, whatever the count or budget."""
        eligible = self.trial.network.eligible.copy()
        eligible[seeds] = eligible[barred] = False
        if among is not None:
            eligible &= np.isin(np.arange(len(eligible)), among)
        if not eligible.any():
            raise DataError(f"Nobody is left to approach beside the plan's {words.counted(len(seeds), 'seed')}.")
        people = self._optimiser.most_promising(eligible)
        return self._optimiser.search.best_addition(seeds, people, Goal(len(seeds) + 1, self.goal.costs))

    @cached_property
    def _optimiser(self) -> Optimiser:
        return Optimiser(self.trial, _EFFORT)


def _over_runs(runs: Integers) -> Estimate:
    lower, upper = percentile_interval(runs)
    return Estimate(float(runs.mean()), float(lower), float(upper), "range of runs")
