"""Takes rows out again: for --replace, and to undo an import."""

from collections.abc import Collection

from workbench.errors import DataError
from workbench.ingest.job import Job, some
from workbench.ingest.kinds import KINDS
from workbench.store.quoting import identifier, literal
from workbench.store.refresh import drop_unused, refresh
from workbench.store.session import Session
from workbench.words import counted

# Each kind's tables. The first has a row for each row imported.
_TABLES = {
    "people": ("listed_people", "traits", "trait_values"),
    "items": ("listed_items", "traits", "trait_values"),
    "edges": ("edges", "members"),
    "transactions": ("transactions", "item_categories"),
    "searches": ("query_logs", "search_scales"),
}


def _tables(kind: str, name: str | None) -> list[str]:
    if kind == "table":
        return [f"(SELECT _import_id AS import_id FROM main.{identifier(name or '')})"]
    return [f"store.{table}" for table in _TABLES.get(kind, (kind,))]


def replace_older(job: Job) -> None:
    """Remove what earlier commands stored under the staged rows' names, or else in the whole table."""
    session, kind = job.session, job.request.kind
    older = f"import_id < {job.first_import_id}"
    older += f" AND import_id IN (SELECT import_id FROM store.imports WHERE kind = '{kind}')"
    names = f"[{', '.join(map(literal, job.subjects))}]"
    if kind == "edges":
        older += f" AND network_key IN (SELECT network_key FROM store.networks WHERE network IN {names})"
    elif job.kind.subject:
        older += f" AND {job.kind.subject} IN {names}"
    counts = [session.value(f"DELETE FROM {table} WHERE {older}") for table in _tables(kind, None)]
    if kind == "edges":
        job.network_keys.update(session.column(f"SELECT network_key FROM store.networks WHERE network IN {names}"))
    job.replaced += counts[0]
    place = f" of {some(job.subjects)}" if job.subjects else ""
    job.note(f"Removed {counted(counts[0], 'stored row')}{place}." if counts[0] else "There was nothing to replace.")


def recount(job: Job) -> None:
    """Bring the list of imports into line with the rows that are left."""
    session, kind = job.session, job.request.kind
    [rows, *rest] = _tables(kind, job.name)
    own = f"kind = '{kind}'" + (f" AND lower(name) = lower({literal(job.name)})" if kind == "table" else "")
    left = f"(SELECT count(*) FROM {rows} AS kept WHERE kept.import_id = imports.import_id)"
    # Without its hash, a file that lost rows can be imported again.
    session.execute(f"UPDATE store.imports SET rows = {left}, content_hash = NULL WHERE {own} AND rows <> {left}")
    is_gone = f"{own} AND rows = 0" + (
        f" AND import_id NOT IN (SELECT import_id FROM {rest[0]})" if kind == "edges" else ""
    )
    if gone := session.column(f"SELECT import_id FROM store.imports WHERE {is_gone}"):
        _delete(session, gone, rest)
        job.note(f"Nothing is left of import {some([str(each) for each in sorted(gone)])}.")
    if kind == "transactions":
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
    _delete(session, [import_id], [] if kind == "table" else _tables(kind, name))
    if kind == "table" and is_imported_table(session, name):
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
