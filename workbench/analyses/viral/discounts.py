"""Plans that give the marketed a discount d, which makes choices interact.

With G = (I − A)⁻¹, pushes g and a plan x, lift = r·Σ Δ·g·x − d·Σ x·P(x) − c·|x|, where P(x) = P + G·(g·x).
"""

from functools import cached_property

import numpy as np

from workbench.analyses.viral.market import Market, Plan, highest_first, least_value
from workbench.graph.resolvent_diagonal import resolvent_diagonal
from workbench.stats.arrays import Flags, Floats

_FINEST = 1e-13


class DiscountMarket(Market):
    """Values and plans, less the discounts that marketed buyers get."""

    def intrinsic_values(self, cost: float) -> Floats:
        return super().intrinsic_values(cost) - self.options.discount * (self._unmarketed + self.pushes)

    def total_values(self, cost: float) -> Floats:
        return super().total_values(cost) - self.options.discount * (self._unmarketed + self._diagonal * self.pushes)

    def lift(self, plan: Plan, cost: float) -> float:
        return self._scored(plan, cost)[0]

    def viral(self, cost: float) -> Plan:
        """Start from deciding person by person, then flip people until no flip or swap helps.

        Many flips are tried at once, and kept only if the exact lift rises; otherwise fewer, down to one.
        """
        starts = [self.best(values(cost), cost) for values in (self.total_values, self.intrinsic_values)]
        lift, chances, plan = max(((*self._scored(each, cost), each) for each in starts), key=lambda each: each[0])
        diagonal, precisions, batch = self._diagonal.copy(), np.full(self.size, self._precision), self.size
        while True:
            worth = self._worth(plan, chances, cost, diagonal, precisions)
            wanted = self.best(worth, cost)
            joining, leaving = np.flatnonzero(wanted & ~plan), np.flatnonzero(plan & ~wanted)
            joining, leaving = joining[highest_first(worth[joining])], leaving[highest_first(-worth[leaving])]
            batch = min(2 * batch, max(len(joining), len(leaving)))
            while batch:
                trial = plan.copy()
                trial[leaving[:batch]] = False
                trial[joining[: min(batch, self.places(cost) - int(trial.sum()))]] = True
                trial_lift, trial_chances = self._scored(trial, cost)
                if trial_lift > lift + least_value(cost):
                    plan, lift, chances = trial, trial_lift, trial_chances
                    break
                batch //= 2
            if not batch:
                return plan

    def _scored(self, plan: Plan, cost: float) -> tuple[float, Floats]:
        chances = self._unmarketed + self.influence.probabilities(self.pushes * plan)
        return super().lift(plan, cost) - self.options.discount * float((chances * plan).sum()), chances

    def _worth(self, plan: Flags, chances: Floats, cost: float, diagonal: Floats, precisions: Floats) -> Floats:
        """What having each person in the plan adds, given the others. Echoes are refined where the sign needs it."""
        discount = self.options.discount
        discounted = self.influence.effects_of(plan.astype(float))
        slope = super().total_values(cost) - discount * (chances + self.pushes * discounted)
        per_return = np.where(plan, discount, -discount) * self.pushes
        while True:
            worth = slope + per_return * diagonal
            at_most = worth + per_return * precisions * self._row_sums
            is_open = ((worth > 0) != (at_most > 0)) & (precisions > _FINEST)
            if not is_open.any():
                return worth
            precision = max(float(precisions[is_open].max()) / 10, _FINEST)
            people = np.flatnonzero(is_open & (precisions > precision))
            diagonal[people], precisions[people] = resolvent_diagonal(self.influence, people, precision), precision

    @cached_property
    def _unmarketed(self) -> Floats:
        return self.influence.probabilities(self.influence.self_reliance * self.intrinsic)

    @cached_property
    def _row_sums(self) -> Floats:
        return self.influence.probabilities(np.ones(self.size))

    @cached_property
    def _precision(self) -> float:
        """Exact echoes for everyone take people × ties steps, so a larger network gets coarser ones."""
        ties = int(self.influence.reach.nnz)
        return _FINEST if self.size * ties < 1e6 else min(ties * 1e-8, 0.05)

    @cached_property
    def _diagonal(self) -> Floats:
        return resolvent_diagonal(self.influence, np.arange(self.size), self._precision)
