"""Writes a copy of the file for a colleague."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import progress
from workbench.errors import DataError
from workbench.privacy.person_places import change_parameters
from workbench.privacy.pseudonyms import pseudonymise
from workbench.store.database import Database
from workbench.store.edits import record_edits, renew_checksums
from workbench.store.objects import own_views
from workbench.store.own import READS_FILES, drop_own, problem_with
from workbench.store.rewriting import copy_contents, reach_for, rewrite
from workbench.store.session import Session


def share_file(database: Database, target: Path, *, pseudonyms: bool = False) -> list[str]:
    """Returns what was left out of the copy, beyond paths and rejected rows."""
    database.refuse_as_output(target)
    if not target.parent.is_dir():
        raise DataError(f"The folder {target.parent} does not exist. Make it, or name another file.")
    for place in (target, Path(f"{target}.wal")):
        if place.exists() or place.is_symlink():
            raise DataError(f"{place} exists already. Remove it, or name another file.")
    # The copy takes its name only once it is clean.
    with TemporaryDirectory(prefix=".workbench-", dir=target.parent) as folder:
        copy = replace(database, path=Path(folder).resolve() / "copy.duckdb")
        with progress.task("Copying"), database.read(reach_for(copy.path)) as session:
            copy_contents(session, copy.path)
        with progress.task("Cleaning the copy"), copy.turn() as patience:
            with copy.writing(patience) as session:
                record_edits(session)
                left_out = _remove_local_traces(session) + (pseudonymise(session) if pseudonyms else [])
                renew_checksums(session)
            rewrite(copy, patience)
        copy.path.rename(target)
    return left_out


def _remove_local_traces(session: Session) -> list[str]:
    session.execute("TRUNCATE store.rejected_rows; UPDATE store.imports SET path = NULL")
    change_parameters(session, lambda parameter, value: Path(value).name if parameter.kind is Path else value)
    readers = [each for each in own_views(session) if problem_with(session, each) == READS_FILES]
    for each in readers:
        drop_own(session, each)
    return [f"the {each.kind} {each.full_name}, which reads a local file" for each in readers]
