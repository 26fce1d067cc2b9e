"""Lays answers out for the sampler: blocks of sixteen respondents, side by side in the last axis."""

from typing import NamedTuple

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.hierarchical_logit.model import Answers, Model

LANES = 16
# The kernels take rows four at a time.
ROW_GROUP = 4
_ABSENT = -1e30
MEAN_PRECISION = 0.01


class Layout(NamedTuple):
    """A slot holds one task of each respondent in a block, as a row per alternative that was not chosen."""

    # Rows × coefficients × lanes: the alternative less the chosen one.
    differences: Floats
    # Rows × lanes: added to the utility, to remove what a respondent was not shown.
    offsets: Floats
    # Slots × 2, and blocks × 2: where each starts and ends.
    slot_rows: Integers
    block_slots: Integers
    block_rows: Integers
    # Blocks × terms × lanes. The first term is 1, or 0 in a lane that holds nobody.
    covariates: Floats
    # The lower Cholesky factor of Z'Z plus the prior precision of the covariates' effects.
    covariate_root: Floats
    coding: Floats
    is_positive: Flags
    degrees: float
    scale: Floats
    groups: Integers


def lane_zeros(*shape: int) -> Floats:
    """Zeros with a last axis of lanes, aligned so that no load straddles two cache lines."""
    size = int(np.prod(shape)) * LANES
    spare = np.zeros(size + LANES, np.float32)
    first = -spare.ctypes.data % (4 * LANES) // 4
    return spare[first : first + size].reshape(*shape, LANES)


def lay_out(answers: Answers, model: Model, covariates: Floats | None) -> tuple[Layout, Integers]:
    """The layout, and each respondent's place in it. Those with as many tasks share a block, to save padding."""
    count = answers.respondent_count
    task_counts = np.bincount(answers.respondents, minlength=count)
    order = np.argsort(-task_counts, kind="stable")
    places = np.argsort(order)
    blocks, lanes = np.divmod(places, LANES)

    block_slots = _spans(task_counts[order][::LANES])
    turns = np.arange(len(answers.sizes)) - _spans(task_counts)[answers.respondents, 0]
    slots = block_slots[blocks[answers.respondents], 0] + turns
    widths = np.zeros(block_slots[-1, 1], np.int64)
    np.maximum.at(widths, slots, answers.sizes - 1)
    packed = np.concatenate([[0], np.cumsum(widths)])[block_slots]
    block_rows = _spans(-((packed[:, 0] - packed[:, 1]) // ROW_GROUP) * ROW_GROUP)
    slot_rows = _spans(widths) + np.repeat(block_rows[:, 0] - packed[:, 0], np.diff(block_slots)[:, 0])[:, None]

    tasks = answers.row_tasks[~answers.is_chosen]
    rows = slot_rows[slots[tasks], 0] + np.arange(len(tasks)) - _spans(answers.sizes - 1)[tasks, 0]
    row_lanes = lanes[answers.respondents[tasks]]
    differences, offsets = lane_zeros(block_rows[-1, 1], len(model.scale)), lane_zeros(block_rows[-1, 1])
    # Rounding makes the sampler's input the same to the last bit, whatever a number's unit.
    for k, column in enumerate(answers.differences(model.coding).T):
        differences[rows, k, row_lanes] = column[~answers.is_chosen].round(9)
    offsets[:] = _ABSENT
    offsets[rows, row_lanes] = 0

    terms = np.column_stack([np.ones(count), *([] if covariates is None else [covariates])])
    lane_terms = lane_zeros(len(block_rows), terms.shape[1])
    lane_terms[blocks, :, lanes] = terms
    layout = Layout(
        differences,
        offsets,
        slot_rows,
        block_slots,
        block_rows,
        lane_terms,
        np.linalg.cholesky(terms.T @ terms + MEAN_PRECISION * np.eye(terms.shape[1])),
        np.ascontiguousarray(model.coding, np.float32),
        np.ascontiguousarray(model.is_positive),
        float(model.degrees),
        np.ascontiguousarray(model.scale, np.float64),
        np.ascontiguousarray(model.groups, np.int64),
    )
    return layout, places


def by_respondent(values: Floats, places: Integers) -> Floats:
    """… × blocks × parameters × lanes as … × respondents × parameters."""
    moved = np.swapaxes(values, -1, -2)
    return np.take(moved.reshape(*values.shape[:-3], -1, values.shape[-2]), places, axis=-2)


def _spans(lengths: Integers) -> Integers:
    ends = np.cumsum(lengths, dtype=np.int64)
    return np.column_stack([ends - lengths, ends])
