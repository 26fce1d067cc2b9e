"""People and items with their traits, and tables of anything else."""

from workbench.ingest import rejects
from workbench.ingest.history import add_to_own_table, is_imported_table
from workbench.ingest.job import STAGED, Job, some
from workbench.ingest.matching import distinct_names
from workbench.ingest.steps import Changes, Column, Staged
from workbench.ingest.table_keys import check_key
from workbench.ingest.values.missing_codes import settle_trait_codes
from workbench.ingest.writers.keys import NOUNS, add_keys
from workbench.store.quoting import identifier, literal
from workbench.store.traits import Entity, trait_types
from workbench.words import counted


def check_repeats(job: Job, key: list[str], values: list[str], noun: str) -> None:
    """Drop rows that repeat another exactly. Rows that share a `key` but differ in `values` are bad."""
    keys, content = ", ".join(key), f"({', '.join([*values, '0', '0'])})"
    if not job.session.value(f"SELECT 1 FROM {STAGED} GROUP BY {keys} HAVING count(*) > 1 LIMIT 1"):
        return
    window = f"OVER (PARTITION BY {keys} ORDER BY _row)"
    differs = f"{content} IS DISTINCT FROM first({content}) {window}"
    rejects.reject(
        job, differs, literal(f"repeats an earlier {noun} with other values"), value=f"concat_ws(', ', {keys})"
    )
    copies = f"SELECT rowid FROM {STAGED} QUALIFY row_number() {window} > 1"
    if count := job.session.value(f"DELETE FROM {STAGED} WHERE rowid IN ({copies})"):
        job.note(f"Left out {counted(count, 'row')}: the same as an earlier one.")


def check_people(job: Job, staged: Staged) -> None:
    """A person has one row."""
    settle_trait_codes(job, staged)
    check_repeats(job, ["person_id"], staged.others, "person")


def check_items(job: Job, staged: Staged) -> None:
    """An item has one row."""
    settle_trait_codes(job, staged)
    check_repeats(job, ["item_id"], ["category", "released_on", *staged.others], "item")


def write_people(job: Job, staged: Staged) -> Changes:
    """Store the people, with their other columns as traits."""
    _write_traits(job, staged, "people", staged.columns)
    return Changes()


def write_items(job: Job, staged: Staged) -> Changes:
    """Store the items, with their category, release and other columns as traits."""
    own = [("category", "category", "VARCHAR"), ("released_on", "released_on", "DATE")]
    _write_traits(job, staged, "items", [column for column in own if column[0] in staged.fields] + staged.columns)
    return Changes()


def _write_traits(job: Job, staged: Staged, entity: Entity, columns: list[Column]) -> None:
    session, noun = job.session, NOUNS[entity]
    add_keys(job, staged, entity, f"{noun}_id")
    keyed = f"FROM {STAGED} JOIN store.{entity} USING ({noun}_id)"
    session.execute(f"INSERT INTO store.listed_{entity} SELECT {job.import_id}, {noun}_key {keyed}")
    if not columns:
        return
    # `Age` updates `age`: SQL could not tell two such columns apart.
    stored = {name.casefold(): name for name in trait_types(session, entity)}
    names = distinct_names([name for _, name, _ in columns], [f"{noun}_id", "_key"])
    names = [stored.get(name.casefold(), name) for name in names]
    traits, types = (", ".join(map(literal, each)) for each in (names, [type_ for _, _, type_ in columns]))
    values = ", ".join(f"{sql}::VARCHAR" for sql, _, _ in columns)
    session.execute(
        f"""INSERT INTO store.trait_values FROM (
            SELECT {job.import_id}, '{entity}', unnest([{traits}]), {noun}_key, unnest([{values}]) AS value {keyed})
        WHERE value IS NOT NULL;
        INSERT INTO store.traits
        SELECT {job.import_id}, '{entity}', unnest(range({len(names)})), unnest([{traits}]), unnest([{types}])"""
    )
    job.note(f"Traits: {_described(names, columns)}.")


def write_table(job: Job, staged: Staged) -> Changes:
    """Make the analyst's table, or add to it."""
    session, columns = job.session, staged.columns
    names = distinct_names([name for _, name, _ in columns], ["_import_id"])
    selected = [f"{sql}::{type_} AS {identifier(name)}" for (sql, _, type_), name in zip(columns, names, strict=True)]
    rows = f"SELECT {', '.join(selected)}, {job.import_id} AS _import_id FROM {STAGED} ORDER BY _row"
    if not is_imported_table(session, job.name) and session.value(
        """SELECT count(*) FROM information_schema.tables
        WHERE table_catalog = current_database() AND table_schema = 'main' AND lower(table_name) = lower(?)""",
        [job.name],
    ):
        raise job.error(f"the file has a view or table called {job.name} already. Give another --name.")
    add_to_own_table(session, job.name, rows)
    check_key(job)
    job.note(f"Columns: {_described(names, columns)}.")
    return Changes()


def _described(names: list[str], columns: list[Column]) -> str:
    words = {"BIGINT": "whole number", "DOUBLE": "number", "VARCHAR": "text", "BOOLEAN": "true or false"}
    return some(
        [f"{name} ({words.get(type_, type_.lower())})" for name, (_, _, type_) in zip(names, columns, strict=True)]
    )
