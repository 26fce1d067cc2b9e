"""The track record in a few sentences."""

from workbench.data.track_record import all_records, has_promises
from workbench.store.database import Database


def track_record_lines(database: Database) -> list[str]:
    """How each command's promises have turned out, and how many still wait for data."""
    with database.read() as session:
        if not has_promises(session):
            return []
        counts = {
            status: (runs, first)
            for status, runs, first in session.rows(
                "SELECT status, count(DISTINCT run_id), min(due_on) FROM track_record GROUP BY status"
            )
        }
        lines = all_records(session) if "scored" in counts else []
    if "waiting" in counts:
        runs, first = counts["waiting"]
        which = "1 run will be scored" if runs == 1 else f"{runs:,} runs wait to be scored. The first will be"
        lines.append(f"{which} once the transactions cover every day before {first}.")
    return lines
