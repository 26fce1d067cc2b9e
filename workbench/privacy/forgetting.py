"""Erases people: from every table, result and record, and then from the file's bytes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench import progress
from workbench.errors import UsageError
from workbench.privacy.person_places import (
    KEYED,
    NAMED,
    OwnColumn,
    change_parameters,
    mentioning,
    own_columns,
    result_columns,
)
from workbench.privacy.quoted_traits import blank_quotations, runs_split_by
from workbench.querying import history
from workbench.store.database import Database
from workbench.store.lineage import own_revision
from workbench.store.objects import own_views
from workbench.store.own import source_of
from workbench.store.quoting import identifier, literal
from workbench.store.refresh import refresh
from workbench.store.rewriting import rewrite
from workbench.store.session import Session
from workbench.store.tokens import tokens_of

_IDS = "(FROM temp.forgotten_ids)"
_KEYS = "(FROM temp.forgotten_keys)"
_PUBLIC = {"people": "people", "members": "edges", "calls": "calls", "transactions": "transactions"}


@dataclass(frozen=True)
class Erasure:
    # The ids that no table held.
    unknown: list[str]
    # The rows removed, by the name that users know the table by.
    removed: dict[str, int]
    # Places that only the analyst can judge, where something that looks like one of the ids still stands.
    left: list[str]


def forget_people(database: Database, ids: Sequence[str]) -> Erasure:
    """The file is rewritten even if nobody is found, so that an erasure that was cut off can be finished."""
    if not ids or not all(each.strip() for each in ids):
        raise UsageError("Name at least one person, by an id that is not empty.")
    ids, pattern = list(dict.fromkeys(ids)), mentioning(ids)
    with database.turn() as patience:
        with progress.task("Erasing"), database.writing(patience) as session:
            erasure = _erase(session, ids, pattern)
        kept = [sql for sql in history.recall(database) if not pattern.search(sql)]
        history.clear_history(database)
        for sql in reversed(kept):
            history.remember(database, sql)
        with progress.task("Rewriting the file"):
            rewrite(database, patience)
    return erasure


def _erase(session: Session, ids: list[str], pattern: re.Pattern[str]) -> Erasure:
    session.execute("CREATE TEMP TABLE forgotten_ids AS SELECT unnest(?::VARCHAR[]) AS id", [ids])
    session.execute(
        f"CREATE TEMP TABLE forgotten_keys AS SELECT person_key FROM store.people WHERE person_id IN {_IDS}"
    )
    columns = own_columns(session)
    found: set[str] = set()
    removed: dict[str, int] = {}

    def delete(label: str, table: str, id_sql: str, condition: str = "true") -> int:
        gone = session.column(f"DELETE FROM {table} WHERE {id_sql} IN {_IDS} AND {condition} RETURNING {id_sql}")
        found.update(gone)
        removed[label] = removed.get(label, 0) + len(gone)
        return len(gone)

    changed = [table for table, column in NAMED.items() if delete(table, f"store.{table}", column)]
    networks = session.column(f"SELECT DISTINCT network_key FROM store.members WHERE person_key IN {_KEYS}")
    _erase_quotations(session, ids, columns)
    session.execute(f"DELETE FROM store.trait_values WHERE entity = 'people' AND key IN {_KEYS}")
    for table, keys in KEYED.items():
        count = session.value(f"DELETE FROM store.{table} WHERE {' OR '.join(f'{key} IN {_KEYS}' for key in keys)}")
        if count and table in _PUBLIC:
            changed.append(_PUBLIC[table])
        if table in ("edges", "calls", "transactions"):
            removed[table] = count
    for table, column in result_columns():
        delete("results", table, column)
    for each in (column for column in columns if column.holds_people):
        owner = each.label.removesuffix(f".{each.name}")
        if each.table is None:
            if delete(
                each.label, "store.trait_values", "value", f"(entity, trait) = ('{owner}', {literal(each.name)})"
            ):
                changed.append(owner)
        elif delete(owner, each.table, f"{identifier(each.name)}::VARCHAR"):
            session.bump(own_revision(owner.lower()))
    change_parameters(session, lambda parameter, value: None if parameter.names_people and value in ids else value)
    removed["rejected_rows"] = _erase_records(session, pattern)
    if changed:
        refresh(session, set(changed), networks)
    left = [each.label for each in columns if each.may_hold_people and _holds_any(session, each.values, pattern)]
    split = runs_split_by(session, [each for each in columns if each.holds_people and removed.get(each.label)])
    left += [f"run {run.run_id}" for run in split]
    unknown = [each for each in ids if each not in found]
    return Erasure(
        unknown, {name: count for name, count in removed.items() if count}, left + _texts_left(session, ids, pattern)
    )


def _erase_quotations(session: Session, ids: list[str], columns: list[OwnColumn]) -> None:
    """Their ids, and the traits that nobody else has. A number is an id only beside a trait that holds people."""
    theirs_alone = session.column(
        f"""SELECT value FROM store.trait_values WHERE entity = 'people' AND try_cast(value AS DOUBLE) IS NULL
            AND value IN (SELECT value FROM store.trait_values WHERE entity = 'people' AND key IN {_KEYS})
        GROUP BY value HAVING bool_and(key IN {_KEYS})"""
    )
    words, any_id = mentioning([*theirs_alone, *(each for each in ids if not each.isdigit())]), mentioning(ids)
    holders = mentioning([each.name for each in columns if each.holds_people and each.trait_of == "people"])
    blank_quotations(
        session, lambda cell, row: bool(words.search(cell) or (any_id.search(cell) and holders.search(row)))
    )


def _erase_records(session: Session, pattern: re.Pattern[str]) -> int:
    """Rejected rows and import options are raw text, so any mention of an id counts."""
    # With a prefix or a map, the file's ids are not the stored ones, and no search could tell whose a row is.
    is_renamed = (
        "import_id IN (SELECT import_id FROM store.imports WHERE json_keys(options) && ['id_prefix', 'id_map', 'set'])"
    )
    rows = session.rows(f"SELECT rowid, {is_renamed}, concat_ws(' ', value, reason, content) FROM store.rejected_rows")
    doomed = [row for row, is_unclear, text in rows if is_unclear or pattern.search(text)]
    session.execute("DELETE FROM store.rejected_rows WHERE rowid IN (SELECT unnest(?::BIGINT[]))", [doomed])
    for import_id, options in session.rows("SELECT import_id, options::VARCHAR FROM store.imports"):
        if pattern.search(options or ""):
            session.execute("UPDATE store.imports SET options = NULL WHERE import_id = ?", [import_id])
    return len(doomed)


def _holds_any(session: Session, values: str, pattern: re.Pattern[str]) -> bool:
    """An id inside longer text counts too, unless it is a mere number."""
    near = session.column(
        f"""SELECT DISTINCT value FROM ({values}) WHERE EXISTS (FROM {_IDS}
        WHERE value = id OR (try_cast(id AS DOUBLE) IS NULL AND contains(value, id)))"""
    )
    return any(map(pattern.search, near))


def _texts_left(session: Session, ids: list[str], pattern: re.Pattern[str]) -> list[str]:
    wanted, is_wordy = {each.lower() for each in ids}, not any(each.isdigit() for each in ids)
    left = []
    for each in own_views(session):
        source = source_of(session, each)
        quoted = {token.name for token in tokens_of(source) if token.text.startswith("'")}
        if quoted & wanted or (is_wordy and pattern.search(source)):
            left.append(f"the {each.kind} {each.full_name}")
    names = session.rows(
        """SELECT 'the label of run ' || run_id, label FROM store.runs
        UNION ALL SELECT 'the name of import ' || import_id, concat_ws(' ', name, source, path) FROM store.imports"""
    )
    return left + [place for place, text in names if is_wordy and pattern.search(text or "")]
