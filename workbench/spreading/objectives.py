"""What the search for seeds maximises: the mean adopters over many imagined runs."""

from typing import Protocol

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.parallel import stop_if_abandoned
from workbench.spreading import bitparallel_cascade
from workbench.spreading.bits import ALL
from workbench.spreading.seed_sets import per_set
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.kernel import kernel

# The ties that one call of a kernel may follow, about a second's worth.
_CALL_WORK = 30_000_000
_LEAST_SET_WORK = 2000
_SCREENING_WORLDS = 4


class Objective(Protocol):
    # Steps taken so far, by which the search limits itself without looking at a clock.
    work: int
    # Whether seeds can be worth more together than apart.
    has_synergy: bool

    def restart(self) -> float:
        """Forget all seeds, and return the mean adopters without any."""

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        """Seed these people. Returns the gain, and whose own gain may have risen."""

    def gains(self, sets: Integers, work: int) -> Floats:
        """What each row of people, padded with −1, would add. A cascade may be cut short at its share of `work`."""

    def screen(self, sets: Rows) -> Floats:
        """A quick estimate of what each of many large sets would add to no seeds."""


class ThresholdObjective:
    """Holds up to 64 worlds, each a row of `needs`, in the lanes of one board."""

    has_synergy = True

    def __init__(self, ties: Ties, needs: Integers, given: Integers) -> None:
        self.work = 0
        self._ties = ties
        self._given = given
        self._screening_needs = needs[:_SCREENING_WORLDS].copy()
        self._board = bitparallel_cascade.Board.over(bitparallel_cascade.initial_state(needs, ties.contacts.lengths))
        self._unseeded = self.add(given)[0] - len(given)
        self._start = self._board.base.copy()

    def restart(self) -> float:
        self._board.base[:] = self._board.state[:] = self._start
        self.work += self._ties.size
        return self._unseeded

    def add(self, seeds: Integers) -> tuple[float, Flags]:
        adoptions, touches, work = _seed_everywhere(self._ties, self._board, seeds)
        self.work += work
        return adoptions / bitparallel_cascade.LANES, _near(*self._ties.contacts, self._board, touches)

    def gains(self, sets: Integers, work: int) -> Floats:
        limit = max(work // max(len(sets), 1), _LEAST_SET_WORK)
        per_call = max(_CALL_WORK // limit, 1)
        gains = np.empty(len(sets))
        for first in range(0, len(sets), per_call):
            stop_if_abandoned()
            piece = slice(first, first + per_call)
            gains[piece], done = bitparallel_cascade.gains_in_all_lanes(
                *self._ties.audiences, self._board, sets[piece], limit
            )
            self.work += done
        return gains

    def screen(self, sets: Rows) -> Floats:
        totals = []
        for needs in self._screening_needs:
            board = bitparallel_cascade.Board.over(
                bitparallel_cascade.initial_state(needs[None], self._ties.contacts.lengths)
            )
            _seed_everywhere(self._ties, board, self._given)
            totals.append(per_set(self._ties, board.base, sets))
        return np.asarray(np.mean(totals, axis=0))


def _seed_everywhere(ties: Ties, board: bitparallel_cascade.Board, seeds: Integers) -> tuple[int, int, int]:
    everywhere = np.full(len(seeds), ALL)
    outcome = bitparallel_cascade.spread(
        *ties.audiences, board, seeds.astype(np.int32), everywhere, bitparallel_cascade.UNLIMITED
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
