"""DuckDB's plan for a query."""

from workbench.browse.paging import Source
from workbench.querying.statements import checked_read, explained
from workbench.store.database import Database
from workbench.store.tokens import tokens_of


def asks_for_plan(sql: str) -> bool:
    """Whether the statement starts with EXPLAIN."""
    return [token.text for token in tokens_of(sql)[:1]] == ["explain"]


def plan_of(database: Database, source: Source) -> str:
    """The plan as DuckDB draws it, with or without EXPLAIN in the text. EXPLAIN ANALYZE runs and times it."""
    sql, prefix = source.sql, "EXPLAIN"
    tokens = tokens_of(sql)
    if asks_for_plan(sql):
        is_timed = len(tokens) > 1 and tokens[1].text in ("analyze", "analyse")
        sql, prefix = sql[tokens[is_timed].end :], "EXPLAIN" + " ANALYZE" * is_timed
    with database.read() as session, explained():
        rows = session.rows(f"{prefix} {checked_read(session, sql)}", dict(source.bindings) or None)
    return "\n".join(plan for _, plan in rows).strip("\n")
