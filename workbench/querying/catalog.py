"""What can be queried: tables, views and macros, with their comments and columns."""

from dataclasses import dataclass
from typing import Literal

import duckdb

from workbench.errors import DataError, describe_unknown
from workbench.querying.statements import explained
from workbench.store.database import Database
from workbench.store.objects import Kind, StoredObject, stored_objects
from workbench.store.own import macro_signatures
from workbench.store.session import Session

# Built-in data, the newest results, the analyst's own, every run's results, and the physical tables.
Group = Literal["data", "latest", "own", "results", "store"]
_GROUPS: tuple[Group, ...] = ("data", "latest", "own", "results", "store")


@dataclass(frozen=True)
class CatalogColumn:
    """A column of a table, view or macro."""

    name: str
    # Empty for a table macro, whose types depend on its arguments.
    type: str
    comment: str


@dataclass(frozen=True)
class Entry:
    """A table, view or macro that a query can name."""

    # As a user writes it, such as `people` or `latest.network_summary`.
    name: str
    # Safe to put in SQL.
    quoted: str
    kind: Kind
    group: Group
    comment: str
    columns: tuple[CatalogColumn, ...]
    # A macro's parameters, such as `(network, top := 10)`.
    signature: str = ""

    @property
    def is_built_in(self) -> bool:
        """Whether it is workbench's, and not the analyst's."""
        return self.group != "own"


def list_catalog(database: Database, *, everything: bool = False) -> list[Entry]:
    """By group and name. The schemas `results` and `store` come only with `everything`."""
    with database.read() as session:
        return [entry for entry in entries(session) if everything or entry.group not in ("results", "store")]


def describe(database: Database, name: str) -> Entry:
    """One table, view or macro. A result table can be named without its schema."""
    with database.read() as session, explained():
        by_name = {entry.name.lower(): entry for entry in entries(session)}
        wanted = name.lower().removeprefix("main.")
        entry = by_name.get(wanted) or by_name.get(f"latest.{wanted}")
        if entry is None:
            known = [each.name for each in by_name.values() if each.group not in ("results", "store")]
            raise DataError(describe_unknown("table, view or macro", name, known, shown=5))
        if entry.kind != "view":
            return entry
        # The catalog keeps a view's columns from when it was made, and `SELECT *` may give more by now.
        comments = {column.name: column.comment for column in entry.columns}
        try:
            now = session.rows(f"SELECT column_name, column_type FROM (DESCRIBE {entry.quoted})")
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise DataError(f"The view {entry.name} is broken. {str(error).splitlines()[0]}") from None
        columns = tuple(CatalogColumn(column, type_, comments.get(column, "")) for column, type_ in now)
        return Entry(entry.name, entry.quoted, entry.kind, entry.group, entry.comment, columns)


def entries(session: Session) -> list[Entry]:
    """All that a query can name, with its columns."""
    columns: dict[tuple[str, str], list[CatalogColumn]] = {}
    for schema, table, *details in session.rows(
        """SELECT schema_name, table_name, column_name, data_type, coalesce(comment, '') FROM duckdb_columns()
        WHERE database_name = current_database() AND NOT internal AND column_name IS NOT NULL ORDER BY column_index"""
    ):
        columns.setdefault((schema, table), []).append(CatalogColumn(*details))
    found = [_entry(session, each, columns.get((each.schema, each.name), [])) for each in stored_objects(session)]
    return sorted(found, key=lambda entry: (_GROUPS.index(entry.group), entry.name.lower()))


def _entry(session: Session, stored: StoredObject, columns: list[CatalogColumn]) -> Entry:
    group: Group = "own"
    if stored.is_built_in:
        group = next((each for each in _GROUPS if each == stored.schema), "data")
    comment, signature = stored.comment or "", ""
    if stored.is_macro:
        signature = " or ".join(macro_signatures(session, stored))
        # A macro's comment lists its columns after its first line.
        first, *notes = comment.split("\n")
        pairs = [note.partition(": ") for note in notes]
        if all(text for _, _, text in pairs):
            comment, columns = first, [CatalogColumn(name, "", text) for name, _, text in pairs]
    return Entry(stored.full_name, stored.quoted, stored.kind, group, comment, tuple(columns), signature)
