"""Notices edits that another DuckDB client made to the analyst's own tables, views and macros.

Our own writes raise a revision. Another client's do not, so each run also keeps checksums of what it read.
"""

from collections.abc import Collection
from zlib import crc32

from workbench.store.lineage import own_revision
from workbench.store.objects import StoredObject, stored_objects
from workbench.store.own import rendered
from workbench.store.session import Session

_GONE = -1


def checksum(session: Session, stored: StoredObject) -> int:
    """Of an object's definition, and of a table's rows in any order."""
    if stored.kind != "table":
        return crc32(rendered(session, stored).encode())
    return int(
        session.value(
            f"""SELECT (coalesce(sum(hash(*COLUMNS(*))), 0) % (1::HUGEINT << 62))::BIGINT FROM {stored.quoted}"""
        )
    )


def runs_with_edited_inputs(session: Session) -> list[int]:
    """The fresh runs that read something whose checksum has changed."""
    inputs = session.rows(
        """SELECT run_id, name, checksum FROM store.run_inputs
        WHERE checksum IS NOT NULL AND run_id IN (SELECT run_id FROM main.runs WHERE NOT is_stale)"""
    )
    now = _checksums(session, {name for _, name, _ in inputs})
    return sorted({run_id for run_id, name, then in inputs if now[name] != then})


def record_edits(session: Session) -> None:
    """Mark those runs stale for good, by an input that no revision can equal."""
    for run_id in runs_with_edited_inputs(session):
        session.execute("INSERT INTO store.run_inputs VALUES (?, 'edited elsewhere', -1, NULL)", [run_id])


def renew_checksums(session: Session, *, only_missing: bool = False) -> None:
    """Take the analyst's objects, as they stand, for what the runs read."""
    chosen = "checksum IS NULL" if only_missing else "true"
    names = session.column(
        f"SELECT DISTINCT name FROM store.run_inputs WHERE starts_with(name, ?) AND {chosen}", [own_revision("")]
    )
    for name, value in _checksums(session, names).items():
        session.execute(f"UPDATE store.run_inputs SET checksum = ? WHERE name = ? AND {chosen}", [value, name])


def _checksums(session: Session, names: Collection[str]) -> dict[str, int]:
    known = {own_revision(each.key): each for each in stored_objects(session)} if names else {}
    return {name: checksum(session, known[name]) if name in known else _GONE for name in names}
