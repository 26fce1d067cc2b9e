"""What the search for seeds maximises: the mean adopters that they add, over many imagined runs."""

from typing import Protocol

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.parallel import map_tasks, stop_if_abandoned, thread_count
from workbench.spreading import bitparallel_cascade
from workbench.spreading.bits import ALL
from workbench.spreading.seed_sets import per_set
from workbench.stats.arrays import Flags, Floats, Integers, Words
from workbench.stats.kernel import kernel

# The ties that one call of a kernel may follow, about a second's worth.
_CALL_WORK = 30_000_000
_LEAST_SET_WORK = 2000
_LEAST_THREAD_WORK = 200_000
# The people on all copies of a board, at about 100 bytes each.
_MOST_COPIED = 800_000
_SCREENING_WORLDS = 4


class Objective(Protocol):
    """The mean adopters added to those with no seeds, as a function of the seeds, which are added a few at a time."""

    # Whether seeds can be worth more together than apart.
    has_synergy: bool

    @property
    def work(self) -> int:
        """Steps taken so far, by which the search limits itself without looking at a clock."""

    def restart(self) -> None:
        """Forget all seeds."""

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        """Seed these people. Returns the gain, and whose own gain may have risen."""

    def gains(self, sets: Integers, work: int) -> Floats:
        """What each row of people, padded with −1, would add. A cascade may be cut short at its share of `work`."""

    def screen(self, sets: Rows) -> Floats:
        """A quick estimate of what each of many large sets would add to no seeds."""


class ThresholdObjective:
    """Holds up to 64 worlds, each a row of `needs`, in the lanes of one board.

    `refusals` has each person's chance of agreeing to be a seed, and the generator that picks the lanes where they do.
    """

    has_synergy = True

    def __init__(
        self, ties: Ties, needs: Integers, given: Integers, refusals: tuple[Floats, np.random.Generator] | None = None
    ) -> None:
        self.work = 0
        self._work_per_set: float = _LEAST_SET_WORK
        self._ties = ties
        self._given = given
        self._screening_needs = needs[:_SCREENING_WORLDS].copy()
        self._board = bitparallel_cascade.Board.over(bitparallel_cascade.initial_state(needs, ties.contacts.lengths))
        self._agrees = np.full(ties.size, ALL) if refusals is None else _random_lanes(*refusals)
        _start(ties, self._board, needs, given)
        self._start = self._board.base.copy()

    def restart(self) -> None:
        self._board.base[:] = self._board.state[:] = self._start
        self.work += self._ties.size

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        adoptions, touches, work = _seed(self._ties, self._board, seeds, self._agrees[seeds])
        self.work += work
        return adoptions / bitparallel_cascade.LANES, _near(*self._ties.contacts, self._board, touches)

    def gains(self, sets: Integers, work: int) -> Floats:
        limit = max(work // max(len(sets), 1), _LEAST_SET_WORK)
        per_call = max(_CALL_WORK // limit, 1)
        gains = np.empty(len(sets))
        # Each further thread needs a copy of the board, which only a long look repays.
        affordable = int(len(sets) * self._work_per_set / (self._ties.size + _LEAST_THREAD_WORK))
        threads = max(min(thread_count(), affordable, len(sets), 1 + _MOST_COPIED // self._ties.size), 1)

        def measure(thread: int) -> int:
            board = bitparallel_cascade.Board.over(self._board.base) if thread else self._board
            rows, steps = np.arange(thread, len(sets), threads), 0
            for first in range(0, len(rows), per_call):
                stop_if_abandoned()
                piece = rows[first : first + per_call]
                gains[piece], done = bitparallel_cascade.gains_in_all_lanes(
                    *self._ties.audiences, board, sets[piece], self._agrees, limit
                )
                steps += done
            return steps

        steps = sum(map_tasks(measure, range(threads)))
        self.work, self._work_per_set = self.work + steps, steps / max(len(sets), 1)
        return gains

    def screen(self, sets: Rows) -> Floats:
        totals = []
        for needs in self._screening_needs:
            board = bitparallel_cascade.Board.over(
                bitparallel_cascade.initial_state(needs[None], self._ties.contacts.lengths)
            )
            _start(self._ties, board, needs[None], self._given)
            totals.append(per_set(self._ties, board.base, sets))
        return np.asarray(np.mean(totals, axis=0))


class MeanObjective:
    """The mean of several objectives, each on worlds of its own. A search on few worlds fits their luck."""

    has_synergy = True

    def __init__(self, parts: list[ThresholdObjective]) -> None:
        self._parts = parts

    @property
    def work(self) -> int:
        """The steps taken so far, over all parts."""
        return sum(part.work for part in self._parts)

    def restart(self) -> None:
        for part in self._parts:
            part.restart()

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        gains, near = zip(*(part.add(seeds) for part in self._parts), strict=True)
        return sum(gains) / len(gains), np.logical_or.reduce(near)

    def gains(self, sets: Integers, work: int) -> Floats:
        return np.asarray(np.mean([part.gains(sets, work) for part in self._parts], axis=0))

    def screen(self, sets: Rows) -> Floats:
        return self._parts[0].screen(sets)


def _random_lanes(chances: Floats, random: np.random.Generator) -> Words:
    """For each person, a word with their share of its bits set. It is exact, so that none looks keener by luck."""
    lanes = bitparallel_cascade.LANES
    places = random.permuted(np.tile(np.arange(lanes, dtype=np.uint8), (len(chances), 1)), axis=1)
    counts = np.maximum(np.round(chances * lanes), chances > 0)
    return np.packbits(places < counts[:, None], axis=1).view(np.uint64).ravel()


def _start(ties: Ties, board: bitparallel_cascade.Board, needs: Integers, given: Integers) -> None:
    """Spread from the given, and in each world from those who need nobody."""
    lanes = np.zeros(ties.size, np.uint64)
    for world, own in enumerate(needs):
        lanes[own == 0] |= np.uint64(sum(1 << lane for lane in range(world, bitparallel_cascade.LANES, len(needs))))
    lanes[given] = ALL
    _seed(ties, board, np.flatnonzero(lanes), lanes[lanes != 0])


def _seed(ties: Ties, board: bitparallel_cascade.Board, seeds: Integers, lanes: Words) -> tuple[int, int, int]:
    outcome = bitparallel_cascade.spread(
        *ties.audiences, board, seeds.astype(np.int32), lanes, bitparallel_cascade.UNLIMITED
    )
    bitparallel_cascade.settle(board, outcome[1], True)
    return outcome


@kernel
def _near(starts: Integers, others: Integers, board: bitparallel_cascade.Board, touches: int) -> Flags:
    """The touched, and the contacts of those among them who could still be won."""
    near = np.zeros(len(board.base), np.bool_)
    for person in board.touched[:touches]:
        near[person] = True
        if board.base[person, bitparallel_cascade.CLOSED] != ALL:
            for other in others[starts[person] : starts[person + 1]]:
                near[other] = True
    return near
