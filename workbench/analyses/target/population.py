"""Lines a period's features up, with one row for each person who can be targeted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from workbench.analyses.target.read import History, Inputs, Snapshot
from workbench.data.people import FOLDS, RowIndex, folds_of
from workbench.stats.arrays import Flags, round_for_ranking


def feature(name: str) -> str:
    """The column that holds one of `target_features`."""
    return f"features.{name}"


@dataclass(frozen=True)
class Population:
    frame: pl.DataFrame
    index: RowIndex

    def __len__(self) -> int:
        return self.frame.height

    def among(self, keys: pl.Series) -> Flags:
        """Whether each person has one of these keys."""
        return self.index.spread(keys, True, False)

    def varies(self, column: str) -> bool:
        if column not in self.frame.columns:
            return False
        values = self.frame[column]
        return values.min() != values.max() or 0 < values.null_count() < len(values)

    @cached_property
    def folds(self) -> list[slice]:
        sizes = np.bincount(folds_of(self.frame["lottery"]), minlength=FOLDS)
        return [slice(*ends) for ends in pairwise([0, *sizes.cumsum()])]


def line_up(inputs: Inputs, snapshot: Snapshot, history: History, *, by_fold: bool) -> Population:
    """People stay in the order of the lottery, within each fold if `by_fold`."""
    keys = inputs.people["person_key"].to_numpy()
    is_in = np.zeros(keys.max() + 1, dtype=bool)
    is_in[snapshot.population.to_numpy()] = True
    is_in[history.left_out.to_numpy()] = False
    order = np.flatnonzero(is_in[keys])
    if by_fold:
        order = order[np.argsort(folds_of(inputs.people["lottery"])[order], kind="stable")]
    index = RowIndex(keys[order])
    frame = inputs.people.drop("person_key", *(["person_id"] if by_fold else []))[order]
    for sparse in (*snapshot.features, *history.features):
        for column in sparse.drop("person_key"):
            values = column.to_numpy().astype(float if column.dtype.is_float() else np.uint32)
            values = round_for_ranking(values) if column.name.endswith("weight") else values
            frame = frame.with_columns(pl.Series(feature(column.name), index.spread(sparse["person_key"], values, 0)))
    if snapshot.own_features is not None:
        wanted = pl.DataFrame({"person_key": keys[order]})
        own = wanted.join(snapshot.own_features, "person_key", "left", maintain_order="left")
        frame = frame.hstack(own.drop("person_key"))
    return Population(frame, index)
