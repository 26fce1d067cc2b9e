"""What is done to series before a fit: logarithms that bear zeros, and the repair of freak figures."""

import numpy as np

from workbench.stats.arrays import Flags, Floats

# Added before a log, as a share of the mean, so that units do not matter and small figures do not dominate.
CUSHION = 0.1
# Each share of zeros adds this many means. Logs would bias the forecasts of sparse counts, which thus stay near linear.
_CUSHION_PER_ZERO = 30
# A freak is this many times above the highest tenth of the figures before it, or as far below the lowest tenth.
_FREAK, _FREAK_MEMORY, _FEWEST_BEFORE = 10, 26, 8


def lowest_and_mean(values: Floats, axis: int = -1) -> tuple[Floats, Floats]:
    """Of the known values along an axis, which is kept. Both are 0 where there are none."""
    count = np.maximum((~np.isnan(values)).sum(axis, keepdims=True), 1)
    return np.nan_to_num(np.fmin.reduce(values, axis, keepdims=True)), np.nansum(values, axis, keepdims=True) / count


def log_cushions(training: Floats) -> Floats:
    """For each series, the c of ln(value + c). NaN for one that is negative somewhere, or never positive."""
    lowest, mean = lowest_and_mean(training)
    zeros = lowest_and_mean(np.where(np.isnan(training), np.nan, training == 0))[1]
    return np.where((lowest >= 0) & (mean > 0), mean * (CUSHION + _CUSHION_PER_ZERO * zeros), np.nan)


def headroom(training: Floats, cushions: Floats) -> Floats:
    """How far each series' lowest figure is from the pole of its log, in distances from that figure to the mean."""
    lowest, mean = lowest_and_mean(training)
    return np.where(np.isnan(cushions), CUSHION, (lowest + cushions) / np.maximum(mean - lowest, 1e-3 * cushions))


def log_above_lowest(values: Floats, lowest: Floats, mean: Floats, room: Floats | float) -> Floats:
    """ln(u + room), where u is 0 at `lowest` and 1 at `mean`, so that neither origin nor unit matters.

    With an outcome's `headroom` as the room, a term that is linear in the outcome stays so in logs. Below
    half of the room the curve goes on as its tangent.
    """
    above = 1 + (values - lowest) / np.where(mean - lowest > 1e-12 * np.abs(mean), (mean - lowest) * room, np.inf)
    logs: Floats = np.log(np.maximum(above, 0.5)) + 2 * np.minimum(above - 0.5, 0)
    return logs


def repair_freaks(values: Floats, season: int | None) -> tuple[Floats, Flags]:
    """Series × steps with each freak, such as an outage's zero, replaced by the last ordinary figure. Also the freaks.

    Only earlier figures decide. One that is like the figure a season before is a pattern, and no freak.
    """
    is_freak = np.zeros(values.shape, bool)
    positive = np.where(values > 0, values, np.nan)
    is_suspect = (values * _FREAK < np.fmax.accumulate(values, axis=1)) | (
        values > _FREAK * np.fmin.accumulate(positive, axis=1)
    )
    lines, steps = np.nonzero(is_suspect)
    if not len(lines):
        return values, is_freak
    reach = max(_FREAK_MEMORY, season or 0)
    padded = np.pad(values, [(0, 0), (reach, 0)], constant_values=np.nan)
    before = np.sort(padded[lines[:, None], steps[:, None] + reach - np.arange(1, _FREAK_MEMORY + 1)], axis=1)
    count, rows = (~np.isnan(before)).sum(axis=1), np.arange(len(lines))
    low, high = before[rows, count // 10], before[rows, count - 1 - count // 10]
    value, usual = values[lines, steps], padded[lines, steps + reach - season] if season else np.nan
    is_low, is_high = (value * _FREAK < low) & ~(usual < low / 2), (value > _FREAK * high) & ~(usual > 2 * high)
    is_freak[lines, steps] = (is_low | is_high) & (low > 0) & (count >= _FEWEST_BEFORE)
    ordinary = np.maximum.accumulate(np.where(is_freak | np.isnan(values), 0, np.arange(values.shape[1])), axis=1)
    return np.where(is_freak, np.take_along_axis(values, ordinary, axis=1), values), is_freak
