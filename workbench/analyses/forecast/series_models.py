"""Each model's forecasts of a series, from what was known at each origin."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.least_squares import fit_and_predict, residual_variance
from workbench.stats.many_terms import MOST_GROWTH, forecast_from_terms, standardised
from workbench.stats.rolling import nested_fits, window_moments
from workbench.stats.theta import MEMORY, SeasonalPattern, theta_forecasts
from workbench.stats.transforms import headroom, log_above_lowest, log_cushions, lowest_and_mean, repair_freaks

# With more terms than this, search and combined take the best few of each window.
MOST_PLAIN_TERMS = 10
BEST_FEW = 3
MANY_TERMS_MEMORY = 520
_CELLS_PER_TASK = 150_000
_THETA_CELLS_PER_TASK = 600_000


@dataclass(frozen=True)
class Plan:
    """How one horizon is forecast."""

    horizon: int
    # The periods from the last known outcome to the forecast one.
    gap: int
    lags: tuple[int, ...]
    # The periods in a year, or in a week for days.
    season: int | None
    train_from: int
    window: int | None
    fewest_rows: int
    logs_outcome: bool
    logs_volume: bool
    has_many_terms: bool
    # Plain least squares on the lags, as in the paper. Otherwise it is in logs, and averaged with Theta.
    is_plain: bool = True
    # Whether the regression also takes the seasonal indices.
    has_pattern: bool = False
    # The last period that the first tested forecast sees. What all fits share is learnt by then.
    learnt_by: int = 0


@dataclass(frozen=True)
class Inputs:
    """What the models see, with NaN for gaps."""

    # Items × periods.
    values: Floats
    # Terms × items × periods, and the same for regressors. The middle axis has length 1 where all items share them.
    volumes: Floats
    regressors: Floats

    def of(self, lines: slice) -> "Inputs":
        """For some of the items."""
        volumes, regressors = (
            each[:, lines] if each.shape[1] > 1 else each for each in (self.volumes, self.regressors)
        )
        return Inputs(self.values[lines], volumes, regressors)


@dataclass(frozen=True)
class _Design:
    """The regressions' columns for some items, on the scale on which they are fitted."""

    # In the units that came in, and as fitted: ln(value + cushion), or unchanged where the item's cushion is NaN.
    values: Floats
    outcome: Floats
    cushions: Floats
    # Columns × items × periods: those from the outcome's own past, then the regressors', and the terms'.
    own: list[Floats]
    regressors: list[Floats]
    terms: Floats
    is_usable: Flags
    # For each item, the room of the terms' logs.
    room: Floats


def shifted(values: Floats, steps: int) -> Floats:
    """Each period gets the value from `steps` periods before it."""
    moved = np.full(values.shape, np.nan)
    moved[..., steps:] = values[..., : max(values.shape[-1] - steps, 0)]
    return moved


def usable_rows(inputs: Inputs, plan: Plan) -> Flags:
    """The items and periods that have an outcome and all that the models need, so that they fit on the same rows."""
    is_absent, terms = np.isnan(shifted(inputs.volumes, plan.horizon)), len(inputs.volumes)
    is_usable: Flags = is_absent.sum(axis=0) < (terms if terms > MOST_PLAIN_TERMS else 1)
    for column in (*(shifted(inputs.values, lag) for lag in (0, *plan.lags)), *_regressor_columns(inputs, plan)):
        is_usable = is_usable & ~np.isnan(column)
    is_usable[:, : plan.train_from] = False
    return is_usable


