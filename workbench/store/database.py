"""The file, and the two ways to visit it. Between visits nothing is open and nothing is locked."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import DataError, UsageError
from workbench.scratch import remove_abandoned
from workbench.store import locks, migrations, verified_files
from workbench.store.connection import CATALOG, STORAGE_VERSION, Limits, Reach, attached
from workbench.store.failures import plain_errors
from workbench.store.results import ResultTable
from workbench.store.session import Session

_NOTHING_ELSE = Reach()


@dataclass(frozen=True)
class Database:
    """Names a file. Nothing is opened until `read` or `write`."""

    path: Path
    # Called only when the file is made or upgraded, so that a plain query loads no analysis.
    result_tables: Callable[[], Sequence[ResultTable]]
    limits: Limits = field(default_factory=Limits)

    @contextmanager
    def read(self, reach: Reach = _NOTHING_ELSE) -> Iterator[Session]:
        """One consistent, read-only look. Temporary tables are allowed."""
        with plain_errors(self.path):
            self._require_file()
            for is_upgraded in (False, True):
                patience = locks.Patience(self.path, self.limits.wait)
                locks.queue_behind_writer(self.path, patience)
                with self._inspected(reach, patience) as (session, is_current):
                    if is_current:
                        yield session
                        return
                if is_upgraded:
                    raise _beyond_repair(self.path)
                self._require_writable("Its built-in views must be brought up to date, but ")
                with self.write():
                    pass

    @contextmanager
    def write(
        self,
        reach: Reach = _NOTHING_ELSE,
        *,
        create: bool = False,
        block_size: int = 262_144,
        dropping: Collection[str] = (),
    ) -> Iterator[Session]:
        """One transaction: all of it is stored, or none. With `create`, a missing file is made.

        `dropping` names hazards to remove, for which the file would otherwise be refused.
        """
        with self.turn(create=create) as patience, self.writing(patience, reach, block_size, dropping) as session:
            yield session

    @contextmanager
    def turn(self, *, create: bool = False) -> Iterator[locks.Patience]:
        """Keeps other writers and new readers waiting."""
        if not create:
            self._require_file()
        self._require_writable()
        remove_abandoned()
        patience = locks.Patience(self.path, self.limits.wait)
        with plain_errors(self.path), locks.writers_turn(self.path, patience):
            yield patience

    @contextmanager
    def writing(
        self,
        patience: locks.Patience,
        reach: Reach = _NOTHING_ELSE,
        block_size: int = 262_144,
        dropping: Collection[str] = (),
    ) -> Iterator[Session]:
        """The transaction of `write`, for a caller whose turn it is."""
        is_new = not self.path.exists()
        is_current = is_verified = not is_new and verified_files.knows(verified_files.stamp(self.path))
        if not is_new and not is_current:
            # Read-only, so that a file that is refused stays as it is.
            with self._inspected(_NOTHING_ELSE, patience, dropping) as (_, is_current):
                pass
        options = f"STORAGE_VERSION '{STORAGE_VERSION}', BLOCK_SIZE {block_size}" if is_new else "READ_WRITE"
        with (
            self.draft() if is_new else nullcontext(self.path) as target,
            attached(target, options, self.limits, reach, patience) as session,
        ):
            if dropping and not is_current:
                from workbench.store.trust import hazards

                found = hazards(session)
                session.execute(";".join(["BEGIN", *(each.drop_sql for each in found), "COMMIT"]))
                session.dropped_hazards = sorted({each.name.lower() for each in found})
            session.execute(f"USE {CATALOG}")
            if not is_current:
                with _transaction(session):
                    migrations.upgrade(session, self.result_tables(), is_new=is_new)
            with _transaction(session):
                yield session
                if not is_new and not is_verified:
                    from workbench.store.edits import record_edits

                    record_edits(session)
            if is_new:
                # Closing would checkpoint too, but would hide a failure, and the log is not moved.
                session.execute("CHECKPOINT")
        # An upgraded file is inspected once more, since an upgrade cannot mend everything.
        if is_new or is_current:
            verified_files.remember(verified_files.stamp(self.path))

    def refuse_as_output(self, path: Path) -> None:
        """No export may take the place of the file, or of the files beside it that belong to it."""
        own = {Path(f"{self.path}{suffix}") for suffix in ("", ".wal", ".lock", ".history", ".draft")}
        if path.resolve() in own or (path.exists() and self.path.exists() and path.samefile(self.path)):
            raise UsageError(f"{path} is the workbench file, or belongs to it. Name another file to write.")

    @contextmanager
    def _inspected(
        self, reach: Reach, patience: locks.Patience, dropping: Collection[str] = ()
    ) -> Iterator[tuple[Session, bool]]:
        """A read-only session on a file that is safe to use, and whether that needs no upgrade."""
        stamp = verified_files.stamp(self.path)
        with attached(self.path, "READ_ONLY", self.limits, reach, patience) as session:
            is_unchanged = stamp == verified_files.stamp(self.path)
            if is_unchanged and verified_files.knows(stamp):
                session.execute(f"USE {CATALOG}")
                yield session, True
                return
            from workbench.store.edits import runs_with_edited_inputs
            from workbench.store.inspection import inspect

            is_current = inspect(session, self.path, self.result_tables, dropping)
            edited = runs_with_edited_inputs(session) if is_current else []
            if edited:
                session.execute("SET VARIABLE runs_with_edited_inputs = ?::INTEGER[]", [edited])
            elif is_current and is_unchanged:
                verified_files.remember(stamp)
            yield session, is_current

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A new file takes its name only once it is whole."""
        Path(f"{self.path}.wal").unlink(missing_ok=True)
        with self.draft_path() as draft:
            yield draft
            draft.rename(self.path)

    @contextmanager
    def draft_path(self) -> Iterator[Path]:
        """A free name beside the file. It is always the same, so that the next draft clears away what a kill left."""
        draft = self.path.with_name(f".workbench-draft-{self.path.name}")
        leftovers = [Path(f"{draft}{ending}") for ending in ("", ".wal", ".wal.checkpoint", ".wal.recovery")]
        for leftover in leftovers:
            leftover.unlink(missing_ok=True)
        try:
            yield draft
        finally:
            for leftover in leftovers:
                leftover.unlink(missing_ok=True)

    def _require_file(self) -> None:
        if not self.path.is_file():
            raise DataError(
                f"There is no workbench file at {self.path}. "
                "Make one with `workbench import` or `workbench demo`, or name another with --db."
            )

    def _require_writable(self, reason: str = "") -> None:
        folder = self.path.parent
        if "?" in str(self.path):
            # DuckDB takes the rest for a URL's query, and puts `.wal` before it.
            raise DataError(f"{reason}DuckDB cannot write to a path with a ? in it. Rename or move {self.path}.")
        if not folder.is_dir():
            raise DataError(f"The folder {folder} does not exist. Make it, or name another file with --db.")
        for place in (folder, self.path):
            if place.exists() and not os.access(place, os.W_OK):
                raise DataError(f"{reason}{place} is read-only. Copy the file to a place you can write, and use --db.")


@contextmanager
def _transaction(session: Session) -> Iterator[None]:
    # On an error the connection is closed, which rolls back.
    session.execute("BEGIN")
    yield
    session.execute("COMMIT")


def _beyond_repair(path: Path) -> DataError:
    return DataError(f"The built-in tables of {path} were changed by another program. Restore it from a backup.")
