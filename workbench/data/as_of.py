"""The file as it stood on an earlier day."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from workbench.store import replaced
from workbench.store.connection import CATALOG
from workbench.store.quoting import identifier
from workbench.store.refresh import contacts_from_edges
from workbench.store.session import Session

# The real file's name meanwhile.
_WHOLE = "whole_file"
_IS_PAST = "occurred_at < $day"
_IS_FORMED = "coalesce(formed_at < $day, true)"
_PERIOD_IS_OVER = "CASE frequency WHEN 'event' THEN {0} < $day ELSE {0} + period_length(frequency) <= $day END"
_KNOWN_PEOPLE = f"""(
    SELECT person_key FROM $file.listed_people UNION ALL SELECT person_key FROM store.members
    UNION ALL SELECT person_key FROM $file.transactions WHERE {_IS_PAST}
    UNION ALL SELECT unnest([caller_key, callee_key]) FROM $file.calls WHERE {_IS_PAST})"""
_KNOWN_ITEMS = f"""(
    SELECT item_key FROM $file.listed_items UNION ALL SELECT item_key FROM $file.transactions WHERE {_IS_PAST})"""
_IS_PAST_RUN = "run_id IN (SELECT run_id FROM $file.run_lineage WHERE coalesce(cut_off <= $day, true))"

# The rows of each table in `store` that were known by then. A table that is not here has no dates.
_KNOWN = {
    "transactions": _IS_PAST,
    "calls": _IS_PAST,
    "edges": _IS_FORMED,
    "assignments": "coalesce(starts_at <= $day, true)",
    "adoptions": "adopted_at < $day",
    "daily_transactions": "day < $day",
    "item_categories": "first_at < $day",
    "query_logs": _PERIOD_IS_OVER.format("occurred_at"),
    "outcomes": f"coalesce(known_at <= $day, {_PERIOD_IS_OVER.format('period')})",
    "people": f"person_key IN {_KNOWN_PEOPLE}",
    "items": f"item_key IN {_KNOWN_ITEMS}",
    "imports": "imported_at < $day",
    **dict.fromkeys(("runs", "run_inputs", "run_lineage", "findings"), _IS_PAST_RUN),
}
# A category that came with transactions is known from the first of them.
_ITEM_TRAITS = f"""SELECT * REPLACE (CASE WHEN _key IN (
        SELECT item_key FROM $file.item_categories WHERE first_at < $day
        UNION ALL SELECT key FROM $file.trait_values WHERE entity = 'items' AND trait = 'category'
    ) THEN category END AS category)
    FROM $file.items_traits WHERE _key IN {_KNOWN_ITEMS}"""


@contextmanager
def as_of(session: Session, day: date) -> Iterator[None]:
    """Hide all that is dated `day` or later, from every view and macro, built in or an analyst's.

    A catalog in memory takes the file's place. It has the same views and macros, and in place of each table a view of
    the rows known by then. Results count as known once the data that they were made from is. Traits, ties without a
    `formed_at` and the analyst's own tables have no dates, and are left whole.
    """
    growing = session.column(f"SELECT DISTINCT network_key FROM store.edges WHERE formed_at >= DATE '{day}'")
    session.execute(
        f"""ALTER DATABASE {CATALOG} SET ALIAS TO {_WHOLE}; ATTACH ':memory:' AS {CATALOG};
        COPY FROM DATABASE {_WHOLE} TO {CATALOG} (SCHEMA); USE {CATALOG}"""
    )
    # The newest first, since a table cannot be dropped while another refers to it.
    tables = session.rows(
        "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = ? ORDER BY table_oid DESC", [CATALOG]
    )
    session.execute(";".join(_stand_in(schema, table, day) for schema, table in tables))
    if growing:
        _cut_networks(session, growing)
    # An error ends the visit, so there is then nothing to restore.
    yield
    session.execute(f"USE {_WHOLE}; DETACH {CATALOG}; ALTER DATABASE {_WHOLE} SET ALIAS TO {CATALOG}; USE {CATALOG}")


def _cut_networks(session: Session, keys: list[int]) -> None:
    """Make the ties and members of networks that grew later from their earlier edges, so that no weight leaks."""
    is_whole = f"network_key NOT IN ({', '.join(map(str, keys))})"
    ends = (
        "SELECT network_key, unnest([source_key, target_key]) AS person_key FROM {}.store.edges WHERE NOT " + is_whole
    )
    later_people = f"{ends.format(_WHOLE)} EXCEPT {ends.format(CATALOG)}"
    ties = " UNION ALL ".join(f"({contacts_from_edges(session, key)})" for key in keys)
    session.execute(
        f"""CREATE TABLE store.earlier_contacts AS {ties};
        CREATE TABLE store.later_members AS {later_people};
        CREATE OR REPLACE VIEW store.contacts AS
            FROM {_WHOLE}.store.contacts WHERE {is_whole} UNION ALL FROM store.earlier_contacts;
        CREATE OR REPLACE VIEW store.members AS
            FROM {_WHOLE}.store.members ANTI JOIN store.later_members USING (network_key, person_key);
        CREATE OR REPLACE VIEW store.centralities AS FROM {_WHOLE}.store.centralities WHERE {is_whole}"""
    )


def _stand_in(schema: str, table: str, day: date) -> str:
    name = f"{identifier(schema)}.{identifier(table)}"

    def filled(sql: str) -> str:
        return sql.replace("$file", f"{_WHOLE}.store").replace("$day", f"DATE '{day}'")

    condition = {"store": _KNOWN.get(table), "results": _IS_PAST_RUN}.get(schema) or "true"
    if schema == "store" and table.startswith(replaced.PREFIX):
        condition = "false"
    rows = f"FROM {_WHOLE}.{name} WHERE {filled(condition)}"
    if (schema, table) == ("store", "items_traits"):
        rows = filled(_ITEM_TRAITS)
    return f"DROP TABLE {CATALOG}.{name}; CREATE VIEW {CATALOG}.{name} AS {rows}"
