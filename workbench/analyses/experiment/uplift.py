"""For whom a campaign works: three cross-fitted rankings of people, and whether the best of them pays."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.analyses.experiment.read import Records
from workbench.data.people import FOLDS, folds_of
from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.logistic import expit, fit_logistic
from workbench.stats.treatment_effects import Effect, Trial, average_effect

_FEWEST_PER_ARM = 100
# Models are fitted on about this many per arm, and rankings are judged on about this many in all. Everyone is scored.
_MOST_FITTED, _MOST_JUDGED = 100_000, 1_000_000


class _Ranking(NamedTuple):
    """Scores people by a model of their own fold: link(covariates·slopes + intercept), less the same of `minus`."""

    name: str
    # Folds × (1 + covariates), with the intercept first.
    model: Floats
    minus: Floats | None = None
    is_logistic: bool = False
    trait: str | None = None

    def scores(self, covariates: Floats, folds: Integers) -> Floats:
        """For each row of `covariates`."""
        found = np.zeros(len(folds))
        for sign, model in ((1, self.model), (-1, self.minus)):
            if model is not None:
                linear = np.take_along_axis(model[:, 1:] @ covariates.T, folds[None], axis=0)[0] + model[folds, 0]
                found += sign * (expit(linear) if self.is_logistic else linear)
        return round_for_ranking(found)


class _Judgement(NamedTuple):
    """The effect in the better half, how far that exceeds everyone's, and the effect's rise per unit of score."""

    top: float
    gain: Effect
    slope: float


def rank_people(
    records: Records,
    names: list[str],
    trial: Trial,
    outcome: Floats,
    covariates: Floats,
    terms: Sequence[str],
    is_measured: Flags,
    effects: Sequence[Effect],
) -> dict[str, pl.DataFrame]:
    """The tables `people` and `rankings`, where there are traits and enough people in every arm.

    A person's effect is the arm's, plus their centred score times the slope seen on held-out people. That is the best
    linear predictor of Chernozhukov, Demirer, Duflo and Fernández-Val, estimated from the two halves.
    """
    if (
        np.bincount(trial.arms, minlength=len(names)).min() < _FEWEST_PER_ARM
        or not (np.ptp(covariates, axis=0) > 0).any()
    ):
        return {}
    lottery = records.rows["lottery"].to_numpy()[is_measured]
    folds, is_rate = folds_of(lottery).astype(np.intp), bool(((outcome == 0) | (outcome == 1)).all())
    models, slopes = _cross_fit(trial, outcome, covariates, lottery, is_rate)
    is_judged = lottery < 2**32 * _MOST_JUDGED / len(lottery)
    judged, judged_covariates = trial.among(is_judged), covariates if is_judged.all() else covariates[is_judged]

    def judge(task: tuple[int, _Ranking]) -> _Judgement:
        scores = task[1].scores(judged_covariates, folds[is_judged])
        return _judge(judged, task[0], outcome[is_judged], scores, lottery[is_judged])

    people, rows = [], []
    for arm, (name, average) in enumerate(zip(names[1:], effects, strict=True), 1):
        rankings = [
            _Ranking("effect", models[arm], models[0], is_rate),
            _Ranking("outcome", models[arm], None, is_rate),
            _by_one_trait(slopes[arm] - slopes[0], covariates, terms),
        ]
        found = map_tasks(judge, [(arm, each) for each in rankings])
        best = int(round_for_ranking(np.nan_to_num([each.gain.estimate for each in found], nan=-1e300)).argmax())
        # The best of three is chosen on the same people that judge it, so the intervals hold for all three at once.
        margins = [each.gain.margin(records.look.alpha / len(found)) for each in found]
        for place, (ranking, (top, gain, _), margin) in enumerate(zip(rankings, found, margins, strict=True)):
            bounds = gain.estimate - margin, gain.estimate + margin
            rows.append((name, ranking.name, ranking.trait, top, gain.estimate, *bounds, place == best))

        scores = rankings[best].scores(covariates, folds)
        own = round_for_ranking(average.estimate + found[best].slope * (scores - scores.mean()))
        ranked = pl.DataFrame({"person_id": records.rows["person_id"].filter(is_measured), "effect": own})
        people.append(
            ranked.sort("effect", "person_id", descending=[True, False]).with_columns(
                arm=pl.lit(name), beats_everyone=bool(found[best].gain.estimate > margins[best])
            )
        )
    columns = ["arm", "ranking", "trait", "estimate", "gain", "lower", "upper", "is_chosen"]
    return {"people": pl.concat(people), "rankings": pl.DataFrame(rows, columns, orient="row")}


def _cross_fit(
    trial: Trial, outcome: Floats, covariates: Floats, lottery: Integers, is_rate: bool
) -> tuple[Floats, Floats]:
    """By arm and fold, from the other folds: a ridge regression's coefficients, and each covariate's slope alone.

    The regression is logistic for an outcome of 0 or 1. Slopes are per standard deviation.
    """
    folds = folds_of(lottery)
    centre, scale = covariates.mean(axis=0), np.maximum([column.std() for column in covariates.T], 1e-9)
    penalty = np.append(1e-3, np.ones(covariates.shape[1]))
    sizes = np.bincount(trial.arms)
    models, alone = np.empty((len(sizes), FOLDS, len(penalty))), np.empty((len(sizes), FOLDS, len(scale)))
    for arm, size in enumerate(sizes):
        rows = np.flatnonzero((trial.arms == arm) & (lottery < 2**32 * _MOST_FITTED / size))
        design = np.column_stack([np.ones(len(rows)), (covariates[rows] - centre) / scale])
        for fold in range(FOLDS):
            known, values = design[folds[rows] != fold], outcome[rows][folds[rows] != fold]
            if is_rate:
                fit = fit_logistic(known, values, ridge=penalty, with_covariance=False).coefficients
            else:
                fit = np.linalg.solve(known.T @ known + np.diag(penalty), known.T @ values)
            models[arm, fold] = [fit[0] - fit[1:] / scale @ centre, *fit[1:] / scale]
            alone[arm, fold] = (values - values.mean()) @ known[:, 1:] / len(values)
    return models, alone


def _by_one_trait(gaps: Floats, covariates: Floats, terms: Sequence[str]) -> _Ranking:
    """The analyst's rule: go by the one trait whose slope differs most between the arms. `gaps` is folds × traits."""
    model, chosen = np.zeros((FOLDS, 1 + len(terms))), round_for_ranking(np.abs(gaps)).argmax(axis=1)
    for term in np.unique(chosen):
        values = covariates[:, term]
        slopes = np.sign(gaps[chosen == term, term]) / max(values.std(), 1e-9)
        model[chosen == term, 0], model[chosen == term, 1 + term] = -slopes * values.mean(), slopes
    return _Ranking("trait", model, trait=terms[int(np.bincount(chosen).argmax())])


