"""Sixty-four threshold cascades at once, one in each bit, or lane, of a machine word.

A person's state is a row of words: who has adopted, who is closed (adopted, or never will), and then a counter
of the adopting contacts still missing, less one, with one word per binary digit. An adopting contact subtracts
one in many lanes at once, and a borrow out of the last digit means adoption.
"""

from typing import NamedTuple

import numpy as np

from workbench.spreading.bits import NONE, ONE, count_bits, lane_totals
from workbench.stats.arrays import Flags, Floats, Integers, Words
from workbench.stats.kernel import kernel

LANES = 64
UNLIMITED = 2**62
ADOPTED, CLOSED, COUNTER = 0, 1, 2
# Kernels pass each other numpy's scalars, since one is compiled anew for each constant of Python's.
_UNDO = np.False_


class Board(NamedTuple):
    """The state that cascades start from, a working copy of it, and scratch space."""

    base: Words
    state: Words
    pending: Words
    queue: Integers
    touched: Integers
    is_touched: Flags

    @classmethod
    def over(cls, base: Words) -> "Board":
        """A board that starts from `base`."""
        size = len(base)
        scratch = np.zeros(size, np.uint64), np.empty(size + 1, np.uint32), np.empty(size, np.uint32)
        return cls(base, base.copy(), *scratch, np.zeros(size, bool))


def initial_state(needs: Integers, contacts: Integers) -> Words:
    """`needs` has a row per world. The worlds take the lanes in turn, so their number must divide 64."""
    highest = int(needs.max(initial=1, where=needs <= contacts))
    return _initial_state(needs, contacts, (highest - 1).bit_length())


@kernel
def _initial_state(needs: Integers, contacts: Integers, digits: int) -> Words:
    worlds, size = needs.shape
    state = np.zeros((size, COUNTER + digits), np.uint64)
    for world in range(worlds):
        lanes = NONE
        for lane in range(world, LANES, worlds):
            lanes |= ONE << np.uint64(lane)
        for person in range(size):
            if needs[world, person] > contacts[person]:
                state[person, CLOSED] |= lanes
            else:
                for digit in range(digits):
                    state[person, COUNTER + digit] |= lanes * np.uint64((needs[world, person] - 1) >> digit & 1)
    return state


@kernel
def spread(
    starts: Integers, others: Integers, board: Board, seeds: Integers, seed_lanes: Words, work_limit: int | np.int64
) -> tuple[int, int, int]:
    """Seed each person in their lanes, and spread until it stops or `work_limit` ties have been followed.

    Returns the adoptions over all lanes, how many people were touched, and the ties followed.
    """
    _, state, pending, queue, touched, is_touched = board
    width, capacity = state.shape[1], len(queue)
    head = tail = touches = adoptions = work = 0
    for place, seed in enumerate(seeds):
        fresh = seed_lanes[place] & ~state[seed, ADOPTED]
        if fresh:
            if not is_touched[seed]:
                is_touched[seed], touched[touches], queue[tail] = True, seed, seed
                touches += 1
                tail += 1
            state[seed, CLOSED] |= fresh
            state[seed, ADOPTED] |= fresh
            pending[seed] |= fresh
    while head != tail:
        person = queue[head]
        head = head + 1 if head + 1 < capacity else 0
        news, pending[person] = pending[person], NONE
        state[person, ADOPTED] |= news
        adoptions += int(count_bits(news))
        if work > work_limit:
            continue
        work += starts[person + 1] - starts[person]
        for tie in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
            other = np.uint32(others[tie])
            borrow = news & ~state[other, CLOSED]
            if not borrow:
                continue
            if not is_touched[other]:
                is_touched[other], touched[touches] = True, other
                touches += 1
            for digit in range(np.uint64(COUNTER), np.uint64(width)):
                before = state[other, digit]
                state[other, digit] = before ^ borrow
                borrow &= ~before
            if borrow:
                state[other, CLOSED] |= borrow
                if not pending[other]:
                    queue[tail] = other
                    tail = tail + 1 if tail + 1 < capacity else 0
                pending[other] |= borrow
    return adoptions, touches, work


