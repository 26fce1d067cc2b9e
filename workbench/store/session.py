"""One visit to the file: a connection, and a record of what was read through it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import polars as pl

Bindings = Mapping[str, Any] | Sequence[Any] | None


@dataclass
class RunInputs:
    """What was read for a run. It is stored with the run, and decides when that is stale."""

    revisions: dict[str, int] = field(default_factory=dict)
    # Of the analyst's own tables, views and macros, under the names of their revisions.
    checksums: dict[str, int] = field(default_factory=dict)
    parents: set[int] = field(default_factory=set)
    dates: dict[str, date] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def forget_sources(self) -> None:
        """For a run that no later change can make stale."""
        self.revisions, self.checksums, self.parents = {}, {}, set()


class Session:
    """A connection that can reach only the file, with shorthands for running SQL on it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.inputs = RunInputs()
        self.dropped_hazards: list[str] = []
        # Half the cost of making a file, which one that is made only to be compared can save.
        self.keeps_comments = True

    @property
    def scratch(self) -> Path:
        """A private folder that SQL may use, which is removed when the visit ends."""
        return Path(self.value("SELECT current_setting('temp_directory')"))

    def execute(self, sql: str, bindings: Bindings = None) -> None:
        """Run statements that give no result."""
        self.connection.execute(sql, bindings)

    def rows(self, sql: str, bindings: Bindings = None) -> list[tuple[Any, ...]]:
        """A query's rows."""
        return self.connection.execute(sql, bindings).fetchall()

    def column(self, sql: str, bindings: Bindings = None) -> list[Any]:
        """A query's first column."""
        return [row[0] for row in self.rows(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = None) -> Any:
        """The first cell, or None where there is no row."""
        rows = self.rows(sql, bindings)
        return rows[0][0] if rows else None

    def frame(self, sql: str, bindings: Bindings = None) -> pl.DataFrame:
        """A query's rows as a data frame."""
        import polars as pl

        return pl.DataFrame(self.connection.sql(sql, params=bindings))

    @contextmanager
    def lending(self, name: str, frame: pl.DataFrame) -> Iterator[None]:
        """Let SQL read `frame` as the table `name`, which must not be a name that a view uses."""
        import polars as pl

        # DuckDB cannot read polars' untyped column of nulls.
        self.connection.register(name, _ArrowStream(frame.cast({pl.Null: pl.String})))
        yield
        self.connection.unregister(name)

    def counter(self, name: str) -> int:
        """One of the file's counters, or 0 if it was never set."""
        return int(self.value("SELECT value FROM store.counters WHERE name = ?", [name]) or 0)

    def bump(self, name: str) -> int:
        """Raise a counter by one and return it."""
        value = self.counter(name) + 1
        self.execute("DELETE FROM store.counters WHERE name = ?", [name])
        self.execute("INSERT INTO store.counters VALUES (?, ?)", [name, value])
        return value

    def depend_on(self, *names: str) -> None:
        """Record that the run being read for is stale once any of these tables changes."""
        self.inputs.revisions.update({name: self.counter(name) for name in names})


class _ArrowStream:
    """Hides the frame's type: DuckDB asks for pyarrow when it recognises polars."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)