def _better_half(scores: Floats, lottery: Integers) -> Flags:
    """Within each fold, since each has its own model. The lottery splits those who tie at the median."""
    folds, is_top = folds_of(lottery), np.zeros(len(scores), bool)
    for rows in (np.flatnonzero(folds == fold) for fold in np.flatnonzero(np.bincount(folds))):
        own, tickets = scores[rows], lottery[rows]
        median = np.partition(own, len(own) // 2)[len(own) // 2]
        is_above, is_tied = own > median, own == median
        wanted = (len(own) / 2 - is_above.sum()) / is_tied.sum()
        is_top[rows] = is_above | (is_tied & (tickets < (tickets.max() + 1.0) * wanted))
    return is_top


def _judge(trial: Trial, arm: int, outcome: Floats, scores: Floats, lottery: Integers) -> _Judgement:
    is_top = _better_half(scores, lottery)
    top, rest = (average_effect(trial.among(half), arm, outcome[half]) for half in (is_top, ~is_top))
    share, gap = 1 - float(is_top.mean()), top.estimate - rest.estimate
    errors = [max(each.standard_error, each.least_error) for each in (top, rest)]
    gain = Effect(share * gap, share * math.hypot(*errors), min(top.freedom, rest.freedom))
    apart = float(scores[is_top].mean() - scores[~is_top].mean()) if gap > 0 else 0.0
    return _Judgement(top.estimate, gain, gap / apart if apart > 1e-12 else 0.0)
