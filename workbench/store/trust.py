"""Checks on a file that someone else may have made, before any of its SQL can run."""

from collections.abc import Mapping

from workbench.errors import DataError
from workbench.store.session import Session
from workbench.store.tokens import functions_called
from workbench.words import listed

# This calls no function or operator by a bare name, since the file could have replaced it.
_SHADOWS = """
SELECT '{noun}', system.main.lower({kind}_name) AS name FROM system.main.duckdb_{kind}s() GROUP BY name
HAVING system.main.bool_or(internal) AND system.main.bool_or(database_name = 'workbench' AND NOT internal)"""


def refuse_shadows(session: Session, fix: str) -> None:
    """A stored macro or type with the name of one of DuckDB's is used in its place, by every query."""
    found = session.rows(
        " UNION ALL ".join(
            _SHADOWS.format(noun=noun, kind=kind) for noun, kind in (("macro", "function"), ("type", "type"))
        )
    )
    if found:
        names = listed([f"the {noun} {name!r}" for noun, name in sorted(found)])
        raise DataError(f"DuckDB has its own by the name of {names}, so results could change unseen. {fix}")


def refuse_dynamic_sql(definitions: Mapping[str, str], fix: str) -> None:
    """SQL that is put together at run time can hide a COPY over any file that the visit may read."""
    for name, sql in definitions.items():
        if calls := functions_called(sql) & {"query", "json_execute_serialized_sql"}:
            raise DataError(
                f"{name} runs SQL through {min(calls)}(), which cannot be checked and could overwrite files. "
                f"Write the query out, or use query_table(). {fix}"
            )


def stored_sql(session: Session) -> dict[str, str]:
    rows = session.rows(
        """SELECT view_name, sql FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal"""
    )
    found: dict[str, str] = {}
    for name, sql in rows:
        found[name] = f"{found.get(name, '')}\n{sql}"
    return found
