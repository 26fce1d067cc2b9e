"""Plans that choose an effort z for each person, which costs c·z and multiplies P0 by α + (1 − α)·e^(−λz)."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from workbench.analyses.viral.market import Market, Plan
from workbench.stats.arrays import Floats


class ContinuousMarket(Market):
    """Values and plans at each person's best effort."""

    def intrinsic_values(self, cost: float) -> Floats:
        return self._values(self._potential, self._efforts(self._potential, cost), cost)

    def total_values(self, cost: float) -> Floats:
        return self._values(self._total_potential, self._efforts(self._total_potential, cost), cost)

    def lift(self, plan: Plan, cost: float) -> float:
        return float(self._values(self._total_potential, plan, cost).sum())

    def mass(self, cost: float) -> Plan:
        """The best effort that is the same for everyone but the adopters."""
        response, potential, prospects = self.options.response, self._total_potential, self.size - len(self.adopters)

        def is_too_much(effort: float) -> bool:
            margin = response * np.exp(-response * effort) * potential[effort < self._most_effort].sum()
            return bool(margin < cost * prospects)

        effort = _turning_point(is_too_much, float(self._efforts(potential, cost).max()))[0]
        if self.options.budget is not None:
            effort = min(effort, self.options.budget / cost / prospects)
        return effort * self.prospects

    def direct(self, cost: float) -> Plan:
        return self._affordable(self._potential, cost)

    def viral(self, cost: float) -> Plan:
        return self._affordable(self._total_potential, cost)

    @cached_property
    def _potential(self) -> Floats:
        """r·(α − 1)·β·P0: what endless effort would bring from a person's own purchases, were a chance unbounded."""
        return self.options.revenue * (self.options.boost - 1) * self.influence.self_reliance * self.intrinsic

    @cached_property
    def _total_potential(self) -> Floats:
        return self._potential * self.influence.network_effects

    @cached_property
    def _most_effort(self) -> Floats:
        """The effort at which the chance reaches 1."""
        with np.errstate(divide="ignore", invalid="ignore"):
            needed = (1 - self.intrinsic) / ((self.options.boost - 1) * self.intrinsic)
            return np.where(needed < 1, -np.log1p(-needed) / self.options.response, np.inf)

    def _efforts(self, potential: Floats, price: float) -> Floats:
        response = self.options.response
        efforts: Floats = np.minimum(np.log(np.maximum(response * potential / price, 1)) / response, self._most_effort)
        return np.where(efforts * response > 1e-9, efforts, 0)

    def _values(self, potential: Floats, plan: Plan, cost: float) -> Floats:
        return -potential * np.expm1(-self.options.response * np.minimum(plan, self._most_effort)) - cost * plan

    def _affordable(self, potential: Floats, cost: float) -> Floats:
        """Under a budget, the best plan is that of the lowest price at which it is kept."""
        efforts, budget = self._efforts(potential, cost), self.options.budget
        if budget is None or cost * efforts.sum() <= budget:
            return efforts

        def at(markup: float) -> Floats:
            return self._efforts(potential, cost * np.exp(markup))

        highest = float(np.log(self.options.response * potential.max() / cost))
        return at(_turning_point(lambda markup: bool(cost * at(markup).sum() <= budget), highest)[1])


def _turning_point(holds: Callable[[float], bool], high: float) -> tuple[float, float]:
    """A value on each side of where `holds` turns true, between 0 and `high`."""
    low = 0.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return low, high
