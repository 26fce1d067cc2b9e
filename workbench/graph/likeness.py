"""How far adoption has gone in each person's part of a network: among those two and three ties away."""

from typing import Any

import numpy as np
from scipy import sparse

from workbench.graph.ties import Rows
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats

# A scipy.sparse.csr_array, for which there are no types.
Matrix = Any

# Entries of L that are held at a time.
_BLOCK = 2_000_000


def adjacency(rows: Rows) -> Matrix:
    """A 1 for each tie."""
    size = len(rows.starts) - 1
    # scipy widens the indices to the type of the starts.
    starts = rows.starts.astype(np.int32) if len(rows.others) < 2**31 else rows.starts
    return sparse.csr_array((np.ones(len(rows.others), np.float32), rows.others, starts), shape=(size, size))


def multiplications(ties: Matrix) -> float:
    """An upper bound on the work of `weighted_shares`, from the counts of walks."""
    two_steps = ties @ np.diff(ties.indptr).astype(np.float32)
    return float(two_steps.sum(dtype=float) + np.minimum(ties @ two_steps, ties.nnz).sum(dtype=float))


def weighted_shares(ties: Matrix, flags: Floats) -> tuple[Floats, Floats]:
    """For each person and column of `flags`, the share flagged when weighted by L, and by L squared elementwise.

    L = W² + W³ with a zero diagonal, where W is the symmetric `ties` with rows that sum to 1.
    """
    size, width = flags.shape
    walk = sparse.diags_array(1 / np.maximum(np.diff(ties.indptr), 1)) @ ties
    onward = (walk + sparse.eye_array(size)).tocsr()
    # Columns that follow each other differ in few people, so their differences are sparse.
    changes = sparse.csr_array(np.diff(flags, axis=1, prepend=np.float32(0)), dtype=float)
    shares = np.zeros((size, width), np.float32), np.zeros((size, width), np.float32)
    height = max(1, int(_BLOCK * size / max(min(multiplications(ties), size * size), 1)))

    def fill(first: int) -> None:
        rows = slice(first, first + height)
        weights = walk[rows] @ walk @ onward
        owners = np.repeat(np.arange(first, first + weights.shape[0]), np.diff(weights.indptr))
        weights.data[weights.indices == owners] = 0
        for share in shares:
            flagged = np.cumsum((weights @ changes).toarray(), axis=1)
            # Rounding clears what the sums leave where the changes cancel.
            share[rows] = np.round(flagged / np.maximum(weights.sum(axis=1), 1e-300)[:, None], 12)
            weights.data **= 2

    map_tasks(fill, range(0, size, height))
    return shares


def walk_share(ties: Matrix, flags: Floats, counts: Floats) -> Floats:
    """The first of `weighted_shares`, in time linear in the ties, given the `counts` of flagged neighbours.

    Only W²'s diagonal is removed. W³'s would need each person's triangles, and is small.
    """
    degrees = np.maximum(np.diff(ties.indptr), 1).astype(np.float32)[:, None]
    returning = ties @ (1 / degrees) / degrees
    one_step = counts / degrees
    one_step += neighbour_sums(ties, one_step) / degrees
    # W·(W + W²)
    share = neighbour_sums(ties, one_step)
    share /= degrees
    share -= np.multiply(flags, returning, out=one_step)
    share /= 2 - returning
    return share


def neighbour_sums(ties: Matrix, values: Floats) -> Floats:
    """ties @ values, on all cores."""
    size = ties.shape[0]
    sums = np.empty(values.shape, np.float32)
    height = max(1, _BLOCK * size // max(ties.nnz, 1))

    def fill(first: int) -> None:
        sums[first : first + height] = ties[first : first + height] @ values

    map_tasks(fill, range(0, size, height))
    return sums
