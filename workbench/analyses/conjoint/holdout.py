"""Scores predictions of tasks that the fit did not see, beside simple baselines."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.repeats import Repeats
from workbench.stats.arrays import Flags, Floats, Integers, random_stream
from workbench.stats.hierarchical_logit.model import Answers, Model, pooled_logit
from workbench.stats.hierarchical_logit.sampler import QUICK, sample_posterior
from workbench.stats.intervals import normal_margin, wilson

MOST_FOLDS = 30
_RANDOM_ROUNDS = 20


def holdout_table(
    design: Design, model: Model, covariates: Floats | None, repeats: Repeats, options: Options
) -> pl.DataFrame:
    """Scores on the study's fixed tasks, or else on each respondent's last. Empty where too few can spare one."""
    answers = design.answers
    folds = _folds(design, repeats, options.holdout)
    count = int(folds.max()) + 1 if options.holdout else 1
    if len(np.unique(answers.respondents[folds == 0])) < 2:
        return pl.DataFrame()
    scored = []
    for fold in range(count):
        random = random_stream(options.random_seed, "conjoint", "holdout", fold)
        seen, unseen = answers.only(folds != fold), answers.only(folds == fold)
        label = f"Holding out task {fold + 1} of {count}" if options.holdout else "Holding out a task"
        fits = {
            "hierarchical": sample_posterior(seen, model, QUICK, random, covariates, label).means,
            "pooled_logit": np.tile(pooled_logit(seen, model), (answers.respondent_count, 1)),
        }
        is_none = design.is_none[(folds == fold)[answers.row_tasks]]
        for measure, name, scores in _scores(unseen, is_none, fits, design.threshold_index, random):
            if measure == "hit_rate":
                scores = np.where(design.is_follow_up[folds == fold], np.nan, scores)
            columns = {"measure": measure, "model": name, "respondent": unseen.respondents, "score": scores}
            scored.append(pl.DataFrame(columns))
    return _summary(pl.concat(scored))


def _folds(design: Design, repeats: Repeats, is_every_task: bool) -> Integers:
    """Each task's fold, counted from a respondent's last, or 0 for a fixed task.

    Copies share a fold, as do the two answers of a dual response. Someone's only task has none.
    """
    respondents, is_original = design.answers.respondents, ~repeats.is_repeat & ~design.is_follow_up
    if design.is_holdout.any() and not is_every_task:
        is_held = np.isin(repeats.originals, repeats.originals[design.is_holdout])
        return np.where(is_held & (np.bincount(respondents, ~is_held) > 0)[respondents], 0, -1)
    turns = np.cumsum(is_original)[repeats.originals]
    distinct = np.bincount(respondents, is_original).astype(np.int64)
    from_last = np.cumsum(distinct)[respondents] - turns
    return np.where(distinct[respondents] > 1, from_last % MOST_FOLDS, -1)


def _scores(
    tasks: Answers, is_none: Flags, fits: dict[str, Floats], signal: int | None, random: np.random.Generator
) -> Iterator[tuple[str, str, Floats]]:
    """The measure, the model and each task's score, which is NaN where the task does not count."""
    for name, partworths in fits.items():
        utilities = tasks.utilities(partworths)
        is_best = utilities == np.maximum.reduceat(utilities, tasks.starts)[tasks.row_tasks]
        yield "hit_rate", name, is_best[tasks.is_chosen] / np.bincount(tasks.row_tasks, is_best)
    yield "hit_rate", "chance", 1 / tasks.sizes
    if signal is None:
        return
    # A product's appeal s − τ is its utility less none's, over γ. So for γ > 0, appeals rank as utilities do.
    counts = np.where(fits["hierarchical"][tasks.respondents, signal] > 0, 1, np.nan)
    for name, partworths in fits.items():
        yield "accuracy", name, counts * _pairs_won(tasks, tasks.utilities(partworths))
    appeals = np.where(is_none, 0, tasks.design[:, signal] - random.random((_RANDOM_ROUNDS, len(is_none))))
    yield "accuracy", "random_thresholds", counts * np.mean([_pairs_won(tasks, each) for each in appeals], axis=0)
    yield "accuracy", "chance", counts * np.where(tasks.sizes > 1, 0.5, np.nan)


def _pairs_won(tasks: Answers, appeals: Floats) -> Floats:
    """The share of the other alternatives that the chosen one beats: Eq. 3 of the paper. A tie counts half."""
    wins = (1 + np.sign(appeals[tasks.is_chosen][tasks.row_tasks] - appeals)) / 2
    return np.bincount(tasks.row_tasks, wins * ~tasks.is_chosen) / np.where(tasks.sizes > 1, tasks.sizes - 1, np.nan)


def _summary(scored: pl.DataFrame) -> pl.DataFrame:
    rows, ours = [], np.empty(0)
    for (measure, name), own in scored.drop_nans("score").group_by("measure", "model", maintain_order=True):
        scores, respondents = own["score"].to_numpy(), own["respondent"].to_numpy()
        ours = scores if name == "hierarchical" else ours
        value, error = _mean_and_error(scores, respondents)
        # Wilson's interval, for as many independent trials as would give this error, stays between 0 and 1.
        trials = value * (1 - value) / error**2 if error > 1e-9 else len(np.unique(respondents))
        lower, upper = (value, value) if name == "chance" else map(float, wilson(value * trials, trials))
        row = {"measure": measure, "model": name, "value": value, "lower": lower, "upper": upper, "tasks": len(scores)}
        if name != "hierarchical":
            gain, error = _mean_and_error(ours - scores, respondents)
            row |= {
                "gain": gain,
                "gain_lower": gain - normal_margin() * error,
                "gain_upper": gain + normal_margin() * error,
            }
        rows.append(row)
    return pl.DataFrame(rows)


def _mean_and_error(scores: Floats, respondents: Integers) -> tuple[float, float]:
    """The standard error allows for one respondent's tasks being alike."""
    clusters = len(np.unique(respondents))
    residuals = np.bincount(respondents, scores - scores.mean())
    return float(scores.mean()), float(np.sqrt((residuals**2).sum() * clusters / max(clusters - 1, 1)) / len(scores))
