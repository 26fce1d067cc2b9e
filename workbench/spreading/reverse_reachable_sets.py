"""Mean adopters by reverse-reachable sets (Borgs, Brautbar, Chayes and Lucier).

A set holds everyone whose seeding would make one random person adopt in one random run. So the share of sets
that a plan touches is the share of people that it wins.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.parallel import map_tasks
from workbench.spreading.bits import draw_key, uniform
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.kernel import kernel

_TASKS = 16
_SETS_PER_PERSON = 200
_MOST_SETS = 2_000_000
# Sampling also ends at this many members, or ties looked at, over all sets.
_MOST_MEMBERS = 24_000_000
_MOST_WORK = 400_000_000
# Or once a typical seed is alone in this many sets, which gives their worth to within 7%.
_ENOUGH_SETS = 200
# Sampling goes on to here in any case, since it is quick.
_FEWEST_SETS = 250_000


class Sampling(NamedTuple):
    """What the sets are for."""

    given: Integers
    # Each person's chance of agreeing to be a seed, or None where all do.
    acceptance: Floats | None
    seeds: int


class CoverageObjective:
    """An `Objective` on sets from `sample`. A person stays in each set with their chance of agreeing to be a seed."""

    has_synergy = False

    def __init__(self, size: int, sample: Callable[[int, int], Rows], purpose: Sampling, random: np.random.Generator):
        given, acceptance, seeds = purpose
        count = min(_SETS_PER_PERSON * size, _MOST_SETS) // _TASKS + 100
        keys, parts = [draw_key(random) for _ in range(_TASKS)], list[Rows]()
        while True:
            doubled = keys[len(parts) : max(2 * len(parts), 2, _FEWEST_SETS // count)]
            parts += map_tasks(lambda key: Rows(*sample(count, key)), doubled, "Sampling runs")
            lengths = np.concatenate([part.lengths for part in parts])
            members, kept = np.concatenate([part.others for part in parts]), lengths
            if len(parts) == _TASKS or _sets_held_alone(lengths, members, size, seeds) >= _ENOUGH_SETS:
                break
        if acceptance is not None:
            chances = acceptance.astype(np.float32)
            chances[given] = 1
            agrees = random.random(len(members), np.float32) < chances[members]
            before = np.concatenate([[0], agrees.cumsum(dtype=np.int32)])
            members, kept = members[agrees], np.diff(before[lengths.cumsum()], prepend=0)
        self._sets_of = Rows(*_invert(kept, members, size))
        self._worth = size / len(lengths)
        self._nobody = np.zeros(size, bool)
        # An empty set stands for someone who adopts unprompted.
        self._covered = lengths == 0
        self.work = 0
        self.add(given)
        self._start = self._covered.copy()

    def restart(self) -> None:
        self._covered[:] = self._start

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        return float(self._cover(np.array([0, len(seeds)]), seeds, keep=True)[0]), self._nobody

    def gains(self, sets: Integers, work: int) -> Floats:
        return self._cover(np.concatenate([[0], (sets >= 0).sum(axis=1).cumsum()]), sets[sets >= 0], keep=False)

    def screen(self, sets: Rows) -> Floats:
        self.restart()
        pieces = (sets.starts[first : first + 65] for first in range(0, len(sets.starts) - 1, 64))
        return np.concatenate([self._cover(bounds, sets.others, keep=False) for bounds in pieces])

    def _cover(self, bounds: Integers, people: Integers, *, keep: bool) -> Floats:
        counts, work = _cover(*self._sets_of, self._covered, bounds, people.astype(np.int32), keep)
        self.work += work
        return counts * self._worth


def _sets_held_alone(lengths: Integers, members: Integers, size: int, seeds: int) -> float:
    """Of the people who are in most sets, the median number of sets that hold one of them and no other."""
    is_top = np.zeros(size, bool)
    is_top[np.argsort(-np.bincount(members, minlength=size), kind="stable")[: max(seeds, 1)]] = True
    places = np.flatnonzero(is_top[members])
    sets = lengths.cumsum().searchsorted(places, "right")
    return float(np.median(np.bincount(members[places[np.bincount(sets)[sets] == 1]], minlength=size)[is_top]))


def cascade_objective(
    ties: Ties, chances: Floats | None, purpose: Sampling, random: np.random.Generator
) -> CoverageObjective:
    """The independent cascade's mean adopters, from each listener's chance or else from the ties' weights."""
    if chances is not None:
        highest, shares = chances, np.zeros(0)
    else:
        assert ties.weights is not None
        # Ties are tried at their listener's highest chance, and then kept in proportion to their own.
        highest, listeners = np.zeros(ties.size), ties.contacts.owners
        np.maximum.at(highest, listeners, ties.weights)
        shares = ties.weights / highest[listeners]

    def sample(count: int, key: int) -> Rows:
        return _sample_sets(ties.contacts, highest, shares, np.zeros(0), 0, count, key)

    return CoverageObjective(ties.size, sample, purpose, random)


