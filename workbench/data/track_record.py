"""Reads the view `track_record`, and puts a run's record in a sentence."""

from workbench import words
from workbench.store.session import Session

# The analyses that make promises, with the table that shows that they have.
_PROMISED_IN = {
    "target": "target_promises",
    "discover": "discover_promises",
    "seed": "seed_promises",
    "forecast": "forecast_next",
}
_UNITS = {"target": "adopters", "discover": "successes", "seed": "new adopters"}


def has_promises(session: Session, analysis: str | None = None) -> bool:
    """Whether this analysis, or any, has made one. The view takes a while, which a file without any can be spared."""
    tables = [table for name, table in _PROMISED_IN.items() if analysis in (None, name)]
    return any(session.rows(f"SELECT 1 FROM results.{table} LIMIT 1") for table in tables)


def records(session: Session, command: str) -> dict[str | None, str]:
    """How a command has done: under None its newest scored list, or under each series its forecasts."""
    if not has_promises(session, command.split()[0]):
        return {}
    return _newest_list(session, command) if command in _UNITS else _forecasts(session, command)


def all_records(session: Session) -> list[str]:
    """The sentences of every command that has a scored promise."""
    commands = session.column("SELECT DISTINCT command FROM track_record WHERE status = 'scored' ORDER BY ALL")
    return [record for command in commands for record in records(session, command).values()]


def _newest_list(session: Session, command: str) -> dict[str | None, str]:
    rows = session.rows(
        """SELECT run_id, min(starts_on), max(due_on), sum(listed), sum(promised), sum(delivered), sum(rival_result),
            if(count(DISTINCT rival) = 1, min(rival), 'the best plain sorts')
        FROM track_record WHERE command = ? AND status = 'scored' GROUP BY run_id ORDER BY run_id DESC LIMIT 1""",
        [command],
    )
    if not rows:
        return {}
    run_id, starts_on, due_on, listed, promised, delivered, rival_result, rival = rows[0]
    against = "" if rival_result is None else f", against {rival_result:,.0f} for {rival}"
    promise = f"{words.amount(promised)} {_UNITS[command]} from its list of {listed:,}"
    return {
        None: f"Run {run_id} of {command}, for {starts_on} until {due_on}, promised {promise} "
        f"and delivered {delivered:,.0f}{against}."
    }


def _forecasts(session: Session, command: str) -> dict[str | None, str]:
    # A run that was repeated before the outcome arrived counts once.
    rows = session.rows(
        """SELECT subject, count(*), avg(abs(promised - delivered)),
            if(count(rival_result) = count(*), avg(abs(rival_result - delivered)), NULL),
            count(lower), count_if(delivered BETWEEN lower AND upper)
        FROM (
            FROM track_record WHERE command = ?
            QUALIFY run_id = max(run_id) OVER (PARTITION BY subject, list, starts_on)
        )
        GROUP BY subject ORDER BY subject""",
        [command],
    )
    found: dict[str | None, str] = {}
    for series, count, error, rival_error, ranges, held in rows:
        against = "" if rival_error is None else f", against {words.amount(rival_error)} for the rival"
        covered = f", and {held:,} of {words.counted(ranges, 'interval')} held the outcome" if ranges else ""
        found[series] = (
            f"{words.counted(count, 'earlier forecast')} of {series} missed by {words.amount(error)} on average"
            f"{against}{covered}."
        )
    return found
