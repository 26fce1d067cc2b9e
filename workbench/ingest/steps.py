"""What the steps that check and write the staged rows are given, and what they return."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from workbench.ingest.request import Overlap
from workbench.ingest.table import Facts

# A staged column's name in SQL, the user's name for it, and its type.
Column = tuple[str, str, str]


@dataclass(frozen=True)
class Staged:
    """Describes the rows in the staged table."""

    # The fields that the file has, each with the name of its column, and the other columns.
    fields: Mapping[str, str]
    columns: list[Column]
    facts: Facts
    # The networks, studies or series that the rows belong to. Known once they are checked.
    subjects: Sequence[str] = ()
    # The fields that an option's SQL or constant gives.
    calculated: Collection[str] = ()

    @property
    def others(self) -> list[str]:
        """The other columns' names in SQL."""
        return [sql for sql, _, _ in self.columns]


@dataclass(frozen=True)
class Changes:
    """What a step did besides adding the staged rows. Those of several steps add up."""

    # Staged rows that were stored already, and stored rows that made way.
    skipped: int = 0
    replaced: int = 0
    network_keys: frozenset[int] = frozenset()
    # What to do with an overlap that --on-overlap leaves open, where the data makes that clear.
    on_overlap: Overlap | None = None

    def __add__(self, other: "Changes") -> "Changes":
        keys = self.network_keys | other.network_keys
        on_overlap = self.on_overlap or other.on_overlap
        return Changes(self.skipped + other.skipped, self.replaced + other.replaced, keys, on_overlap)
