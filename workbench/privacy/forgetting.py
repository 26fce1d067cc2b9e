"""Erases people: from every declared place, and then from the file's bytes."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

import duckdb

from workbench import progress
from workbench.errors import DataError, UsageError
from workbench.privacy.built_in_tables import Holds
from workbench.privacy.declaring import declare_places
from workbench.privacy.renaming import choose_stand_ins, renamed
from workbench.privacy.rule import without_texts
from workbench.privacy.run_texts import change_options
from workbench.privacy.traces import FORGOTTEN, Plan, Question, Search
from workbench.querying import history
from workbench.store import replaced
from workbench.store.database import Database
from workbench.store.edits import record_edits, renew_checksums
from workbench.store.erasures import Erasures
from workbench.store.lineage import own_revision
from workbench.store.own import drop_own
from workbench.store.quoting import identifier
from workbench.store.refresh import refresh
from workbench.store.rewriting import require_rewritable, rewrite
from workbench.store.roles import Role
from workbench.store.runs import delete_run, list_runs
from workbench.store.session import Session
from workbench.words import listed

# The names that `refresh` knows these tables by.
_PUBLIC = {"members": "edges", "networks": "edges", "item_categories": "items", "search_scales": "query_logs"}


@dataclass(frozen=True)
class Erasure:
    """What `forget_people` did, or would do."""

    summary: list[str]
    # Nothing is erased while there is any question, or any id that the file has never held.
    questions: list[Question]
    unknown: list[str]


class _NotErasedError(Exception):
    """Ends the transaction without storing it."""


def forget_people(
    database: Database,
    ids: Sequence[str],
    roles: Mapping[str, Role] | None = None,
    *,
    erase: Collection[str] = (),
    leave: Collection[str] = (),
    dry_run: bool = False,
) -> Erasure:
    """Erase these people, or change nothing. `roles` are remembered, while `erase` and `leave` hold for this once.

    The file is rewritten even if they were erased before, so that an erasure that was cut off can be finished.
    """
    if not ids or not all(each.strip() for each in ids):
        raise UsageError("Name at least one person, by an id that is not empty.")
    if twice := {place.lower() for place in erase} & {place.lower() for place in leave}:
        raise UsageError(f"{min(twice)} is given to both --erase and --leave. Choose one.")
    ids = list(dict.fromkeys(ids))
    with database.turn() as patience:
        require_rewritable(database)
        try:
            with progress.task("Erasing"), database.writing(patience) as session:
                declare_places(session, roles or {})
                search, queries = Search(session, ids, erase, leave), history.recall(database)
                if idle := sorted({place.lower() for place in (*erase, *leave)} - search.asked):
                    raise UsageError(
                        f"Nothing in {listed(idle)} needs --erase or --leave. See --dry-run for what does."
                    )
                known = {*search.plan.found, *Erasures(session).among(ids)}
                erasure = Erasure(
                    search.plan.summary, search.plan.questions, [each for each in ids if each not in known]
                )
                if dry_run or erasure.questions or erasure.unknown:
                    raise _NotErasedError
                naming = search.identifiers.among(queries)
                _carry_out(session, search)
                # Before the commit, since their details cannot be known afterwards.
                history.clear_history(database)
                for sql in reversed(queries):
                    if sql not in naming:
                        history.remember(database, sql)
        except _NotErasedError:
            return erasure
        with progress.task("Rewriting the file"):
            rewrite(database, patience)
    return erasure


def lift_erasures(database: Database, ids: Sequence[str]) -> None:
    """Let imports bring these people in again."""
    with database.write() as session:
        erasures = Erasures(session)
        if unknown := sorted(set(ids) - set(erasures.among(ids))):
            raise DataError(f"The file has no record of erasing {listed(list(map(repr, unknown)))}. Check the id.")
        erasures.lift(ids)


def _carry_out(session: Session, search: Search) -> None:
    plan = search.plan
    record_edits(session)
    replaced.purge(session)
    networks = session.column(
        f"SELECT DISTINCT network_key FROM store.members WHERE person_key IN (SELECT key FROM {FORGOTTEN})"
    )
    try:
        for column, condition in plan.cells.items():
            session.execute(column.emptying(condition))
        for statement in plan.statements:
            session.execute(statement)
        _delete_rows(session, plan, search)
        _drop(session, plan)
    except (duckdb.ConstraintException, duckdb.DependencyException, duckdb.CatalogException) as error:
        raise DataError(
            f"A constraint of your own is in the way: {str(error).splitlines()[0]} "
            "Change those rows or tables with `workbench query --write`, and run this again."
        ) from None
    _clean_runs(session, plan)
    changed = {table.name for table in search.tables if table.schema == "store" and table.quoted in plan.rows}
    changed |= {column.kind for column in (*plan.cells, *plan.columns)} | _rename(session, search)
    edited = {column.table for column in (*plan.cells, *plan.columns) if column.kind == "table"}
    edited |= {each.full_name for each in search.objects if each.quoted in plan.rows and not each.is_built_in}
    for table in sorted(edited):
        session.bump(own_revision(table.lower()))
    if changed := {_PUBLIC.get(name, name) for name in changed} - {"table"}:
        refresh(session, changed, networks)
    # The old ones sum hashes of the rows that went.
    renew_checksums(session)
    Erasures(session).add(plan.details)


def _delete_rows(session: Session, plan: Plan, search: Search) -> None:
    """DuckDB lets a row go only once the deletion of the rows that refer to it is committed, so those go first."""
    doomed = {table: f"coalesce({' OR '.join(conditions)}, false)" for table, conditions in plan.rows.items()}
    referring: dict[str, set[str]] = {table: set() for table in doomed}
    for schema, child, columns, parent, keys in session.rows(
        """SELECT schema_name, table_name, constraint_column_names, referenced_table, referenced_column_names
        FROM duckdb_constraints() WHERE database_name = current_database() AND constraint_type = 'FOREIGN KEY'"""
    ):
        quoted = {each.name.lower(): each.quoted for each in search.objects if each.schema == schema}
        one, other = quoted[child.lower()], quoted[parent.lower()]
        if other not in doomed:
            continue
        if session.rows(
            f"""FROM {one} WHERE NOT {doomed.get(one, "false")} AND ({", ".join(map(identifier, columns))}) IN
            (SELECT {", ".join(map(identifier, keys))} FROM {other} WHERE {doomed[other]}) LIMIT 1"""
        ):
            raise DataError(
                f"Rows of {child} refer to their rows in {parent} by a foreign key, so nothing was changed. Delete "
                f"those with `workbench query --write`, or declare {child}.{columns[0]} if it holds person ids."
            )
        referring[other] |= {one} & doomed.keys() - {other}
    linked = {table: children for table, children in referring.items() if children}
    first = list(TopologicalSorter(linked).static_order())
    for table in dict.fromkeys([*first, *doomed]):
        if table in linked:
            session.execute("COMMIT; BEGIN")
        session.execute(f"DELETE FROM {table} WHERE {doomed[table]}")
    session.execute(f"DELETE FROM store.trait_values WHERE entity = 'people' AND key IN (SELECT key FROM {FORGOTTEN})")


def _drop(session: Session, plan: Plan) -> None:
    for column in plan.columns:
        session.execute("DELETE FROM store.roles WHERE place = ?", [column.place.lower()])
        if column.kind == "table":
            session.execute(f"ALTER TABLE {column.quoted_table} DROP COLUMN {identifier(column.name)}")
        else:
            session.execute(column.emptying("true"))
            session.execute("DELETE FROM store.traits WHERE (entity, trait) = (?, ?)", [column.kind, column.name])
    for each in plan.objects:
        drop_own(session, each)
        session.execute("DELETE FROM store.roles WHERE starts_with(place, ?)", [f"{each.key}."])
        session.bump(own_revision(each.key))
        session.bump("views")


def _clean_runs(session: Session, plan: Plan) -> None:
    for run in plan.runs:
        delete_run(session, run)
    for run in list_runs(session):
        new = without_texts(run, plan.run_texts[run.run_id]) if run.run_id in plan.run_texts else run
        options = change_options(
            new, lambda each, text: None if each and each.names_people and text in plan.details else text
        )
        if replace(new, parameters=options) != run:
            session.execute(
                "UPDATE store.runs SET label = ?, parameters = ?, notes = ?, charts = ? WHERE run_id = ?",
                [new.label, json.dumps(options), new.notes, json.dumps(new.charts), run.run_id],
            )
            session.execute("UPDATE store.run_lineage SET warnings = ? WHERE run_id = ?", [new.warnings, run.run_id])


def _rename(session: Session, search: Search) -> set[str]:
    """Put stand-ins in the place of names, everywhere. Returns the tables that changed."""
    remaining = [each.key for each in search.objects if each not in search.plan.objects]
    choose_stand_ins(session, search.plan.names, remaining)
    changed = set()
    for table in search.tables:
        if table.schema != "store" or not (search.plan.names or table.name in ("counters", "run_inputs")):
            continue
        for column in map(identifier, table.having(Holds.NAME, Holds.GROUP)):
            is_named = f"{column} IN (SELECT _name FROM temp._privacy_stand_ins)"
            if session.value(f"UPDATE {table.quoted} SET {column} = {renamed(column)} WHERE {is_named}"):
                changed.add(table.name)
    return changed - {"counters", "run_inputs"}
