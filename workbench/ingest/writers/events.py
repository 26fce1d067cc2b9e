"""Transactions and calls."""

from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.writers.keys import add_keys, join_keys
from workbench.words import counted


def write_transactions(job: Job, staged: Staged) -> Changes:
    """Store the transactions, and any categories that came with them."""
    add_keys(job, staged, "people", "person_id")
    add_keys(job, staged, "items", "item_id")
    keyed = f"""SELECT person_key, item_key, occurred_at, amount,
            coalesce(amount < 0 OR quantity <= 0 OR is_return, false) AS is_return
        FROM {STAGED} {join_keys(job, "people", people="person_id")} {join_keys(job, "items", items="item_id")}"""
    job.session.execute(f"INSERT INTO store.transactions SELECT {job.import_id}, * FROM ({keyed})")
    if returns := job.session.value(f"SELECT count(*) FROM {STAGED} WHERE amount < 0 OR quantity <= 0 OR is_return"):
        rows = counted(returns, "return or zero quantity", "returns or zero quantities")
        job.note(f"{rows}: stored, but never counted as an adoption.")
    _note_span(job)
    if "category" in staged.fields:
        _write_categories(job)
    return Changes()


def _write_categories(job: Job) -> None:
    job.session.execute(
        f"""INSERT INTO store.item_categories SELECT {job.import_id}, item_key, category, first_at
        FROM (SELECT item_id, category, min(occurred_at) AS first_at
            FROM {STAGED} WHERE category IS NOT NULL GROUP BY ALL)
        JOIN store.items USING (item_id)"""
    )
    conflicts = job.session.value(
        f"""SELECT count(*) FROM (SELECT item_key FROM store.item_categories GROUP BY item_key
        HAVING min(category) <> max(category) AND max(import_id) = {job.import_id})"""
    )
    if conflicts:
        job.note(f"{counted(conflicts, 'item')} with more than one category: the earliest counts.")


def write_calls(job: Job, staged: Staged) -> Changes:
    """Store the calls."""
    add_keys(job, staged, "people", "caller_id", "callee_id")
    keyed = f"""SELECT callers.person_key AS caller_key, callees.person_key AS callee_key,
            occurred_at, antenna_id, latitude, longitude, callee_antenna_id, callee_latitude, callee_longitude
        FROM {STAGED} {join_keys(job, "people", callers="caller_id", callees="callee_id")}"""
    job.session.execute(f"INSERT INTO store.calls SELECT {job.import_id}, * FROM ({keyed})")
    _note_span(job)
    return Changes()


def _note_span(job: Job) -> None:
    [(first, last)] = job.session.rows(f"SELECT min(occurred_at)::DATE, max(occurred_at)::DATE FROM {STAGED}")
    if first:
        job.note(f"From {first} to {last}.")
