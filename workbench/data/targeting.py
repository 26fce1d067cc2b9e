"""Who could be targeted at a cut-off, and what their own history says of them, by person_key."""

from datetime import date

import polars as pl

from workbench import words
from workbench.data.people import read_people_view
from workbench.data.transactions import Outcome
from workbench.errors import DataError
from workbench.store.session import Session

# The ways of being known, as the macro `ways_known` numbers them. Only the first has a date.
DATED, LISTED, MEMBER = 0, 1, 2


def ways_known(session: Session, before: date, network_key: int | None) -> pl.DataFrame:
    """person_key and way, for those known before a day. Someone who is known in several ways has several rows."""
    return session.frame(f"FROM store.ways_known('{before}', {network_key or 'NULL'})")


def later_buyers(session: Session, start: date, end: date, network_key: int | None) -> dict[int, tuple[int, int, int]]:
    """By the firmest way in which they were known at `start`: the people, and those who bought by `end`, and ever."""
    rows = session.rows(
        f"""WITH known AS (
            SELECT person_key, min(way) AS way FROM store.ways_known('{start}', {network_key or "NULL"}) GROUP BY ALL
        ),
        bought AS (
            SELECT person_key, min(occurred_at) AS next_at FROM store.transactions
            WHERE occurred_at >= DATE '{start}' AND NOT is_return GROUP BY ALL
        )
        SELECT way, count(*), count(CASE WHEN next_at < DATE '{end}' THEN 1 END), count(next_at)
        FROM known LEFT JOIN bought USING (person_key) GROUP BY way"""
    )
    return {way: (people, soon, ever) for way, people, soon, ever in rows}


def require_population(session: Session, view: str) -> None:
    """Refuse a view for --population that names people whom the file does not know."""
    if unknown := read_people_view(session, "--population", view)["person_key"].null_count():
        raise DataError(
            f"--population {view} names {words.people(unknown)} whom the file does not know. "
            "Add them with `workbench import people`, or join the view to `people`."
        )


def read_population(session: Session, view: str, day: date) -> pl.DataFrame:
    """As `ways_known`, for those whom an analyst's view gives as of a day, and whom the file knew by then."""
    keys = read_people_view(session, "--population", view, day)
    return keys.select(pl.col("person_key").drop_nulls()).with_columns(way=pl.lit(DATED, pl.UInt8))


def purchase_history(session: Session, outcome: Outcome, start: date, end: date) -> pl.DataFrame:
    """person_key, and the columns of `target_features` that sum up the whole log before `end`."""
    return session.frame(f"FROM store.purchase_history({outcome.during(start, end)})")


def item_affinity(session: Session, outcome: Outcome, until: date) -> pl.DataFrame:
    """person_key, other_items and affinity."""
    return session.frame(f"FROM store.item_affinity('{until}', {outcome.arguments})")


def has_undated_ties(session: Session, network_key: int) -> bool:
    """Whether any of a network's edges lacks a `formed_at`."""
    undated = f"FROM store.edges WHERE network_key = {network_key:d} AND formed_at IS NULL"
    return bool(session.rows(f"SELECT 1 {undated} LIMIT 1"))


def own_scores(session: Session, run_id: int) -> pl.DataFrame:
    """The person_key and score of a `target` run's list, from its model without the network. Null in 0.1.0's runs."""
    return session.frame(
        f"""SELECT person_key, own_score AS score FROM results.target_people JOIN store.people USING (person_id)
        WHERE run_id = {run_id:d}"""
    )


def selling_days(session: Session, outcome: Outcome, start: date, end: date) -> tuple[date, date] | None:
    """The first and the last day in a period on which anyone adopted, if anyone did."""
    [(first, last)] = session.rows(
        f"""SELECT min(occurred_at)::DATE, max(occurred_at)::DATE FROM store.transactions
        SEMI JOIN store.chosen_items({outcome.arguments}) USING (item_key)
        WHERE occurred_at >= DATE '{start}' AND occurred_at < DATE '{end}' AND NOT is_return"""
    )
    return first and (first, last)
