"""Single runs of a spreading process. Each run fixes its own chance events, so plans are compared on equal luck."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.graph.ties import Rows, Ties
from workbench.spreading.bitparallel_cascade import LANES, initial_state, one_set_per_lane
from workbench.spreading.bits import NONE, ONE, lane_totals, uniform
from workbench.stats.arrays import Floats, Integers
from workbench.stats.kernel import kernel

NEVER = -1
_CERTAIN = np.zeros(0, np.float32)


class Process(Protocol):
    """One run of a model. The `given` adopt at step 0 as seeds do, and all of them count as adopters."""

    def steps(self, seeds: Integers) -> Integers:
        """The step at which each person adopts, or NEVER."""

    def totals(self, given: Integers, plans: Sequence[Integers]) -> Integers:
        """The final adopters with `given` and each plan."""

    def running_totals(self, given: Integers, seeds: Integers) -> Integers:
        """The final adopters with `given` alone, and then after each further seed."""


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
    each tie persuades with its entry in `chances`, in the order of the audiences.
    Those who need nobody adopt at step 0.
    """

    ties: Ties
    needs: Integers
    chances: Floats = field(default_factory=lambda: _CERTAIN)
    key: int = 0

    def steps(self, seeds: Integers) -> Integers:
        """The step at which each person adopts, or NEVER."""
        return self._spread(seeds, len(seeds), by_step=True)

    def running_totals(self, given: Integers, seeds: Integers) -> Integers:
        """The final adopters with `given` alone, and then after each further seed."""
        causes = self._spread(np.concatenate([given, seeds]), len(given), by_step=False)
        return np.bincount(causes[causes != NEVER], minlength=len(seeds) + 1).cumsum()

    def totals(self, given: Integers, plans: Sequence[Integers]) -> Integers:
        """The final adopters with `given` and each plan, 64 plans at a time."""
        sets = [np.concatenate([self._unprompted, given, seeds]) for seeds in plans]
        rows = Rows(np.cumsum([0, *map(len, sets)]), np.concatenate(sets).astype(np.int32))
        if len(self.chances):
            return _cascade_totals(*self.ties.audiences, self.chances, self.key, *rows)
        state = initial_state(self.needs[None], self.ties.contacts.lengths)
        return one_set_per_lane(*self.ties.audiences, state, *rows, False)

    @cached_property
    def _unprompted(self) -> Integers:
        return np.flatnonzero(self.needs == 0)

    def _spread(self, seeds: Integers, together: int, *, by_step: bool) -> Integers:
        seeds, together = np.concatenate([self._unprompted, seeds]).astype(np.int32), together + len(self._unprompted)
        return _spread(*self.ties.audiences, self.needs, self.chances, self.key, seeds, together, by_step)


@dataclass(frozen=True)
class Bass:
    """At each of `horizon` steps, a person adopts with probability p + q·(the share of contacts who have).

    With `is_logit`, that sum is their log odds.
    """

    ties: Ties
    p: Floats
    q: Floats
    horizon: int
    key: int
    is_logit: bool = False

    def steps(self, seeds: Integers) -> Integers:
        """The step at which each person adopts, or NEVER."""
        return _bass(
            *self.ties.audiences, self.p, self._slopes, self.horizon, self.key, self.is_logit, seeds.astype(np.int32)
        )

    def totals(self, given: Integers, plans: Sequence[Integers]) -> Integers:
        """The final adopters with `given` and each plan."""
        return np.array([np.count_nonzero(self.steps(np.concatenate([given, seeds])) != NEVER) for seeds in plans])

    def running_totals(self, given: Integers, seeds: Integers) -> Integers:
        """The final adopters with `given` alone, and then after each further seed."""
        causes: Integers = np.full(self.ties.size, len(seeds) + 1, np.int32)
        causes[seeds[::-1]] = np.arange(len(seeds), 0, -1)
        causes[given] = 0
        causes = _bass_causes(*self.ties.contacts, self.p, self._slopes, self.horizon, self.key, self.is_logit, causes)
        return np.bincount(causes, minlength=len(seeds) + 2)[:-1].cumsum()

    @cached_property
    def _slopes(self) -> Floats:
        return self.q / np.maximum(self.ties.contacts.lengths, 1)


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
            # Unsigned indices spare the check for negative ones.
            for tie in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
                if len(chances) and uniform(key, int(np.int64(tie))) >= chances[tie]:
                    continue
                other = np.uint32(others[tie])
                missing[other] -= 1
                if missing[other] == 0:
                    labels[other], queue[tail] = labels[person] + by_step, other
                    tail += 1
    return labels


