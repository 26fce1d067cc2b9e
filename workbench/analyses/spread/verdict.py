"""The verdict and notes of `workbench spread`."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.spread.declaration import Options
from workbench.analyses.spread.read import Inputs
from workbench.analyses.spreading_assumptions import (
    NO_CONTAGION,
    adopting_anyway,
    advice_in_doubt,
    assumed,
    error_notes,
    provisos,
)
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.stats.arrays import Integers
from workbench.stats.intervals import LEVEL, percentile_interval
from workbench.words import whole


def verdict(
    adopters: Integers, by_chance: Integers, unseeded: float, inputs: Inputs, options: Options
) -> tuple[Verdict, list[Finding]]:
    """The verdict and the findings, from the adopters that each run adds to those with no seeds, `unseeded` on average.

    Runs of the same number have the same luck, whatever their seeds.
    """
    ours, theirs = (
        Estimate(runs.mean(), float(lower), float(upper), "range of runs")
        for runs in (adopters, by_chance)
        for lower, upper in [percentile_interval(runs)]
    )
    pairs = len(by_chance) if len(adopters) == 1 else min(len(adopters), len(by_chance))
    wins, losses = (float(np.mean(sign * (adopters[:pairs] - by_chance[:pairs]) > 0)) for sign in (1, -1))
    fitted, partial = inputs.fitted, inputs.partial
    is_net = fitted is not None or unseeded > 0
    may_matter = not fitted or fitted.fit.is_contagious
    helps = wins >= LEVEL and pairs >= 20 and may_matter
    conclusion: Conclusion = "helps" if helps else "not_shown"

    average = "" if partial else f", who {'add' if is_net else 'reach'} {whole(theirs.value)} on average"
    if not may_matter:
        comparison = NO_CONTAGION
    elif helps:
        comparison = f"In {words.share(wins)} of simulations, that beats as many random people{average}."
    elif losses > 0.5:
        comparison = f"Picking as many people at random does better in {words.share(losses)} of simulations."
    else:
        comparison = f"That is not clearly better than as many random people{average}."
    advice = advice_in_doubt(inputs.study, fitted, is_partial=bool(partial)) or (
        "Go ahead, and confirm with a trial." if helps else "Look for better people to start from (`workbench seed`)."
    )
    warnings = inputs.study.warnings if inputs.study else ()
    opening = _reach(ours, inputs, options, has_total=not partial, is_net=is_net)
    said = within_limit([opening, *warnings, comparison, partial or adopting_anyway(unseeded)], advice)
    said.left_over.append(assumed(inputs.study, inputs.reliability, options))
    said.left_over.append(
        f"These people do better than random ones in {words.share(wins)} of simulations, and worse in "
        f"{words.share(losses)}." + f" The averages are {whole(ours.value)} and {whole(theirs.value)}." * (not partial)
    )

    baseline = "as many random seeds"
    if partial:
        return said, [Estimate(wins).finding("share_of_runs_won", "simulated", baseline, conclusion)]
    name = "added_adopters" if is_net else "adopters"
    return said, [ours.finding(name, "simulated", baseline, conclusion), theirs.finding(f"random_{name}", "simulated")]


def _reach(ours: Estimate, inputs: Inputs, options: Options, *, has_total: bool, is_net: bool) -> str:
    start = f"Starting from {words.people(len(inputs.seeds))}"
    added = ours.spelled(whole, words.unit(ours.value, "adopter"), is_first=True)
    if inputs.fitted:
        return (
            f"{start} should add {added} for {inputs.fitted.subject} in {inputs.fitted.duration}"
            f", themselves included{provisos(ours, options)}."
        )
    study, place = inputs.study, words.named(inputs.network.name)
    product = words.named(study.description(inputs.product)) if study and inputs.product else "the product"
    if not has_total:
        return f"{start}, it is unknown how far {product} would spread in {place}."
    if is_net:
        return f"{start} should add {added} for {product} in {place}{provisos(ours, options)}."
    reached = ours.spelled(whole, f" of the {inputs.network.ties.size:,} in {place}", is_first=True)
    return f"{start}, {product} should reach {reached}{provisos(ours, options)}."


def notes(summary: pl.DataFrame, inputs: Inputs, options: Options) -> list[str]:
    """What was drawn, and the cascade's shape."""
    runs, depth, breadth, coverage = summary.select("runs", "depth", "breadth", "coverage").row(0)
    study, said = inputs.study, list(error_notes(inputs.study, inputs.reliability))
    if study and options.assign == "random":
        said.append("Everyone was given a random respondent's threshold, anew in each simulation.")
    elif study and coverage < 1:
        said.append(
            f"Matched by id, the study covers {words.share(coverage)} of the network. "
            "The others were given a random respondent's threshold, anew in each simulation."
        )
    which = f"In the middle one of {runs:,} simulations" if runs > 1 else "In the simulation"
    shape = f"passes along at most {words.counted(depth, 'tie')}, and wins at most {words.people(breadth)}"
    return [*said, f"{which}, word {shape} at any one distance from the start."]
