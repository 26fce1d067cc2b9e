"""Rows that an import replaced or skipped, kept so that `imports undo` can bring them back.

They are in tables `store.replaced_<import>_<table>`, which no view reads. `store.replaced_people` and
`store.replaced_items` hold the ids behind their keys, so that no such key is ever given to another id.
"""

import re
from dataclasses import dataclass

from workbench.store.quoting import identifier
from workbench.store.session import Session

PREFIX = "replaced_"
_KEYS = {
    ("person", "people"): ("person_key", "source_key", "target_key", "caller_key", "callee_key"),
    ("item", "items"): ("item_key",),
}


@dataclass(frozen=True)
class Kept:
    """The rows that one import took out of one table."""

    import_id: int
    schema: str
    table: str

    @property
    def name(self) -> str:
        """The name of the table that keeps the rows."""
        return f"{PREFIX}{self.import_id}_{'main.' if self.schema == 'main' else ''}{self.table.lower()}"

    @property
    def sql(self) -> str:
        """That table, safe to put in SQL."""
        return f"store.{identifier(self.name)}"

    @property
    def origin(self) -> str:
        """The table that they came from, safe to put in SQL."""
        return f"{self.schema}.{identifier(self.table)}"


def tables(session: Session) -> list[str]:
    """The names of all the tables in `store` that hold such rows or their ids."""
    return session.column(
        f"""SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()
        AND schema_name = 'store' AND starts_with(table_name, '{PREFIX}') ORDER BY ALL"""
    )


def kept_rows(session: Session) -> list[Kept]:
    """All that is kept, the newest import's first."""
    names = (re.fullmatch(rf"{PREFIX}(\d+)_(main\.)?(.*)", name, re.DOTALL) for name in tables(session))
    found = [Kept(int(name[1]), "main" if name[2] else "store", name[3]) for name in names if name]
    return sorted(found, key=lambda kept: -kept.import_id)


def set_aside(session: Session, kept: Kept, condition: str) -> int:
    """Move the rows that meet `condition` out of their table, and return their number."""
    rows = f"FROM {kept.origin} WHERE {condition}"
    if not session.rows(f"SELECT 1 {rows} LIMIT 1"):
        return 0
    session.execute(
        f"CREATE TABLE IF NOT EXISTS {kept.sql} AS FROM {kept.origin} LIMIT 0; INSERT INTO {kept.sql} BY NAME {rows}"
    )
    return int(session.value(f"DELETE {rows}"))


def ever_known(session: Session, entity: str) -> str:
    """SQL for the keys and ids of the people or items, with those whom only kept rows name."""
    if PREFIX + entity not in tables(session):
        return f"store.{entity}"
    return f"(FROM store.{entity} UNION FROM store.{PREFIX}{entity})"


def remember_ids(session: Session) -> None:
    """Note the ids that kept rows refer to. Call it before unused people and items are dropped."""
    columns = session.rows(
        f"""SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = current_database()
        AND schema_name = 'store' AND regexp_full_match(table_name, '{PREFIX}\\d+_\\w+')"""
    )
    for (noun, entity), keys in _KEYS.items():
        if used := [f"SELECT {column} FROM store.{table}" for table, column in columns if column in keys]:
            session.execute(
                f"""CREATE OR REPLACE TABLE store.{PREFIX}{entity} AS
                FROM {ever_known(session, entity)} WHERE {noun}_key IN ({" UNION ALL ".join(used)})"""
            )
        else:
            session.execute(f"DROP TABLE IF EXISTS store.{PREFIX}{entity}")


def recall_ids(session: Session) -> None:
    """Bring back the people and items that kept rows refer to."""
    for _, entity in _KEYS:
        if PREFIX + entity in tables(session):
            session.execute(f"INSERT INTO store.{entity} FROM store.{PREFIX}{entity} EXCEPT FROM store.{entity}")


def purge(session: Session) -> int:
    """Drop all that is kept, and return the number of rows. What imports replaced or skipped is then final."""
    count = sum(session.value(f"SELECT count(*) FROM {kept.sql}") for kept in kept_rows(session))
    if names := tables(session):
        session.execute(";".join(f"DROP TABLE store.{identifier(name)}" for name in names))
        session.execute("UPDATE store.imports SET first_import_id = NULL")
    return int(count)
