"""Balanced designs for choice surveys."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.stats.arrays import Integers

_MOST_SHUFFLES = 200
_TOO_FEW = "too few products to fill a task with different ones"


def balanced_tasks(
    level_counts: Sequence[int], respondents: int, tasks: int, alternatives: int, random: np.random.Generator
) -> Integers:
    """Respondents × tasks × alternatives × attributes: the level to show.

    Each respondent sees an attribute's levels equally often, to within one. Attributes are shuffled independently,
    so levels overlap within a task as chance has it, but no task shows one product twice.
    """
    if math.prod(level_counts) < alternatives:
        raise ValueError(_TOO_FEW)
    shown = tasks * alternatives
    levels = np.empty((respondents, shown, len(level_counts)), np.int64)
    for attribute, count in enumerate(level_counts):
        # Each respondent goes on from where the last one stopped, which balances the whole survey too.
        cycle = np.arange(respondents * shown).reshape(respondents, shown) % count
        levels[:, :, attribute] = random.permuted(cycle, axis=1)
    design = levels.reshape(respondents, tasks, alternatives, -1)
    for respondent in np.flatnonzero(_twins(design).any(axis=(1, 2))):
        _part_twins(design[respondent], random)
    return design


def with_repeat(design: Integers, random: np.random.Generator) -> Integers:
    """Add a last task that is an early one again, with each alternative in another place."""
    respondents, tasks, _, _ = design.shape
    early = design[np.arange(respondents), random.integers(max(tasks // 2, 1), size=respondents)]
    return np.concatenate([design, np.roll(early, 1, axis=1)[:, None]], axis=1)


def _twins(design: Integers) -> Integers:
    """For each alternative, the number of earlier ones in its task that are the same."""
    is_same = (design[..., :, None, :] == design[..., None, :, :]).all(axis=-1)
    twins: Integers = np.tril(is_same, -1).sum(axis=-1)
    return twins


def _part_twins(design: Integers, random: np.random.Generator) -> None:
    """Swap levels between tasks, which keeps the balance, and undo any swap that makes more twins."""
    tasks, alternatives, attributes = design.shape
    twins = _twins(design)
    for _ in range(_MOST_SHUFFLES * tasks * alternatives):
        if not twins.any():
            return
        attribute, task = random.integers(attributes), random.choice(np.flatnonzero(twins.any(axis=1)))
        here = (task, random.integers(alternatives), attribute)
        there = (random.integers(tasks), random.integers(alternatives), attribute)
        design[here], design[there] = design[there], design[here]
        if (after := _twins(design)).sum() <= twins.sum():
            twins = after
        else:
            design[here], design[there] = design[there], design[here]
    raise ValueError(_TOO_FEW)
