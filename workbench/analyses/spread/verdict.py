"""The verdict and notes of `workbench spread`."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.spread.declaration import Options
from workbench.analyses.spread.read import Inputs
from workbench.analyses.spreading_assumptions import NO_CONTAGION, assumed, error_notes, partial_map, within_limit
from workbench.stats.arrays import Integers
from workbench.stats.intervals import LEVEL, percentile_interval
from workbench.words import whole


def verdict(
    adopters: Integers, by_chance: Integers, inputs: Inputs, options: Options
) -> tuple[str, list[str], list[Finding]]:
    """The verdict, what it had no room for, and the findings, from each run's final adopters, or added ones on a fit.

    Runs of the same number have the same luck, whatever their seeds.
    """
    ours, theirs = (
        Estimate(runs.mean(), float(lower), float(upper), "range of runs")
        for runs in (adopters, by_chance)
        for lower, upper in [percentile_interval(runs)]
    )
    pairs = len(by_chance) if len(adopters) == 1 else min(len(adopters), len(by_chance))
    wins, losses = (float(np.mean(sign * (adopters[:pairs] - by_chance[:pairs]) > 0)) for sign in (1, -1))
    fitted = inputs.fitted
    may_matter = not fitted or fitted.fit.is_contagious
    helps = wins >= LEVEL and pairs >= 20 and may_matter
    conclusion: Conclusion = "helps" if helps else "not_shown"
    if not may_matter:
        outcome = NO_CONTAGION
    elif ours.value > theirs.value and losses > 0.5:
        outcome = f"This is not shown to help: random seeds can flop, but win {words.share(losses)} of runs."
    else:
        opening = "It" if helps else "This is not shown to help: it"
        outcome = f"{opening} does better in {words.share(wins)} of runs, and worse in {words.share(losses)}."
    seeding, ties = f"Seeding {words.people(len(inputs.seeds))}", inputs.network.ties
    if fitted:
        said = (
            f"{seeding} for {fitted.subject} should add {ours.spelled(whole, ' adopters', is_first=True)} in "
            f"{fitted.duration}, against {whole(theirs.value)} from random seeds."
        )
        findings = [
            ours.finding("added_adopters", "simulated", "as many random seeds", conclusion),
            theirs.finding("random_added_adopters", "simulated"),
        ]
    elif partial := partial_map([ties]):
        said = f"{partial} {seeding} is set against random seeds on that map."
        findings = [Estimate(wins).finding("share_of_runs_won", "simulated", "as many random seeds", conclusion)]
    else:
        said = (
            f"{seeding} should bring {ours.spelled(whole, ' adopters', is_first=True)} out of {ties.size:,}, "
            f"against {whole(theirs.value)} from random seeds."
        )
        findings = [
            ours.finding("adopters", "simulated", "as many random seeds", conclusion),
            theirs.finding("random_adopters", "simulated"),
        ]
    warnings = inputs.study.warnings if inputs.study else ()
    return *within_limit([said, outcome, *warnings], [assumed(inputs.study, inputs.reliability, options)]), findings


def notes(summary: pl.DataFrame, inputs: Inputs, options: Options) -> list[str]:
    """What was drawn, and the cascade's shape."""
    runs, depth, breadth, coverage = summary.select("runs", "depth", "breadth", "coverage").row(0)
    study, said = inputs.study, list(error_notes(inputs.study, inputs.reliability))
    if study and options.assign == "random":
        said.append("Everyone was given a random respondent's threshold, anew in each run.")
    elif study and coverage < 1:
        said.append(
            f"Matched by id, the study covers {words.share(coverage)} of the network. "
            "The others were given a random respondent's threshold, anew in each run."
        )
    which = f"In the median of {runs:,} runs of" if runs > 1 else "Under"
    shape = f"{words.counted(depth, 'tie')} deep and {words.people(breadth)} wide"
    return [*said, f"{which} the {options.model} model, the cascade is {shape}."]
