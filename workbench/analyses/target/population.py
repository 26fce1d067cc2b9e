"""Lines a period's features up, with one row for each person who can be targeted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from workbench.analyses.target.read import History, Inputs
from workbench.data.people import FOLDS, RowIndex, folds_of
from workbench.data.targeting import DATED, LISTED, MEMBER
from workbench.stats.arrays import Flags, round_for_ranking

# The column that gives a row's cut-off: 0 for the split, from 1 for earlier ones, and AT_LIST for the list's.
CUT_OFF, AT_LIST = "cut_off", 255


def feature(name: str) -> str:
    """The column that holds one of `target_features`."""
    return f"features.{name}"


@dataclass(frozen=True)
class Population:
    """The people at one cut-off, with their features."""

    frame: pl.DataFrame
    index: RowIndex

    def __len__(self) -> int:
        return self.frame.height

    def among(self, keys: pl.Series) -> Flags:
        """Whether each person has one of these keys."""
        return self.index.spread(keys, True, False)

    def varies(self, column: str) -> bool:
        """Whether the column is there, and differs between people."""
        if column not in self.frame.columns:
            return False
        values = self.frame[column]
        return values.min() != values.max() or 0 < values.null_count() < len(values)

    @cached_property
    def folds(self) -> list[slice]:
        """The rows of each fold."""
        sizes = np.bincount(folds_of(self.frame["lottery"]), minlength=FOLDS)
        return [slice(*ends) for ends in pairwise([0, *sizes.cumsum()])]


@dataclass(frozen=True)
class Training:
    """The rows that models learn from: those at the split, and then those of each earlier cut-off."""

    frame: pl.DataFrame
    adopted: Flags
    # Each fold's rows at each cut-off. A person keeps their fold, so no model that scores them has seen them.
    folds: list[list[slice]]

    @classmethod
    def of(cls, cut_offs: Sequence[tuple[Population, Flags]]) -> "Training":
        """From the population at each cut-off, and who of it adopted."""
        frames, folds, first = [], [list[slice]() for _ in range(FOLDS)], 0
        for place, (population, _) in enumerate(cut_offs):
            frames.append(population.frame.with_columns(pl.lit(place, pl.UInt8).alias(CUT_OFF)))
            for rows, fold in zip(folds, population.folds, strict=True):
                rows.append(slice(first + fold.start, first + fold.stop))
            first += len(population)
        frame = pl.concat(frames, how="vertical_relaxed", rechunk=len(frames) > 1)
        return cls(frame, np.concatenate([adopted for _, adopted in cut_offs]), folds)


def eligible(inputs: Inputs, history: History, *, with_late_joiners: bool) -> Flags:
    """By person_key, who can be targeted at a cut-off."""
    late = set() if with_late_joiners else {each.way for each in inputs.late_joiners}
    keys, ways = (history.snapshot.known[name].to_numpy() for name in ("person_key", "way"))
    is_in = np.zeros(inputs.people["person_key"].to_numpy().max() + 1, dtype=bool)
    # The firmest way in which someone is known comes last, and so decides.
    for way in (MEMBER, LISTED, DATED):
        is_in[keys[ways == way]] = way not in late
    is_in[history.left_out.to_numpy()] = False
    return is_in


def line_up(inputs: Inputs, history: History, *, with_late_joiners: bool, by_fold: bool) -> Population:
    """People stay in the order of the lottery, within each fold if `by_fold`. Otherwise they are the list."""
    keys, snapshot = inputs.people["person_key"].to_numpy(), history.snapshot
    is_in = eligible(inputs, history, with_late_joiners=with_late_joiners)
    order = np.flatnonzero(is_in[keys])
    if by_fold:
        order = order[np.argsort(folds_of(inputs.people["lottery"])[order], kind="stable")]
    index = RowIndex(keys[order])
    frame = inputs.people.drop("person_key", *(["person_id"] if by_fold else []))[order]
    frame = frame.with_columns(pl.lit(0 if by_fold else AT_LIST, pl.UInt8).alias(CUT_OFF))
    for sparse in (*snapshot.features, *history.features):
        for column in sparse.drop("person_key"):
            # Spending is null where a log has no amounts.
            values = (column if column.dtype.is_float() else column.cast(pl.UInt32)).fill_null(0).to_numpy()
            # These sums' last digits depend on the order of the rows.
            values = round_for_ranking(values.round(12)) if column.name.endswith(("weight", "affinity")) else values
            frame = frame.with_columns(pl.Series(feature(column.name), index.spread(sparse["person_key"], values, 0)))
    if snapshot.own_features is not None:
        wanted = pl.DataFrame({"person_key": keys[order]})
        own = wanted.join(snapshot.own_features, "person_key", "left", maintain_order="left")
        frame = frame.hstack(own.drop("person_key"))
    return Population(frame, index)
