"""Changes to the analyst's own tables, views and macros, which must leave the built-in ones alone."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from workbench.errors import DataError
from workbench.store import trust
from workbench.store.lineage import as_query, own_revision
from workbench.store.objects import BUILT_IN_SCHEMAS, StoredObject, stored_objects
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.tokens import names_written
from workbench.words import listed

READS_FILES = "It reads another file, so it runs only with `workbench query --allow-files`."


class OwnChanges:
    """Follows what an analyst's statements write."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.written: set[str] = set()

    def allow(self, statement: str) -> None:
        """Call before running a statement that may change rows."""
        for schema, name in names_written(statement):
            if schema in BUILT_IN_SCHEMAS:
                raise DataError(
                    f"{schema}.{name} is built in, and SQL cannot change it. Use `workbench import`, "
                    "`workbench imports`, `workbench runs delete` or `workbench forget`."
                )
            self.written.add(name if schema in (None, "main", "workbench") else f"{schema}.{name}")


@contextmanager
def changing_own(session: Session) -> Iterator[OwnChanges]:
    """Refuse changes to anything built in, and mark the runs that read what did change as stale."""
    before, changes = set(stored_objects(session)), OwnChanges(session)
    signatures = {each: rendered(session, each) for each in before if _is_own_macro(each)}
    yield changes
    if hazards := trust.hazards(session):
        raise DataError(f"{hazards[0].problem} Rename or rewrite it. Nothing was changed.")
    after = set(stored_objects(session))
    if taken := sorted({each.full_name for each in before ^ after if each.is_built_in}):
        raise DataError(
            f"{listed(taken)} cannot be changed: built-in names, and the schemas {listed(BUILT_IN_SCHEMAS)}, are "
            "workbench's. Nothing was changed. Choose another name."
        )
    changed = changes.written & {each.key for each in after}
    # A view or macro that is made again with the same text has not changed.
    old = {(each.key, each.kind, signatures.get(each, each.sql)) for each in before - after}
    new = {(each.key, each.kind, rendered(session, each)) for each in after - before}
    changed |= {key for key, _, _ in old ^ new} | {key for key, kind, _ in new if kind == "table"}
    for key in sorted(changed):
        session.bump(own_revision(key))
    if changed:
        session.bump("views")
    for key in {each.key for each in before} - {each.key for each in after}:
        session.execute("DELETE FROM store.definitions WHERE name = ?", [key])


def keep_source(session: Session, stored: StoredObject, source: str) -> None:
    """Keep a view's text as its author wrote it, beside DuckDB's rendering of it."""
    session.execute("DELETE FROM store.definitions WHERE name = ?", [stored.key])
    session.execute(
        "INSERT INTO store.definitions VALUES (?, false, ?, ?)", [stored.key, source, rendered(session, stored)]
    )


def drop_own(session: Session, stored: StoredObject) -> None:
    """Drop one of the analyst's objects, with its kept text."""
    session.execute(f"DROP {stored.sql_kind} {stored.quoted}")
    session.execute("DELETE FROM store.definitions WHERE name = ?", [stored.key])


def source_of(session: Session, stored: StoredObject) -> str:
    """The SQL that makes the object: as its author wrote it, if that is known and still holds."""
    now = rendered(session, stored)
    kept = session.value("SELECT source FROM store.definitions WHERE name = ? AND rendered = ?", [stored.key, now])
    return str(kept or now)


def problem_with(session: Session, stored: StoredObject) -> str | None:
    """Why the view cannot be queried now, or what the macro names that is gone."""
    try:
        if not stored.is_macro:
            session.connection.sql(f"FROM {stored.quoted}").columns  # noqa: B018
            return None
        # Arguments are unknown here, so only a missing table or function counts against a macro.
        session.connection.sql(as_query(stored)).columns  # noqa: B018
    except duckdb.PermissionException:
        return READS_FILES
    except duckdb.Error as error:
        if not stored.is_macro or isinstance(error, duckdb.CatalogException):
            return str(error).splitlines()[0]
    return None


def macro_signatures(session: Session, macro: StoredObject) -> list[str]:
    """Each overload's parameters, in brackets, with their types and defaults."""
    # The catalog leaves out defaults. Only the error for a wrong call spells them out.
    call = f"{macro.quoted}({identifier('no such parameter')} := 1)"
    try:
        session.connection.sql(f"FROM {call}" if macro.kind == "table macro" else f"SELECT {call}").columns  # noqa: B018
    except duckdb.BinderException as error:
        candidates = str(error).partition("Candidate macros:\n")[2].partition("\n\nLINE ")[0]
        return [each.strip().removeprefix(macro.name) for each in candidates.removeprefix("\t").split("\n\t")]
    return []


def _is_own_macro(stored: StoredObject) -> bool:
    return stored.is_macro and not stored.is_built_in


def rendered(session: Session, stored: StoredObject) -> str:
    """The CREATE statement, in DuckDB's spelling."""
    if not stored.is_macro:
        return stored.sql
    table = "TABLE " if stored.kind == "table macro" else ""
    pairs = zip(macro_signatures(session, stored), stored.texts, strict=False)
    overloads = ", ".join(f"{signature} AS {table}({body})" for signature, body in pairs)
    name = identifier(stored.name) if stored.schema == "main" else stored.quoted
    return f"CREATE MACRO {name}{overloads};"
