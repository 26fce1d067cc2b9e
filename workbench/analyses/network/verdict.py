"""The verdict, findings and notes of `workbench network`."""

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding


def verdict(summary: pl.DataFrame) -> str:
    """The networks' size, and how close-knit they are."""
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


def notes(summary: pl.DataFrame, people: pl.DataFrame) -> list[str]:
    """The communities, and which measures are estimates or missing."""
    grouped = people.group_by("network", "community").len().filter(pl.col("len") > 1)["len"]
    notes = []
    if len(grouped) > summary.height:
        notes.append(
            f"There are {len(grouped):,} communities of {min(grouped):,} to {max(grouped):,} people. "
            "Even random ties fall into communities, so check these against what you know."
        )
    notes += [
        f"In {name}, betweenness and closeness are estimates from {pivots:,} sampled pivots."
        for name, pivots in summary.drop_nulls("pivots").select("network", "pivots").head(3).rows()
    ]
    if unsettled := people.filter(pl.col("eigenvector").is_nan())["network"].unique().sort().to_list():
        notes.append(f"Eigenvector centrality did not settle in {words.listed(unsettled)}, and is left empty.")
    return notes


def findings(summary: pl.DataFrame) -> list[Finding]:
    """The transitivity, as a mean over the networks."""
    return [Estimate(float(summary["transitivity"].to_numpy().mean())).finding("transitivity", "measured")]
