"""Intervals as wide as earlier errors were, and their score.

Of m earlier absolute errors, the half-width is the ⌈(m + 1) × level⌉-th smallest. With too few there is none.
Half-widths have a first axis of levels.
"""

from collections.abc import Sequence

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers

# A series' interval rests on its errors in this many latest steps.
MEMORY = 104
# A jump is one of the latest few changes that is several times as large as any of the many before.
_LATEST_CHANGES, _JUMP, _FEWEST_CHANGES = 3, 3, 20


def half_widths(errors: Floats, levels: Sequence[float]) -> Floats:
    """From the absolute errors along the last axis, where NaN stands for none."""
    ordered = np.concatenate([errors, np.full((*errors.shape[:-1], 1), np.nan)], axis=-1)
    ordered.sort(axis=-1)
    places = _place((~np.isnan(errors)).sum(axis=-1, keepdims=True), np.array(levels))
    return np.moveaxis(np.take_along_axis(ordered, places - 1, axis=-1), -1, 0)


def has_jumped(values: Floats) -> Flags:
    """For series × steps: whether each has just broken from its past, so that its earlier errors are no guide."""
    changes = np.abs(np.diff(values[:, -MEMORY:]))
    earlier, latest = changes[:, :-_LATEST_CHANGES], changes[:, -_LATEST_CHANGES:]
    is_large = np.nanmax(latest, axis=1, initial=0) > _JUMP * np.nanmax(earlier, axis=1, initial=0)
    jumped: Flags = is_large & ((~np.isnan(earlier)).sum(axis=1) >= _FEWEST_CHANGES)
    return jumped


def widths_by_series(errors: Floats, gap: int, levels: Sequence[float]) -> Floats:
    """For series × steps: the half-widths from each series' errors `gap` or more steps back.

    Sorting every window would take longer than the fits, so each series is sorted once, and the windows count ranks.
    """
    steps, lines = errors.shape[1], np.arange(len(errors))
    order = np.argsort(errors.T, axis=0)
    ordered = np.vstack([np.take_along_axis(errors.T, order, axis=0), np.full(len(errors), np.nan)])
    ranks = np.where(np.isnan(errors.T), steps, np.argsort(order, axis=0)).astype(np.int32)
    every_rank = np.arange(steps, dtype=np.int32)[:, None]
    # Ranks × series: how many of the window's errors have that rank or a lower one.
    counts, widths = np.zeros(ranks.shape, np.uint8), np.full((len(levels), *errors.shape), np.nan)
    for newest in range(steps - gap):
        counts += (ranks[newest] <= every_rank).view(np.uint8)
        if newest >= MEMORY:
            counts -= (ranks[newest - MEMORY] <= every_rank).view(np.uint8)
        for width, places in zip(widths, _place(counts[-1], np.array(levels)[:, None]).astype(np.uint8), strict=True):
            width[:, newest + gap] = ordered[(counts < places).sum(axis=0, dtype=np.int32), lines]
    return widths


def widths_in_pool(
    errors: Floats, steps: Integers, gap: int, levels: Sequence[float], memory: int | None = None
) -> Floats:
    """The same for cases in the order of their `steps`, whose errors share one pool."""
    widths = np.full((len(levels), len(errors)), np.nan)
    for step in np.unique(steps):
        oldest = steps[0] if memory is None else step - gap - memory + 1
        first, last, start, stop = np.searchsorted(steps, [oldest, step - gap + 1, step, step + 1])
        widths[:, start:stop] = half_widths(errors[first:last], levels)[:, None]
    return widths


def weighted_interval_score(
    actual: Floats, median: Floats, lower: Floats, upper: Floats, levels: Sequence[float]
) -> Floats:
    """(|y − median|/2 + Σ (α/2 × (upper − lower) + the distance of y outside)) / (K + 1/2), over K levels 1 − α.

    Bracher, Ray, Gneiting and Reich, "Evaluating epidemic forecasts in an interval format".
    """
    outside = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
    intervals = ((1 - np.array(levels))[:, None] / 2 * (upper - lower) + outside).sum(axis=0)
    scores: Floats = (np.abs(actual - median) / 2 + intervals) / (len(levels) + 0.5)
    return scores


def _place(count: Integers, levels: Floats) -> Integers:
    return np.ceil((count + 1) * levels - 1e-9).astype(np.int64)
