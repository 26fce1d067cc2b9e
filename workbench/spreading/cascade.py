"""Single runs of a spreading process. Each run fixes its own chance events, so plans are compared on equal luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.graph.ties import Ties
from workbench.spreading.bits import uniform
from workbench.stats.arrays import Floats, Integers
from workbench.stats.kernel import kernel

NEVER = -1
_CERTAIN = np.zeros(0)


def needed_contacts(thresholds: Floats, contacts: Integers) -> Integers:
    """max(1, ⌈τ·k⌉), and k + 1, which is never met, where τ > 1."""
    # The allowance lets 7 of 25 meet 0.28, whose product with 25 is just above 7 in floats.
    needs = np.maximum(np.ceil(np.clip(thresholds, 0, 1) * contacts - 1e-9), 1)
    return np.where(thresholds > 1, contacts + 1, needs).astype(np.int32)


def adoption_curves(new_by_step: Sequence[NDArray[Any]], last_step: int = 0) -> NDArray[Any]:
    """Runs by steps: the adopters so far, from each run's new adopters. A finished run stays level."""
    curves = np.zeros((len(new_by_step), max(last_step + 1, *map(len, new_by_step))), new_by_step[0].dtype)
    for curve, new in zip(curves, new_by_step, strict=True):
        curve[: len(new)] = new
    return curves.cumsum(axis=1)


@dataclass(frozen=True)
class Contagion:
    """A person adopts once `needs` of their contacts have persuaded them.

    In the threshold model every adopting contact persuades. In the independent cascade one is enough, and
    each persuades with the listener's `chances`.
    """

    ties: Ties
    needs: Integers
    chances: Floats | None = None
    key: int = 0

    def steps(self, seeds: Integers) -> Integers:
        """The step at which each person adopts, or NEVER."""
        return self._spread(seeds, len(seeds), by_step=True)

    def running_totals(self, given: Integers, seeds: Integers) -> Integers:
        """The final adopters with `given` alone, and then after each further seed."""
        causes = self._spread(np.concatenate([given, seeds]), len(given), by_step=False)
        return np.bincount(causes[causes != NEVER], minlength=len(seeds) + 1).cumsum()

    def _spread(self, seeds: Integers, together: int, *, by_step: bool) -> Integers:
        chances = _CERTAIN if self.chances is None else self.chances
        return _spread(*self.ties.audiences, self.needs, chances, self.key, seeds.astype(np.int32), together, by_step)


@dataclass(frozen=True)
class Bass:
    """At each of `horizon` steps, a person adopts with probability p + q·(the share of contacts who have)."""

    ties: Ties
    p: Floats
    q: Floats
    horizon: int
    key: int

    def steps(self, seeds: Integers) -> Integers:
        slopes = self.q / np.maximum(self.ties.contacts.lengths, 1)
        return _bass(*self.ties.audiences, self.p, slopes, self.horizon, self.key, seeds.astype(np.int32))

    def running_totals(self, given: Integers, seeds: Integers) -> Integers:
        plans = (np.concatenate([given, seeds[:count]]) for count in range(len(seeds) + 1))
        return np.array([np.count_nonzero(self.steps(plan) != NEVER) for plan in plans])


Process = Contagion | Bass


@kernel
def _spread(
    starts: Integers,
    others: Integers,
    needs: Integers,
    chances: Floats,
    key: int,
    seeds: Integers,
    together: int,
    by_step: bool,
) -> Integers:
    """The first `together` seeds start at once, and each later one when the spread has stopped.

    Labels each adopter with their step, or else with the number of later seeds that it took.
    """
    labels = np.full(len(needs), NEVER, np.int32)
    missing = needs.copy()
    queue = np.empty(len(needs), np.int32)
    head = tail = 0
    for place, seed in enumerate(seeds):
        if labels[seed] == NEVER:
            labels[seed], missing[seed], queue[tail] = max(place + 1 - together, 0), 0, seed
            tail += 1
        while head < tail and place + 1 >= together:
            person = queue[head]
            head += 1
            for tie in range(starts[person], starts[person + 1]):
                other = others[tie]
                if len(chances) and uniform(key, tie) >= chances[other]:
                    continue
                missing[other] -= 1
                if missing[other] == 0:
                    labels[other], queue[tail] = labels[person] + by_step, other
                    tail += 1
    return labels


@kernel
def _bass(
    starts: Integers, others: Integers, p: Floats, slopes: Floats, horizon: int, key: int, seeds: Integers
) -> Integers:
    size = len(p)
    steps = np.full(size, NEVER, np.int32)
    steps[seeds] = 0
    adopting_contacts = np.zeros(size, np.int32)
    for step in range(1, horizon + 1):
        for person in range(size):
            if steps[person] == step - 1:
                for other in others[starts[person] : starts[person + 1]]:
                    adopting_contacts[other] += 1
        for person in range(size):
            chance = p[person] + slopes[person] * adopting_contacts[person]
            if steps[person] == NEVER and uniform(key, step * size + person) < chance:
                steps[person] = step
    return steps
