"""Whether one forecast's errors are smaller than another's."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from workbench.stats.arrays import Floats

SIGNIFICANCE = 0.05
FEWEST_STEPS = 8


@dataclass(frozen=True)
class Comparison:
    """A model's RMSE over its rival's, with a 90% interval and the one-sided p-value that it is below 1."""

    ratio: float
    lower: float = math.nan
    upper: float = math.nan
    p_value: float = math.nan
    # The standard error of ln(ratio).
    log_error: float = math.nan


def diebold_mariano(ours: Floats, theirs: Floats, overlap: int | None, tries: int = 1) -> Comparison:
    """The Diebold-Mariano test on squared errors, one per step, with the correction of Harvey and others (1997).

    `overlap` is how many steps ahead the forecasts reach, or None for independent cases. Beyond one step the variance
    is the published one, from overlap − 1 unweighted lags. At one step, and where that is not positive, it is Newey
    and West's. The interval holds the ratios that the same test would not reject (Fieller). Both allow for `ours`
    being the best of `tries` models.
    """
    count, (mine, rival) = len(ours), (float(ours.mean()), float(theirs.mean()))
    if rival <= 0:
        return Comparison(1.0, 1.0, 1.0, 1.0, 0.0) if mine <= 0 else Comparison(math.nan)
    ratio, reach = mine / rival, overlap or 1
    if count < max(FEWEST_STEPS, 2 * reach):
        return Comparison(math.sqrt(ratio))
    lags = 0 if overlap is None else max(2 * (reach - 1), int(4 * (count / 100) ** (2 / 9)))
    correction = count / (count + 1 - 2 * reach + reach * (reach - 1) / count)
    # With d for the difference and b for the rival's loss, both over b's mean: variances of their means.
    losses = np.stack([ours - theirs, theirs]) / rival
    covariance = _covariance_of_means(losses, np.ones(reach - 1))
    if reach == 1 or covariance[0, 0] <= 0:
        covariance = _covariance_of_means(losses, 1 - np.arange(1, lags + 1) / (lags + 1))
    (dd, db), (_, bb) = covariance * correction
    gain = ratio - 1
    if dd < 1e-20:
        return Comparison(math.sqrt(ratio), math.sqrt(ratio), math.sqrt(ratio), float(gain > -1e-9), 0.0)
    critical = stdtrit(count - 1, 1 - SIGNIFICANCE / tries) ** 2
    a, b, c = 1 - critical * bb, gain - critical * db, gain**2 - critical * dd
    # Where a few huge errors leave Fieller's set unbounded, the rival's loss is taken as given.
    middle, half = (b / a, math.sqrt(max(b * b - a * c, 0)) / a) if a > 0 else (gain, math.sqrt(critical * dd))
    return Comparison(
        math.sqrt(ratio),
        math.sqrt(max(1 + middle - half, 0)),
        math.sqrt(max(1 + middle + half, 0)),
        min(1.0, tries * float(stdtr(count - 1, gain / math.sqrt(dd)))),
        math.sqrt(max(dd - 2 * gain * db + gain**2 * bb, 0)) / (2 * ratio) if ratio else math.nan,
    )


def _covariance_of_means(series: Floats, weights: Floats) -> Floats:
    """Of the rows, with these weights for their autocovariances from lag 1 on."""
    centred = series - series.mean(axis=1, keepdims=True)
    total: Floats = centred @ centred.T
    for lag, weight in enumerate(weights, 1):
        products = centred[:, lag:] @ centred[:, :-lag].T
        total += weight * (products + products.T)
    total /= series.shape[1] ** 2
    return total
