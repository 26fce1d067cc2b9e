"""Brandes's search from sixteen people at once, one in each lane of a vector.

Each person is visited once for each distinct distance that they have from the sixteen. In a small world, and from
people who share a contact, those are few, so this beats sixteen searches. The words of bits that find the levels
follow Then and others, "The more the merrier: efficient multi-source graph traversal".
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from workbench.graph.ties import Ties
from workbench.stats.arrays import Floats, Integers
from workbench.stats.kernel import kernel

LANES = 16
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def in_neighbourly_order(ties: Ties) -> Integers:
    """Everyone, with those side by side who share their best-connected contact."""
    rows = ties.contacts
    by_degree = np.argsort(ties.audiences.lengths, kind="stable")
    best = np.zeros(ties.size, np.int64)
    np.maximum.at(best, rows.owners, by_degree.argsort()[rows.others])
    hubs = by_degree[best]
    return np.lexsort((hubs, hubs[hubs]))


def _add_rows(_: Any, values: Any, rows: Any, first: Any, end: Any, total: Any) -> Any:
    """`total[:] = values[rows[first:end]].sum(axis=0)`, in vector registers, which numba would not use by itself."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        values, rows, total = (
            context.make_array(signature.args[at])(context, builder, given[at]).data for at in (0, 1, 4)
        )
        values, total = (builder.bitcast(each, _VECTOR.as_pointer()) for each in (values, total))
        running = cgutils.alloca_once_value(builder, _VECTOR([0.0] * LANES))
        with cgutils.for_range(builder, given[3], start=given[2]) as loop:
            row = builder.load(builder.gep(values, [builder.load(builder.gep(rows, [loop.index]))]), align=8)
            builder.store(builder.fadd(builder.load(running), row), running)
        builder.store(builder.load(running), total, align=8)

    return types.void(values, rows, first, end, total), generate


add_rows: Any = intrinsic(_add_rows)


@kernel
def search(
    starts: Integers, others: Integers, back_starts: Integers, back_others: Integers, pivots: Integers
) -> Floats:
    """Per person: Brandes's dependency, the pivots that they can influence, and the distance to those.

    The rows are the contacts and then the audiences, in contiguous arrays. A level's values are published only once
    it is complete, so a plain sum over someone's row takes in the level before theirs and nothing else.
    """
    size = len(starts) - 1
    sums, total = np.zeros((3, size)), np.zeros(LANES)
    # Level by level: each person reached, the lanes in which they are, and a number for each of those lanes.
    people, lanes = np.empty(size * LANES + 1, np.uint32), np.empty(size * LANES, np.int64)
    numbers, levels = np.empty(size * LANES), np.zeros(size + 2, np.int64)
    for first in range(0, len(pivots), LANES):
        values, seen, new = np.zeros((size, LANES)), np.zeros(size, np.int64), np.zeros(size, np.int64)
        batch = pivots[first : first + LANES]
        for lane, pivot in enumerate(batch):
            people[lane], lanes[lane], seen[pivot], values[pivot, lane] = pivot, 1 << lane, 1 << lane, 1
        depth, levels[1] = 0, len(batch)
        # Where each level's numbers start.
        bounds = [0, 0]
        while levels[depth] < levels[depth + 1]:
            depth += 1
            levels[depth + 1] = _reach(starts, others, people, lanes, levels[depth - 1], levels[depth], seen, new)
            place = bounds[depth]
            for entry in range(levels[depth], levels[depth + 1]):
                person, left, own = people[entry], lanes[entry], place
                add_rows(values, back_others, back_starts[person], back_starts[person + 1], total)
                while left:
                    # The shortest paths from this lane's pivot.
                    numbers[place] = total[trailing_zeros(left)]
                    place, left = place + 1, left & (left - 1)
                sums[1, person] += place - own
                sums[2, person] += (place - own) * depth
            bounds.append(place)
            _publish(values, people, lanes, levels[depth], levels[depth + 1], numbers, bounds[depth])
        values[:] = 0
        for level in range(depth - 1, 0, -1):
            place = bounds[level]
            for entry in range(levels[level], levels[level + 1]):
                person, left = people[entry], lanes[entry]
                add_rows(values, others, starts[person], starts[person + 1], total)
                while left:
                    through, paths = total[trailing_zeros(left)], numbers[place]
                    sums[0, person] += through * paths
                    numbers[place] = through + 1 / paths
                    place, left = place + 1, left & (left - 1)
            _publish(values, people, lanes, levels[level], levels[level + 1], numbers, bounds[level])
    return sums


@kernel
def _reach(
    starts: Integers,
    others: Integers,
    people: Integers,
    lanes: Integers,
    first: int,
    end: int,
    seen: Integers,
    new: Integers,
) -> int:
    """Append the level after the entries from `first` to `end`, and return its end."""
    tail = end
    for entry in range(first, end):
        person, own = people[entry], lanes[entry]
        for tie in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
            other = np.uint32(others[tie])
            fresh, before = own & ~seen[other], new[other]
            # Written ahead, since a branch would often be mispredicted.
            people[tail], new[other] = other, before | fresh
            tail += (before == 0) & (fresh != 0)
    for entry in range(end, tail):
        person = people[entry]
        lanes[entry], seen[person], new[person] = new[person], seen[person] | new[person], 0
    return tail


@kernel
def _publish(
    values: Floats, people: Integers, lanes: Integers, first: int, end: int, numbers: Floats, place: int
) -> None:
    for entry in range(first, end):
        left = lanes[entry]
        while left:
            values[people[entry], trailing_zeros(left)] = numbers[place]
            place, left = place + 1, left & (left - 1)
