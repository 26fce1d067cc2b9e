"""Draws the arms, and says what the trial can detect."""

import math
from functools import partial

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.experiment.charts import design_chart
from workbench.analyses.experiment.declaration import ANY_LOOK, ONE_LOOK, DesignOptions
from workbench.analyses.experiment.read import Candidates
from workbench.analyses.experiment.verdict import design_verdict
from workbench.analyses.findings import Estimate
from workbench.data.experiments import store_assignments
from workbench.errors import DataError
from workbench.stats.arrays import Floats, Integers, random_stream
from workbench.stats.randomisation import assign_within_blocks, design_error, detectable_effect
from workbench.stats.treatment_effects import Trial, is_too_skewed, renumbered

_BANDS = 4


def compute(candidates: Candidates, options: DesignOptions) -> Result:
    """The assignments are stored with the run, unless it is a dry one."""
    names, shares = list(options.shares), np.array(list(options.shares.values()))
    trial, chances = draw(candidates, shares / shares.sum(), options)
    clusters = None if candidates.clusters is None else candidates.clusters.alias("cluster")
    rows = pl.DataFrame(
        {
            "person_id": candidates.person_ids,
            "arm": pl.Series(names)[trial.arms],
            "probability": chances,
            "block": pl.Series(trial.blocks + 1).cast(pl.String) if candidates.blocks else None,
            "cluster": clusters,
        }
    )

    is_one_look = candidates.until is not None or options.outcome is not None
    alpha = (ONE_LOOK if is_one_look else ANY_LOOK) / (len(names) - 1)
    usual, is_rate, basis = _usual_outcome(candidates, options)
    effects = [
        detectable(trial, arm, candidates.baseline, usual, is_rate, options.icc, alpha) for arm in range(1, len(names))
    ]
    design = pl.DataFrame(
        {
            "arm": names,
            "people": np.bincount(trial.arms),
            "clusters": None if trial.clusters is None else _units_by_arm(trial),
            "detectable_effect": [None, *effects],
        }
    )
    tables = {"design": design, "seeds": _seeds(rows, candidates.seeds)}
    verdict, notes = design_verdict(design, max(effects), usual, is_rate, basis, options, is_one_look)
    store = partial(
        store_assignments,
        name=options.name,
        rows=rows,
        start=candidates.start,
        until=candidates.until,
        design=vars(options),
    )
    return Result(
        verdict.answer,
        [Estimate(max(effects)).finding("detectable_effect", "simulated", names[0])],
        tables,
        [design_chart(names[0], usual, max(effects), is_rate=is_rate)],
        subject=options.name,
        advice=verdict.advice,
        notes=[*verdict.left_over, *notes],
        write=store,
        is_dry_run=options.dry_run,
    )


def draw(candidates: Candidates, shares: Floats, options: DesignOptions) -> tuple[Trial, Floats]:
    """The trial as `measure` will analyse it, and each person's chance of the arm that they got."""
    random, size = random_stream(options.random_seed, "experiment", options.name), len(candidates.person_ids)
    units = (
        np.arange(size) if candidates.clusters is None else candidates.clusters.rank("dense").to_numpy().astype(int) - 1
    )
    count, noun = int(units.max()) + 1, "people" if candidates.clusters is None else "clusters"
    levels = np.array(options.treated_shares)
    least = 2 * len(levels) if len(levels) else math.ceil(2 / shares.min() - 1e-9)
    if count < least:
        raise DataError(
            f"The design needs at least {least:,} {noun}, so that each arm or share has two, and there "
            f"{'is' if count == 1 else 'are'} {count:,}. Use more {noun}, or fewer arms with more equal shares."
        )

    if len(levels):
        treated = levels[assign_within_blocks(np.zeros(count, int), np.full(len(levels), 1 / len(levels)), random)]
        by_cluster = np.column_stack([1 - treated, treated])
        arms = assign_within_blocks(units, by_cluster, random)
        trial = Trial(arms, units)
        if not trial.comparable(1).any():
            raise DataError("No cluster would have both arms. Give a share between 0 and 1, or drop --treated-shares.")
        return trial, by_cluster[units, arms]
    blocks = _blocks(candidates.blocks, units, least)
    arms = assign_within_blocks(blocks, shares, random)[units]
    return Trial(arms, blocks[units], None if candidates.clusters is None else units), shares[arms]


