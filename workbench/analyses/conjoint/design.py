"""Turns a study into numbers, and refuses one from which partworths cannot be told."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from workbench.analyses.conjoint.attributes import ABSENT, SIGNAL, Attribute, as_numbers, describe
from workbench.analyses.conjoint.interactions import Interaction, parse_interactions
from workbench.analyses.conjoint.read import MOST_PARAMETERS, Study
from workbench.errors import DataError
from workbench.ingest.levels import NOT_SHOWN
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.hierarchical_logit.model import Answers

MOST_CELLS = 100_000_000
MOST_ALTERNATIVES = 200


@dataclass(frozen=True)
class Design:
    """The parameters are each attribute's, the signal if there is one, none if it needs its own, then interactions."""

    attributes: list[Attribute]
    interactions: list[Interaction]
    # Rows × attributes: the number of each level, or ABSENT.
    codes: Integers
    is_none: Flags
    answers: Answers
    # For each task: whether it is a fixed hold-out task, and whether it is the second question of a dual response.
    is_holdout: Flags
    is_follow_up: Flags
    respondent_ids: pl.Series
    # How much each respondent counts in shares. They sum to 1.
    weights: Floats
    has_signal: bool
    # The columns that sum to the same for every product, as brand dummies do, and so stand in for a none constant.
    spanning: Floats | None
    # Columns left out because they never vary.
    unvarying: list[str]

    @cached_property
    def has_none(self) -> bool:
        """Whether respondents could decline, in the task itself or in a second question."""
        return bool(self.is_none.any())

    @cached_property
    def parameters(self) -> list[str]:
        """The name of each column."""
        names = [name for attribute in self.attributes for name in attribute.parameters]
        names += ["signal"] * self.has_signal + ["none"] * (self.none_index is not None)
        return names + [name for interaction in self.interactions for name in interaction.parameters]

    @cached_property
    def spans(self) -> list[slice]:
        """Each attribute's columns."""
        ends = np.cumsum([len(attribute.parameters) for attribute in self.attributes], dtype=int).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def width(self) -> int:
        """The number of the attributes' columns, and so the place of the signal's."""
        return int(self.spans[-1].stop)

    @property
    def none_index(self) -> int | None:
        """The column of the none option, where it has its own."""
        return self.width + self.has_signal if self.has_none and self.spanning is None else None

    @property
    def threshold_index(self) -> int | None:
        """The column of γ, where the study gives thresholds."""
        return self.width if self.has_signal and self.has_none else None

    @property
    def none_row(self) -> Floats:
        """The none option's row of the design."""
        row: Floats = 1.0 * (np.arange(len(self.parameters)) == self.none_index)
        return row

    def rows(self, columns: Floats, signals: Floats | float) -> Floats:
        """The design's rows for products with these attribute columns and signals."""
        signal = np.broadcast_to(signals, len(columns))[:, None]
        own = {SIGNAL: signal} | {each: columns[:, at] for each, at in zip(self.attributes, self.spans, strict=True)}
        paired = [each.columns(own[each.first], own[each.second]) for each in self.interactions]
        none = np.zeros((len(columns), int(self.none_index is not None)))
        return np.hstack([columns, *[signal] * self.has_signal, none, *paired])


def build_design(study: Study, categorical: Sequence[str], interactions: Sequence[str] = ()) -> Design:
    """The study as the model sees it. `interactions` are pairs such as `brand:price`."""
    study = _with_follow_ups(study)
    tasks = _tasks(study)
    is_none, sizes = study.rows["is_none"].to_numpy(), tasks["size"].to_numpy().astype(np.int64)
    respondents = tasks["respondent_id"].rle_id().to_numpy().astype(np.int64)
    count = int(respondents[-1]) + 1
    answers = Answers(np.empty((len(is_none), 0)), study.rows["is_chosen"].to_numpy(), sizes, respondents, count)
    is_follow_up = tasks["is_follow_up"].to_numpy()

    attributes, codes, unvarying = [], [], []
    for name, texts in study.levels.items():
        if _is_partial(texts.is_null().to_numpy(), is_none, answers, is_follow_up):
            texts = texts.fill_null(NOT_SHOWN)
        attribute, shown = describe(name, texts.filter(~is_none), name in categorical)
        coded = np.full(len(is_none), ABSENT, np.int32)
        coded[~is_none] = shown
        if len(attribute.levels) < 2 or (coded == coded[answers.starts][answers.row_tasks]).all():
            unvarying.append(name)
            continue
        if attribute.values is None and name not in categorical:
            _refuse_broken_numbers(study, attribute, coded)
        attributes.append(attribute)
        codes.append(coded)
    signal = _signal(study, answers, unvarying)
    pairs = parse_interactions(interactions, attributes, signal is not None)
    _refuse_size(study, [*attributes, *pairs])

    columns = np.column_stack([each.columns(coded) for each, coded in zip(attributes, codes, strict=True)])
    weights = np.ones(count) if study.weights is None else study.weights.to_numpy()
    design = Design(
        attributes,
        pairs,
        np.column_stack(codes),
        is_none,
        answers,
        tasks["is_holdout"].to_numpy(),
        is_follow_up,
        tasks["respondent_id"].unique(maintain_order=True),
        weights / weights.sum(),
        signal is not None,
        _spanning(columns[~is_none], attributes) if is_none.any() else None,
        unvarying,
    )
    if repeated := [name for name in design.parameters if design.parameters.count(name) > 1]:
        raise DataError(f"Two parameters would be called {repeated[0]!r}. Rename that column, or --ignore it.")
    rows = design.rows(columns, 0.0 if signal is None else signal)
    rows[is_none] = design.none_row
    return replace(design, answers=replace(answers, design=rows))


