"""Reads a file as `import` does, but with no workbench file to put it in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from workbench.errors import DataError
from workbench.ingest.job import Job
from workbench.ingest.request import ImportRequest
from workbench.store.connection import Limits, Reach, attached
from workbench.store.locks import Patience
from workbench.store.session import Session


@contextmanager
def scratch_session(limits: Limits, paths: Sequence[Path]) -> Iterator[Session]:
    """A session that reaches only `paths`."""
    memory = Path(":memory:")
    with attached(memory, "READ_WRITE", limits, Reach(paths), Patience(memory, 0)) as session:
        yield session


@contextmanager
def standalone_job(
    request: ImportRequest, label: str, limits: Limits, paths: Sequence[Path], *, has_options: bool = True
) -> Iterator[Job]:
    """A job on such a session."""
    try:
        with scratch_session(limits, paths) as session, TemporaryDirectory(dir=session.scratch) as scratch:
            yield Job(session, request, Path(scratch), label, has_options=has_options)
    except duckdb.InterruptException:
        raise
    except (duckdb.Error, OSError) as error:
        raise DataError(f"{label}: {str(error).splitlines()[0]}") from error
