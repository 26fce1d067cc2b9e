"""What a set of seeds is for, and the limits that it must keep."""

from dataclasses import dataclass, field, replace

import numpy as np

from workbench.errors import UsageError
from workbench.stats.arrays import Flags, Floats, Integers

# Stands in for a cost of zero, so that free plans outrank paid ones, and each other by adopters.
FREE = 1e-9
# Lets costs that sum to the budget fit it, whatever their rounding.
SLACK = 1 + 1e-12


@dataclass(frozen=True)
class Quotas:
    """The fewest and the most seeds in each group of people."""

    # Each person's group, from 0.
    groups: Integers
    least: Integers
    most: Integers
    # What to set aside for each seed that a group is still owed.
    prices: Floats

    @classmethod
    def of(cls, groups: Integers, eligible: Flags, costs: Floats, least: int, most: int | None) -> "Quotas":
        """A group with too few eligible people is owed all that it has."""
        each_group = [np.sort(costs[eligible & (groups == group)]) for group in range(int(groups.max()) + 1)]
        sizes = np.array([len(own) for own in each_group])
        prices = np.array([own[:least].max(initial=0) for own in each_group])
        return cls(groups, np.minimum(sizes, least), np.minimum(sizes, most or len(groups)), prices)

    def taken(self, seeds: Integers) -> Integers:
        """The seeds in each group."""
        return np.bincount(self.groups[seeds], minlength=len(self.least))

    def needed(self, people: Integers, scores: Floats, costs: Floats, count: int) -> Flags:
        """Which of `people` a shortlist must keep for the quotas to be met: each group's best, and its cheapest."""
        groups = self.groups[people]
        best = np.where(self.most < np.bincount(groups, minlength=len(self.most)), self.most, 4 * self.least)
        return np.asarray(
            (places_in_groups(groups, -scores) < np.minimum(best, count)[groups])
            | (places_in_groups(groups, costs[people]) < self.least[groups])
        )


@dataclass(frozen=True)
class Goal:
    """With a budget, the most added adopters within it. Without, the most per unit spent on `count` seeds."""

    count: int
    costs: Floats
    budget: float | None = None
    quotas: Quotas | None = None
    # Seeds that the search must keep.
    pinned: Integers = field(default_factory=lambda: np.zeros(0, np.int32))

    def with_pinned(self, pinned: Integers) -> "Goal":
        """The same goal for a plan that has these seeds, which must leave it within reach."""
        if len(self.affordable(pinned)) < len(pinned):
            raise UsageError(f"The pinned seeds cost {self.costs[pinned].sum():g}. Pin fewer, or raise --budget.")
        if len(pinned) > self.count:
            raise UsageError(
                f"A plan of {self.count:,} cannot hold {len(pinned):,} pinned seeds. Pin fewer, or raise --count."
            )
        if (quotas := self.quotas) and len(pinned):
            taken = quotas.taken(pinned)
            if (taken > quotas.most).any() or np.maximum(quotas.least, taken).sum() > self.count:
                raise UsageError(
                    "No plan with the pinned seeds keeps to --least and --most. Pin fewer, or widen those."
                )
        return replace(self, pinned=pinned.astype(np.int32))

    def worth(self, adopters: Floats | float, spend: Floats | float) -> Floats:
        """The figure to maximise."""
        return np.asarray(adopters / (spend + FREE) if self.budget is None else adopters - FREE * spend)

    def affordable(self, seeds: Integers) -> Integers:
        """As many of `seeds`, from the first, as the budget allows."""
        return seeds if self.budget is None else seeds[self.costs[seeds].cumsum() <= self.budget * SLACK]

    def allows(self, seeds: Integers, people: Integers, sizes: Floats | Integers, costs: Floats) -> Flags:
        """Whether each move can join `seeds` and leave enough for what groups are owed.

        A move adds `sizes` seeds for `costs`, in the group of its entry in `people`.
        """
        room = self.count - len(seeds)
        money = np.inf if self.budget is None else self.budget * SLACK - self.costs[seeds].sum()
        if (quotas := self.quotas) is None:
            return np.asarray((sizes <= room) & (costs <= money))
        groups, taken = quotas.groups[people], quotas.taken(seeds)
        owed = np.maximum(quotas.least - taken, 0)
        repaid = np.minimum(sizes, owed[groups])
        return np.asarray(
            (taken[groups] + sizes <= quotas.most[groups])
            & (sizes - repaid <= room - owed.sum())
            & (costs - repaid * quotas.prices[groups] <= money - owed @ quotas.prices)
        )

    def meets_quotas(self, seeds: Integers) -> bool:
        """Whether every group has its least, and no more than its most."""
        if (quotas := self.quotas) is None:
            return True
        taken = quotas.taken(seeds)
        return bool(((quotas.least <= taken) & (taken <= quotas.most)).all())


def places_in_groups(groups: Integers, keys: Floats) -> Integers:
    """Each entry's place in its group, from 0, in rising order of `keys`."""
    order = np.lexsort((keys, groups))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places
