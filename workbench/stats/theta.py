"""The Theta method on a seasonally adjusted series, refitted at every origin of many series at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.stats.arrays import Floats, Integers, round_for_ranking

# The weights that simple exponential smoothing may give to the newest figure.
SMOOTHING = np.array([0.03, 0.07, 0.12, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1])
MEMORY = 520
# Each season counts this much less than the next, so that a pattern may drift.
_DECAY = 0.8
# The seasons, as an effective number, that it takes to tell a pattern from noise.
_FEWEST_SEASONS = 1.3


class SeasonalPattern:
    """Classical additive decomposition of series × steps, as it could be made at each step.

    A place in the season gets the weighted mean of its distances from the centred moving average.
    """

    def __init__(self, values: Floats, season: int) -> None:
        self.season, half = season, season // 2
        kernel = np.ones(2 * half + 1)
        kernel[[0, -1]] = 1 if season % 2 else 0.5
        # Placed at the step at which the average around it is complete, after one empty season.
        around = sliding_window_view(_padded(values, 2 * half + season), len(kernel), axis=1)
        is_known = ~np.isnan(around)
        weight = is_known @ kernel
        distance = around[..., half] - np.where(is_known, around, 0) @ kernel / np.maximum(weight, 1)
        distance[(weight < 0.85 * season) | ~is_known[..., 0]] = np.nan
        counts, distance = ~np.isnan(distance), np.nan_to_num(distance)
        self._weight, total, squares = (_seasonal_sum(each, season, _DECAY) for each in (counts, distance, distance**2))
        self._mean = total / np.maximum(self._weight, 1e-9)
        self._scatter = squares - total * self._mean
        self._seasons = self._weight**2 / np.maximum(_seasonal_sum(counts, season, _DECAY**2), 1e-18)

    def effects(self, gap: int) -> list[Floats]:
        """For each step: its index, and that of `gap` steps before, both as known then. 0 where either is unknown."""
        ends = np.maximum(np.arange(self._mean.shape[1] - self.season) - gap, 0)
        both = self._places(ends, gap), self._places(ends, 0)
        is_known = (self._weight[:, both[0]] > 0) & (self._weight[:, both[1]] > 0)
        return [np.where(is_known, self._mean[:, places], 0) for places in both]

    def indices(self, ends: Integers) -> Floats:
        """Series × ends × season: the index of each end's own step, the next, and so on.

        They are shrunk by the share of their variance that is noise (James-Stein), so no test of seasonality is needed.
        """
        places = self._places(ends[:, None], np.arange(self.season))
        mean, seasons = self._mean[:, places], np.maximum(self._seasons[:, places], 1)
        freedom = (self._weight[:, places] * (1 - 1 / seasons)).sum(axis=2)
        noise = self._scatter[:, places].sum(axis=2) / np.maximum(freedom, 1e-9) * (1 / seasons).mean(axis=2)
        kept = np.clip(1 - noise / np.maximum(mean.var(axis=2), 1e-200), 0, 1)
        kept *= seasons.mean(axis=2) > _FEWEST_SEASONS
        indices: Floats = (mean - mean.mean(axis=2, keepdims=True)) * kept[..., None]
        return indices

    def _places(self, ends: Integers, ahead: Integers | int) -> Integers:
        """Where the newest sums known at `ends` are, for the step that lies `ahead` of them."""
        places: Integers = ends + self.season - (-ahead - self.season // 2) % self.season
        return places


def theta_forecasts(values: Floats, indices: Floats, ends: Integers, gap: int, window: int | None) -> Floats:
    """Series × ends: the forecast `gap` steps past each end, from the figures up to it less their seasonal `indices`.

    Theta is exponential smoothing with a drift of half the least-squares slope b: level + b/2 × (gap − 1 +
    (1 − (1 − α)ⁿ)/α). Hyndman and Billah, "Unmasking the Theta method". α has the least squared one-step error.
    """
    length, season = min(window or MEMORY, MEMORY, int(ends.max()) + 1), indices.shape[2]
    steps = np.arange(1 - length, 1)
    windows = sliding_window_view(_padded(values, length - 1), length, axis=1)[:, ends]
    adjusted = np.ascontiguousarray((windows - indices[..., steps % season]).reshape(-1, length).T)
    is_known = ~np.isnan(adjusted)
    first = adjusted[is_known.argmax(axis=0), np.arange(adjusted.shape[1])]
    adjusted, weights = np.where(is_known, adjusted - first, 0), is_known.astype(float)
    level, smoothing = _smooth(adjusted, weights)
    count = np.maximum(weights.sum(axis=0), 1)
    centred = (steps[:, None] - steps @ weights / count) * weights
    slope = (centred * adjusted).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-9)
    drift = slope / 2 * (gap - 1 + (1 - (1 - smoothing) ** count) / smoothing)
    forecasts: Floats = (first + level + drift).reshape(len(values), -1) + indices[..., gap % season]
    return forecasts


def _smooth(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For steps × fits that start at 0: the last level under the best smoothing weight, and that weight."""
    level, loss, error = np.zeros((3, len(SMOOTHING), values.shape[1]))
    smoothing = SMOOTHING[:, None]
    for value, weight in zip(values, weights, strict=True):
        np.subtract(value, level, out=error)
        error *= weight
        level += smoothing * error
        error *= error
        loss += error
    best = round_for_ranking(loss).argmin(axis=0)
    return level[best, np.arange(len(best))], SMOOTHING[best]


def _padded(values: Floats, steps: int) -> Floats:
    return np.pad(values, [(0, 0), (steps, 0)], constant_values=np.nan)


def _seasonal_sum(values: np.ndarray, season: int, decay: float) -> Floats:
    """Each value plus those whole seasons before it, discounted."""
    sums = values.astype(float)
    for start in range(season, sums.shape[1], season):
        block = sums[:, start : start + season]
        block += decay * sums[:, start - season : start - season + block.shape[1]]
    return sums
