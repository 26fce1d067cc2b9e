"""What a file may not hold, because its mere presence could change results or other files."""

from dataclasses import dataclass

from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.tokens import functions_called

# These call no function or operator by a bare name, since the file could have replaced it.
_FUNCTIONS = """SELECT CASE function_type WHEN 'table_macro' THEN 'MACRO TABLE' ELSE 'MACRO' END,
    database_name, schema_name, function_name, internal, CASE WHEN NOT internal THEN macro_definition END
FROM system.main.duckdb_functions() GROUP BY ALL"""
_OTHERS = """SELECT 'TYPE', database_name, schema_name, type_name, internal, NULL FROM system.main.duckdb_types()
UNION SELECT 'VIEW', database_name, schema_name, view_name, internal, sql FROM system.main.duckdb_views()
WHERE NOT internal
UNION SELECT 'TRIGGER', database_name, schema_name, trigger_name, false, table_name
FROM system.main.duckdb_triggers()"""
# SQL that is put together at run time can hide a COPY over any file that the visit may read.
_SQL_RUNNERS = {"query", "json_execute_serialized_sql"}


@dataclass(frozen=True)
class Hazard:
    """An object in a file that would make it unsafe to query."""

    name: str
    problem: str
    drop_sql: str


def hazards(session: Session) -> list[Hazard]:
    """The file's objects that would make it unsafe to query."""
    rows = [*session.rows(_FUNCTIONS), *session.rows(_OTHERS)]
    taken = {(kind == "TYPE", name.lower()) for kind, _, _, name, is_internal, _ in rows if is_internal}
    found = []
    for kind, catalog, schema, name, is_internal, sql in rows:
        if is_internal or catalog != "workbench":
            continue
        place = f"workbench.{identifier(schema)}"
        drop, noun = f"DROP {kind} IF EXISTS {place}.{identifier(name)}", kind.split()[0].lower()
        if kind == "TRIGGER":
            drop = f"DROP TRIGGER {identifier(name)} ON {place}.{identifier(sql)}"
            found.append(Hazard(name, f"The trigger {name!r} would change data unseen.", drop))
        elif kind != "VIEW" and (kind == "TYPE", name.lower()) in taken:
            problem = f"The {noun} {name!r} would take the place of DuckDB's own, and change results unseen."
            found.append(Hazard(name, problem, drop))
        elif runners := _runners_called(sql or ""):
            problem = f"The {noun} {name!r} runs text as SQL, through {min(runners)}(), and so could overwrite files."
            found.append(Hazard(name, problem, drop))
    return sorted(found, key=lambda hazard: hazard.name)


def _runners_called(sql: str) -> set[str]:
    # DuckDB wrote this text, so a name stands in it as it is. Most texts have none, and splitting them is slow.
    return functions_called(sql) & _SQL_RUNNERS if any(name in sql.lower() for name in _SQL_RUNNERS) else set()
