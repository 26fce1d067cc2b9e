"""Reads the measures behind the groups that do not come from first purchases: spending, centrality and mobility."""

from datetime import date

import polars as pl

from workbench.analyses.discover.declaration import GROUPS, Options
from workbench.analyses.shared.networks import choose_network, network_names
from workbench.analyses.shared.reduced import reduced_source
from workbench.errors import DataError
from workbench.store.session import Session

_HUBS = {"degree", "collective_influence", "social_diversity"}
_MOBILITY = {"mobility_diversity", "radius_of_gyration"}


def read_measures(session: Session, options: Options, start: date, until: date) -> tuple[list[pl.DataFrame], list[str]]:
    """Frames of person_key and measures, and any notes on where hubs came from."""
    session.depend_on("calls", "edges")
    period, unwanted = [start, until], {GROUPS[group] for group in options.without}
    frames = [] if "spent" in unwanted else [_spending(session, period)]
    notes: list[str] = []
    has_calls = session.rows("SELECT 1 FROM store.calls WHERE occurred_at >= ? AND occurred_at < ? LIMIT 1", period)
    if has_calls and _MOBILITY - unwanted:
        frames.append(session.frame("FROM store.mobility_scores(?, ?)", period))
    if _HUBS - unwanted:
        names = network_names(session)
        if options.network is None and has_calls:
            ties = "WITH call_ties AS (FROM store.monthly_call_ties(?, ?))"
            frames.append(session.frame(f"{ties} FROM store.hub_scores('call_ties')", period))
        elif options.network is not None or len(names) == 1:
            frames.append(_hubs_from_edges(session, options.network))
            notes.append("Hubs come from undated ties, which flatters them if ties were made after training.")
        elif names:
            notes.append("Hubs were not tried, since there are several networks and none was named.")
        elif session.rows("SELECT 1 FROM store.calls LIMIT 1"):
            notes.append("Hubs and mobility were not tried, since no call falls in the training period.")
    return [frame.drop(unwanted, strict=False) for frame in frames], notes


def _spending(session: Session, period: list[date]) -> pl.DataFrame:
    if reduced := reduced_source(session, "transactions"):
        raise DataError(
            f"{reduced} is a reduced log, which lacks the amounts that high spenders are found by. "
            "Add --without high_spenders, or import the raw log."
        )
    return session.frame("SELECT person_key, spending AS spent FROM store.period_spending(?, ?)", period)


def _hubs_from_edges(session: Session, named: str | None) -> pl.DataFrame:
    network = choose_network(session, named)
    if named is None and (reduced := reduced_source(session, "edges")):
        raise DataError(
            f"{reduced} is a reduced log, which lacks the times and places that monthly hubs and mobility are found "
            f"by. Add --network {network} to find hubs in its undated ties, or import the raw calls."
        )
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
