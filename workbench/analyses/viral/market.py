"""Values and plans, where a person is marketed to or not and every sale brings the same."""

import math
from functools import cached_property

import numpy as np

from workbench.analyses.viral.declaration import Options
from workbench.graph.influence import Influence
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, round_for_ranking

# The effort put into each person: 0 or 1, unless it is continuous.
Plan = Floats | Flags


class Market:
    """An offer to some people under one model of influence. Adopters have bought already, and only sway others."""

    def __init__(self, influence: Influence, intrinsic: Floats, adopters: Integers, options: Options) -> None:
        self.influence, self.intrinsic, self.adopters, self.options = influence, intrinsic, adopters, options
        self.size = len(intrinsic)

    def on(self, influence: Influence) -> "Market":
        """The same offer to the same people, under another model of influence."""
        return type(self)(influence, self.intrinsic, self.adopters, self.options)

    @property
    def boosts(self) -> Floats:
        """δP0: what marketing adds to each person's intrinsic chance."""
        boosted: Floats = np.minimum(self.options.boost * self.intrinsic, 1)
        return boosted - self.intrinsic

    @cached_property
    def pushes(self) -> Floats:
        """β·δP0: what marketing adds to each person's own chance, before any influence."""
        return self.influence.self_reliance * self.boosts

    @cached_property
    def base_profit(self) -> float:
        """The revenue to come with no marketing: r·Σ Δ·β·P0, less the adopters' own purchases."""
        own = self.influence.self_reliance * self.intrinsic
        return self.options.revenue * (float((self.influence.network_effects * own).sum()) - len(self.adopters))

    def intrinsic_values(self, cost: float) -> Floats:
        """r·β·δP0 − c."""
        return self.options.revenue * self.pushes - cost

    def total_values(self, cost: float) -> Floats:
        """r·Δ·β·δP0 − c."""
        return self._returns - cost

    def lift(self, plan: Plan, cost: float) -> float:
        """A plan's profit above that of no marketing."""
        return float((self._returns * plan).sum() - cost * plan.sum())

    def mass(self, cost: float) -> Plan:
        """Everyone but the adopters, or as many of them at random as the budget allows."""
        plan = self.prospects
        if (places := self.places(cost)) < np.count_nonzero(plan):
            lots = random_stream(self.options.random_seed, "viral", "mass").permutation(np.count_nonzero(plan))
            plan[np.flatnonzero(plan)] = lots < places
        return plan

    @property
    def prospects(self) -> Flags:
        """Who has yet to adopt."""
        is_prospect = np.ones(self.size, bool)
        is_prospect[self.adopters] = False
        return is_prospect

    def direct(self, cost: float) -> Plan:
        """Those whose own purchases pay."""
        return self.best(self.intrinsic_values(cost), cost)

    def viral(self, cost: float) -> Plan:
        """Those who pay with the purchases that follow."""
        return self.best(self.total_values(cost), cost)

    def places(self, cost: float) -> int:
        """How many people the budget pays for."""
        budget = self.options.budget
        # 0.3 / 0.1 is just under 3.
        return self.size if budget is None or cost == 0 else math.floor(min(budget / cost * (1 + 1e-12), self.size))

    def best(self, values: Floats, cost: float) -> Flags:
        """Those of positive value, or the best of them that the budget pays for."""
        chosen = values > least_value(cost)
        if np.count_nonzero(chosen) > (places := self.places(cost)):
            chosen = np.zeros(self.size, bool)
            chosen[highest_first(values, places)] = True
        return chosen

    @cached_property
    def _returns(self) -> Floats:
        return self.options.revenue * self.influence.network_effects * self.pushes


def least_value(cost: float) -> float:
    """A smaller value is rounding, and no reason to market."""
    return max(1e-12, 1e-10 * cost)


def highest_first(values: Floats, most: int | None = None) -> Integers:
    """People from the highest value down, or the first `most` of them. Ties go by id."""
    people = np.arange(len(values))
    if most is not None and 0 < most < len(values):
        cut = _nth_highest(values, most)
        people = np.flatnonzero(values >= cut - 1e-9 * abs(cut))
        # Of any number who tie with the cut, only the first can get in.
        people = np.delete(people, np.flatnonzero(values[people] == cut)[most:])
    # Two unstable sorts take half the time of a stable one.
    keys = -round_for_ranking(values[people])
    order = np.argsort(keys)
    ranks = np.cumsum(np.diff(keys[order], prepend=0) != 0)
    ranked: Integers = np.sort(ranks << 32 | people[order])[:most] & 0xFFFFFFFF
    return ranked


def _nth_highest(values: Floats, place: int) -> float:
    """Selection is slow where most values are equal, so a typical value and all below it are set aside first."""
    typical = np.sort(values[:: max(len(values) // 100, 1)])
    middle = float(typical[len(typical) // 2])
    if len(above := values[values > middle]) >= place:
        values = above
    elif np.count_nonzero(values >= middle) >= place:
        return middle
    return float(np.partition(values, -place)[-place])