def _with_follow_ups(study: Study) -> Study:
    """In dual response, "would you really buy it?" is one more task, between the chosen product and none."""
    rows = study.rows.with_columns(is_follow_up=False)
    if not rows["would_buy"].count():
        return replace(study, rows=rows)
    rows = rows.with_row_index("source")
    asked = rows.filter(pl.col("would_buy").is_not_null()).with_columns(is_follow_up=True)
    product = asked.with_columns(is_chosen="would_buy")
    none = asked.with_columns(pl.col("alternative") + 1, is_chosen=~pl.col("would_buy"), is_none=True)
    rows = pl.concat([rows, product, none]).sort("respondent_id", "task", "is_follow_up", "alternative")
    return replace(study, rows=rows, levels={name: each.gather(rows["source"]) for name, each in study.levels.items()})


def _is_partial(is_blank: Flags, is_none: Flags, answers: Answers, is_follow_up: Flags) -> bool:
    """Whether an attribute is blank only in tasks that leave it out of all their products, of which they have several.

    A blank beside another product's level is a level of its own.
    """
    blanks, products = (
        np.add.reduceat(each & ~is_none, answers.starts, dtype=np.int64)[~is_follow_up] for each in (is_blank, ~is_none)
    )
    return bool(blanks.any() and ((blanks == 0) | ((blanks == products) & (products > 1))).all())


def _tasks(study: Study) -> pl.DataFrame:
    tasks = (
        study.rows.with_row_index("row")
        .group_by("respondent_id", "task", "is_follow_up", maintain_order=True)
        .agg(
            pl.col("row", "is_holdout").first(),
            size=pl.len(),
            chosen=pl.col("is_chosen").sum(),
            own=pl.col("alternative").n_unique(),
        )
    )
    faults = {
        "lists an alternative twice": pl.col("own") < pl.col("size"),
        "has no choice": pl.col("chosen") == 0,
        "has more than one choice": pl.col("chosen") > 1,
        f"has more than {MOST_ALTERNATIVES} alternatives": pl.col("size") > MOST_ALTERNATIVES,
    }
    for fault, is_faulty in faults.items():
        if len(rows := tasks.filter(is_faulty)["row"]):
            raise DataError(
                f"The question at {study.place(rows[0])} {fault} ({len(rows):,} in all). "
                "Undo the import (see `workbench imports`), correct the file and import it again."
            )
    if tasks["respondent_id"].n_unique() < 2:
        raise DataError(f"{study.name} has one respondent, and a population needs at least two. Import more answers.")
    return tasks


def _refuse_broken_numbers(study: Study, attribute: Attribute, codes: Integers) -> None:
    """A price with a few cells of `n/a` would otherwise turn into levels unnoticed."""
    is_text = np.isnan(as_numbers(pl.Series(attribute.levels)))
    if (~is_text).sum() > is_text.sum():
        row = int(np.argmax(is_text[codes] & (codes >= 0)))
        raise DataError(
            f"{attribute.name!r} holds numbers, but is {attribute.levels[codes[row]]!r} at {study.place(row)}. "
            "Correct the file, or name it in --categorical to give each value its own partworth."
        )


def _refuse_size(study: Study, attributes: Sequence[Attribute | Interaction]) -> None:
    if not attributes:
        raise DataError(f"No attribute of {study.name} varies within a task, so there is nothing to estimate.")
    width = sum(len(attribute.parameters) for attribute in attributes)
    if width > MOST_PARAMETERS:
        widest = max(attributes, key=lambda attribute: len(attribute.parameters))
        how = " with --ignore" if isinstance(widest, Attribute) else " of --interactions"
        raise DataError(
            f"{study.name} needs {width:,} partworths, and the limit is {MOST_PARAMETERS}. "
            f"{widest.name!r} takes {len(widest.parameters):,}: leave it out{how}, or merge levels."
        )
    if width * study.rows.height > MOST_CELLS:
        raise DataError(f"{study.name} has over {MOST_CELLS:,} rows × partworths. Fit fewer respondents or levels.")


def _signal(study: Study, answers: Answers, unvarying: list[str]) -> Floats | None:
    given, is_none = study.rows["signal"], study.rows["is_none"].to_numpy()
    if given.null_count() == len(given):
        return None
    signal = np.where(is_none, 0, given.to_numpy())
    if len(wrong := np.flatnonzero(~((signal >= 0) & (signal <= 1)))):
        shown = "blank" if np.isnan(signal[wrong[0]]) else f"{signal[wrong[0]]:g}"
        raise DataError(f"The signal is {shown} at {study.place(int(wrong[0]))}. Give every product one from 0 to 1.")
    if given.drop_nulls().n_unique() == 1 or (signal == signal[answers.starts][answers.row_tasks]).all():
        unvarying.append("signal")
        return None
    return signal


def _spanning(columns: Floats, attributes: list[Attribute]) -> Floats | None:
    """Weights on the numeric columns that give 1 for every product, if there are any."""
    is_linear = np.array([attribute.is_linear for attribute in attributes for _ in attribute.parameters])
    if not is_linear.any():
        return None
    reach = np.abs(columns[:, is_linear]).max(axis=0)
    numbers = columns[:, is_linear] / reach
    solution = np.linalg.lstsq(numbers.T @ numbers, numbers.sum(axis=0))[0].round(9)
    if np.abs(numbers @ solution - 1).max() > 1e-7:
        return None
    weights = np.zeros(len(is_linear))
    weights[is_linear] = solution / reach
    return weights
