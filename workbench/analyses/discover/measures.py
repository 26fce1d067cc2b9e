"""Reads the measures behind the groups that do not come from first purchases: spending, centrality and mobility."""

from datetime import date

import polars as pl

from workbench.analyses.shared.networks import choose_network, network_names
from workbench.store.session import Session


def read_measures(session: Session, network: str | None, start: date, until: date) -> tuple[list[pl.DataFrame], str]:
    """Frames of person_key and measures, and a note on where hubs came from, if one is needed."""
    session.depend_on("calls", "edges")
    period = [start, until]
    frames = [session.frame("SELECT person_key, spending AS spent FROM store.period_spending(?, ?)", period)]
    has_calls = session.rows("SELECT 1 FROM store.calls WHERE occurred_at >= ? AND occurred_at < ? LIMIT 1", period)
    if has_calls:
        frames.append(session.frame("FROM store.mobility_scores(?, ?)", period))
    names = network_names(session)
    note = ""
    if network is None and has_calls:
        frames.append(
            session.frame(
                "WITH call_ties AS (FROM store.monthly_call_ties(?, ?)) FROM store.hub_scores('call_ties')", period
            )
        )
    elif network is not None or len(names) == 1:
        frames.append(_hubs_from_edges(session, choose_network(session, network)))
        note = "Hubs come from undated ties, which flatters them if ties were made after training."
    elif names:
        note = "Hubs were not tried, since there are several networks: choose one with --network."
    elif session.rows("SELECT 1 FROM store.calls LIMIT 1"):
        note = "Hubs and mobility were not tried, since no call falls in the training period."
    return frames, note


def _hubs_from_edges(session: Session, network: str) -> pl.DataFrame:
    key = session.value("SELECT network_key FROM store.networks WHERE network = ?", [network])
    ties = f"FROM store.contacts WHERE network_key = {key:d}"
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
