"""Measures each network, and sums them up."""

from functools import partial
from typing import Any

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Result
from workbench.analyses.network.declaration import Options
from workbench.analyses.network.verdict import findings, notes, verdict
from workbench.data.centralities import Centralities, keep_all
from workbench.graph.communities import modularity, participation
from workbench.graph.measures import collective_influence

_KEPT = ("betweenness", "closeness", "pagerank", "eigenvector", "core_number", "component", "community")


def compute(networks: list[Centralities], options: Options) -> Result:
    """Measure each network, reusing what the file has kept."""
    people = pl.concat(map(_people, networks))
    summary = pl.DataFrame(list(map(_summary, networks)), infer_schema_length=None)
    degrees = people.group_by("network", "degree").len("people").sort("network", "degree")
    return Result(
        verdict(summary),
        findings(summary),
        {"summary": summary, "degrees": degrees, "people": people},
        [_degree_chart(degrees)],
        subject=networks[0].network.name if len(networks) == 1 else None,
        notes=notes(summary, people),
        keep=partial(keep_all, each_network=networks),
    )


def _people(measured: Centralities) -> pl.DataFrame:
    network = measured.network
    columns = {
        "network": network.name,
        "person_id": network.person_ids,
        "degree": network.ties.audiences.lengths,
        "collective_influence": collective_influence(network.ties),
        "bridging": participation(network.ties, measured["community"].astype(int)),
    }
    people = pl.DataFrame(columns | {name: measured[name] for name in _KEPT})
    return people.sort("degree", descending=True, maintain_order=True)


def _summary(measured: Centralities) -> dict[str, Any]:
    ties = measured.network.ties
    return {
        "network": measured.network.name,
        "people": ties.size,
        "ties": len(ties.contacts.others) // (1 if ties.is_directed else 2),
        "components": int(measured["component"].max()),
        "largest_component": int((measured["component"] == 1).sum()),
        "transitivity": float(measured["transitivity"][0]),
        "mean_degree": float(ties.audiences.lengths.mean()),
        "max_degree": int(ties.audiences.lengths.max()),
        "pivots": measured.pivots,
        "communities": int(measured["community"].max()),
        "modularity": modularity(ties, measured["community"].astype(int)),
    }


def _degree_chart(degrees: pl.DataFrame) -> Chart:
    pooled = degrees.group_by("degree").agg(pl.col("people").sum()).sort("degree")
    at_least = pooled.with_columns(share=pl.col("people").cum_sum(reverse=True) / pl.col("people").sum())
    shown = at_least.filter(pl.col("degree") > 0)
    return Chart(
        "Degree distribution",
        "line",
        "degree",
        "share with at least this degree",
        (Series("people", shown["degree"], shown["share"]),),
        log_x=True,
        log_y=True,
    )
