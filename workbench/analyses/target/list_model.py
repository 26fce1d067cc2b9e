"""The terms of the model that scores the list, and how far its level may be off.

The ladder's models are judged at the cut-off that they were fitted on. The list's must also hold at a later one, when
the log is longer. So its coefficients are shrunk, and in a short log it takes no term whose meaning grows with the log.
"""

from datetime import date, timedelta

import numpy as np

from workbench.analyses.target.fitting import Model
from workbench.analyses.target.ladder import Ladder, varying
from workbench.analyses.target.periods import Periods
from workbench.analyses.target.population import CUT_OFF, Population, feature
from workbench.analyses.target.terms import Term, above, earlier_cut_off, logged_rate, logged_wait
from workbench.stats.arrays import Floats
from workbench.stats.intervals import LEVEL, normal_margin
from workbench.stats.logistic import expit

_FEWEST_CHANGES = 2
# A log is short if the list sees this many times the history that the split did.
_MOST_GROWTH = 1.25
# One year's change is part season and part chance.
_SEASON_WEIGHT, _YEAR = 0.5, timedelta(365)
# Steps let the model bend where logarithms do not: after a first few purchases, and after a long silence.
_PURCHASE_STEPS, _SILENCE_STEPS, _FEW_PURCHASES = (1, 2, 4, 8, 16), (7, 30, 91, 182, 365, 730), (1, 4, 16)
_TOTALS = ("trips", "adoption_trips", "total_purchases", "total_spending", "other_items")
_WAITS = ("days_since_trip", "days_since_adoption", "days_since_first")
_WINDOWS = {f"{trips}_{days}": days for trips in ("trips", "adoption_trips") for days in (30, 91, 365)}
# In a short log these nearly repeat the totals at the split, and then part from them.
_OF_ONE_PERIOD = ("adoptions", "purchases", "spending", "trips_in_season", "adoption_trips_in_season")
_PERSONAL_HISTORY = {feature(name) for name in (*_TOTALS, *_WAITS, *_WINDOWS, *_OF_ONE_PERIOD)}


def list_terms(
    ladder: Ladder, population: Population, first_day: date, cut_offs: list[date], newest: Periods
) -> dict[str, list[Term]]:
    """The terms for each model of the strongest rung. `cut_offs` are the split, and then the earlier ones."""
    *_, strongest = ladder.rungs.values()
    split_days, list_days = ((day - first_day).days for day in (cut_offs[0], newest.split))
    if list_days <= _MOST_GROWTH * split_days:
        replaced, added = {CUT_OFF}, _steps(population) if ladder.is_full else []
    else:
        replaced, added = {CUT_OFF, *_PERSONAL_HISTORY}, _rates(population, split_days, list_days, ladder.is_full)
    levels = _levels(cut_offs, newest)
    return {
        model: [term for term in terms if replaced.isdisjoint(term.columns)] + levels + added
        for model, terms in strongest.items()
    }


def adopters_range(chances: Floats, model: Model) -> tuple[float, float] | tuple[None, None]:
    """The 95% prediction interval of the adopters among people with these chances. None with too few cut-offs.

    All chances move together, in log odds, by Student's t times the root mean square of the changes in level from one
    cut-off to the next. Each person's own luck, of variance Σ p·(1 − p), is added in quadrature.
    """
    from scipy.special import logit, stdtrit

    is_level = [set(term.columns) == {CUT_OFF} for term in model.terms]
    changes = np.diff(model.fit.coefficients[is_level], prepend=0)
    if len(changes) < _FEWEST_CHANGES:
        return None, None
    shift = stdtrit(len(changes), (1 + LEVEL) / 2) * np.sqrt(np.mean(changes**2))
    expected, luck = chances.sum(), normal_margin() * np.sqrt((chances * (1 - chances)).sum())
    fall, rise = (np.hypot(expit(logit(chances) + move).sum() - expected, luck) for move in (-shift, shift))
    return float(max(expected - fall, 0)), float(min(expected + rise, len(chances)))


def _levels(cut_offs: list[date], newest: Periods) -> list[Term]:
    """The list takes the split's level, plus part of the change between the same two seasons a year before."""

    def a_year_before(day: date) -> int | None:
        reach = min(newest.until - newest.split, _YEAR) / 2
        return next((place for place, each in enumerate(cut_offs) if abs(day - each - _YEAR) < reach), None)

    in_list = [0.0] * len(cut_offs)
    like_list, like_split = a_year_before(newest.split), a_year_before(cut_offs[0])
    # A period of a year has no season.
    if like_list and like_split:
        in_list[like_list] += _SEASON_WEIGHT
        in_list[like_split] -= _SEASON_WEIGHT
    return [earlier_cut_off(place, day, in_list[place]) for place, day in enumerate(cut_offs) if place]


def _steps(population: Population) -> list[Term]:
    def steps(name: str, levels: tuple[int, ...]) -> list[Term]:
        values = population.frame[feature(name)].to_numpy()
        return [above(name, level) for level in levels if values.min() <= level < values.max()]

    silence = varying(population, "days_since_trip")
    slopes = [step * each for step in steps("total_purchases", _FEW_PURCHASES) for each in silence]
    return steps("total_purchases", _PURCHASE_STEPS) + steps("days_since_trip", _SILENCE_STEPS) + slopes


def _rates(population: Population, split_days: int, list_days: int, is_full: bool) -> list[Term]:
    """Totals per day of the log, waits no longer than any at the split, and windows well within the log."""
    frame = population.frame

    def distinct(names: tuple[str, ...]) -> list[str]:
        found: list[str] = []
        for name in filter(lambda name: population.varies(feature(name)), names):
            if not any(frame[feature(name)].equals(frame[feature(other)]) for other in found):
                found.append(name)
        return found

    windows = tuple(name for name, days in _WINDOWS.items() if is_full and days <= 0.75 * split_days)
    return [
        *(logged_rate(name, split_days, list_days) for name in distinct(_TOTALS)),
        *(logged_wait(name, split_days) for name in distinct(_WAITS)),
        *varying(population, *distinct(windows)),
    ]
