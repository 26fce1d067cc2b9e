"""Gives people and items their integer keys."""

from workbench.ingest.job import STAGED, Job
from workbench.store.traits import Entity
from workbench.words import counted

NOUNS = {"people": "person", "items": "item"}


def add_keys(job: Job, entity: Entity, *columns: str, declared: str | None = None) -> None:
    """Add the ids in the staged `columns`, and in the query `declared`, that are new, and say how many were known."""
    noun = NOUNS[entity]
    ids = [f"SELECT {column} AS id FROM {STAGED}" for column in columns] + ([declared] if declared else [])
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE _import_keys AS SELECT id, {noun}_key AS key
        FROM (SELECT DISTINCT id FROM ({" UNION ALL ".join(ids)})) LEFT JOIN store.{entity} ON id = {noun}_id;
        INSERT INTO store.{entity}
        SELECT (SELECT coalesce(max({noun}_key), 0) FROM store.{entity}) + row_number() OVER (), id
        FROM _import_keys WHERE key IS NULL"""
    )
    [(total, known)] = job.session.rows("SELECT count(*), count(key) FROM _import_keys")
    job.note(f"{counted(total, noun, entity)}: {total - known:,} new, {known:,} known already.")
