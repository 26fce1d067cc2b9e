"""Finds tasks that a respondent was asked more than once, with the alternatives in any order."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.conjoint.design import Design
from workbench.stats.arrays import Flags, Integers


@dataclass(frozen=True)
class Repeats:
    """The second question of a dual response is no repeat, and its original is that of its first."""

    # For each task: the first one like it, whether that is an earlier one, and whether it got the same answer.
    originals: Integers
    is_repeat: Flags
    is_agreed: Flags


def find_repeats(design: Design) -> Repeats:
    """Which tasks a respondent had seen before, and whether they chose the same."""
    answers = design.answers
    signal = answers.design[:, design.width : design.width + design.has_signal]
    alternatives = pl.DataFrame(np.column_stack([design.codes, signal])).hash_rows().to_numpy()
    # A sum of hashes, which wraps around, is the same in any order.
    tasks = pl.DataFrame({"respondent": answers.respondents, "shown": np.add.reduceat(alternatives, answers.starts)})
    tasks = tasks.with_columns(is_follow_up=design.is_follow_up)
    originals = tasks.with_row_index().select(pl.col("index").min().over(tasks.columns)).to_series().to_numpy()
    chosen = alternatives[answers.is_chosen]
    places = np.arange(len(originals))
    originals = originals[places - design.is_follow_up]
    return Repeats(originals, (originals != places) & ~design.is_follow_up, chosen == chosen[originals])
