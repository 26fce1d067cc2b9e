"""Completes figures that are still being reported, from how earlier ones grew with their age.

Mack, "Distribution-free calculation of the standard error of chain ladder reserve estimates", and "Credible claims
reserves: the Benktander method".
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.transforms import lowest_and_mean

# The ages, in periods, over which a figure may grow.
AGES = 104
# Reporting delays drift, so a ladder rests on the latest few links, each a pair of snapshots.
LINKS, FEWEST_LINKS = 8, 3
# Figures that gain less than this share in all are taken as they are.
LEAST_GROWTH = 0.02


class Ladders(NamedTuple):
    """What could be learnt by each snapshot of one series."""

    links: Integers
    # Whether the links so far show growth, however few they are.
    seems_to_grow: Flags
    # Snapshots × ages: the share of its final figure that one has reached, and the standard error of that share's log.
    shares: Floats
    errors: Floats
    # Snapshots × ages: the log of the growth that was seen, where the links are too few for it to be used.
    unused_growth: Floats


def learn_ladders(triangle: Floats, clocks: Integers) -> Ladders:
    """`triangle` is snapshots × ages, and `clocks` the period in which each was taken.

    A share is the product of Σ before / Σ after over the later ages. Its error is the spread of the same product
    from link to link, which allows for a slow week's holding back all ages at once.
    """
    spacings = np.diff(clocks)
    step = int(np.bincount(spacings).argmax()) if len(spacings) else 1
    is_link = (spacings == step) & (step < AGES)
    before, after = np.zeros((2, is_link.sum(), AGES))
    if is_link.any():
        earlier, later = triangle[:-1][is_link, :-step], triangle[1:][is_link, step:]
        for side, values in ((before, earlier), (after, later)):
            side[:, :-step] = np.where(np.isnan(earlier + later), 0, np.maximum(values, 0))
    # A new base year or unit moves the oldest figures too, and is no growth.
    oldest = [each[:, AGES * 3 // 4 :].sum(axis=1, keepdims=True) for each in (before, after)]
    after *= np.where(oldest[0] * oldest[1] > 0, oldest[0] / np.maximum(oldest[1], 1e-300), 1)
    is_changed = ~np.isclose(before, after, rtol=1e-9, atol=0)
    count = np.minimum(np.arange(len(before) + 1), LINKS)
    # A change that only one link shows is a correction, unless that link is all there is.
    is_regular = _latest(is_changed).sum(axis=2) >= np.clip(count, 1, 2)[:, None]
    gained = _latest(after).sum(axis=2)
    ratios = np.where(is_regular & (gained > 0), _latest(before).sum(axis=2) / np.maximum(gained, 1e-300), 1)
    shares = np.exp(_over_later_ages(np.log(np.maximum(ratios, 1e-9)), step))

    floor = 0.001 * after.mean(axis=1, keepdims=True) + 1e-300
    growth = _latest(np.log(np.maximum(after, floor) / np.maximum(before, floor))) * is_regular[..., None]
    totals, links = _over_later_ages(growth, step), np.maximum(count, 2)[:, None]
    variance = ((totals**2).sum(axis=2) - totals.sum(axis=2) ** 2 / links) / (links - 1)
    errors = np.sqrt(np.maximum(variance, 0) * (1 + 1 / links))

    direction = growth.sum(axis=1)
    rises, falls = (direction > 1e-9).sum(axis=1), (direction < -1e-9).sum(axis=1)
    seems_to_grow = (rises > 2 * falls) & (shares.min(axis=1) < 1 - LEAST_GROWTH)
    is_used = (seems_to_grow & (count >= FEWEST_LINKS))[:, None]
    so_far = np.concatenate([[0], np.cumsum(is_link)])
    unused_growth = -np.log(shares) * (seems_to_grow[:, None] & ~is_used)
    columns = count, seems_to_grow, np.where(is_used, shares, 1), errors * is_used, unused_growth
    return Ladders(*(column[so_far] for column in columns))


def complete(reported: Floats, shares: Floats, errors: Floats) -> Floats:
    """Final figures for series × ages, the newest first.

    The ladder's own estimate, reported / share, is noisy where little is in. So it is averaged with Bornhuetter and
    Ferguson's, which expects what is missing to be as in the period before, each weighted by its precision.
    """
    ladder = reported / shares
    logs = np.log(np.where(ladder > 0, ladder, np.nan))
    volatility = lowest_and_mean(np.diff(logs[:, 1:]) ** 2)[1]
    credibility = np.where(reported > 0, (volatility + 1e-12) / (volatility + 1e-12 + errors**2), 0)
    estimates = np.array(reported)
    for age in np.flatnonzero((shares[:, :-1] != 1).any(axis=0))[::-1]:
        expected = reported[:, age] + (1 - shares[:, age]) * estimates[:, age + 1]
        blend = expected + credibility[:, age] * (ladder[:, age] - expected)
        estimates[:, age] = np.where(np.isnan(blend), ladder[:, age], blend)
    return estimates


def _latest(values: np.ndarray) -> Floats:
    """From links × ages: the latest links after none of them, after one, and so on, along a new last axis."""
    return sliding_window_view(np.pad(values, [(LINKS, 0), (0, 0)]), LINKS, axis=0)


def _over_later_ages(values: Floats, step: int) -> Floats:
    """Sums along the second axis, from each age on, over every `step`-th."""
    sums = np.empty(values.shape)
    for start in range(min(step, AGES)):
        sums[:, start::step] = np.cumsum(values[:, start::step][:, ::-1], axis=1)[:, ::-1]
    return sums