def bass_objective(
    ties: Ties, p: Floats, q: Floats, horizon: int, purpose: Sampling, random: np.random.Generator
) -> CoverageObjective:
    """Exact where p + q·s needs no clipping. Elsewhere it takes the straight line between the clipped ends."""
    alone = np.clip(p, 0, 1)
    copying = np.maximum(np.clip(p + q, 0, 1) - alone, 0)

    def sample(count: int, key: int) -> Rows:
        return _sample_sets(ties.contacts, copying, np.zeros(0), alone, horizon, count, key)

    return CoverageObjective(ties.size, sample, purpose, random)


@kernel
def _sample_sets(
    contacts: Rows, chances: Floats, shares: Floats, alone: Floats, horizon: int, count: int, key: int
) -> Rows:
    """Up to `count` sets, each grown from a random person: by Bass steps or, with no horizon, by the cascade."""
    size = len(chances)
    bounds, members = np.zeros(count + 1, np.int64), np.empty(_MOST_MEMBERS // _TASKS + size, np.int32)
    # Who is in the set being grown: those marked with its number.
    marks = np.full(size, -1, np.int32)
    made = tail = draws = 0
    while made < count and tail + size <= len(members) and draws < _MOST_WORK // _TASKS:
        members[tail] = int(uniform(key, draws) * size)
        marks[members[tail]] = made
        if horizon:
            tail, draws = _grow_by_bass(contacts, alone, chances, horizon, members, marks, tail, key, draws + 1)
        else:
            tail, draws = _grow_by_cascade(contacts, chances, shares, members, marks, tail, key, draws + 1)
        made += 1
        bounds[made] = tail
    return Rows(bounds[: made + 1], members[:tail].copy())


@kernel
def _grow_by_cascade(
    contacts: Rows, chances: Floats, shares: Floats, members: Integers, marks: Integers, head: int, key: int, draws: int
) -> tuple[int, int]:
    """Grow the set that starts at `members[head]`. Returns where it ends, and the random numbers used so far."""
    starts, others = contacts
    mark, tail = marks[members[head]], head + 1
    while head < tail:
        person = members[head]
        head += 1
        tie, log_failure = starts[person] - 1.0, np.log1p(-chances[person])
        while chances[person] > 0:
            # Jumps straight to the next contact who persuades.
            tie += 1 + np.floor(np.log1p(-uniform(key, draws)) / log_failure)
            draws += 1
            if tie >= starts[person + 1]:
                break
            if len(shares):
                draws += 1
                if uniform(key, draws - 1) >= shares[int(tie)]:
                    continue
            if marks[others[int(tie)]] != mark:
                marks[others[int(tie)]], members[tail] = mark, others[int(tie)]
                tail += 1
    return tail, draws


@kernel
def _grow_by_bass(
    contacts: Rows,
    alone: Floats,
    copying: Floats,
    horizon: int,
    members: Integers,
    marks: Integers,
    head: int,
    key: int,
    draws: int,
) -> tuple[int, int]:
    """Back in time: at each step a person adopts alone, which empties the set, or copies one contact, or waits."""
    starts, others = contacts
    mark, tail = marks[members[head]], head + 1
    for _ in range(horizon):
        for place in range(head, tail):
            person, luck = members[place], uniform(key, draws)
            degree = starts[person + 1] - starts[person]
            draws += 2
            if luck < alone[person]:
                return head, draws
            if luck < alone[person] + copying[person] and degree:
                other = others[starts[person] + int(uniform(key, draws - 1) * degree)]
                if marks[other] != mark:
                    marks[other], members[tail] = mark, other
                    tail += 1
    return tail, draws


@kernel
def _invert(lengths: Integers, members: Integers, size: int) -> tuple[Integers, Integers]:
    starts = np.zeros(size + 1, np.int64)
    for person in members:
        starts[person + 1] += 1
    for person in range(size):
        starts[person + 1] += starts[person]
    places, sets = starts.copy(), np.empty(len(members), np.int32)
    first = 0
    for number, length in enumerate(lengths):
        for person in members[first : first + length]:
            sets[places[person]] = number
            places[person] += 1
        first += length
    return starts, sets


@kernel
def _cover(
    starts: Integers, sets: Integers, covered: Flags, bounds: Integers, people: Integers, keep: bool
) -> tuple[Floats, int]:
    counts, newly = np.zeros(len(bounds) - 1), np.empty(len(covered), np.int32)
    work = 0
    for row in range(len(counts)):
        count = 0
        for person in people[bounds[row] : bounds[row + 1]]:
            work += starts[person + 1] - starts[person]
            for number in sets[starts[person] : starts[person + 1]]:
                if not covered[number]:
                    covered[number], newly[count] = True, number
                    count += 1
        counts[row] = count
        for number in newly[:count]:
            covered[number] = keep
    return counts, work
