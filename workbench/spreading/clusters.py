"""Clustered seed sets: a focal person, and random people from the nearest rings around them."""

import numpy as np

from workbench.graph.ties import Rows, Ties
from workbench.spreading.bits import draw_key, uniform
from workbench.stats.arrays import Flags, Integers
from workbench.stats.kernel import kernel


def clusters(
    ties: Ties, focals: Integers, sizes: Integers, random: np.random.Generator, eligible: Flags | None = None
) -> Rows:
    """A row per focal person, nearest first, of at most their size. Rings pass through people who are not eligible."""
    eligible = np.ones(ties.size, bool) if eligible is None else eligible
    focals, sizes, members = focals.astype(np.int32), sizes.astype(np.int32), np.empty(sizes.sum(), np.int32)
    return Rows(*_clusters(*ties.audiences, focals, sizes, eligible, draw_key(random), members))


@kernel
def _clusters(
    starts: Integers, others: Integers, focals: Integers, sizes: Integers, eligible: Flags, key: int, members: Integers
) -> tuple[Integers, Integers]:
    row_starts = np.zeros(len(focals) + 1, np.int64)
    seen_by = np.full(len(eligible), -1, np.int32)
    found = np.empty(len(eligible), np.int32)
    filled = draws = 0
    for row, focal in enumerate(focals):
        full = filled + sizes[row]
        found[0], seen_by[focal] = focal, row
        ring_start, ring_end = 0, 1
        while ring_start < ring_end and filled < full:
            # Shuffles the ring only as far as it is used.
            for place in range(ring_start, ring_end):
                pick = place + int(uniform(key, draws) * (ring_end - place))
                draws += 1
                found[place], found[pick] = found[pick], found[place]
                if eligible[found[place]]:
                    members[filled] = found[place]
                    filled += 1
                    if filled == full:
                        break
            end = ring_end
            for place in range(ring_start, ring_end if filled < full else ring_start):
                for other in others[starts[found[place]] : starts[found[place] + 1]]:
                    if seen_by[other] != row:
                        seen_by[other], found[end] = row, other
                        end += 1
            ring_start, ring_end = ring_end, end
        row_starts[row + 1] = filled
    return row_starts, members[:filled]
