"""Measures each network, and sums them up."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Result
from workbench.analyses.network.community_map import community_map
from workbench.analyses.network.declaration import Options
from workbench.analyses.network.verdict import advice, findings, notes, verdict
from workbench.data.centralities import Centralities, keep_all
from workbench.graph.communities import modularity, participation, ties_between
from workbench.graph.measures import collective_influence
from workbench.stats.arrays import Integers

_KEPT = ("betweenness", "closeness", "pagerank", "eigenvector", "core_number", "component", "community")
# Only the largest networks get a map.
_MOST_MAPS = 3


def compute(networks: list[Centralities], options: Options) -> Result:
    """Measure each network, reusing what the file has kept."""
    people = pl.concat(map(_people, networks))
    summary = pl.DataFrame(list(map(_summary, networks)), infer_schema_length=None)
    degrees = people.group_by("network", "degree").len("people").sort("network", "degree")
    between = {each.network.name: ties_between(each.network.ties, each["community"].astype(int)) for each in networks}
    community_ties = pl.concat(
        pl.DataFrame(rows, ["community", "other_community", "ties"], orient="row").with_columns(network=pl.lit(name))
        for name, rows in between.items()
    )
    largest = sorted(networks, key=lambda each: -each.network.ties.size)[:_MOST_MAPS]
    return Result(
        verdict(summary),
        findings(summary),
        {"summary": summary, "degrees": degrees, "people": people, "community_ties": community_ties},
        [*(_map(each, between[each.network.name]) for each in largest), _degree_chart(degrees)],
        subject=networks[0].network.name if len(networks) == 1 else None,
        notes=notes(summary, people),
        advice=advice(summary),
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


def _map(measured: Centralities, between: Integers) -> Chart:
    community, ties = measured["community"].astype(int), measured.network.ties
    count, total = np.count_nonzero(np.bincount(community) > 1), len(ties.contacts.others)
    title = f"{measured.network.name} has {words.counted(int(count), 'community', 'communities')}"
    if count > 1:
        inside = 1 - between[:, 2].sum() * (1 if ties.is_directed else 2) / total
        title += f", and {words.share(inside)} of its ties stay within one"
    graph, _ = community_map(community, between)
    has_unions = any(node.label.endswith("+") for node in graph.nodes)
    caption = f"Each disc is a community{' (+: several)' * has_unions}, sized by its people. Lines are the main links."
    return Chart(title, "network", "", caption, (), graph=graph)


def _degree_chart(degrees: pl.DataFrame) -> Chart:
    pooled = degrees.group_by("degree").agg(pl.col("people").sum()).sort("degree")
    at_least = pooled.with_columns(share=pl.col("people").cum_sum(reverse=True) / pl.col("people").sum())
    shown = at_least.filter(pl.col("degree") > 0)
    median, most = at_least.filter(pl.col("share") >= 0.5)["degree"][-1], pooled["degree"][-1]
    return Chart(
        f"The typical person has {words.counted(median, 'contact')}, and the best connected has {most:,}",
        "line",
        "contacts",
        "people with at least so many",
        (Series("people", shown["degree"], shown["share"]),),
        log_x=True,
        log_y=True,
        y_unit="share",
    )
