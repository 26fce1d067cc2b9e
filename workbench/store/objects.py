"""The tables, views and macros that a file holds, and which of them are the product's."""

from dataclasses import dataclass
from typing import Literal

from workbench.store import built_ins
from workbench.store.quoting import identifier
from workbench.store.session import Session

Kind = Literal["table", "view", "macro", "table macro"]
BUILT_IN_SCHEMAS = ("store", "results", "latest")

_RELATIONS = """
SELECT schema_name, table_name, 'table', comment, [sql], table_oid FROM duckdb_tables()
WHERE database_name = current_database()
UNION ALL
SELECT schema_name, view_name, 'view', comment, [sql], view_oid FROM duckdb_views()
WHERE database_name = current_database() AND NOT internal"""
_MACROS = """
SELECT schema_name, function_name, replace(function_type, '_', ' '), any_value(comment),
    list(macro_definition ORDER BY place), min(function_oid)
FROM (SELECT *, row_number() OVER () AS place FROM duckdb_functions() WHERE database_name = current_database())
WHERE NOT internal GROUP BY 1, 2, 3"""


@dataclass(frozen=True)
class StoredObject:
    """A table, view or macro in the file."""

    schema: str
    name: str
    kind: Kind
    comment: str | None
    # As DuckDB gives it back: a CREATE statement, or for a macro the body of each overload.
    texts: tuple[str, ...]
    # Changes when the object is made anew, within one visit.
    oid: int

    @property
    def sql(self) -> str:
        """All its texts as one."""
        return ";\n".join(self.texts)

    @property
    def full_name(self) -> str:
        """As a user writes it: with its schema, unless that is `main`."""
        return self.name if self.schema == "main" else f"{self.schema}.{self.name}"

    @property
    def key(self) -> str:
        """Its name as SQL compares it."""
        return self.full_name.lower()

    @property
    def quoted(self) -> str:
        """Its name, safe to put in SQL."""
        return f"{identifier(self.schema)}.{identifier(self.name)}"

    @property
    def is_macro(self) -> bool:
        """Whether it is a macro of either kind."""
        return self.kind.endswith("macro")

    @property
    def sql_kind(self) -> str:
        """The word for it after DROP or COMMENT ON."""
        return "MACRO TABLE" if self.kind == "table macro" else self.kind.upper()

    @property
    def is_built_in(self) -> bool:
        """Whether it is workbench's, and not the analyst's."""
        return self.schema.lower() in BUILT_IN_SCHEMAS or self.key in built_ins.files()

    @property
    def is_own_view(self) -> bool:
        """Whether it is a view or macro of the analyst's."""
        return self.kind != "table" and not self.is_built_in


def stored_objects(session: Session) -> list[StoredObject]:
    """Every table, view and macro in the file."""
    rows = session.rows(f"{_RELATIONS} UNION ALL {_MACROS} ORDER BY 1, 2, 3")
    return [
        StoredObject(schema, name, kind, comment, tuple(texts), oid) for schema, name, kind, comment, texts, oid in rows
    ]


def own_views(session: Session) -> list[StoredObject]:
    """The analyst's views and macros."""
    return [each for each in stored_objects(session) if each.is_own_view]
