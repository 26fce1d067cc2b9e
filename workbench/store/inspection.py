"""The first look at a file that is new to us, or that another program has changed."""

import shlex
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from workbench import progress
from workbench.errors import DataError
from workbench.store import migrations, verified_files
from workbench.store.connection import CATALOG, detached
from workbench.store.failures import damaged
from workbench.store.objects import stored_objects
from workbench.store.own import rendered
from workbench.store.quoting import literal
from workbench.store.results import ResultTable
from workbench.store.session import Session
from workbench.store.trust import hazards
from workbench.words import listed

Definitions = frozenset[tuple[str, str, str]]
ResultTables = Callable[[], Sequence[ResultTable]]
_HEADER_BYTES = 3 * 4096


def inspect(session: Session, path: Path, result_tables: ResultTables, dropping: Collection[str]) -> bool:
    """Refuse a file that is not ours, not whole or not safe. Else start to use it, and say if it is up to date."""
    if not session.rows(
        "FROM duckdb_tables() WHERE database_name = ? AND schema_name = 'store' AND table_name = 'meta'", [CATALOG]
    ):
        raise migrations.not_ours(path)
    _require_whole(session, path)
    found = hazards(session)
    if refused := [hazard for hazard in found if hazard.name.lower() not in dropping]:
        names = shlex.join(dict.fromkeys(hazard.name for hazard in found))
        raise DataError(f"{path} is not safe to use. {refused[0].problem} Run `workbench views drop {names}`.")
    is_current = migrations.is_current(session, path)
    if found or not is_current:
        return False
    session.execute(f"USE {CATALOG}")
    return _has_our_built_ins(session, result_tables)


def _require_whole(session: Session, path: Path) -> None:
    """DuckDB opens a file that was cut short, fails only when it needs a lost block, and would write on."""
    used = session.value(
        "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = ?", [CATALOG]
    )
    if not Path(f"{path}.wal").exists() and path.stat().st_size < _HEADER_BYTES + used:
        raise damaged(path, "it is shorter than its contents")


def _has_our_built_ins(session: Session, result_tables: ResultTables) -> bool:
    found = _definitions(session)
    if verified_files.knows(sorted(found)):
        return True
    storage = session.value("SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = ?", [CATALOG])
    expected = _expected(result_tables, storage.split()[0].rstrip("+"))
    # One more view or macro in `store` would come before those of `main` for the views beside it.
    is_extended = any(key.startswith("store.") and kind != "table" for key, kind, _ in found - expected)
    if changed := sorted({key for key, _, _ in found - expected} & {key for key, _, _ in expected - found}):
        progress.note(f"The file's own versions of {listed(changed)} give way to the built-in ones.")
    if is_extended or not expected <= found:
        return False
    verified_files.remember(sorted(found))
    return True


def _definitions(session: Session) -> Definitions:
    """What stands under each built-in name. A table counts by its name alone, since its columns may vary."""
    found = (each for each in stored_objects(session) if each.is_built_in)
    return frozenset((each.key, each.kind, "" if each.kind == "table" else rendered(session, each)) for each in found)


@cache
def _expected(result_tables: ResultTables, storage_version: str) -> Definitions:
    """Those of a new file, read back from disk, since each version of storage spells them in its own way."""
    with detached() as session:
        session.keeps_comments = False
        attach = f"ATTACH {literal(str(session.scratch / 'new.duckdb'))} AS {CATALOG}"
        session.execute(
            f"{attach} (STORAGE_VERSION {literal(storage_version)}, BLOCK_SIZE 16384); USE {CATALOG}; BEGIN"
        )
        migrations.upgrade(session, result_tables(), is_new=True)
        session.execute(f"COMMIT; USE memory; DETACH {CATALOG}; {attach}; USE {CATALOG}")
        return _definitions(session)
