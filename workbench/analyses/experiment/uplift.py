"""For whom a campaign works: each person's effect by cross-fitting, and whether ranking by it pays."""

import math

import numpy as np
import polars as pl

from workbench.analyses.experiment.read import Records
from workbench.data.people import FOLDS, folds_of
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.logistic import expit, fit_logistic
from workbench.stats.treatment_effects import Effect, Trial, average_effect

_FEWEST_PER_ARM = 100
# Models are fitted on about this many per arm, and everyone is scored.
_MOST_FITTED = 100_000


def rank_people(
    records: Records, names: list[str], trial: Trial, outcome: Floats, covariates: Floats, is_measured: Flags
) -> dict[str, pl.DataFrame]:
    """The tables `people` and `rankings`, where there are traits and enough people in every arm."""
    if (
        np.bincount(trial.arms, minlength=len(names)).min() < _FEWEST_PER_ARM
        or not (np.ptp(covariates, axis=0) > 0).any()
    ):
        return {}
    lottery = records.rows["lottery"].to_numpy()[is_measured]
    expected = _cross_fit(trial, outcome, covariates, lottery)
    person_ids, alpha = records.rows["person_id"].filter(is_measured), records.look.alpha

    people, rankings = [], []
    for arm, name in enumerate(names[1:], 1):
        effects = round_for_ranking(expected[arm] - expected[0])
        for ranking, scores in (("effect", effects), ("outcome", expected[arm])):
            top, gain = _gain(trial, arm, outcome, _better_half(scores, lottery))
            margin = gain.margin(alpha)
            rankings.append((name, ranking, top, gain.estimate, gain.estimate - margin, gain.estimate + margin))
        rows = pl.DataFrame({"person_id": person_ids, "effect": effects}).sort(
            "effect", "person_id", descending=[True, False]
        )
        people.append(rows.with_columns(arm=pl.lit(name), beats_everyone=bool(rankings[-2][4] > 0)))
    columns = ["arm", "ranking", "estimate", "gain", "lower", "upper"]
    return {"people": pl.concat(people), "rankings": pl.DataFrame(rankings, columns, orient="row")}


def _cross_fit(trial: Trial, outcome: Floats, covariates: Floats, lottery: Integers) -> Floats:
    """Arms × people: the expected outcome, from a ridge regression per arm that left out the person's fold.

    The regression is logistic for an outcome of 0 or 1.
    """
    folds, is_rate = folds_of(lottery), bool(((outcome == 0) | (outcome == 1)).all())
    centre, scale = covariates.mean(axis=0), np.maximum([column.std() for column in covariates.T], 1e-9)
    penalty = np.append(1e-3, np.ones(covariates.shape[1]))
    expected = np.empty((int(trial.arms.max()) + 1, len(outcome)))
    for arm, size in enumerate(np.bincount(trial.arms)):
        rows = np.flatnonzero((trial.arms == arm) & (lottery < 2**32 * _MOST_FITTED / size))
        design = np.column_stack([np.ones(len(rows)), (covariates[rows] - centre) / scale])
        fits = []
        for fold in range(FOLDS):
            known, values = design[folds[rows] != fold], outcome[rows][folds[rows] != fold]
            if is_rate:
                fits.append(fit_logistic(known, values, ridge=penalty, with_covariance=False).coefficients)
            else:
                fits.append(np.linalg.solve(known.T @ known + np.diag(penalty), known.T @ values))
        slopes = np.array(fits)[:, 1:] / scale
        intercepts = np.array(fits)[:, 0] - slopes @ centre
        scores = np.take_along_axis(covariates @ slopes.T, folds[:, None], axis=1)[:, 0] + intercepts[folds]
        expected[arm] = expit(scores) if is_rate else scores
    return expected


def _better_half(scores: Floats, lottery: Integers) -> Flags:
    """Within each fold, since each has its own model. The lottery splits those who tie at the median."""
    scores, folds, is_top = round_for_ranking(scores), folds_of(lottery), np.zeros(len(scores), bool)
    for rows in (np.flatnonzero(folds == fold) for fold in np.unique(folds)):
        own = scores[rows]
        median = np.partition(own, len(own) // 2)[len(own) // 2]
        is_above, is_tied = own > median, own == median
        is_top[rows] = is_above | (is_tied & (lottery[rows] < 2**32 * (len(own) / 2 - is_above.sum()) / is_tied.sum()))
    return is_top


def _gain(trial: Trial, arm: int, outcome: Floats, is_top: Flags) -> tuple[float, Effect]:
    """The effect in the top half, and how far that exceeds everyone's."""
    top, rest = (average_effect(trial.among(half), arm, outcome[half]) for half in (is_top, ~is_top))
    share = 1 - float(is_top.mean())
    errors = [max(each.standard_error, each.least_error) for each in (top, rest)]
    gain = Effect(share * (top.estimate - rest.estimate), share * math.hypot(*errors), min(top.freedom, rest.freedom))
    return top.estimate, gain