@kernel
def settle(board: Board, touches: int, keep: bool | np.bool_) -> None:
    """After a spread, make its outcome the new base, or go back to the old one."""
    source, target = (board.state, board.base) if keep else (board.base, board.state)
    for person in board.touched[:touches]:
        board.is_touched[person] = False
        for column in range(source.shape[1]):
            target[person, column] = source[person, column]


@kernel
def gains_in_all_lanes(
    starts: Integers, others: Integers, board: Board, sets: Integers, agrees: Words, work_limit: int
) -> tuple[Floats, int]:
    """The mean new adopters from each row of `sets`, which ends at its first −1, and the ties followed.

    A person is seeded in the lanes in which they agree.
    """
    gains, total_work = np.zeros(len(sets)), 0
    lanes = np.empty(sets.shape[1], np.uint64)
    for row, seeds in enumerate(sets):
        size = 0
        while size < len(seeds) and seeds[size] >= 0:
            lanes[size] = agrees[seeds[size]]
            size += 1
        adoptions, touches, work = spread(starts, others, board, seeds[:size], lanes, work_limit)
        settle(board, touches, _UNDO)
        gains[row] = adoptions / LANES
        total_work += work
    return gains, total_work


@kernel
def one_set_per_lane(
    starts: Integers, others: Integers, base: Words, set_starts: Integers, members: Integers, with_distances: bool
) -> Integers:
    """For each seed set, its adopters, or the distance sum of complex centrality from its first member."""
    size, count = len(base), len(set_starts) - 1
    scratch = np.zeros(size, np.uint64), np.empty(size + 1, np.uint32), np.empty(size, np.uint32)
    board = Board(base, base.copy(), *scratch, np.zeros(size, np.bool_))
    totals = np.zeros(count, np.int64)
    for first in range(0, count, LANES):
        bounds = set_starts[first : first + LANES + 1]
        seeds = members[bounds[0] : bounds[-1]]
        seed_lanes = np.empty(len(seeds), np.uint64)
        for lane in range(len(bounds) - 1):
            seed_lanes[bounds[lane] - bounds[0] : bounds[lane + 1] - bounds[0]] = ONE << np.uint64(lane)
        _, touches, _ = spread(starts, others, board, seeds, seed_lanes, np.int64(UNLIMITED))
        if with_distances:
            sums = _distance_sums(starts, others, board.state[:, ADOPTED].copy(), members[bounds[:-1]])
        else:
            reached = board.touched[:touches]
            sums = lane_totals(board.state[:, ADOPTED][reached] & ~base[:, ADOPTED][reached])
        for lane in range(len(bounds) - 1):
            totals[first + lane] = sums[lane]
        settle(board, touches, _UNDO)
    return totals


@kernel
def _distance_sums(starts: Integers, others: Integers, adopted: Words, focals: Integers) -> Integers:
    """A breadth-first search in each lane, from its focal person, over ties with an adopting end."""
    size = len(adopted)
    seen, arriving, fronts = np.zeros(size, np.uint64), np.zeros(size, np.uint64), np.empty(size, np.uint64)
    ring, next_ring = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
    arrivals = distance = 0
    for lane, focal in enumerate(focals):
        next_ring[arrivals] = focal
        arrivals += arriving[focal] == NONE
        arriving[focal] |= ONE << np.uint64(lane)
    sums = np.zeros(LANES, np.int64)
    while arrivals:
        ring, next_ring, ring_size, arrivals = next_ring, ring, arrivals, 0
        for place in range(ring_size):
            person = ring[place]
            fronts[place], arriving[person] = arriving[person], NONE
            seen[person] |= fronts[place]
        sums += distance * lane_totals(fronts[:ring_size])
        distance += 1
        for place in range(ring_size):
            person, front = ring[place], fronts[place]
            own = adopted[person]
            # No branches: whether a tie is new is too random to predict.
            for tie in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
                other = np.uint32(others[tie])
                fresh, before = front & (own | adopted[other]) & ~seen[other], arriving[other]
                arriving[other] = before | fresh
                next_ring[np.uint64(arrivals)] = other
                arrivals += (before == NONE) & (fresh != NONE)
    return sums
