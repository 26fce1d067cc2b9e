"""Balanced designs for choice surveys."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.stats.arrays import Integers

# Two attributes by number, each with the number of a level.
Prohibition = tuple[tuple[int, int], tuple[int, int]]

_MOST_SHUFFLES, _MOST_REDRAWS = 200, 2000
_TOO_FEW = "too few products to fill a task with different ones"


def balanced_levels(
    level_counts: Sequence[int], respondents: int, tasks: int, alternatives: int, random: np.random.Generator
) -> Integers:
    """Respondents × tasks × alternatives × attributes: the level to show.

    Each respondent sees an attribute's levels equally often, to within one. Attributes are shuffled independently,
    so levels overlap within a task as chance has it.
    """
    shown = tasks * alternatives
    levels = np.empty((respondents, shown, len(level_counts)), np.int64)
    for attribute, count in enumerate(level_counts):
        # Each respondent goes on from where the last one stopped, which balances the whole survey too.
        cycle = np.arange(respondents * shown).reshape(respondents, shown) % count
        levels[:, :, attribute] = random.permuted(cycle, axis=1)
    return levels.reshape(respondents, tasks, alternatives, -1)


def balanced_tasks(
    level_counts: Sequence[int], respondents: int, tasks: int, alternatives: int, random: np.random.Generator
) -> Integers:
    """As `balanced_levels`, but no task shows one product twice."""
    if math.prod(level_counts) < alternatives:
        raise ValueError(_TOO_FEW)
    design = balanced_levels(level_counts, respondents, tasks, alternatives, random)
    _part_twins(design, random)
    return design


def without_prohibited(
    design: Integers, level_counts: Sequence[int], pairs: Sequence[Prohibition], random: np.random.Generator
) -> Integers:
    """Draw afresh each product that is prohibited, or that its task already has.

    This gives up exact balance, which under prohibitions would tie attributes to each other.
    """
    tasks = design.reshape(-1, *design.shape[2:]).copy()
    unsettled = np.arange(len(tasks))
    for _ in range(_MOST_REDRAWS):
        own = tasks[unsettled]
        is_bad = _twins(own) > 0
        for (one, level), (other, other_level) in pairs:
            is_bad |= (own[..., one] == level) & (own[..., other] == other_level)
        if not is_bad.any():
            return tasks.reshape(design.shape)
        own[is_bad] = random.integers(level_counts, size=(is_bad.sum(), len(level_counts)))
        tasks[unsettled] = own
        unsettled = unsettled[is_bad.any(axis=1)]
    raise ValueError(_TOO_FEW)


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
    """Swap levels between each respondent's tasks, which keeps the balance, unless that makes more twins."""
    respondents, tasks, alternatives, attributes = design.shape
    twins, who = _twins(design).sum(axis=2), np.arange(respondents)
    for _ in range(_MOST_SHUFFLES * tasks * alternatives):
        if not len(who := who[twins[who].any(axis=1)]):
            return
        # One swap for everyone who still has twins: from a random task that has them, to any task.
        rows = np.arange(len(who))
        pair = np.column_stack(
            [
                ((twins[who] > 0) + random.random((len(who), tasks))).argmax(axis=1),
                random.integers(tasks, size=len(who)),
            ]
        )
        attribute = random.integers(attributes, size=len(who))
        here, there = ((who, task, random.integers(alternatives, size=len(who)), attribute) for task in pair.T)
        design[here], design[there] = design[there], design[here]
        after = twins[who]
        after[rows[:, None], pair] = _twins(design[who[:, None], pair]).sum(axis=2)
        is_kept = after.sum(axis=1) <= twins[who].sum(axis=1)
        twins[who[is_kept]] = after[is_kept]
        here, there = (tuple(index[~is_kept] for index in place) for place in (here, there))
        design[here], design[there] = design[there], design[here]
    raise ValueError(_TOO_FEW)
