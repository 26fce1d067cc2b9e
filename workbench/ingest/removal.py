"""Takes rows out again: for --replace, and to undo an import."""

from collections.abc import Collection, Sequence

from workbench.errors import DataError
from workbench.ingest.job import Job, some
from workbench.ingest.kinds import KINDS, Kind
from workbench.ingest.steps import Changes
from workbench.store.quoting import identifier, literal
from workbench.store.refresh import drop_unused, refresh
from workbench.store.session import Session
from workbench.words import counted


def _tables(kind: Kind, name: str | None) -> list[str]:
    if kind.is_own_table:
        return [f"(SELECT _import_id AS import_id FROM main.{identifier(name or '')})"]
    return [f"store.{table}" for table in kind.stored_in or (kind.table,)]


def replace_older(job: Job, subjects: Sequence[str]) -> Changes:
    """Remove what earlier commands stored under these names, or else in the whole table."""
    session, kind, network_keys = job.session, job.kind, []
    older = f"import_id < {job.first_import_id}"
    older += f" AND import_id IN (SELECT import_id FROM store.imports WHERE kind = '{job.request.kind}')"
    names = f"[{', '.join(map(literal, subjects))}]"
    if kind.is_network:
        network_keys = session.column(f"SELECT network_key FROM store.networks WHERE network IN {names}")
        older += f" AND list_contains({network_keys}::INTEGER[], network_key)"
    elif kind.subject:
        older += f" AND {kind.subject} IN {names}"
    count, *_ = [session.value(f"DELETE FROM {table} WHERE {older}") for table in _tables(kind, None)]
    place = f" of {some(list(subjects))}" if subjects else ""
    job.note(f"Removed {counted(count, 'stored row')}{place}." if count else "There was nothing to replace.")
    return Changes(replaced=count, network_keys=frozenset(network_keys))


def recount(job: Job) -> None:
    """Bring the list of imports into line with the rows that are left."""
    session, kind = job.session, job.kind
    [rows, *rest] = _tables(kind, job.name)
    own = f"kind = '{job.request.kind}'" + f" AND lower(name) = lower({literal(job.name)})" * kind.is_own_table
    left = f"(SELECT count(*) FROM {rows} AS kept WHERE kept.import_id = imports.import_id)"
    # Without its hash, a file that lost rows can be imported again.
    session.execute(f"UPDATE store.imports SET rows = {left}, content_hash = NULL WHERE {own} AND rows <> {left}")
    is_gone = f"{own} AND rows = 0" + (
        f" AND import_id NOT IN (SELECT import_id FROM {rest[0]})" if kind.is_network else ""
    )
    if gone := session.column(f"SELECT import_id FROM store.imports WHERE {is_gone}"):
        _delete(session, gone, rest)
        job.note(f"Nothing is left of import {some([str(each) for each in sorted(gone)])}.")
    if "item_categories" in kind.stored_in:
        session.execute(
            """DELETE FROM store.item_categories WHERE (import_id, item_key) NOT IN
            (SELECT DISTINCT (import_id, item_key) FROM store.transactions)"""
        )


def _delete(session: Session, import_ids: Collection[int], tables: list[str]) -> None:
    for table in (*tables, "store.rejected_rows", "store.imports"):
        session.execute(f"DELETE FROM {table} WHERE import_id IN ({', '.join(map(str, import_ids))})")


def undo(session: Session, import_id: int) -> str:
    """Take one import back, and say what went."""
    found = session.rows(
        "SELECT kind, name, source, rows, replaced FROM store.imports WHERE import_id = ?", [import_id]
    )
    if not found:
        raise DataError(f"There is no import {import_id}. `workbench imports list` shows those that there are.")
    [(kind, name, source, rows, replaced)] = found
    network_keys = session.column(f"SELECT DISTINCT network_key FROM store.members WHERE import_id = {import_id:d}")
    _delete(session, [import_id], [] if KINDS[kind].is_own_table else _tables(KINDS[kind], name))
    if KINDS[kind].is_own_table and is_imported_table(session, name):
        table = f"main.{identifier(name)}"
        session.execute(f"DELETE FROM {table} WHERE _import_id = {import_id:d}")
        if not session.value(f"SELECT count(*) FROM {table}"):
            session.execute(f"DROP TABLE {table}")
    lines = [f"Undid import {import_id}: {counted(rows, 'row')} of {kind} from {source}."]
    if unused := [counted(count, *nouns) for nouns, count in drop_unused(session).items() if count]:
        lines.append(f"Removed what nothing refers to any more: {', '.join(unused)}.")
    if replaced:
        lines.append(f"The {counted(replaced, 'row')} that it replaced did not come back: import their file again.")
    later = f"kind = '{kind}' AND skipped > 0 AND import_id > {import_id:d}"
    for other, file in session.rows(f"SELECT import_id, source FROM store.imports WHERE {later} ORDER BY import_id"):
        lines.append(f"Import {other} skipped rows that may now be gone. To fill the gap, import {file} again.")
    session.execute(f"UPDATE store.imports SET content_hash = NULL WHERE {later}")
    refresh(session, [KINDS[kind].table], network_keys)
    return "\n  ".join(lines)


def is_imported_table(session: Session, name: str) -> bool:
    return bool(
        session.value(
            """SELECT count(*) FROM duckdb_columns() JOIN duckdb_tables() USING (database_name, schema_name, table_name)
            WHERE database_name = current_database() AND schema_name = 'main' AND lower(table_name) = lower(?)
            AND column_name = '_import_id'""",
            [name],
        )
    )
