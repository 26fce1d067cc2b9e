"""Each young item's chance of ending in the top of its cohort.

Success is a race within a cohort, so the race is simulated. A regression on earlier snapshots gives each item's
expected new customers. A draw takes what an earlier item of like age and prospects really gained, rescaled to that
expectation, and the chance is the share of draws that the item wins. A regression on success itself would learn from
the few hits alone, and its chances would not add up to the places that a cohort has.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.model import TraitCoding
from workbench.analyses.discover.snapshots import TRAITS, Snapshot, successes
from workbench.stats.arrays import Floats, Integers, random_stream, round_for_ranking
from workbench.stats.negative_binomial import fit_negative_binomial

# Markets drift, so the fit takes the last year's snapshots, and older ones only to reach this many rows.
_MONTHS, _ENOUGH_ROWS = 12, 1000
_LEAST_ROWS = 20
# It only weighs the rows. The spread of outcomes comes from the analogues.
_DISPERSION = 0.5
# Ridge penalties for the intercept, the five terms of sales and the two of buyers.
_PENALTIES = (0.01, 1, 1, 1, 1, 1, 16, 16)
# That for the market's growth, in the logarithm of new customers per year. It keeps a few months from setting a trend.
_TREND_PENALTY = 100
# In days. The younger an item, the further its outcome strays from what was expected.
_AGE_BANDS = (10, 30)
_LEAST_IN_BAND, _LEAST_ANALOGUES = 30, 60
_DRAWS, _MOST_CELLS = 500, 2_000_000
# Draws from the past cannot show that anything is certain.
_HIGHEST_CHANCE = 0.99


@dataclass(frozen=True)
class Prospects:
    """A value for each item of a snapshot."""

    chance: Floats
    expected_customers: Floats
    # What each term adds to the logarithm of its expected new customers, against the mean earlier item.
    parts: Floats


def prospects(past: Sequence[Snapshot], now: Snapshot, coding: TraitCoding, options: Options) -> Prospects | None:
    """From the snapshots whose outcome was known at the cut-off, the newest first. None if they hold too few items."""
    totals = np.cumsum([len(each.rows) for each in past])
    if not len(past) or totals[-1] < _LEAST_ROWS:
        return None
    past = past[: max(_MONTHS, int(np.searchsorted(totals, _ENOUGH_ROWS)) + 1)]
    terms, ages = np.vstack([each.terms for each in past]), np.concatenate([each.age for each in past])
    gains = np.concatenate([each.later - each.customers for each in past if each.later is not None])
    centre, spread = terms.mean(axis=0), terms.std(axis=0)
    scale = np.where(spread > 1e-9, spread, np.inf)
    scale[TRAITS] = 1
    # Time runs to 0 at the cut-off, so the trend carries on to it.
    years = np.concatenate([np.full(len(each.rows), (each.cut_off - now.cut_off).days / 365.25) for each in past])
    design = np.column_stack([np.ones(len(terms)), (terms - centre) / scale, years])
    penalties = np.array([*_PENALTIES, *coding.penalties, _TREND_PENALTY])
    beta = fit_negative_binomial(design, gains.astype(float), _DISPERSION, penalties)
    parts = (now.terms - centre) / scale * beta[1:-1]
    fitted, expected = (round_for_ranking(np.exp(logs)) for logs in (design @ beta, beta[0] + parts.sum(axis=1)))
    analogues, first, count = _analogues(ages, fitted, now.age, expected)
    multiples = (gains / fitted)[analogues]

    random, wins = random_stream(options.random_seed, "watchlist", str(now.cut_off)), np.zeros(len(expected))
    for cohort in now.cohorts:
        block = max(_MOST_CELLS // len(cohort), 1)
        for done in range(0, _DRAWS, block):
            spots = random.random((min(block, _DRAWS - done), len(cohort))) * count[cohort]
            picks = spots.astype(np.intp)
            # What is left of a spot is uniform again, and rounds the gain up or down without bias.
            gained = multiples[first[cohort] + picks] * expected[cohort] + (spots - picks)
            ends = now.customers[cohort] + gained.astype(np.int64)
            wins[cohort] += successes(ends, options.min_customers, options.success_percent).sum(axis=0)
    return Prospects(np.minimum(wins / _DRAWS, _HIGHEST_CHANCE), now.customers + expected, parts)


def _analogues(past_ages: Floats, fitted: Floats, ages: Floats, expected: Floats) -> tuple[Integers, ...]:
    """Earlier rows in an order that puts each item's analogues together, with where they start and their number.

    They are the rows of its age band that are nearest in expected gain. The window widens away from the top, where
    rows are many and alike, and a hit is too rare for a narrow one to hold any.
    """
    past_bands, bands = np.digitize(past_ages, _AGE_BANDS), np.digitize(ages, _AGE_BANDS)
    first, count = np.zeros((2, len(ages)), np.intp)
    pools: list[Integers] = []
    for band in range(len(_AGE_BANDS) + 1):
        pool, items = np.flatnonzero(past_bands == band), bands == band
        pool = pool if len(pool) >= _LEAST_IN_BAND else np.arange(len(fitted))
        pool = pool[np.argsort(fitted[pool], kind="stable")]
        place = np.searchsorted(fitted[pool], expected[items])
        count[items] = np.minimum(np.maximum((len(pool) - place) // 2, _LEAST_ANALOGUES), len(pool))
        first[items] = sum(map(len, pools)) + np.clip(place - count[items] // 2, 0, len(pool) - count[items])
        pools.append(pool)
    return np.concatenate(pools), first, count
