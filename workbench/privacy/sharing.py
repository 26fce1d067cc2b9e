"""Writes a copy of the file for a colleague."""

import json
import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from workbench import progress
from workbench.errors import DataError, UsageError
from workbench.privacy.pseudonyms import write_pseudonymised
from workbench.privacy.run_texts import change_options, without_folder
from workbench.render.output import replacing
from workbench.scratch import private_folder
from workbench.store import replaced
from workbench.store.database import Database
from workbench.store.edits import record_edits, renew_checksums
from workbench.store.objects import own_views
from workbench.store.own import READS_FILES, drop_own, problem_with
from workbench.store.rewriting import copy_contents, reach_for, rewrite
from workbench.store.runs import list_runs
from workbench.store.session import Session


def share_file(database: Database, target: Path, *, pseudonyms: bool = False, keep: Collection[str] = ()) -> list[str]:
    """Write the new file `target`. Returns what was left out of it, beyond paths, rejected rows and erasures."""
    if keep and not pseudonyms:
        raise UsageError("--keep needs --pseudonymise. Without that, the copy has every column.")
    database.refuse_as_output(target)
    if not target.parent.is_dir():
        raise DataError(f"The folder {target.parent} does not exist. Make it, or name another file.")
    _require_free(target)
    # The target's folder may be watched or synced, so only the finished copy goes there.
    with private_folder() as folder:
        copy = replace(database, path=folder.resolve() / "copy.duckdb")
        with progress.task("Copying"), database.read(reach_for(copy.path)) as session:
            if pseudonyms:
                left_out = write_pseudonymised(database, session, copy.path, keep)
            else:
                copy_contents(session, copy.path)
        if not pseudonyms:
            with progress.task("Cleaning the copy"), copy.turn() as patience:
                with copy.writing(patience) as session:
                    left_out = _remove_local_traces(session)
                rewrite(copy, patience)
        _require_free(target)
        with copy.path.open("rb") as finished, replacing(target, database.path) as stream:
            shutil.copyfileobj(finished, stream)
    return left_out


def _require_free(target: Path) -> None:
    for place in (target, Path(f"{target}.wal")):
        if place.exists() or place.is_symlink():
            raise DataError(f"{place} exists already. Remove it, or name another file.")


def _remove_local_traces(session: Session) -> list[str]:
    record_edits(session)
    session.execute("TRUNCATE store.rejected_rows; UPDATE store.imports SET path = NULL, lookup_paths = NULL")
    replaced.purge(session)
    # Whoever has these hashes can try every id, and so learn who asked to be erased.
    session.execute("TRUNCATE store.erasures")
    for run in list_runs(session):
        if (options := change_options(run, without_folder)) != run.parameters:
            session.execute("UPDATE store.runs SET parameters = ? WHERE run_id = ?", [json.dumps(options), run.run_id])
    readers = [each for each in own_views(session) if problem_with(session, each) == READS_FILES]
    for each in readers:
        drop_own(session, each)
    renew_checksums(session)
    return [f"the {each.kind} {each.full_name}, which reads a local file" for each in readers]
