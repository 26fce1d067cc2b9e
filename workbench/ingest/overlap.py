"""Rows that the file holds already, as when monthly exports overlap."""

from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Changes
from workbench.words import counted


def settle_overlap(
    job: Job,
    table: str,
    keyed: str,
    key: list[str],
    *,
    tiebreak: str = "0",
    is_unique: bool = False,
    default: str | None = None,
) -> Changes:
    """Apply --on-overlap. `keyed` selects each staged row's rowid as `id`, with the columns of `store.<table>`.

    Rows match on `key`, one for one. Where they could pair in several ways, those equal in `tiebreak` pair first.
    """
    session = job.session
    if not session.value(f"SELECT 1 FROM store.{table} LIMIT 1"):
        return Changes()
    same = " AND ".join(f"new.{column} IS NOT DISTINCT FROM old.{column}" for column in key)
    count = session.value(f"SELECT count(*) FROM ({keyed}) AS new SEMI JOIN store.{table} AS old ON {same}")
    if not count:
        return Changes()
    choice = job.request.on_overlap or default
    staged = session.value(f"SELECT count(*) FROM {STAGED}")
    repeats = f"{counted(count, 'row')} of {staged:,} {'is' if count == 1 else 'are'} in the file already"
    if choice is None or (choice == "append" and is_unique):
        raise job.error(
            f"{repeats}. Nothing was stored. Add --on-overlap skip to keep the stored rows, or replace to take the "
            + (
                f"new ones. For another {job.kind.subject}, give --name."
                if is_unique
                else "new ones, or append to keep both."
            )
        )
    if choice == "append":
        job.note(f"{repeats}, and {'was' if count == 1 else 'were'} added again.")
        return Changes()
    old = f"FROM (SELECT rowid AS id, * FROM store.{table}) AS old SEMI JOIN ({keyed}) AS new ON {same}"
    new = f"FROM ({keyed}) AS new SEMI JOIN store.{table} AS old ON {same}"
    losers, winners = (new, old) if choice == "skip" else (old, new)
    paired = f"SELECT id FROM ({losers})" if is_unique else _paired(losers, winners, key, tiebreak)
    target = STAGED if choice == "skip" else f"store.{table}"
    gone = session.value(f"DELETE FROM {target} WHERE rowid IN ({paired})")
    if choice == "skip":
        job.note(f"Skipped {counted(gone, 'row')} that the file held already.")
        return Changes(skipped=gone)
    job.note(f"Replaced {counted(gone, 'stored row')}.")
    return Changes(replaced=gone)


def _paired(losers: str, winners: str, key: list[str], tiebreak: str) -> str:
    """As many losers for each key as there are winners: a second purchase on the same day is not a repeat."""
    columns = ", ".join(key)
    same = " AND ".join(f"loser.{column} IS NOT DISTINCT FROM winner.{column}" for column in key)
    return f"""SELECT id FROM (
            SELECT *, row_number() OVER (PARTITION BY {columns}, tie ORDER BY id) AS copy
            FROM (SELECT id, {columns}, {tiebreak} AS tie FROM ({losers}))) AS loser
        JOIN (SELECT {columns}, list({tiebreak}) AS ties FROM ({winners}) GROUP BY {columns}) AS winner ON {same}
        QUALIFY row_number() OVER (
            PARTITION BY {", ".join(f"loser.{column}" for column in key)}
            ORDER BY copy > len(list_filter(ties, lambda other: other IS NOT DISTINCT FROM tie)), tie, id
        ) <= len(ties)"""
