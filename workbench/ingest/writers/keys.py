"""Gives people and items their integer keys."""

from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Staged
from workbench.ingest.values.ids import refuse_false_ids
from workbench.store.replaced import ever_known
from workbench.store.traits import Entity
from workbench.words import counted

NOUNS = {"people": "person", "items": "item"}
_HASH = "hash"


def join_keys(job: Job, entity: Entity, **columns: str) -> str:
    """SQL that joins the staged rows to `entity`, once for each alias and its column. Their ids must have keys."""
    stored = f"{NOUNS[entity]}_id"
    # Hashes join in 60% of the time of text. Every staged id is stored, so that is exact unless two of these collide.
    is_exact = job.session.value(f"SELECT count(DISTINCT {_HASH}({stored})) = count(*) FROM store.{entity}")
    form = _HASH if is_exact else ""
    return " ".join(
        f"JOIN store.{entity} AS {alias} ON {form}({alias}.{stored}) = {form}({STAGED}.{column})"
        for alias, column in columns.items()
    )


def add_keys(job: Job, staged: Staged, entity: Entity, *columns: str, declared: str | None = None) -> None:
    """Add the ids in the staged `columns`, and in the query `declared`, that are new, and say how many were known."""
    noun, known = NOUNS[entity], ever_known(job.session, entity)
    ids = [f"SELECT {column} AS id FROM {STAGED}" for column in columns] + ([declared] if declared else [])
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE _import_keys AS SELECT id, {noun}_key AS key
        FROM (SELECT DISTINCT id FROM ({" UNION ALL ".join(ids)})) LEFT JOIN {known} ON id = {noun}_id"""
    )
    if set(columns).isdisjoint(staged.calculated):
        sources = [(column, staged.fields[column]) for column in columns]
        refuse_false_ids(job, "SELECT id FROM _import_keys", sources, are_people=entity == "people")
    # Someone whom only replaced rows name gets their key back.
    new = job.session.value(
        f"""INSERT INTO store.{entity}
        SELECT (SELECT coalesce(max({noun}_key), 0) FROM {known}) + row_number() OVER (), id
        FROM _import_keys WHERE key IS NULL
        UNION ALL SELECT key, id FROM _import_keys ANTI JOIN store.{entity} ON key = {noun}_key WHERE key IS NOT NULL"""
    )
    total = job.session.value("SELECT count(*) FROM _import_keys")
    job.note(f"{counted(total, noun, entity)}: {new:,} new, {total - new:,} known already.")
