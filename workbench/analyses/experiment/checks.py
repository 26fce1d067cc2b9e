"""Whether a trial ran as designed: the arms' sizes, their balance before the start, and who went missing."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from scipy.special import chdtrc

from workbench.analyses.experiment.read import Records
from workbench.stats.arrays import Flags, Floats
from workbench.stats.treatment_effects import Trial, average_effect

# A check fails below this. There are three kinds, and a false alarm discredits a sound trial.
_ALARM = 0.005
# Balance is checked on a sample of about this many, which shows any gap that matters.
_MOST_ROWS = 500_000
_SCHEMA = {
    **dict.fromkeys(("check_name", "arm", "trait"), pl.String),
    **dict.fromkeys(("observed", "expected", "p_value"), pl.Float64),
}

Row = tuple[str, str, str | None, float, float, float]


def check_trial(records: Records, names: list[str], trial: Trial, terms: Mapping[str, Floats]) -> pl.DataFrame:
    """The table `checks`. Each p-value is multiplied by the number of tests of its kind (Bonferroni)."""
    sizes = list(_arm_sizes(records.rows["probability"].to_numpy(), names, trial))
    is_sampled = records.rows["lottery"].to_numpy() < 2**32 * _MOST_ROWS / records.rows.height
    kinds = [
        list(_balance(names, trial, terms, records.is_chosen & is_sampled)),
        list(_attrition(records, names, trial)),
    ]
    rows = sizes + [(*row[:-1], min(row[-1] * len(kind), 1)) for kind in kinds for row in kind]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(has_passed=pl.col("p_value").fill_nan(1) >= _ALARM)


def _arm_sizes(chances: Floats, names: list[str], trial: Trial) -> Iterator[Row]:
    """Pearson's test of the units in each arm against the stored probabilities."""
    if np.isnan(chances).any():
        return
    units = slice(None) if trial.clusters is None else np.unique(trial.clusters, return_index=True)[1]
    arms, blocks = trial.arms[units], trial.blocks[units]
    by_block = np.zeros((int(blocks.max()) + 1, len(names)))
    by_block[blocks, arms] = chances[units]
    # Arms that a block lacks share what is left.
    is_absent = by_block == 0
    by_block += is_absent * ((1 - by_block.sum(axis=1)).clip(0) / is_absent.sum(axis=1).clip(1))[:, None]
    observed, expected = np.bincount(arms), np.bincount(blocks) @ by_block
    p_value = float(chdtrc(len(names) - 1, ((observed - expected) ** 2 / expected).sum()))
    for name, count, planned in zip(names, observed, expected, strict=True):
        yield "arm_sizes", name, None, float(count), float(planned), p_value


def _balance(names: list[str], trial: Trial, terms: Mapping[str, Floats], chosen: Flags) -> Iterator[Row]:
    trial = trial.among(chosen)
    for trait, everyones in terms.items():
        values = everyones[chosen]
        for arm, name in enumerate(names[1:], 1):
            if (trial.arms == arm).any():
                gap, mean = average_effect(trial, arm, values), float(values[trial.arms == arm].mean())
                yield "balance", name, trait, mean, mean - gap.estimate, gap.p_value


def _attrition(records: Records, names: list[str], trial: Trial) -> Iterator[Row]:
    trial, is_missing = trial.among(records.is_chosen), np.isnan(records.outcome[records.is_chosen])
    sizes, missing = np.bincount(trial.arms, minlength=len(names)), np.bincount(trial.arms, is_missing, len(names))
    yield "attrition", names[0], None, missing[0], missing[0], 1.0
    for arm, name in enumerate(names[1:], 1):
        p_value = average_effect(trial, arm, is_missing.astype(float)).p_value if is_missing.any() else 1.0
        yield "attrition", name, None, missing[arm], missing[0] / sizes[0] * sizes[arm], p_value
