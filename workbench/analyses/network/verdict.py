"""The verdict, findings and notes of `workbench network`."""

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding


def verdict(summary: pl.DataFrame) -> str:
    """How much of each network hangs together, and how close-knit it is."""
    size, joined = int(summary["people"].sum()), _joined(summary)
    if summary.height == 1:
        [only] = summary.rows(named=True)
        chance = only["mean_degree"] / max(size - 1, 1)
        sentences = [
            f"In {words.named(only['network'])}, {words.share(joined)} of the {words.people(size)} can reach one "
            "another through their contacts.",
            f"Two contacts of a person know each other {only['transitivity']:.1%} of the time, "
            f"against {chance:.1%} for any two people.",
        ]
    else:
        low, high = min(summary["transitivity"]), max(summary["transitivity"])
        names = words.listed([*map(words.named, summary["network"])]) if summary.height < 4 else ""
        sentences = [
            f"In {names or f'{summary.height:,} networks'}, {words.share(joined)} of the {words.people(size)} belong "
            "to their network's main connected part.",
            f"Two contacts of a person know each other {low:.1%} to {high:.1%} of the time.",
        ]
    return " ".join(sentences)


def advice(summary: pl.DataFrame) -> str:
    """What to do, which differs for a network that is mostly in pieces, such as separate villages."""
    if _joined(summary) < 0.5:
        return "Word cannot cross between its separate parts, so start in each."
    return "Before you approach the best connected, compare other plans (`workbench seed`)."


def _joined(summary: pl.DataFrame) -> float:
    return int(summary["largest_component"].sum()) / int(summary["people"].sum())


def notes(summary: pl.DataFrame, people: pl.DataFrame) -> list[str]:
    """The communities, and which measures are estimates or missing."""
    grouped = people.group_by("network", "community").len().filter(pl.col("len") > 1)["len"]
    ties, mean = int(summary["ties"].sum()), float(people["degree"].to_numpy().mean())
    notes = [f"With {words.counted(ties, 'tie')} in all, the average person can influence {words.amount(mean)}."]
    if len(grouped) > summary.height:
        notes.append(
            f"There are {len(grouped):,} communities of {min(grouped):,} to {max(grouped):,} people. "
            "Even random ties fall into communities, so check these against what you know."
        )
    notes += [
        f"In {name}, betweenness and closeness are estimates from a sample of {words.people(pivots)}."
        for name, pivots in summary.drop_nulls("pivots").select("network", "pivots").head(3).rows()
    ]
    if unsettled := people.filter(pl.col("eigenvector").is_nan())["network"].unique().sort().to_list():
        notes.append(f"Eigenvector centrality did not settle in {words.listed(unsettled)}, and is left empty.")
    return notes


def findings(summary: pl.DataFrame) -> list[Finding]:
    """The transitivity, as a mean over the networks."""
    return [Estimate(float(summary["transitivity"].to_numpy().mean())).finding("transitivity", "measured")]
