"""The verdict, findings and notes of `workbench homophily`."""

import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.homophily.read import Theory
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.words import percent


def verdict(theory: Theory) -> tuple[Verdict, list[Finding]]:
    """Whether adopters' contacts adopt more often than others, and what a campaign that goes on to them gains."""
    lift, mean = theory.with_contact / theory.mean_rate, percent(theory.mean_rate)
    rate, two_stage_lift = theory.two_stage.filter(contacts=theory.contacts).select("rate", "lift").row(0)
    helps = lift >= 1.05
    opening = "network data can help" if helps else "network data would help little or not at all"
    said = within_limit(
        [
            f"In theory, {opening}: {percent(theory.with_contact)} of people with an adopting contact adopt, against "
            f"{mean} of everyone.",
            f"A campaign that also reaches adopters' contacts, {theory.contacts:g} each, wins {percent(rate)}.",
        ],
        "Test it on a sample of real ties." if helps else "Do not pay for it.",
    )
    return said, [
        Estimate(lift).finding("lift", "simulated", "everyone", "helps" if helps else "not_shown"),
        Estimate(two_stage_lift).finding("two_stage_lift", "simulated", "one stage"),
    ]


def agreement(table: pl.DataFrame) -> str:
    """Whether the simulated networks bear the theorems out."""
    checked = table.drop_nulls("agrees")
    if missed := checked.filter(~pl.col("agrees"))["group"].to_list():
        return (
            f"Simulated networks differ from the theory for {words.listed(missed)}. Chance does that in 1 run in 20, "
            "and so do networks that are small for their number of contacts: try more people."
        )
    if checked.height:
        rates = words.counted(checked.height, "rate")
        return f"Simulated networks agree with the theory wherever there is enough adoption to check ({rates})."
    return "Adoption is too rare for the simulated networks to check the theory."
