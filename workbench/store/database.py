"""The file, and the two ways to visit it. Between visits nothing is open and nothing is locked."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from workbench.errors import DataError, UsageError
from workbench.store import locks, migrations
from workbench.store.connection import STORAGE_VERSION, Limits, Reach, attached
from workbench.store.results import ResultTable
from workbench.store.session import Session

_NOTHING_ELSE = Reach()


@dataclass(frozen=True)
class Database:
    path: Path
    # Called only when the file is made or upgraded, so that a plain query loads no analysis.
    result_tables: Callable[[], Sequence[ResultTable]]
    limits: Limits = field(default_factory=Limits)

    @contextmanager
    def read(self, reach: Reach = _NOTHING_ELSE) -> Iterator[Session]:
        """One consistent, read-only look. Temporary tables are allowed."""
        with _plain_errors():
            self._require_file()
            with self._reading(reach) as session:
                if migrations.is_current(session, self.path):
                    yield session
                    return
            with self.write():
                pass
            with self._reading(reach) as session:
                yield session

    @contextmanager
    def write(
        self, reach: Reach = _NOTHING_ELSE, *, create: bool = False, block_size: int = 262_144
    ) -> Iterator[Session]:
        """One transaction: all of it is stored, or none. With `create`, a missing file is made."""
        if not create:
            self._require_file()
        self._require_writable()
        patience = locks.Patience(self.path, self.limits.wait)
        with _plain_errors(), locks.writers_turn(self.path, patience):
            is_new = not self.path.exists()
            options = f"STORAGE_VERSION '{STORAGE_VERSION}', BLOCK_SIZE {block_size}" if is_new else "READ_WRITE"
            with (
                self._draft() if is_new else nullcontext(self.path) as target,
                attached(target, options, self.limits, reach, patience) as session,
            ):
                if is_new or not migrations.is_current(session, self.path):
                    with _transaction(session):
                        migrations.upgrade(session, self.result_tables(), is_new=is_new)
                with _transaction(session):
                    yield session
                if is_new:
                    # Closing would checkpoint too, but would hide a failure, and the log is not moved.
                    session.execute("CHECKPOINT")

    def refuse_as_output(self, path: Path) -> None:
        """No export may take the place of the file, or of the files beside it that belong to it."""
        own = {Path(f"{self.path}{suffix}") for suffix in ("", ".wal", ".lock", ".new", ".history")}
        if path.resolve() in own or (path.exists() and self.path.exists() and path.samefile(self.path)):
            raise UsageError(f"{path} is the workbench file, or belongs to it. Name another file to write.")

    @contextmanager
    def _reading(self, reach: Reach) -> Iterator[Session]:
        patience = locks.Patience(self.path, self.limits.wait)
        locks.queue_behind_writer(self.path, patience)
        with attached(self.path, "READ_ONLY", self.limits, reach, patience) as session:
            yield session

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """A new file takes its name only once it is whole."""
        draft = self.path.with_name(self.path.name + ".new")
        leftovers = (draft, Path(f"{draft}.wal"))
        for leftover in (*leftovers, Path(f"{self.path}.wal")):
            leftover.unlink(missing_ok=True)
        try:
            yield draft
            draft.rename(self.path)
        finally:
            for leftover in leftovers:
                leftover.unlink(missing_ok=True)

    def _require_file(self) -> None:
        if not self.path.is_file():
            raise DataError(
                f"There is no workbench file at {self.path}. "
                "Make one with `workbench import` or `workbench demo`, or name another with --db."
            )

    def _require_writable(self) -> None:
        folder = self.path.parent
        if not folder.is_dir():
            raise DataError(f"The folder {folder} does not exist. Make it, or name another file with --db.")
        for place in (folder, self.path):
            if place.exists() and not os.access(place, os.W_OK):
                raise DataError(f"{place} is read-only. Copy the file to a place you can write, and use --db.")


@contextmanager
def _transaction(session: Session) -> Iterator[None]:
    # On an error the connection is closed, which rolls back.
    session.execute("BEGIN")
    yield
    session.execute("COMMIT")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise DataError(
            f"{str(error).splitlines()[0]} Raise --memory-limit, lower --threads, or free space in TMPDIR."
        ) from error
    except duckdb.Error as error:
        raise DataError(str(error).strip()) from error