def _blocks(traits: list[pl.Series], units: Integers, least: int) -> Integers:
    """Each unit's block, by quartiles of numbers and by levels of text. Blocks of under `least` units are joined."""
    blocks = np.zeros(int(units.max()) + 1, np.int64)
    for values in traits:
        is_number = values.dtype.is_float()
        typical = pl.col("value").mean() if is_number else pl.col("value").mode().min()
        by_unit = pl.DataFrame({"unit": units, "value": values})
        if len(blocks) < len(units):
            by_unit = by_unit.group_by("unit", maintain_order=True).agg(typical)
        own = by_unit.sort("unit")["value"]
        bands = min(_BANDS, max(len(blocks) // least, 1))
        is_banded = is_number and own.n_unique() > bands
        codes = (own.rank("min") - 1) * bands // own.count() + 1 if is_banded else own.rank("dense")
        numbers = codes.fill_null(0).to_numpy().astype(np.int64)
        blocks = np.unique(blocks * (numbers.max() + 1) + numbers, return_inverse=True)[1]

    # In order, so that small blocks join those most like them.
    joined, number, size = [], 0, 0
    for count in np.bincount(blocks):
        joined.append(number)
        size += count
        if size >= least:
            number, size = number + 1, 0
    return np.minimum(joined, max(number - 1, 0))[blocks]


def _usual_outcome(candidates: Candidates, options: DesignOptions) -> tuple[float, bool, str]:
    """The mean outcome without a campaign, whether it is a share of people, and what it rests on."""
    baseline = candidates.baseline
    if baseline is not None and np.ptp(baseline) > 0:
        return float(baseline.mean()), bool(np.isin(baseline, (0, 1)).all()), candidates.basis
    if options.rate is not None:
        return options.rate, True, f"{words.percent(options.rate)} would adopt anyway"
    if options.spending or options.outcome is not None:
        raise DataError("The outcome has not varied so far, so it cannot show what is detectable. Give --rate instead.")
    return 0.5, True, "half would adopt anyway, which is the hardest case (give --rate for yours)"


def detectable(
    trial: Trial, arm: int, baseline: Floats | None, usual: float, is_rate: bool, icc: float, alpha: float
) -> float:
    """The rise in an arm's mean outcome that would be found four times in five."""
    control, treated = (int((trial.arms == each).sum()) for each in (0, arm))
    if baseline is not None and np.ptp(baseline) > 0:
        is_used = trial.comparable(arm)
        used = trial.among(is_used)
        clusters = None if used.clusters is None else renumbered(used.clusters)
        error, freedom = design_error(Trial(used.arms, renumbered(used.blocks), clusters), arm, baseline[is_used])
    else:
        sizes = np.ones(1) if trial.clusters is None else np.bincount(trial.clusters)
        design_effect = 1 + ((sizes**2).sum() / sizes.sum() - 1) * icc
        error = math.sqrt(usual * (1 - usual) * design_effect * (1 / control + 1 / treated))
        freedom = float(_units_by_arm(trial)[[0, arm]].sum() - 2)
        error *= 1 if trial.clusters is None else math.sqrt(1 + 2 / freedom)

    def error_at(effect: float) -> float:
        """A rate's variance moves with the rate."""
        rate = min(usual + effect, 1)
        change = (rate * (1 - rate) - usual * (1 - usual)) * is_rate
        own = error**2 + change / treated
        # `measure` pools the arms' spreads where the outcome is rare.
        mean = min(usual + effect * treated / (control + treated), 1)
        second = mean * (1 - mean)
        is_pooled = is_rate and is_too_skewed(min(control, treated), second, second * (1 - 2 * mean))
        return math.sqrt(max(own, (error**2 + change / control) * is_pooled, 0))

    return detectable_effect(error_at, freedom, alpha)


def _units_by_arm(trial: Trial) -> Integers:
    if trial.clusters is None:
        return np.bincount(trial.arms)
    return np.bincount(trial.arms[np.unique(trial.clusters, return_index=True)[1]])


def _seeds(rows: pl.DataFrame, seeds: dict[str, pl.DataFrame]) -> pl.DataFrame:
    lists = []
    for arm, listed in seeds.items():
        networks = rows.filter(arm=arm)["cluster"].unique().sort()
        if lacking := [name for name in rows["cluster"].unique().sort() if name not in listed["network"]]:
            raise DataError(f"The seeds of the arm {arm!r} leave out {lacking[0]!r}. Run `seed` on every network.")
        lists.append(listed.filter(pl.col("network").is_in(networks.implode())).with_columns(arm=pl.lit(arm)))
    return pl.concat(lists) if lists else pl.DataFrame()
