"""Groups people whom a model cannot tell apart, so that it is fitted on the groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.stats.arrays import Integers


@dataclass(frozen=True)
class Cells:
    of_person: Integers
    count: int

    @classmethod
    def of(cls, values: pl.Series) -> "Cells":
        """One cell per distinct value, in their order."""
        if values.dtype.is_unsigned_integer():
            return _numbered(values.to_numpy())
        if values.dtype.is_float():
            return _numbered(values.fill_null(np.inf).to_numpy())
        return _numbered(
            values.cast(pl.Enum(values.drop_nulls().unique().sort())).to_physical().cast(int).fill_null(-1).to_numpy()
            + 1
        )

    def split_by(self, other: "Cells") -> "Cells":
        return _numbered(self.of_person.astype(np.int64) * other.count + other.of_person)

    def members(self) -> Integers:
        """One person from each cell."""
        members = np.empty(self.count, dtype=np.int32)
        members[self.of_person] = np.arange(len(self.of_person), dtype=np.int32)
        return members


class Grouping:
    """Finds the cells of a set of columns, starting from the last set where that is part of it."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self._by_column: dict[str, Cells] = {}
        self._chain = [("", Cells(np.zeros(frame.height, dtype=np.uint8), 1))]

    def by(self, columns: Sequence[str]) -> Cells:
        kept = 1
        while kept < len(self._chain) and self._chain[kept][0] in columns:
            kept += 1
        del self._chain[kept:]
        for column in columns:
            if column not in dict(self._chain):
                if column not in self._by_column:
                    self._by_column[column] = Cells.of(self._frame[column])
                self._chain.append((column, self._chain[-1][1].split_by(self._by_column[column])))
        return self._chain[-1][1]


def _numbered(values: np.ndarray) -> Cells:
    if values.dtype.kind in "iu" and values.max() < 8 * len(values):
        # A table of the values seen spares a sort.
        is_seen = np.zeros(int(values.max()) + 1, dtype=bool)
        is_seen[values] = True
        numbers = (np.cumsum(is_seen, dtype=np.int32) - 1)[values]
    else:
        numbers = np.unique(values, return_inverse=True)[1]
    count = int(numbers.max()) + 1
    return Cells(numbers.astype(np.min_scalar_type(count)), count)
