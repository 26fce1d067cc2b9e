"""Settles a series' lags, scale and test period, and refuses what cannot be tested."""

from dataclasses import replace
from typing import NoReturn

import numpy as np

from workbench import words
from workbench.analyses.forecast.backtest import Scale
from workbench.analyses.forecast.declaration import SeriesOptions
from workbench.analyses.forecast.series_models import BEST_FEW, MOST_PLAIN_TERMS, Plan, usable_rows
from workbench.analyses.forecast.series_read import Panel
from workbench.errors import DataError, UsageError

MOST_MANY_TERMS_FITS = 100_000
_SEASONS = {"day": 7, "week": 52, "month": 12, "quarter": 4}
# The full set of seasonal columns needs this many periods in all, before a given --test-from, and in a window.
_FEWEST_FOR_SEASONS = (48, 36, 24)


def make_plans(panel: Panel, options: SeriesOptions) -> tuple[list[Plan], range]:
    """A plan for each horizon, the shortest first, and the periods that all are tested on."""
    plans = [_plan(panel, options, horizon) for horizon in sorted(options.horizon)]
    longest = plans[-1]
    usable = np.flatnonzero(usable_rows(panel.inputs, longest).any(axis=0))
    span = panel.timeline.test_span(options, usable, longest.fewest_rows + longest.gap - 1)
    span = range(max(span.start, longest.gap), span.stop)
    if not span:
        refuse_as_too_short(panel, longest)
    if longest.has_many_terms and (fits := len(panel.values) * len(span) * len(plans)) > MOST_MANY_TERMS_FITS:
        raise DataError(
            f"many_terms would need {fits:,} fits, and the limit is {MOST_MANY_TERMS_FITS:,}. "
            f"Give a later --test-from, or choose at most {MOST_PLAIN_TERMS} terms with --query."
        )
    return [_from_start(panel, plan, span.start) for plan in plans], span


def choose_scale(panel: Panel, options: SeriesOptions) -> Scale:
    """Also refuses values that have no logarithm."""
    if options.log_volume and (panel.volumes < 0).any():
        term = panel.terms[np.argwhere(panel.volumes < 0)[0, 0]]
        raise DataError(f"The term {term!r} has negative volumes, which have no logarithm. Leave out --log-volume.")
    figures = panel.values if panel.history is None else panel.history["value"].to_numpy()
    lowest = float(np.nanmin(figures))
    if options.log and lowest + options.log_shift <= 0:
        places = np.argwhere(panel.values == lowest)
        where = "An earlier revision"
        if len(places):
            item, day = panel.item_ids[int(places[0, 0])], panel.timeline.start(places[0, 1])
            where = f"The outcome for {day}" + ("" if item is None else f" of item {item!r}")
        raise DataError(
            f"{where} is {lowest:g}, which has no logarithm. Add --log-shift {1 - lowest:g}, or leave out --log."
        )
    return Scale(options.log_shift if options.log else None, 0 if lowest >= 0 else -np.inf)


def refuse_as_too_short(panel: Panel, plan: Plan) -> NoReturn:
    """Say what the series lacks."""
    unit = panel.timeline.frequency
    complete = int(usable_rows(panel.inputs, plan).sum(axis=1).max())
    needs = f"an outcome, its lags {','.join(map(str, plan.lags))}" + (" and search volume" if panel.terms else "")
    needs += ", and its regressors" * bool(len(panel.regressors))
    sparsest = ""
    if 1 < len(panel.terms) <= MOST_PLAIN_TERMS:
        known = (~np.isnan(panel.volumes)).any(axis=1).sum(axis=1)
        sparsest = f" The shortest term is {panel.terms[known.argmin()]!r}, with {words.counted(known.min(), unit)}."
        if not complete and (~np.isnan(panel.volumes)).all(axis=0).sum() == 0:
            raise DataError(
                f"The search terms {words.listed([repr(term) for term in panel.terms])} have no {unit} in common. "
                "Choose those that belong to this series with --query."
            )
    raise DataError(
        f"The series is too short to test: {words.counted(complete, unit)} in all had {needs}, and a forecast needs "
        f"{plan.fewest_rows} of those before it.{sparsest} Use fewer or shorter --lags, fewer terms (--query), a wider "
        "span (--train-from, --test-from, --until), or import more history."
    )


def _plan(panel: Panel, options: SeriesOptions, horizon: int) -> Plan:
    gap, frequency = options.delay + horizon, panel.timeline.frequency
    season = _SEASONS.get(frequency)
    back = -(-gap // season) * season if season else gap
    usual = {"day": (gap, gap + 1, back), "week": (gap, gap + 1, gap + 2)}.get(frequency, (gap, back))
    has_pattern = season is not None and not options.lags and _can_spare_a_season(panel, options, season)
    # With both seasonal lags the fit can repeat last year's change, so search gets no credit for the calendar.
    lags = tuple(sorted({*options.lags} or {*usual, *((gap + 1, back, back + gap) if has_pattern else ())}))
    slopes = _parameters(panel, lags, is_plain=bool(options.lags), has_pattern=has_pattern)
    if options.window and options.window <= slopes:
        raise UsageError(
            f"--window {options.window} is too short to fit {slopes} coefficients. Give {2 * slopes} or more."
        )
    return Plan(
        horizon=horizon,
        gap=gap,
        lags=lags,
        season=season,
        train_from=panel.timeline.first_from(options.train_from),
        window=options.window,
        fewest_rows=min(2 * slopes + 5, max(slopes + 1, options.window // 2)) if options.window else 2 * slopes + 5,
        logs_outcome=options.log,
        logs_volume=options.log_volume,
        has_many_terms=len(panel.terms) > (0 if options.many_terms else MOST_PLAIN_TERMS),
        is_plain=bool(options.lags),
        has_pattern=has_pattern,
    )


def _can_spare_a_season(panel: Panel, options: SeriesOptions, season: int) -> bool:
    """Seasonal columns cost a series its first season of rows, and a short history or window cannot fit them."""
    in_all, before_test, in_window = _FEWEST_FOR_SEASONS
    stop, needed = panel.timeline.first_from(options.until) or None, max(4 * season, in_all)
    if options.test_from:
        stop, needed = panel.timeline.first_from(options.test_from), max(2 * season, before_test)
    periods = (~np.isnan(panel.values[:, :stop])).sum(axis=1).min()
    return bool(periods >= needed) and (options.window is None or options.window >= max(season, in_window))


def _from_start(panel: Panel, plan: Plan, start: int) -> Plan:
    """The plan for a test from `start`. An early --test-from is honoured wherever a fit exists at all."""
    plan = replace(plan, learnt_by=start - plan.gap)
    rows = int(usable_rows(panel.inputs, plan)[:, : plan.learnt_by + 1].sum(axis=1).max())
    slopes = _parameters(panel, plan.lags, is_plain=plan.is_plain, has_pattern=plan.has_pattern)
    return replace(plan, fewest_rows=rows) if slopes <= rows < plan.fewest_rows else plan


def _parameters(panel: Panel, lags: tuple[int, ...], *, is_plain: bool, has_pattern: bool) -> int:
    terms = len(panel.terms) if len(panel.terms) <= MOST_PLAIN_TERMS else BEST_FEW
    return 1 + len(lags) + 2 * has_pattern + len(panel.regressors) * (1 if is_plain else 2) + terms
