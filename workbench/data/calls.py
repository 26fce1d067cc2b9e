"""Who is a hub and who moves about, by person_key, from calls or from a network."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl


def has_calls(session: Session, start: date, until: date) -> bool:
    """Whether any call falls in the period."""
    session.depend_on("calls")
    sql = "SELECT 1 FROM store.calls WHERE occurred_at >= ? AND occurred_at < ? LIMIT 1"
    return bool(session.rows(sql, [start, until]))


def mobility_scores(session: Session, start: date, until: date) -> pl.DataFrame:
    """mobility_diversity and radius_of_gyration, as in the macro `call_traits`."""
    return session.frame("FROM store.mobility_scores(?, ?)", [start, until])


def hubs_by_calls(session: Session, start: date, until: date) -> pl.DataFrame:
    """degree, collective_influence and social_diversity, as in the macro `call_traits`."""
    ties = "WITH call_ties AS (FROM store.monthly_call_ties(?, ?))"
    return session.frame(f"{ties} FROM store.hub_scores('call_ties')", [start, until])


def hubs_by_ties(session: Session, network_key: int) -> pl.DataFrame:
    """The same measures on a network."""
    ties = f"FROM store.contacts WHERE network_key = {network_key:d}"
    hubs = session.frame(
        f"""WITH network_ties AS (
            SELECT 0 AS snapshot, contact_key AS person_key, person_key AS other_key, greatest(weight, 1) AS weight
            {ties}
        )
        FROM store.hub_scores('network_ties')"""
    )
    # Diversity needs weights that count interactions. With equal weights it only restates the degree.
    has_counts = session.value(f"SELECT min(weight) >= 1 AND max(weight) > min(weight) {ties}")
    return hubs if has_counts else hubs.drop("social_diversity")
