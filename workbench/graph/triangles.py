"""Counts triangles from their least connected corner (Chiba and Nishizeki).

rustworkx tries every two contacts of each person, so its time grows with the square of a hub's ties.
"""

import numpy as np

from workbench.stats.arrays import Integers


def transitivity(size: int, one: Integers, other: Integers) -> float:
    """Three times the triangles, over the paths of two ties. Each tie is given once."""
    degrees = np.bincount(one, minlength=size) + np.bincount(other, minlength=size)
    ranks = np.argsort(np.argsort(degrees))
    ties = np.sort(np.minimum(ranks[one], ranks[other]) * size + np.maximum(ranks[one], ranks[other]))
    lows, highs = np.divmod(ties, size)
    lows, ties = np.append(lows, -1), np.append(ties, size * size)
    triangles, places, gap = 0, np.arange(len(highs)), 1
    # Each round pairs every tie with the one `gap` later, where both start at the same person.
    while len(places := places[lows[places + gap] == lows[places]]):
        closing = np.sort(highs[places] * size + highs[places + gap])
        triangles += int(np.count_nonzero(ties[np.searchsorted(ties, closing)] == closing))
        gap += 1
    return 6 * triangles / max(int(degrees @ (degrees - 1)), 1)