@kernel
def _cascade_totals(
    starts: Integers, others: Integers, chances: Floats, key: int, bounds: Integers, members: Integers
) -> Integers:
    """The independent cascade from each seed set, one in each bit of a word, with the same luck as `_spread`."""
    size, count = len(starts) - 1, len(bounds) - 1
    totals, queue = np.zeros(count, np.int64), np.empty(size + 1, np.int32)
    for first in range(0, count, LANES):
        adopted, is_queued = np.zeros(size, np.uint64), np.zeros(size, np.bool_)
        lanes, head, tail = min(LANES, count - first), 0, 0
        for lane in range(lanes):
            for seed in members[bounds[first + lane] : bounds[first + lane + 1]]:
                adopted[seed] |= ONE << np.uint64(lane)
                if not is_queued[seed]:
                    is_queued[seed], queue[tail] = True, seed
                    tail += 1
        while head != tail:
            person = queue[head]
            is_queued[person], head = False, head + 1 if head < size else 0
            for tie in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
                other = np.uint32(others[tie])
                if uniform(key, int(np.int64(tie))) < chances[tie] and adopted[person] & ~adopted[other]:
                    adopted[other] |= adopted[person]
                    if not is_queued[other]:
                        is_queued[other], queue[tail] = True, other
                        tail = tail + 1 if tail < size else 0
        sums = lane_totals(adopted[adopted != NONE])
        for lane in range(lanes):
            totals[first + lane] = sums[lane]
    return totals


@kernel
def _luck(key: int, place: int, is_logit: bool) -> float:
    """What a chance, or its log odds, must exceed."""
    luck = uniform(key, place)
    return float(np.log(luck / (1 - luck))) if is_logit else luck


@kernel
def _bass_causes(
    starts: Integers,
    others: Integers,
    p: Floats,
    slopes: Floats,
    horizon: int,
    key: int,
    is_logit: bool,
    causes: Integers,
) -> Integers:
    """The fewest seeds, from the first, with which each person has adopted in the end, with the luck of `_bass`.

    Someone whose luck at a step asks for m contacts needs as many seeds as the m-th easiest of them did.
    """
    size = len(p)
    for step in range(1, horizon + 1):
        before = causes.copy()
        for person in range(size):
            luck, contacts = _luck(key, step * size + person, is_logit), starts[person + 1] - starts[person]
            if luck < p[person]:
                causes[person] = 0
            elif causes[person] and luck < p[person] + slopes[person] * contacts:
                needed = 1
                while luck >= p[person] + slopes[person] * needed:
                    needed += 1
                # Bisects for the fewest seeds with which that many contacts had adopted.
                low, high = 0, causes[person]
                while low < high:
                    middle, ready = (low + high) // 2, 0
                    for other in others[starts[person] : starts[person + 1]]:
                        ready += before[other] <= middle
                    low, high = (low, middle) if ready >= needed else (middle + 1, high)
                causes[person] = low
    return causes


@kernel
def _bass(
    starts: Integers,
    others: Integers,
    p: Floats,
    slopes: Floats,
    horizon: int,
    key: int,
    is_logit: bool,
    seeds: Integers,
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
            if steps[person] == NEVER and _luck(key, step * size + person, is_logit) < chance:
                steps[person] = step
    return steps
