"""The search for seeds: greedy over people and small clusters, then improved by swaps.

Threshold cascades are not submodular, so there is no guarantee, and lazy evaluation is a heuristic. Gains are
therefore looked at again wherever a new seed may have raised them.
"""

from typing import NamedTuple

import numpy as np

from workbench.graph.ties import Ties
from workbench.spreading.goal import FREE, Goal
from workbench.spreading.moves import singles, small_clusters
from workbench.spreading.objectives import Objective
from workbench.stats.arrays import Flags, Floats, Integers

_LAZY_BATCH = 4
# How many people of each kind are tried in place of a seed.
_STAND_INS = 50
_NOBODY = np.zeros(0, np.int32)


class Effort(NamedTuple):
    """How hard to search."""

    # How many moves a greedy pass keeps after a first look, and how many of those near a new seed it looks at again.
    moves: int
    rechecks: int
    # The most swaps, and how many moves each tries.
    swaps: int
    swap_moves: int
    # The steps of the objective after which swaps end. Half as many are shared by the moves of any one look.
    work: int


QUICK = Effort(moves=2000, rechecks=100, swaps=20, swap_moves=60, work=4_000_000)
THOROUGH = Effort(moves=6000, rechecks=300, swaps=300, swap_moves=300, work=100_000_000)


class _Plan(NamedTuple):
    seeds: Integers
    # The mean adopters that they add.
    adopters: float
    # The last known gain of each move on top of these seeds.
    gains: Floats


