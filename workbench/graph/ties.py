"""A network as compressed rows of person numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers

_PIECE = 131_072


class Rows(NamedTuple):
    """Person i's row is `others[starts[i]:starts[i + 1]]`."""

    starts: Integers
    others: Integers

    @property
    def lengths(self) -> Integers:
        """The number of entries in each row."""
        return np.diff(self.starts)

    @property
    def owners(self) -> Integers:
        """Whose row each entry of `others` is in."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.lengths)

    def row(self, number: int) -> Integers:
        """One row's entries."""
        return self.others[self.starts[number] : self.starts[number + 1]]

    def sums(self, values: Floats | Integers) -> Floats:
        """For each person, the sum of `values` over their row."""
        totals = np.bincount(self.owners, weights=values[self.others], minlength=len(self.starts) - 1)
        return totals.astype(np.float64)


@dataclass(frozen=True)
class Ties:
    """Distinct ties without loops. An undirected network lists each both ways."""

    # Who can influence each person, in increasing order.
    contacts: Rows
    is_directed: bool
    # Beside `contacts.others`, where they were asked for.
    weights: Floats | None = None

    @classmethod
    def from_keys(
        cls,
        keys: Integers,
        people: Integers,
        contacts: Integers,
        weights: Floats | None,
        *,
        is_directed: bool,
    ) -> "Ties":
        """Number people by their place in `keys`."""
        number = np.zeros(int(keys.max(initial=0)) + 1, np.int32)
        number[keys] = np.arange(len(keys), dtype=np.int32)
        rows, weights = _compress(number, len(keys), people, contacts, weights)
        return cls(rows, is_directed, weights)

    @property
    def size(self) -> int:
        """The number of people."""
        return len(self.contacts.starts) - 1

    @cached_property
    def audiences(self) -> Rows:
        """Whom each person can influence."""
        if not self.is_directed:
            return self.contacts
        return _compress(
            np.arange(self.size, dtype=np.int32), self.size, self.contacts.others, self.contacts.owners, None
        )[0]


def _compress(
    number: Integers, size: int, owners: Integers, others: Integers, weights: Floats | None
) -> tuple[Rows, Floats | None]:
    # One packed sort is several times as fast as sorting on two columns. Pieces stay in the cache.
    packed = np.empty(len(owners), np.int64)
    high = number.astype(np.int64) << 32

    def pack(first: int) -> None:
        piece = slice(first, first + _PIECE)
        np.bitwise_or(high.take(owners[piece]), number.take(others[piece]), out=packed[piece])

    map_tasks(pack, range(0, len(packed), _PIECE))
    if weights is not None:
        weights = weights[np.argsort(packed)]
    packed.sort()
    starts = np.searchsorted(packed, np.arange(size + 1, dtype=np.int64) << 32)
    return Rows(starts, packed.astype(np.int32)), weights
