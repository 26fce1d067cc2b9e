"""Tells from DuckDB's plan whether a query, on one thread, gives its rows in the same order every time."""

import json
from typing import Any

from workbench.store.session import Session

# A join to one of these finds one row at most, so on one thread it keeps the order of its other side.
_LOOKUPS = ("workbench.store.people", "workbench.store.items", "workbench.store.networks")


def keeps_order(session: Session, sql: str) -> bool:
    """True only for scans, filters, projections and joins that look up one row."""
    [plan] = json.loads(session.rows(f"EXPLAIN (FORMAT json) {sql}")[0][1])
    return _streams(plan)


def _streams(step: dict[str, Any]) -> bool:
    if step["name"] == "HASH_JOIN":
        probe, build = step["children"]
        details = step["extra_info"]
        is_lookup = build["extra_info"].get("Table") in _LOOKUPS and "_key" in str(details["Conditions"])
        return details["Join Type"] == "INNER" and is_lookup and _streams(probe)
    return step["name"] in ("SEQ_SCAN", "PROJECTION", "FILTER") and all(map(_streams, step["children"]))
