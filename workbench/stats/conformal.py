"""Intervals as wide as earlier errors were, and how often they held.

Of m earlier absolute errors, the half-width is the ⌈(m + 1) × level⌉-th smallest. With too few there is none.
"""

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers

# A series' interval rests on its errors in this many latest steps.
MEMORY = 104
# A jump is one of the latest few changes that is several times as large as any of the many before.
_LATEST_CHANGES, _JUMP, _FEWEST_CHANGES = 3, 3, 20


def half_widths(errors: Floats, level: float) -> Floats:
    """From the absolute errors along the last axis, where NaN stands for none."""
    padded = np.concatenate([errors, np.full((*errors.shape[:-1], 1), np.nan)], axis=-1)
    place = _place((~np.isnan(errors)).sum(axis=-1, keepdims=True), level)
    widths: Floats = np.take_along_axis(np.sort(padded, axis=-1), place - 1, axis=-1)[..., 0]
    return widths


def has_jumped(values: Floats) -> Flags:
    """For series × steps: whether each has just broken from its past, so that its earlier errors are no guide."""
    changes = np.abs(np.diff(values[:, -MEMORY:]))
    earlier, latest = changes[:, :-_LATEST_CHANGES], changes[:, -_LATEST_CHANGES:]
    is_large = np.nanmax(latest, axis=1, initial=0) > _JUMP * np.nanmax(earlier, axis=1, initial=0)
    jumped: Flags = is_large & ((~np.isnan(earlier)).sum(axis=1) >= _FEWEST_CHANGES)
    return jumped


def held_by_series(errors: Floats, gap: int, level: float) -> Floats:
    """For series × steps: 1 where the interval from the series' errors `gap` or more steps back held, else 0 or NaN."""
    errors = np.ascontiguousarray(errors.T, dtype=np.float32)
    is_known = ~np.isnan(errors)
    smaller, earlier = np.zeros((2, *errors.shape), np.uint8)
    for back in range(gap, min(gap + MEMORY, len(errors))):
        smaller[back:] += (errors[:-back] < errors[back:]).view(np.uint8)
        earlier[back:] += is_known[:-back].view(np.uint8)
    place = _place(np.arange(MEMORY + 1), level)[earlier]
    return np.where(is_known & (place <= earlier), smaller < place, np.nan).T


def held_in_pool(errors: Floats, steps: Integers, gap: int, level: float, memory: int | None = None) -> Floats:
    """The same for cases in the order of their `steps`, whose errors share one pool."""
    held = np.full(len(errors), np.nan)
    for step in np.unique(steps):
        oldest = steps[0] if memory is None else step - gap - memory + 1
        first, last, start, stop = np.searchsorted(steps, [oldest, step - gap + 1, step, step + 1])
        if not np.isnan(width := half_widths(errors[first:last], level)):
            held[start:stop] = errors[start:stop] <= width
    return held


def _place(count: Integers, level: float) -> Integers:
    return np.ceil((count + 1) * level - 1e-9).astype(np.int64)