def predict(inputs: Inputs, plan: Plan, origins: Integers, advance: Callable[[float], None]) -> dict[str, Floats]:
    """Items × `origins` for each model. With many_terms, `moves` is origins × terms: each term's push, summed."""
    count, periods = inputs.values.shape
    size = _CELLS_PER_TASK // (periods * (len(plan.lags) + len(inputs.volumes) + 2 * len(inputs.regressors) + 1))
    if not plan.is_plain:
        size = min(size, _THETA_CELLS_PER_TASK // (len(origins) * min(periods, MEMORY)))
    chunks = [inputs.of(slice(start, start + max(size, 1))) for start in range(0, count, max(size, 1))]
    if plan.has_many_terms:
        # Its many small fits hold the GIL, and Ctrl-C must reach them.
        parts = [_predict_some(each, plan, origins, advance) for each in chunks]
    else:
        parts = map_tasks(lambda each: _predict_some(each, plan, origins, advance), chunks)
    return {
        name: np.sum([part[name] for part in parts], axis=0)
        if name == "moves"
        else np.concatenate([part[name] for part in parts])
        for name in parts[0]
    }


def _predict_some(inputs: Inputs, plan: Plan, origins: Integers, advance: Callable[[float], None]) -> dict[str, Floats]:
    raw, ends = inputs.values, origins - plan.gap
    values, is_freak = repair_freaks(np.exp(raw) if plan.logs_outcome else raw, plan.season)
    values = np.where(is_freak, np.log(values), raw) if plan.logs_outcome else values
    simple = {"naive": raw[:, ends]}
    if plan.season:
        simple["seasonal_naive"] = shifted(values, -(-plan.gap // plan.season) * plan.season)[:, origins]
    if plan.is_plain:
        return simple | _fit(inputs, plan, origins, advance, may_log=False)
    inputs = replace(inputs, values=values)
    found = _fit(inputs, plan, origins, advance, may_log=not plan.logs_outcome)
    # Logs were chosen before the test, so they are dropped from the origin at which a series first goes negative.
    is_negative = np.logical_or.accumulate(values < 0, axis=1)
    has_turned = is_negative[:, ends] & ~is_negative[:, [plan.learnt_by]]
    linear = _fit(inputs, plan, origins, lambda _: None, may_log=False) if has_turned.any() else found
    # One freak is taken for an outage. Two in a row may be the new level, of which no fit knows anything yet.
    has_broken = is_freak[:, ends] & is_freak[:, np.maximum(ends - 1, 0)]
    for model in found.keys() - {"moves"}:
        fitted = np.where(has_turned, linear[model], found[model])
        found[model] = np.where(has_broken & ~np.isnan(fitted), simple["naive"], fitted)
    return simple | found


def _fit(
    inputs: Inputs, plan: Plan, origins: Integers, advance: Callable[[float], None], *, may_log: bool
) -> dict[str, Floats]:
    values, is_usable = inputs.values, usable_rows(inputs, plan)
    # No forecast is made before an item has its fewest rows, so those too may set the scale.
    periods, is_young = np.arange(values.shape[1]), np.cumsum(is_usable, axis=1) - is_usable < plan.fewest_rows
    is_early = (periods <= plan.learnt_by) | is_young
    early = np.where(is_early, values, np.nan)
    cushions = log_cushions(early)
    room, is_logged = headroom(early, cushions), ~np.isnan(cushions) & may_log
    outcome = np.where(is_logged, np.log(np.maximum(values, 0) + cushions), values) if may_log else values

    terms = shifted(np.log1p(inputs.volumes) if plan.logs_volume else inputs.volumes, plan.horizon)
    if is_logged.any() and not plan.logs_volume:
        lowest, mean = lowest_and_mean(np.where(is_early, terms, np.nan))
        terms = np.where(is_logged, log_above_lowest(terms, lowest, mean, room), terms)
    terms = np.broadcast_to(terms, (len(terms), *values.shape))

    own = [shifted(outcome, lag) for lag in plan.lags]
    history = np.where(periods < plan.train_from, np.nan, outcome)
    pattern = SeasonalPattern(history, plan.season) if plan.season and not plan.is_plain else None
    if pattern and plan.has_pattern:
        own += pattern.effects(plan.gap)
    regressors = [np.broadcast_to(each, values.shape) for each in _regressor_columns(inputs, plan)]
    design = _Design(
        values, outcome, np.where(is_logged, cushions, np.nan)[:, 0], own, regressors, terms, is_usable, room[:, 0]
    )
    found, unexplained = _regress(design, plan, origins)
    moves = {}
    if plan.has_many_terms:
        moves["moves"] = _add_many_terms(found, unexplained, design, inputs.volumes, plan, origins, advance)
    if plan.is_plain:
        return found | moves

    ends = origins - plan.gap
    indices = pattern.indices(ends) if pattern else np.zeros((len(values), len(ends), 1))
    theta = theta_forecasts(history, indices, ends, plan.gap, plan.window)
    for model, share in unexplained.items():
        # Theta knows neither regressors nor searches, so its half shrinks by the share of the error that they explain.
        found[model] = found[model] + np.minimum(share, 1) / 2 * (theta - found[model])
    # A fit in logs can explode on a freak value.
    ceiling = np.log(np.where(is_logged, MOST_GROWTH * (np.fmax.accumulate(values.clip(0), axis=1) + cushions), 1))
    for model, each in found.items():
        found[model] = np.where(is_logged, np.exp(np.minimum(each, ceiling[:, ends])) - cushions, each)
    return found | moves


def _regressor_columns(inputs: Inputs, plan: Plan) -> list[Floats]:
    """The default also takes each one's value at the last known outcome, so that a promotion is not carried on."""
    return [*inputs.regressors, *(() if plan.is_plain else shifted(inputs.regressors, plan.gap))]


def _regress(design: _Design, plan: Plan, origins: Integers) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The forecasts, and the share of the error of the outcome's own past that each fit leaves."""
    terms = design.terms if len(design.terms) <= MOST_PLAIN_TERMS else design.terms[:0]
    columns = np.stack([*design.own, *design.regressors, *terms, design.outcome])
    moments, new = window_moments(columns, design.is_usable, origins - plan.gap, plan.window), columns[..., origins]
    features, known = list(range(len(columns) - 1)), len(design.own) + len(design.regressors)
    nested = nested_fits(moments, new, features)
    fits = {"baseline": nested[known]}
    if len(terms):
        fits |= {"search": nested_fits(moments, new, features[known:])[-1], "combined": nested[-1]}
    # Below this, a variance is rounding error.
    dust = 1e-14 * nested[0].variance + 1e-300
    return (
        {model: np.where(moments.rows >= plan.fewest_rows, fit.forecast, np.nan) for model, fit in fits.items()},
        {
            model: fit.variance / np.maximum(nested[len(design.own)].variance, dust)
            for model, fit in fits.items()
            if model != "search"
        },
    )


def _add_many_terms(
    found: dict[str, Floats],
    unexplained: dict[str, Floats],
    design: _Design,
    volumes: Floats,
    plan: Plan,
    origins: Integers,
    advance: Callable[[float], None],
) -> Floats:
    """Add the models that choose among terms to the results of `_regress`, and return the terms' moves."""
    baseline, picks_few = found["baseline"], len(volumes) > MOST_PLAIN_TERMS
    for model in ("search", "combined", "many_terms") if picks_few else ("many_terms",):
        found[model] = np.full(baseline.shape, np.nan)
        if model != "search":
            unexplained[model] = unexplained["baseline"].copy()
    moves = np.zeros((len(origins), len(volumes)))
    reported = max(plan.gap, plan.horizon + 1)
    logged_lags = 0 if plan.logs_outcome else len(plan.lags)
    for line, outcome in enumerate(design.outcome):
        terms = volumes[:, line if volumes.shape[1] > 1 else 0]
        recent = np.stack([shifted(terms, back).T for back in (plan.horizon, reported, reported + 1)], axis=2)
        own = np.column_stack([column[line] for column in (*design.own, *design.regressors)])
        # many_terms weighs plain and log scales by its own evidence, so it starts from the figures as they came.
        values, cushion = design.values[line], design.cushions[line]
        plain = np.column_stack([*(shifted(values, lag) for lag in plan.lags), *(x[line] for x in design.regressors)])
        fallback = baseline[line] if np.isnan(cushion) else np.exp(baseline[line].clip(max=600)) - cushion
        for place, origin in enumerate(origins):
            advance(1)
            if np.isnan(baseline[line, place]) or np.isnan(recent[origin, :, 0]).all():
                continue
            stop, cell = origin - plan.gap + 1, (line, place)
            start = max(stop - (plan.window or stop), 0)
            rows = np.append(start + np.flatnonzero(design.is_usable[line, start:stop]), origin)
            if picks_few:
                found["search"][cell], found["combined"][cell], share = _fit_best_few(
                    outcome[rows[:-1]], own[rows], design.terms[:, line].T[rows]
                )
                unexplained["combined"][cell] *= share
            rows = rows[-MANY_TERMS_MEMORY - 1 :]
            forecast = forecast_from_terms(
                values[rows[:-1]], plain[rows], recent[rows], design.room[line], fallback[place], logged_lags
            )
            found["many_terms"][cell] = (
                forecast.value if np.isnan(cushion) else np.log(max(forecast.value, 0) + cushion)
            )
            unexplained["many_terms"][cell] *= forecast.unexplained
            moves[place] += np.abs(forecast.moves)
    return moves


def _fit_best_few(outcome: Floats, own: Floats, volumes: Floats) -> tuple[float, float, float]:
    """From the terms that correlate best with the outcome here: search, combined, and the share of error left."""
    scaled = standardised(volumes)
    strength = np.abs((outcome - outcome.mean()) @ scaled[:-1]) * ~np.isnan(volumes[-1])
    best = scaled[:, np.argsort(-round_for_ranking(strength), kind="stable")[:BEST_FEW]]
    both = np.hstack([own, best])
    [search], [combined] = (fit_and_predict(each[:-1], outcome, each[-1:]) for each in (best, both))
    return search, combined, residual_variance(both[:-1], outcome) / max(residual_variance(own[:-1], outcome), 1e-300)
