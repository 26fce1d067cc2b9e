"""Lines a period's features up, with one row for each person who can be targeted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from workbench.analyses.target.inputs import History, Inputs, Snapshot
from workbench.stats.arrays import Flags, Integers, settled

FOLDS = 5


def feature(name: str) -> str:
    """The column that holds one of `target_features`."""
    return f"features.{name}"


@dataclass(frozen=True)
class Population:
    frame: pl.DataFrame
    # Each person's row, by key, or -1.
    row_of_key: Integers

    def __len__(self) -> int:
        return self.frame.height

    def rows(self, keys: pl.Series) -> Integers:
        return np.asarray(self.row_of_key[keys.to_numpy()])

    def among(self, keys: pl.Series) -> Flags:
        # Those outside the population land in the spare last place.
        flags = np.zeros(len(self) + 1, dtype=bool)
        flags[self.rows(keys)] = True
        return flags[:-1]

    def varies(self, column: str) -> bool:
        if column not in self.frame.columns:
            return False
        values = self.frame[column]
        return values.min() != values.max() or 0 < values.null_count() < len(values)

    @cached_property
    def folds(self) -> list[slice]:
        sizes = np.bincount(self.frame["lottery"].to_numpy() % FOLDS, minlength=FOLDS)
        return [slice(*ends) for ends in pairwise([0, *sizes.cumsum()])]


def line_up(inputs: Inputs, snapshot: Snapshot, history: History, *, by_fold: bool) -> Population:
    """People stay in the order of the lottery, within each fold if `by_fold`."""
    keys = inputs.people["person_key"].to_numpy()
    is_in = np.zeros(keys.max() + 1, dtype=bool)
    is_in[snapshot.population.to_numpy()] = True
    is_in[history.left_out.to_numpy()] = False
    order = np.flatnonzero(is_in[keys])
    if by_fold:
        order = order[np.argsort((inputs.people["lottery"].to_numpy()[order] % FOLDS).astype(np.uint8), kind="stable")]
    row_of_key = np.full(len(is_in), -1, dtype=np.int32)
    row_of_key[keys[order]] = np.arange(len(order))
    frame = inputs.people.drop("person_key", *(["person_id"] if by_fold else []))[order]
    for sparse in (*snapshot.features, *history.features):
        rows = row_of_key[sparse["person_key"].to_numpy()]
        for column in sparse.drop("person_key"):
            is_float = column.dtype.is_float()
            dense = np.zeros(len(order) + 1, dtype=float if is_float else np.uint32)
            dense[rows] = settled(column.to_numpy()) if column.name.endswith("weight") else column.to_numpy()
            frame = frame.with_columns(pl.Series(feature(column.name), dense[:-1]))
    if snapshot.own_features is not None:
        wanted = pl.DataFrame({"person_key": keys[order]})
        own = wanted.join(snapshot.own_features, "person_key", "left", maintain_order="left")
        frame = frame.hstack(own.drop("person_key"))
    return Population(frame, row_of_key)
