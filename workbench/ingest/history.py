"""Takes stored rows out for a newer import, in such a way that an undo can put them back."""

from collections.abc import Sequence

from workbench.ingest.job import Job, some
from workbench.ingest.steps import Changes
from workbench.store import replaced
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session
from workbench.words import counted


def retire(job: Job, table: str, condition: str) -> int:
    """Take the rows that meet `condition` out of `store.<table>`, and return their number."""
    return replaced.set_aside(job.session, replaced.Kept(job.import_id, "store", table), condition)


def home(job: Job) -> tuple[replaced.Kept, str]:
    """The table that has a row for each row imported, and its column of import ids."""
    if job.kind.is_own_table:
        return replaced.Kept(job.import_id, "main", job.name), "_import_id"
    return replaced.Kept(job.import_id, "store", job.kind.tables[0]), "import_id"


def of_same_kind(job: Job) -> str:
    """The condition on `store.imports` for the imports whose rows share a table with this one's."""
    return f"kind = '{job.request.kind}'" + f" AND lower(name) = lower({literal(job.name)})" * job.kind.is_own_table


def replace_older(job: Job, subjects: Sequence[str]) -> Changes:
    """Apply --replace: retire what earlier commands stored under these names, or else in the whole table."""
    session, kind, network_keys = job.session, job.kind, []
    rows, import_id = home(job)
    imports = f"SELECT import_id FROM store.imports WHERE import_id < {job.first_import_id} AND {of_same_kind(job)}"
    if job.request.name and not kind.subject and not kind.is_own_table:
        subjects = [job.name]
        imports += f" AND name = {literal(job.name)}"
    older, names = f"{import_id} IN ({imports})", f"[{', '.join(map(literal, subjects))}]"
    if kind.is_network:
        network_keys = session.column(f"SELECT network_key FROM store.networks WHERE network IN {names}")
        older += f" AND list_contains({network_keys}::INTEGER[], network_key)"
    elif kind.subject:
        older += f" AND {kind.subject} IN {names}"
    is_stored = not kind.is_own_table or is_imported_table(session, job.name)
    count = replaced.set_aside(session, rows, older) if is_stored else 0
    for table in kind.tables[1:]:
        retire(job, table, older)
    place = f" of {some(list(subjects))}" if subjects else ""
    job.note(f"Removed {counted(count, 'stored row')}{place}." if count else "There was nothing to replace.")
    return Changes(replaced=count, network_keys=frozenset(network_keys))


def recount(job: Job) -> None:
    """Bring the list of imports into line with the rows that are left. An earlier import with none leaves it."""
    session, (rows, import_id), own = job.session, home(job), of_same_kind(job)
    left = f"(SELECT count(*) FROM {rows.origin} AS kept WHERE kept.{import_id} = imports.import_id)"
    session.execute(
        f"UPDATE store.imports SET rows = {left}, rows_read = coalesce(rows_read, rows + skipped) WHERE {own}"
    )
    is_gone = f"{own} AND rows = 0 AND import_id < {job.import_id}" + " AND skipped = 0" * (not job.request.replace)
    if job.kind.is_network:
        is_gone += " AND import_id NOT IN (SELECT import_id FROM store.members)"
    if gone := session.column(f"SELECT import_id FROM store.imports WHERE {is_gone} ORDER BY ALL"):
        for table in (*job.kind.tables[1:], "rejected_rows", "imports"):
            retire(job, table, f"import_id IN {gone}")
        job.note(f"Nothing is left of import {some([str(each) for each in gone])}.")
    if "item_categories" in job.kind.tables:
        sold = "SELECT DISTINCT (import_id, item_key) FROM store.transactions"
        retire(job, "item_categories", f"import_id <= {job.import_id} AND (import_id, item_key) NOT IN ({sold})")


def ever_imported(session: Session) -> str:
    """SQL for the rows of `store.imports`, with those of imports that were replaced whole."""
    kept = [each.sql for each in replaced.kept_rows(session) if (each.schema, each.table) == ("store", "imports")]
    return f"({' UNION ALL BY NAME '.join(f'FROM {table}' for table in ['store.imports', *kept])})"


def is_imported_table(session: Session, name: str) -> bool:
    """Whether `import table` made the analyst's table of this name."""
    return bool(
        session.value(
            """SELECT count(*) FROM duckdb_columns() JOIN duckdb_tables() USING (database_name, schema_name, table_name)
            WHERE database_name = current_database() AND schema_name = 'main' AND lower(table_name) = lower(?)
            AND column_name = '_import_id'""",
            [name],
        )
    )


def add_to_own_table(session: Session, name: str, rows: str) -> None:
    """Add the rows of a query to the analyst's table, or make it."""
    table = f"main.{identifier(name)}"
    if is_imported_table(session, name) and session.value(f"SELECT count(*) FROM {table}"):
        # The union widens a column where it must: an insert would round 2.75 into whole numbers.
        rows = f"FROM {table} UNION ALL BY NAME ({rows})"
    session.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")