class Search:
    """Looks for seeds among `candidates`, on one objective."""

    def __init__(self, ties: Ties, objective: Objective, candidates: Integers, effort: Effort) -> None:
        self._ties, self._objective, self._candidates, self._effort = ties, objective, candidates, effort
        objective.restart()
        self._singles = singles(candidates)
        self._single_gains = self._gains(self._singles)

    def best(
        self, goal: Goal, random: np.random.Generator, *, barred: Integers = _NOBODY, start: Integers = _NOBODY
    ) -> Integers:
        """The best seeds found for the goal, without the `barred`. They are `start`, filled up, if none beat it."""
        if len(goal.pinned) == goal.count:
            return goal.pinned
        price = None if goal.budget is not None else self._first_price(goal)
        moves, first_gains = self._moves(goal, price)
        is_open = ~np.isin(moves, barred).any(axis=1)
        moves, first_gains = moves[is_open], first_gains[is_open]

        def greedy(price: float | None) -> _Plan:
            return self._fill(goal.pinned, moves, goal, price, None if len(goal.pinned) else first_gains.copy())

        plan = greedy(price)
        if np.ptp(goal.costs) > 0:
            # Under a budget, cheap seeds can crowd out a dear one that is worth more than all of them.
            # Without, a better plan sets a higher price on cost (Dinkelbach).
            second_price = 0.0 if price is None else self._worth(plan, goal)
            plan = self._better(plan, greedy(second_price), goal)
        if 0 < len(start) == len(goal.affordable(start)) <= goal.count:
            held = self._fill(start, moves, goal, price)
            plan = self._better(held, plan, goal) if goal.meets_quotas(held.seeds) else plan
        promise = _promise(np.maximum(plan.gains, first_gains / 4), moves, goal, price and self._worth(plan, goal))
        shortlist = moves[np.argsort(-promise, kind="stable")[: self._effort.swap_moves]]
        work_limit = self._objective.work + self._effort.work
        # The dearest seeds are tried first, and among equals the latest.
        suspects = plan.seeds[::-1][np.argsort(-goal.costs[plan.seeds[::-1]], kind="stable")]
        suspects = suspects[~np.isin(suspects, goal.pinned)]
        for turn in range(self._effort.swaps):
            if self._objective.work > work_limit or not len(plan.seeds) or not len(shortlist):
                break
            plan = self._better(plan, self._swap(plan, suspects[turn : turn + 1], shortlist, goal, random), goal)
        return plan.seeds

    def best_addition(self, seeds: Integers, people: Integers, goal: Goal) -> int:
        """The one of `people` who adds most to `seeds` for their cost."""
        return int(self._fill(seeds, singles(people), goal, None).seeds[-1])

    def in_order(self, seeds: Integers, costs: Floats, reserves: int) -> Integers:
        """`seeds` from the most to the least useful for their cost, and then the best people to add."""
        ordered = self._fill(_NOBODY, singles(seeds), Goal(len(seeds), costs), None).seeds
        return self._fill(ordered, self._singles, Goal(len(seeds) + reserves, costs), None).seeds

    def stand_ins(self, seeds: Integers, goal: Goal) -> Integers:
        """For each seed, the best person left to take their place within the goal's limits, or −1.

        Those tried are the best alone, the best beside the whole plan, and the seed's audience. Once the effort is
        spent, the best beside the whole plan stands in.
        """
        objective, people = self._objective, self._candidates
        objective.restart()
        objective.add(seeds)
        further = self._gains(self._singles)
        orders = [np.argsort(-gains, kind="stable") for gains in (further, self._single_gains)]
        is_free, costs = ~np.isin(people, seeds), goal.costs[people]
        chosen, work_limit = np.full(len(seeds), -1), objective.work + self._effort.work
        for place, seed in enumerate(seeds):
            others = np.delete(seeds, place)
            fits = is_free & goal.allows(others, people, np.ones(len(people)), costs)
            if goal.budget is None:
                fits &= costs <= goal.costs[seed]
            near = np.flatnonzero(np.isin(people, self._ties.audiences.row(seed)[:_STAND_INS]))
            tried = np.concatenate([order[fits[order]][:_STAND_INS] for order in (*orders, near)])
            if not len(tried):
                continue
            best = tried[0]
            if objective.work <= work_limit:
                objective.restart()
                objective.add(others)
                best = tried[self._gains(self._singles[tried]).argmax()]
            chosen[place], is_free[best] = people[best], False
        return chosen

    def _gains(self, moves: Integers) -> Floats:
        return self._objective.gains(moves, self._effort.work // 2)

    def _first_price(self, goal: Goal) -> float:
        """Adopters per unit spent that are surely within reach: from the best person, and the cheapest others."""
        costs = goal.costs[self._candidates]
        others = np.sort(costs)[: goal.count - 1].sum()
        return float(goal.worth(self._single_gains + goal.count - 1, costs + others).max())

    def _moves(self, goal: Goal, price: float | None) -> tuple[Integers, Floats]:
        """The most promising people, for their cost or outright, and clusters around the best of them."""
        most = max(self._effort.moves, 2 * goal.count)
        promise = _promise(self._single_gains, self._singles, goal, price)
        ranks = np.minimum(_ranks(promise), 4 * _ranks(self._single_gains))
        if len(ranks) > most:
            # Many may promise the same large cascade. A second look, once it has happened, finds who adds to it.
            self._objective.restart()
            self._objective.add(self._candidates[[promise.argmax()]])
            ranks = np.minimum(ranks, _ranks(_promise(self._gains(self._singles), self._singles, goal, price)))
        best = np.argsort(ranks, kind="stable")[:most]
        if goal.quotas:
            needed = np.flatnonzero(goal.quotas.needed(self._candidates, promise, goal.costs, goal.count))
            best = np.concatenate([best, np.setdiff1d(needed, best)])
        moves, gains = self._singles[best], self._single_gains[best]
        if not self._objective.has_synergy:
            return moves, gains
        eligible = np.zeros(self._ties.size, bool)
        eligible[self._candidates] = True
        groups = small_clusters(self._ties, moves[: self._effort.moves // 8, 0], eligible)
        self._objective.restart()
        return np.concatenate([moves, groups]), np.concatenate([gains, self._gains(groups)])

    def _swap(self, plan: _Plan, drop: Integers, moves: Integers, goal: Goal, random: np.random.Generator) -> _Plan:
        """Drop a seed, and refill. With none named, drop a few at random, and often force in a random move."""
        seeds = plan.seeds
        if len(drop):
            kept = seeds[seeds != drop[0]]
        else:
            loose = random.permutation(seeds[~np.isin(seeds, goal.pinned)])
            kept = np.concatenate([goal.pinned, loose[random.integers(1, 6) :]])
            move = moves[random.integers(len(moves))]
            forced = np.union1d(kept, move[move >= 0]).astype(np.int32)
            if random.integers(3) and len(goal.affordable(forced)) == len(forced) <= goal.count:
                kept = forced
        price = self._worth(plan, goal) if goal.budget is None else (None, 0.0)[random.integers(2)]
        return self._fill(kept, moves, goal, price)

    def _better(self, plan: _Plan, other: _Plan, goal: Goal) -> _Plan:
        is_whole = goal.budget is not None or len(other.seeds) == len(plan.seeds)
        is_whole = is_whole and goal.meets_quotas(other.seeds)
        return other if is_whole and self._worth(other, goal) > self._worth(plan, goal) * (1 + 1e-12) else plan

    def _fill(
        self, kept: Integers, moves: Integers, goal: Goal, price: float | None, gains: Floats | None = None
    ) -> _Plan:
        """Add the best moves to `kept`: by gain per cost, or, given a `price` in adopters, by net gain per seed."""
        objective = self._objective
        objective.restart()
        adopters = objective.add(kept)[0]
        gains = self._gains(moves) if gains is None else gains
        is_fresh = np.ones(len(moves), bool)
        # The extra last place is what a move's padding of −1 looks up.
        is_open, is_near = np.ones(self._ties.size + 1), np.zeros(self._ties.size + 1, bool)
        is_open[kept] = is_open[-1] = 0
        seeds, columns = list(kept), np.ascontiguousarray(moves.T, np.intp)
        member_costs = goal.costs[columns]
        while len(seeds) < goal.count:
            open_members = is_open[columns]
            sizes, costs = open_members.sum(axis=0), (open_members * member_costs).sum(axis=0)
            so_far = np.array(seeds, np.intp)
            fits = (sizes > 0) & goal.allows(so_far, columns[0], sizes, costs)
            if not fits.any():
                break
            scale = 1 / (costs + FREE * np.maximum(sizes, 1) if price is None else np.maximum(sizes, 1))
            offset = np.where(fits, FREE if price is None else -price * costs, -np.inf)
            best = self._best_move(moves, gains, is_fresh, scale, offset)
            if goal.budget is not None and gains[best] <= 0 and goal.meets_quotas(so_far):
                break
            added = moves[best][open_members[:, best] > 0]
            seeds.extend(added)
            is_open[added] = 0
            gain, is_near[:-1] = objective.add(added)
            adopters += gain
            is_fresh[:] = False
            if len(seeds) < goal.count:
                near = np.flatnonzero(is_near[columns].any(axis=0) & fits)
                self._recheck(near, self._effort.rechecks, moves, gains, is_fresh, (gains + offset) * scale)
        return _Plan(np.array(seeds, np.int32), adopters, gains)

    def _best_move(self, moves: Integers, gains: Floats, is_fresh: Flags, scale: Floats, offset: Floats) -> int:
        batch = _LAZY_BATCH
        while True:
            scores = (gains + offset) * scale
            best = int(scores.argmax())
            if is_fresh[best]:
                return best
            self._recheck(np.flatnonzero(~is_fresh), batch, moves, gains, is_fresh, scores)
            batch *= 2

    def _recheck(
        self, rows: Integers, most: int, moves: Integers, gains: Floats, is_fresh: Flags, scores: Floats
    ) -> None:
        rows = rows[np.argsort(-scores[rows], kind="stable")[:most]]
        gains[rows], is_fresh[rows] = self._gains(moves[rows]), True

    @staticmethod
    def _worth(plan: _Plan, goal: Goal) -> float:
        return float(goal.worth(plan.adopters, float(goal.costs[plan.seeds].sum())))


def _ranks(scores: Floats) -> Integers:
    return np.argsort(np.argsort(-scores, kind="stable"))


def _promise(gains: Floats, moves: Integers, goal: Goal, price: float | None) -> Floats:
    """Gain per cost or, at a price, net gain per seed."""
    sizes, costs = (moves >= 0).sum(axis=1), np.where(moves >= 0, goal.costs[moves], 0).sum(axis=1)
    return np.asarray((gains + FREE) / (costs + FREE * sizes) if price is None else (gains - price * costs) / sizes)
