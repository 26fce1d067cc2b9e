"""Replaces every person id by a random one. The pairing is kept nowhere."""

import secrets

from workbench.analyses.registry import result_tables
from workbench.privacy.person_places import (
    EVERY_ID,
    KEYED,
    NAMED,
    OwnColumn,
    change_parameters,
    mentioning,
    own_columns,
    result_columns,
)
from workbench.privacy.quoted_traits import blank_quotations, people_quoted, runs_split_by
from workbench.store.objects import own_views
from workbench.store.own import drop_own, source_of
from workbench.store.quoting import identifier, literal
from workbench.store.runs import delete_run
from workbench.store.session import Session
from workbench.store.tokens import tokens_of
from workbench.store.traits import rebuild_traits

_NEW_ID = "(SELECT alias FROM temp.aliases WHERE aliases.id = {})"
_NEW_KEY = "(SELECT number FROM temp.aliases WHERE aliases.old_key = {})"


def pseudonymise(session: Session) -> list[str]:
    """Returns what had to be left out, because it could give people away."""
    columns = own_columns(session)
    holders = [column for column in columns if column.holds_people]
    sources = [
        EVERY_ID,
        *(each.values for each in holders),
        *(f"SELECT {name} FROM {table}" for table, name in result_columns()),
    ]
    session.execute(
        f"""CREATE TEMP TABLE aliases AS
        SELECT id, person_key AS old_key, (row_number() OVER (ORDER BY sha256(? || id)))::INTEGER AS number,
            'person_' || number AS alias
        FROM (SELECT DISTINCT id FROM ({" UNION ".join(sources)}) WHERE id IS NOT NULL)
        LEFT JOIN store.people ON person_id = id""",
        [secrets.token_hex(32)],
    )
    people_tables = {each.table for each in holders} | {None}
    telling = [
        each for each in columns if not each.holds_people and _is_telling(session, each, each.table in people_tables)
    ]
    left_out = [f"the values of {each.label}" for each in telling] + _drop_naming_views(session)
    left_out += _drop_quotations(session, [*holders, *telling])
    # Keys and the order of rows follow the old ids, so both are shuffled too.
    for table in {*KEYED, *NAMED}:
        changes = {key: _NEW_KEY.format(f"old.{key}") for key in KEYED.get(table, ())}
        if table in NAMED:
            changes[NAMED[table]] = _NEW_ID.format(f"old.{NAMED[table]}")
        _refill(session, f"store.{table}", changes)
    for table, name in result_columns():
        session.execute(f"UPDATE {table} AS old SET {name} = {_NEW_ID.format(f'old.{name}')}")
    _replace_traits(session, holders, telling)
    for own in {each.table for each in (*holders, *telling) if each.table}:
        _replace_own_table(session, own, holders, telling)
    change_parameters(
        session,
        lambda parameter, value: (
            session.value(f"SELECT {_NEW_ID.format('?')}", [value]) if parameter.names_people else value
        ),
    )
    session.execute("UPDATE store.imports SET options = NULL, content_hash = NULL")
    return left_out


def _is_telling(session: Session, column: OwnColumn, describes_people: bool) -> bool:
    """Whether it holds some ids, or text that is nearly unique to each person, as names and addresses are."""
    if not column.may_hold_people:
        return False
    words = "string_split_regex(value, '[\\s,;:()\\[\\]{}\"'']+')" if column.is_text else "[]"
    [(has_ids, is_unique)] = session.rows(
        f"""SELECT bool_or(value IN (SELECT id FROM temp.aliases)),
            count(DISTINCT value) > greatest(0.5 * count(value), 2)
        FROM ({column.values})"""
    )
    has_ids_within = session.rows(
        f"""FROM (SELECT DISTINCT trim(unnest({words})::VARCHAR, '.') AS word FROM ({column.values}))
        SEMI JOIN temp.aliases ON word = id WHERE try_cast(word AS DOUBLE) IS NULL LIMIT 1"""
    )
    return bool(has_ids or has_ids_within or (is_unique and describes_people and column.trait_of != "items"))


def _drop_quotations(session: Session, hidden: list[OwnColumn]) -> list[str]:
    """Before the ids change. `hidden` are the columns whose values will be replaced or emptied."""
    traits = mentioning([each.name for each in hidden if each.trait_of == "people"])
    split = runs_split_by(session, hidden)
    for run in split:
        delete_run(session, run)
    # An analyst's own features can hold ids too.
    ids = mentioning([person for result in result_tables() for person in people_quoted(session, result)])
    blanked = blank_quotations(session, lambda cell, row: bool(traits.search(row) or ids.search(cell)))
    return [
        *(f"run {run.run_id}, which is split by {run.parameters['by']}" for run in split),
        *(f"the values of {column} that repeat such traits" for column in blanked),
    ]


def _refill(session: Session, table: str, changes: dict[str, str]) -> None:
    replaced = ", ".join(f"{sql} AS {name}" for name, sql in changes.items())
    session.execute(
        f"""CREATE TEMP TABLE refilled AS SELECT * REPLACE ({replaced}), rowid AS place FROM {table} AS old;
        TRUNCATE {table};
        INSERT INTO {table} SELECT * EXCLUDE (place) FROM refilled ORDER BY {", ".join(changes)}, place;
        DROP TABLE refilled"""
    )


def _replace_traits(session: Session, holders: list[OwnColumn], telling: list[OwnColumn]) -> None:
    for each in (column for column in (*holders, *telling) if column.table is None):
        where = f"WHERE entity = '{each.trait_of}' AND trait = {literal(each.name)}"
        new = _NEW_ID.format("old.value") if each.holds_people else "NULL"
        session.execute(f"UPDATE store.trait_values AS old SET value = {new} {where}")
        if each.holds_people:
            session.execute(f"UPDATE store.traits SET type = 'VARCHAR' {where}")
    key = f"CASE WHEN entity = 'people' THEN {_NEW_KEY.format('old.key')} ELSE key END"
    _refill(session, "store.trait_values", {"key": key})
    rebuild_traits(session, "people")
    rebuild_traits(session, "items")


def _replace_own_table(session: Session, table: str, holders: list[OwnColumn], telling: list[OwnColumn]) -> None:
    ids = [identifier(each.name) for each in holders if each.table == table]
    changes = [f"{_NEW_ID.format(f'old.{name}::VARCHAR')} AS {name}" for name in ids]
    changes += [
        f"CASE WHEN false THEN {identifier(each.name)} END AS {identifier(each.name)}"
        for each in telling
        if each.table == table
    ]
    order = f"ORDER BY {', '.join(ids)}" if ids else ""
    session.execute(
        f"CREATE OR REPLACE TABLE {table} AS FROM (SELECT * REPLACE ({', '.join(changes)}) FROM {table} AS old) {order}"
    )


def _drop_naming_views(session: Session) -> list[str]:
    dropped = []
    for each in own_views(session):
        source = source_of(session, each)
        quoted = [token.text[1:-1].replace("''", "'") for token in tokens_of(source) if token.text.startswith("'")]
        words = [word.strip(".,;:()'\"") for word in f"{source} {each.comment}".split()]
        suspects = quoted + [word for word in words if not word.isdigit()]
        if session.rows("FROM temp.aliases WHERE id IN (SELECT unnest(?::VARCHAR[])) LIMIT 1", [suspects]):
            drop_own(session, each)
            dropped.append(f"the {each.kind} {each.full_name}, whose SQL names a person")
    return dropped
