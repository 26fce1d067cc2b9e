"""The search for seeds: greedy over people and small clusters, then improved by swaps.

Threshold cascades are not submodular, so there is no guarantee, and lazy evaluation is a heuristic. Gains are
therefore looked at again wherever a new seed may have raised them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.graph.moves import singles, small_clusters
from workbench.graph.objectives import Objective
from workbench.graph.ties import Ties
from workbench.stats.arrays import Flags, Floats, Integers

# Stands in for a cost of zero, so that free plans outrank paid ones, and each other by adopters.
_FREE = 1e-9
_LAZY_BATCH = 12


@dataclass(frozen=True)
class Goal:
    """With a budget, the most adopters within it. Without, the most adopters per unit spent on `count` seeds."""

    count: int
    costs: Floats
    budget: float | None = None

    def worth(self, adopters: Floats | float, spend: Floats | float) -> Floats:
        return np.asarray(adopters / (spend + _FREE) if self.budget is None else adopters - _FREE * spend)

    def affordable(self, seeds: Integers) -> Integers:
        """As many of `seeds`, from the first, as the budget allows."""
        return seeds if self.budget is None else seeds[self.costs[seeds].cumsum() <= self.budget * (1 + 1e-12)]


class Effort(NamedTuple):
    # How many moves the greedy pass keeps after a first look, and how many each swap tries.
    moves: int
    swap_moves: int
    # The most swaps, and the steps of the objective after which no more are tried.
    swaps: int
    work: int


QUICK = Effort(moves=500, swap_moves=60, swaps=12, work=3_000_000)
THOROUGH = Effort(moves=6000, swap_moves=400, swaps=400, work=150_000_000)


class _Plan(NamedTuple):
    seeds: Integers
    adopters: float
    # The last known gain of each move on top of these seeds.
    gains: Floats


class Search:
    def __init__(self, ties: Ties, objective: Objective, candidates: Integers, effort: Effort) -> None:
        self._ties, self._objective, self._candidates, self._effort = ties, objective, candidates, effort
        objective.restart()
        self._singles = singles(candidates)
        self._single_gains = objective.gains(self._singles)

    def best(self, goal: Goal, random: np.random.Generator) -> Integers:
        moves, first_gains = self._moves(goal)
        work_limit = self._objective.work + self._effort.work
        nobody = np.zeros(0, np.int32)
        # Under a budget, cheap seeds can crowd out a dear one that is worth more than all of them.
        prices = [None] if goal.budget is None or np.ptp(goal.costs) == 0 else [None, 0.0]
        plans = [self._fill(nobody, moves, goal, price, first_gains.copy()) for price in prices]
        plan = max(plans, key=lambda each: self._worth(each, goal))
        promise = self._ratios(np.maximum(plan.gains, first_gains / 4), moves, goal)
        shortlist = moves[np.argsort(-promise, kind="stable")[: self._effort.swap_moves]]
        for swap in range(min(self._effort.swaps, 20 * len(plan.seeds))):
            if self._objective.work > work_limit:
                break
            other = self._swap(plan, swap, shortlist, goal, random)
            if self._worth(other, goal) > self._worth(plan, goal) * (1 + 1e-12):
                plan = other
        return plan.seeds

    def in_order(self, seeds: Integers, costs: Floats, reserves: int) -> Integers:
        """`seeds` from the most to the least useful for their cost, and then the best people to add."""
        ordered = self._fill(seeds[:0], singles(seeds), Goal(len(seeds), costs), None).seeds
        return self._fill(ordered, self._singles, Goal(len(seeds) + reserves, costs), None).seeds

    def _moves(self, goal: Goal) -> tuple[Integers, Floats]:
        """The most promising people, for their cost or outright, and clusters around the best of them."""
        ranks = [
            np.argsort(np.argsort(-scores, kind="stable"))
            for scores in (self._ratios(self._single_gains, self._singles, goal), self._single_gains)
        ]
        best = np.argsort(np.minimum(ranks[0], 4 * ranks[1]), kind="stable")[: max(self._effort.moves, 2 * goal.count)]
        moves, gains = self._singles[best], self._single_gains[best]
        if not self._objective.has_synergy:
            return moves, gains
        eligible = np.zeros(self._ties.size, bool)
        eligible[self._candidates] = True
        groups = small_clusters(self._ties, moves[: self._effort.moves // 8, 0], eligible)
        self._objective.restart()
        return np.concatenate([moves, groups]), np.concatenate([gains, self._objective.gains(groups)])

    def _swap(self, plan: _Plan, turn: int, moves: Integers, goal: Goal, random: np.random.Generator) -> _Plan:
        """Drop each seed in turn, and refill. Later, drop a few at once and force in someone at random."""
        seeds = plan.seeds
        if turn < len(seeds):
            kept = np.delete(seeds, len(seeds) - 1 - turn)
        else:
            kept = random.permutation(seeds)[random.integers(1, 5) :]
            forced = np.union1d(kept, moves[random.integers(len(moves)), :1]).astype(np.int32)
            if turn % 2 and goal.costs[forced].sum() <= (np.inf if goal.budget is None else goal.budget):
                kept = forced
        price = float(self._worth(plan, goal)) if goal.budget is None else (None, 0.0)[random.integers(2)]
        other = self._fill(kept, moves, goal, price)
        return other if goal.budget is not None or len(other.seeds) == len(seeds) else plan

    def _fill(
        self, kept: Integers, moves: Integers, goal: Goal, price: float | None, gains: Floats | None = None
    ) -> _Plan:
        """Add the best moves to `kept`: by gain per cost, or, given a `price` in adopters, by net gain per seed."""
        objective = self._objective
        adopters = objective.restart() + objective.add(kept)[0]
        gains = objective.gains(moves) if gains is None else gains
        is_fresh = np.ones(len(moves), bool)
        # The extra last place is what a move's padding of −1 looks up.
        is_open, is_near = np.ones(self._ties.size + 1), np.zeros(self._ties.size + 1, bool)
        is_open[kept] = is_open[-1] = 0
        seeds, columns = list(kept), np.ascontiguousarray(moves.T, np.intp)
        member_costs = goal.costs[columns]
        while len(seeds) < goal.count:
            open_members = is_open[columns]
            sizes, costs = open_members.sum(axis=0), (open_members * member_costs).sum(axis=0)
            fits = (sizes > 0) & (sizes <= goal.count - len(seeds))
            if goal.budget is not None:
                fits &= costs <= goal.budget * (1 + 1e-12) - goal.costs[seeds].sum()
            if not fits.any():
                break
            scale = 1 / (costs + _FREE * np.maximum(sizes, 1) if price is None else np.maximum(sizes, 1))
            offset = np.where(fits, _FREE if price is None else -price * costs, -np.inf)
            best = self._best_move(moves, gains, is_fresh, scale, offset)
            if goal.budget is not None and gains[best] <= 0:
                break
            added = moves[best][open_members[:, best] > 0]
            seeds.extend(added)
            is_open[added] = 0
            gain, is_near[:-1] = objective.add(added)
            adopters += gain
            is_fresh = is_near[columns].any(axis=0) & (len(seeds) < goal.count)
            gains[is_fresh] = objective.gains(moves[is_fresh])
        return _Plan(np.array(seeds, np.int32), adopters, gains)

    def _best_move(self, moves: Integers, gains: Floats, is_fresh: Flags, scale: Floats, offset: Floats) -> int:
        batch = _LAZY_BATCH
        while True:
            scores = (gains + offset) * scale
            best = int(scores.argmax())
            if is_fresh[best]:
                return best
            stale = np.flatnonzero(~is_fresh)
            stale = stale[np.argsort(-scores[stale], kind="stable")[:batch]]
            gains[stale], is_fresh[stale] = self._objective.gains(moves[stale]), True
            batch *= 2

    @staticmethod
    def _ratios(gains: Floats, moves: Integers, goal: Goal) -> Floats:
        return np.asarray((gains + _FREE) / np.where(moves >= 0, goal.costs[moves] + _FREE, 0).sum(axis=1))

    @staticmethod
    def _worth(plan: _Plan, goal: Goal) -> float:
        return float(goal.worth(plan.adopters, float(goal.costs[plan.seeds].sum())))
