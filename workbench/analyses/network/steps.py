"""Measures each network, and sums them up."""

from functools import partial
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Result
from workbench.analyses.network.declaration import Options
from workbench.analyses.shared.centralities import Centralities, keep_all
from workbench.analyses.shared.choosing import choose_some
from workbench.analyses.shared.networks import network_names, read_network
from workbench.graph.measures import collective_influence
from workbench.store.session import Session

_KEPT = ("betweenness", "closeness", "pagerank", "eigenvector", "core_number", "component")


def read(session: Session, options: Options) -> list[Centralities]:
    names = choose_some("network", options.network, network_names(session))
    return [Centralities(session, read_network(session, name), options.pivots) for name in names]


def compute(networks: list[Centralities], options: Options) -> Result:
    people = pl.concat(map(_people, networks))
    summary = pl.DataFrame(list(map(_summary, networks)), infer_schema_length=None)
    degrees = people.group_by("network", "degree").len("people").sort("network", "degree")
    return Result(
        _verdict(summary),
        {"summary": summary, "degrees": degrees, "people": people},
        [_degree_chart(degrees)],
        subject=networks[0].network.name if len(networks) == 1 else None,
        notes=_notes(summary, people),
        keep=partial(keep_all, each_network=networks),
    )


def _people(measured: Centralities) -> pl.DataFrame:
    network = measured.network
    columns = {
        "network": network.name,
        "person_id": network.person_ids,
        "degree": network.ties.audiences.lengths,
        "collective_influence": collective_influence(network.ties),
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
    }


def _verdict(summary: pl.DataFrame) -> str:
    size, ties = int(summary["people"].sum()), int(summary["ties"].sum())
    counts = f"{words.people(size)} and {words.counted(ties, 'tie')}"
    joined = words.share(int(summary["largest_component"].sum()) / size)
    if summary.height == 1:
        [only] = summary.rows(named=True)
        chance = only["mean_degree"] / max(size - 1, 1)
        sentences = [
            f"The network {only['network']} has {counts}, with {joined} of its people in the largest part.",
            f"Two contacts of a person know each other {only['transitivity']:.1%} of the time, "
            f"against {chance:.1%} for any two people.",
        ]
    else:
        low, high = min(summary["transitivity"]), max(summary["transitivity"])
        sentences = [
            f"{summary.height:,} networks hold {counts}, with {joined} of people in their network's largest part.",
            f"Two contacts of a person know each other {low:.1%} to {high:.1%} of the time.",
        ]
    return " ".join(sentences)


def _notes(summary: pl.DataFrame, people: pl.DataFrame) -> list[str]:
    notes = [
        f"In {name}, betweenness and closeness are estimates from {pivots:,} sampled pivots."
        for name, pivots in summary.drop_nulls("pivots").select("network", "pivots").head(3).rows()
    ]
    if unsettled := people.filter(pl.col("eigenvector").is_nan())["network"].unique().sort().to_list():
        notes.append(f"Eigenvector centrality did not settle in {words.listed(unsettled)}, and is left empty.")
    return notes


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
