"""The two policies that search, on the belief alone."""

from functools import cached_property

import numpy as np

from workbench.analyses.seed.rules import most_focals, shortlist, topped_up
from workbench.analyses.seed.trial import Trial
from workbench.graph.cascade import needed_contacts
from workbench.graph.objectives import Objective
from workbench.graph.rings import clusters
from workbench.graph.search import QUICK, THOROUGH, Goal, Search
from workbench.graph.ties import Rows
from workbench.stats.arrays import Floats, Integers, settled

MOST_CANDIDATES = 20_000
# The best clusters of a first screening are drawn again, and compared on the full objective.
_FINALISTS, _REDRAWS = 8, 3
_MOST_CLUSTER_MEMBERS = 5_000_000


class Optimiser:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def seeds(self, cost: str) -> Integers:
        return self.search.best(self._trial.goal(cost), self._trial.random("optimised", cost))

    def cluster(self, cost: str) -> Integers:
        trial, goal = self._trial, self._trial.goal(cost)
        if goal.count == 0:
            return np.zeros(0, np.int32)
        random = trial.random("optimised_cluster", cost)
        most = min(most_focals(trial.ties), max(_MOST_CLUSTER_MEMBERS // goal.count, _FINALISTS))
        screened = self._clusters(shortlist(trial.site.eligible, self._promise, most), goal, random)
        worth = self._worth(self._objective.screen(screened), screened, goal)
        finalists = [screened.row(row) for row in np.argsort(-worth, kind="stable")[:_FINALISTS]]
        redrawn = self._clusters(np.repeat([seeds[0] for seeds in finalists], _REDRAWS), goal, random)
        finalists += [redrawn.row(row) for row in range(len(redrawn.lengths))]

        def full_worth(seeds: Integers) -> float:
            adopters = self._objective.restart() + self._objective.add(seeds)[0]
            return float(goal.worth(adopters, float(goal.costs[seeds].sum())))

        return topped_up(trial, max(finalists, key=full_worth), self._promise, goal, random)

    @cached_property
    def search(self) -> Search:
        trial = self._trial
        candidates = shortlist(trial.site.eligible, self._promise, MOST_CANDIDATES)
        return Search(trial.ties, self._objective, candidates, THOROUGH if trial.inputs.traits is not None else QUICK)

    @cached_property
    def _objective(self) -> Objective:
        return self._trial.belief.objective(self._trial.site.adopted, self._trial.random("objective"))

    @cached_property
    def _promise(self) -> Floats:
        """For large networks: the part of their audience's need that a person meets, over their first cost."""
        trial, crowd = self._trial, self._trial.belief.crowd
        needs = contacts = np.maximum(trial.ties.contacts.lengths, 1)
        if crowd:
            needs = needed_contacts(crowd.draw(trial.random("promise")).threshold, contacts)
        costs = trial.goal(trial.inputs.costs[0]).costs
        met = trial.ties.audiences.sums(np.where(needs > contacts, 0, 1 / needs))
        return np.asarray(met / (costs + costs.mean() / 10 + 1e-9))

    def _clusters(self, focals: Integers, goal: Goal, random: np.random.Generator) -> Rows:
        trial, eligible = self._trial, self._trial.site.eligible
        if goal.budget is not None:
            eligible = eligible & (goal.costs <= goal.budget)
            focals = focals[eligible[focals]] if eligible[focals].any() else np.flatnonzero(eligible)[: len(focals)]
        sets = clusters(trial.ties, focals, np.full(len(focals), goal.count), random, eligible)
        if goal.budget is None:
            return sets
        kept = [goal.affordable(sets.row(row)) for row in range(len(focals))]
        return Rows(np.cumsum([0, *map(len, kept)]), np.concatenate(kept))

    @staticmethod
    def _worth(adopters: Floats, sets: Rows, goal: Goal) -> Floats:
        worth = settled(goal.worth(adopters, sets.sums(goal.costs)))
        # A cluster that ran out of people is cheap, but is not the plan that was asked for.
        return worth if goal.budget is not None else np.where(sets.lengths == sets.lengths.max(), worth, -np.inf)
