"""Solves x = b + s·M·x for a sparse, non-negative M, for several scales s at the price of one."""

import math
from collections.abc import Mapping
from itertools import count, pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from workbench.errors import DataError
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats

_ENTRIES_PER_TASK = 400_000
_CHECK_EVERY = 200


class UnsettledError(DataError):
    """The series has no sum, or would take far too long to reach it."""


def sum_of_powers(matrix: Any, start: Floats, tolerances: Mapping[float, float]) -> list[Floats]:
    """Σ_k (s·M)^k·start for each scale s, until its residual is within its tolerance, as a share of Σ start.

    Once each term is nearly a fixed multiple of the last, the rest is summed as a geometric series.
    """
    blocks = _row_blocks(matrix)
    term, following = start.astype(np.float64), np.empty(len(start))
    totals = {scale: np.zeros(len(start)) for scale in tolerances}
    # The weight of the current term in each sum that is still open.
    weights = dict.fromkeys(tolerances, 1.0)
    whole = mass = float(term.sum())
    ratio, checked = 0.0, math.inf
    most_sweeps = min(max(2e10 / max(matrix.nnz, 1), 1000), 100_000)

    def sweep(block: tuple[slice, Any]) -> tuple[float, float]:
        rows, part = block
        following[rows] = product = part @ term
        for scale, weight in weights.items():
            totals[scale][rows] += weight * term[rows]
        return float(product.sum()), float(np.abs(product - ratio * term[rows]).sum())

    for sweeps in count(1):
        next_mass, drift = np.sum(map_tasks(sweep, blocks), axis=0)
        excess = 0.0
        for scale in list(weights):
            weights[scale] *= scale
            with_tail = drift / (1 - scale * ratio) if scale * ratio < 1 else math.inf
            residual, allowed = weights[scale] * min(next_mass, with_tail), tolerances[scale] * whole
            if residual > allowed:
                excess = max(excess, math.log(residual / allowed))
                continue
            if with_tail < next_mass:
                totals[scale] += weights[scale] * ratio / (1 - scale * ratio) * term
            del weights[scale]
        if not weights:
            break
        if sweeps % _CHECK_EVERY == 0:
            if (checked - excess) * (most_sweeps - sweeps) < excess * _CHECK_EVERY or sweeps >= most_sweeps:
                raise UnsettledError(f"Influence does not settle within {most_sweeps:,.0f} steps.")
            checked = excess
        term, following, ratio, mass = following, term, next_mass / mass, next_mass
    return list(totals.values())


def _row_blocks(matrix: Any) -> list[tuple[slice, Any]]:
    """Runs of rows with about equal work. They share the matrix's memory, which slicing would copy."""
    starts, size = matrix.indptr, matrix.shape[0]
    cuts = np.unique([0, *np.searchsorted(starts, np.arange(0, matrix.nnz, _ENTRIES_PER_TASK)), size])
    blocks = []
    for first, end in pairwise(map(int, cuts)):
        part, entries = csr_array((end - first, size)), slice(starts[first], starts[end])
        part.data, part.indices = matrix.data[entries], matrix.indices[entries]
        part.indptr = starts[first : end + 1] - starts[first]
        blocks.append((slice(first, end), part))
    return blocks
