"""Rebuilds the ready-made tables after an import, an undo or an erasure."""

from collections.abc import Collection

from workbench.store.session import Session
from workbench.store.traits import rebuild_traits

_NAMED_BY = {"people": ("people", "edges", "calls", "transactions"), "items": ("items", "transactions")}
_REFERENCES = {
    ("person", "people"): (
        ("listed_people", "person_key"),
        ("members", "person_key"),
        ("calls", "caller_key"),
        ("calls", "callee_key"),
        ("transactions", "person_key"),
    ),
    ("item", "items"): (("listed_items", "item_key"), ("transactions", "item_key")),
    ("network", "networks"): (("members", "network_key"),),
}


def refresh(session: Session, tables: Collection[str], network_keys: Collection[int] = ()) -> None:
    """Bring everything up to date with changes to these public `tables`, and bump their revisions."""
    for network_key in network_keys:
        _rebuild_contacts(session, network_key)
    if "transactions" in tables:
        _rebuild_adoptions(session)
    if "people" in tables:
        rebuild_traits(session, "people")
    if "items" in tables or "transactions" in tables:
        rebuild_traits(session, "items")
    if "choices" in tables:
        _revise_studies(session)
    changed = {*tables, "data"}
    for entity, sources in _NAMED_BY.items():
        if not changed.isdisjoint(sources) and _has_changed(session, entity):
            changed.add(entity)
    for name in sorted(changed):
        session.bump(name)


def study_revision(study: str) -> str:
    """Moves when this study's answers change, and not when another's do."""
    return f"choices of {study}"


def _revise_studies(session: Session) -> None:
    # Rows are only removed, or added by a newer import, so the newest import and the count identify them.
    prefix = study_revision("")
    session.execute("DELETE FROM store.counters WHERE starts_with(name, ?)", [prefix])
    session.execute(
        """INSERT INTO store.counters
        SELECT ? || study, (max(import_id)::BIGINT << 32) + count(*) FROM store.choices GROUP BY study""",
        [prefix],
    )


def drop_unused(session: Session) -> dict[tuple[str, str], int]:
    """Remove what no import refers to any more. Returns how many went, by their singular and plural noun."""
    return {
        (noun, table): session.value(
            f"""DELETE FROM store.{table} WHERE {noun}_key NOT IN
            ({" UNION ".join(f"SELECT DISTINCT {column} FROM store.{source}" for source, column in references)})"""
        )
        for (noun, table), references in _REFERENCES.items()
    }


def _has_changed(session: Session, entity: str) -> bool:
    """Whether the view's rows differ from those at the last look. New edges, say, may or may not bring new people."""
    counter = f"{entity} checksum"
    checksum = session.value(f"SELECT (coalesce(bit_xor(hash(*COLUMNS(*))), 0) >> 1)::BIGINT FROM main.{entity}")
    if checksum == session.counter(counter):
        return False
    session.execute(f"DELETE FROM store.counters WHERE name = '{counter}'")
    session.execute("INSERT INTO store.counters VALUES (?, ?)", [counter, checksum])
    return True


def _rebuild_contacts(session: Session, network_key: int) -> None:
    where = f"WHERE network_key = {network_key:d}"
    session.execute(f"DELETE FROM store.contacts {where}; DELETE FROM store.centralities {where}")
    # In order of person, which halves the work of counting each one's contacts.
    session.execute(f"INSERT INTO store.contacts {contacts_from_edges(session, network_key)} ORDER BY 2")


def contacts_from_edges(session: Session, network_key: int) -> str:
    """The query for a network's rows of `store.contacts`."""
    where = f"WHERE network_key = {network_key:d}"
    [(has_weights, has_dates)] = session.rows(f"SELECT count(weight), count(formed_at) FROM store.edges {where}")
    # A tie is as old as its oldest edge, and an edge without a date was always there.
    earliest = "if(count(formed_at) = count(*), min(formed_at), NULL)" if has_dates else "NULL::TIMESTAMP"
    ties = f"FROM store.edges {where} AND source_key <> target_key"
    if has_weights:
        ties = f"""SELECT source_key, target_key, sum(weight) AS weight, {earliest} AS formed_at {ties}
            GROUP BY source_key, target_key"""
    if session.value(f"SELECT is_directed FROM store.networks {where}"):
        ends, both_ways = "source_key AS one, target_key AS other", ""
    else:
        ends = "least(source_key, target_key) AS one, greatest(source_key, target_key) AS other"
        both_ways = f"UNION ALL SELECT {network_key:d}, other, one, weight, formed_at FROM pairs"
    return f"""WITH pairs AS (
            SELECT {ends}, coalesce(max(weight), 1) AS weight, {earliest} AS formed_at FROM ({ties})
            GROUP BY one, other)
        SELECT {network_key:d}, one, other, weight, formed_at FROM pairs {both_ways}"""


def _rebuild_adoptions(session: Session) -> None:
    # In order of item and time, which makes finding each item's earliest customers cheap.
    session.execute(
        """TRUNCATE store.adoptions;
        INSERT INTO store.adoptions
        SELECT person_key, item_key, min(occurred_at) FROM store.transactions WHERE NOT is_return
        GROUP BY ALL ORDER BY 2, 3;
        TRUNCATE store.daily_transactions;
        INSERT INTO store.daily_transactions
        SELECT occurred_at::DATE, count(*) FROM store.transactions WHERE NOT is_return GROUP BY ALL"""
    )
