"""Settles a series' lags, scale and test period, and refuses what cannot be tested."""

from dataclasses import replace
from typing import NoReturn

import numpy as np

from workbench import words
from workbench.analyses.forecast.backtest import Scale
from workbench.analyses.forecast.declaration import SeriesOptions
from workbench.analyses.forecast.read import Panel
from workbench.analyses.forecast.series_models import BEST_FEW, MOST_PLAIN_TERMS, Plan, usable_rows
from workbench.errors import DataError, UsageError

MOST_MANY_TERMS_FITS = 100_000
_SEASONS = {"day": 7, "week": 52, "month": 12, "quarter": 4}


def make_plans(panel: Panel, options: SeriesOptions) -> tuple[list[Plan], range]:
    """A plan for each horizon, the shortest first, and the periods that all are tested on."""
    plans = [_plan(panel, options, horizon) for horizon in sorted(options.horizon)]
    longest = plans[-1]
    usable = np.flatnonzero(usable_rows(panel.values, panel.volumes, longest).any(axis=0))
    span = panel.timeline.test_span(options, usable, longest.fewest_rows + longest.gap - 1)
    span = range(max(span.start, longest.gap), span.stop)
    if not span:
        refuse_as_too_short(panel, longest)
    if longest.has_many_terms and (fits := len(panel.values) * len(span) * len(plans)) > MOST_MANY_TERMS_FITS:
        raise DataError(
            f"many_terms would need {fits:,} fits, and the limit is {MOST_MANY_TERMS_FITS:,}. "
            f"Give a later --test-from, or choose at most {MOST_PLAIN_TERMS} terms with --query."
        )
    return [_allow_early_start(panel, plan, span.start) for plan in plans], span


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
    unit = panel.timeline.frequency
    complete = int(usable_rows(panel.values, panel.volumes, plan).sum(axis=1).max())
    needs = f"an outcome, its lags {','.join(map(str, plan.lags))}" + (" and search volume" if panel.terms else "")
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
    season = -(-gap // _SEASONS[frequency]) * _SEASONS[frequency] if frequency in _SEASONS else None
    usual: tuple[int | None, ...] = {"day": (gap, gap + 1, season), "week": (gap, gap + 1, gap + 2)}.get(
        frequency, (gap, season)
    )
    if frequency == "week" and season and _can_spare_a_year(panel, options):
        # With both, the fit can repeat last year's change, so search gets no credit for the calendar.
        usual = (*usual, season, season + gap)
    lags = tuple(sorted({lag for lag in options.lags or usual if lag}))
    slopes = _parameters(panel, lags)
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
    )


def _can_spare_a_year(panel: Panel, options: SeriesOptions) -> bool:
    """Yearly lags cost a weekly series its first year of rows, and a short window cannot fit them."""
    year, is_known = _SEASONS["week"], ~np.isnan(panel.values)
    if options.test_from:
        weeks, needed = is_known[:, : panel.timeline.first_from(options.test_from)].sum(axis=1), 2 * year
    else:
        weeks, needed = is_known[:, : panel.timeline.first_from(options.until) or None].sum(axis=1), 4 * year
    return bool(weeks.min() >= needed) and (options.window or year) >= year


def _allow_early_start(panel: Panel, plan: Plan, start: int) -> Plan:
    """An early --test-from is honoured wherever a fit exists at all."""
    known = usable_rows(panel.values[:, :start], panel.volumes[..., :start], plan)[:, : start - plan.gap + 1]
    rows = int(known.sum(axis=1).max())
    return replace(plan, fewest_rows=rows) if _parameters(panel, plan.lags) <= rows < plan.fewest_rows else plan


def _parameters(panel: Panel, lags: tuple[int, ...]) -> int:
    return 1 + len(lags) + (len(panel.terms) if len(panel.terms) <= MOST_PLAIN_TERMS else BEST_FEW)
