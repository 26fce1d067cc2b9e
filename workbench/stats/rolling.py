"""Least squares refitted at every step of many series at once, from running moments."""

from typing import Any, NamedTuple

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers

# A column is left out of a fit where earlier ones explain all but this share of its variance.
_COLLINEAR = 1e-11
_CONSTANT = 1e-26


class Moments(NamedTuple):
    """Of each window: series × steps, after one leading axis of columns for `mean` and two for `products`."""

    rows: Floats
    mean: Floats
    # Sums of products of deviations from the mean. Only the upper triangle is filled.
    products: Floats


class Fit(NamedTuple):
    """Series × steps."""

    forecast: Floats
    # The residuals' sum of squares over their degrees of freedom.
    variance: Floats


def window_moments(columns: Floats, is_usable: Flags, ends: Integers, window: int | None) -> Moments:
    """For `columns`, columns × series × steps: the usable rows among the `window` steps up to each of `ends`.

    No sum is ever subtracted from another, so a huge value leaves no trace once it is outside the window.
    """
    steps = is_usable.shape[-1]
    if window is None or window >= steps:
        return _running(columns, is_usable, (..., ends))
    # A window is the tail of one block of its length and the head of the next.
    padding = [(0, 0), (window, -steps % window)]
    is_usable = np.pad(is_usable, padding).reshape(len(is_usable), -1, window)
    blocks = np.pad(columns, [(0, 0), *padding]).reshape(len(columns), *is_usable.shape)
    block, place = np.divmod(ends, window)
    head = _running(blocks, is_usable, (..., block + 1, place))
    is_usable[..., 0] = False
    tail = _running(blocks[..., ::-1], is_usable[..., ::-1], (..., block, window - 2 - place))
    has_tail = place < window - 1
    tail_count = tail.rows * has_tail
    count = head.rows + tail_count
    step, share = tail.mean - head.mean, tail_count / np.maximum(count, 1)
    products = head.products + tail.products * has_tail + step[:, None] * (step * (share * head.rows))
    return Moments(count, head.mean + step * share, products)


def _running(columns: Floats, is_usable: Flags, index: tuple[Any, ...]) -> Moments:
    """Welford's updates along the last axis, as cumulative sums."""
    count = np.cumsum(is_usable, axis=-1, dtype=float)
    values = np.where(is_usable, columns, 0)
    mean = np.cumsum(values, axis=-1) / np.maximum(count, 1)
    surprise = (values - mean) * (is_usable * np.sqrt(count / np.maximum(count - 1, 1)))
    products = np.zeros((len(columns), *mean[index].shape))
    for row in range(len(columns)):
        products[row, row:] = np.cumsum(surprise[row] * surprise[row:], axis=-1)[index]
    return Moments(count[index], mean[index], products)


def nested_fits(moments: Moments, new: Floats, order: list[int]) -> list[Fit]:
    """Fits of the last column, forecast from `new`: by the mean, then with each column of `order` added in turn.

    This is Gaussian elimination, which passes over a column that is constant or collinear in a window.
    """
    taken = [*order, len(moments.mean) - 1]
    products = [[moments.products[min(one, other), max(one, other)] for other in taken] for one in taken]
    deviations = [new[column] - moments.mean[column] for column in order]
    freedom = moments.rows - 1
    fits = [Fit(moments.mean[-1], products[-1][-1] / np.maximum(freedom, 1))]
    for place, column in enumerate(order):
        floor = _COLLINEAR * moments.products[column, column] + _CONSTANT * moments.rows * moments.mean[column] ** 2
        pivot = np.where(products[place][place] > floor, products[place][place], np.inf)
        for later in range(place + 1, len(order)):
            slope = products[place][later] / pivot
            deviations[later] = deviations[later] - slope * deviations[place]
            for other in range(later, len(taken)):
                products[later][other] = products[later][other] - slope * products[place][other]
        explains, freedom = products[place][-1] / pivot, freedom - np.isfinite(pivot)
        products[-1][-1] = np.maximum(products[-1][-1] - explains * products[place][-1], 0)
        fits.append(Fit(fits[-1].forecast + deviations[place] * explains, products[-1][-1] / np.maximum(freedom, 1)))
    return fits
