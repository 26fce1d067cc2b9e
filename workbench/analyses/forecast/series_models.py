"""Each model's forecasts of a series, from what was known at each origin."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.least_squares import fit_and_predict
from workbench.stats.many_terms import forecast_from_terms, standardised
from workbench.stats.rolling import nested_forecasts, window_moments

# With more terms than this, search and combined take the best few of each window.
MOST_PLAIN_TERMS = 10
BEST_FEW = 3
MANY_TERMS_MEMORY = 520
_CELLS_PER_TASK = 150_000


@dataclass(frozen=True)
class Plan:
    horizon: int
    # The periods from the last known outcome to the forecast one.
    gap: int
    lags: tuple[int, ...]
    season: int | None
    train_from: int
    window: int | None
    fewest_rows: int
    logs_outcome: bool
    logs_volume: bool
    has_many_terms: bool


def shifted(values: Floats, steps: int) -> Floats:
    moved = np.full(values.shape, np.nan)
    moved[..., steps:] = values[..., : max(values.shape[-1] - steps, 0)]
    return moved


def usable_rows(values: Floats, volumes: Floats, plan: Plan) -> Flags:
    """The items and periods that have an outcome and all that the models need, so that they fit on the same rows."""
    is_absent = np.isnan(shifted(volumes, plan.horizon))
    is_usable: Flags = is_absent.sum(axis=0) < (len(volumes) if len(volumes) > MOST_PLAIN_TERMS else 1)
    for lag in (0, *plan.lags):
        is_usable = is_usable & ~np.isnan(shifted(values, lag))
    is_usable[:, : plan.train_from] = False
    return is_usable


def predict(
    values: Floats, volumes: Floats, plan: Plan, origins: Integers, advance: Callable[[float], None]
) -> dict[str, Floats]:
    """Items × `origins` for each model. With many_terms, `moves` is origins × terms: each term's push, summed."""
    is_usable = usable_rows(values, volumes, plan)
    plain = np.log1p(volumes) if plan.logs_volume else volumes
    used = shifted(plain if len(volumes) <= MOST_PLAIN_TERMS else plain[:0], plan.horizon)
    used = np.broadcast_to(used, (len(used), *values.shape))
    size = max(_CELLS_PER_TASK // (values.shape[1] * (len(plan.lags) + len(used) + 1)), 1)
    chunks = [slice(start, start + size) for start in range(0, len(values), size)]
    parts = map_tasks(lambda lines: _fit_plain(values[lines], used[:, lines], is_usable[lines], plan, origins), chunks)
    found = {"naive": shifted(values, plan.gap)[:, origins]}
    if plan.season:
        found["seasonal_naive"] = shifted(values, plan.season)[:, origins]
    found |= {model: np.concatenate([part[model] for part in parts]) for model in parts[0]}
    if plan.has_many_terms:
        found |= _fit_many(values, volumes, is_usable, plan, origins, found["baseline"], advance)
    return found


def _fit_plain(values: Floats, volumes: Floats, is_usable: Flags, plan: Plan, origins: Integers) -> dict[str, Floats]:
    columns = np.stack([*(shifted(values, lag) for lag in plan.lags), *volumes, values])
    moments, new = window_moments(columns, is_usable, origins - plan.gap, plan.window), columns[..., origins]
    features, lags = list(range(len(columns) - 1)), len(plan.lags)
    nested = nested_forecasts(moments, new, features)
    found = {"baseline": nested[lags]}
    if len(volumes):
        found |= {"search": nested_forecasts(moments, new, features[lags:])[-1], "combined": nested[-1]}
    return {model: np.where(moments.rows >= plan.fewest_rows, each, np.nan) for model, each in found.items()}


def _fit_many(
    values: Floats,
    volumes: Floats,
    is_usable: Flags,
    plan: Plan,
    origins: Integers,
    baseline: Floats,
    advance: Callable[[float], None],
) -> dict[str, Floats]:
    models = ("search", "combined", "many_terms") if len(volumes) > MOST_PLAIN_TERMS else ("many_terms",)
    found = {model: np.full(baseline.shape, np.nan) for model in models}
    moves = np.zeros((len(origins), len(volumes)))
    reported = max(plan.gap, plan.horizon + 1)
    for line, outcome in enumerate(values):
        own = volumes[:, line if volumes.shape[1] > 1 else 0]
        recent = np.stack([shifted(own, back).T for back in (plan.horizon, reported, reported + 1)], axis=2)
        lags = np.column_stack([shifted(outcome, lag) for lag in plan.lags])
        for place, origin in enumerate(origins):
            advance(1)
            if np.isnan(baseline[line, place]) or np.isnan(recent[origin, :, 0]).all():
                continue
            stop = origin - plan.gap + 1
            start = max(stop - (plan.window or stop), 0)
            rows = np.append(start + np.flatnonzero(is_usable[line, start:stop]), origin)
            if "search" in found:
                latest = np.log1p(recent[rows, :, 0]) if plan.logs_volume else recent[rows, :, 0]
                found["search"][line, place], found["combined"][line, place] = _fit_best_few(
                    outcome[rows[:-1]], lags[rows], latest
                )
            rows = rows[-MANY_TERMS_MEMORY - 1 :]
            forecast = forecast_from_terms(outcome[rows[:-1]], lags[rows], recent[rows], is_logged=plan.logs_outcome)
            found["many_terms"][line, place] = forecast.value
            moves[place] += np.abs(forecast.moves)
    return found | {"moves": moves}


def _fit_best_few(outcome: Floats, lags: Floats, volumes: Floats) -> tuple[float, float]:
    """The search and combined forecasts from the terms that correlate best with the outcome in this window."""
    scaled = standardised(volumes)
    strength = np.abs((outcome - outcome.mean()) @ scaled[:-1]) * ~np.isnan(volumes[-1])
    best = scaled[:, np.argsort(-round_for_ranking(strength), kind="stable")[:BEST_FEW]]
    [search], [combined] = (fit_and_predict(each[:-1], outcome, each[-1:]) for each in (best, np.hstack([lags, best])))
    return search, combined
