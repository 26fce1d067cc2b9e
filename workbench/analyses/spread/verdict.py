"""The verdict and notes of `workbench spread`."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate, Finding
from workbench.analyses.spread.declaration import Options
from workbench.data.studies import Study
from workbench.stats.arrays import Integers
from workbench.stats.intervals import LEVEL, percentile_interval
from workbench.words import whole


def verdict(adopters: Integers, by_chance: Integers, summary: pl.DataFrame) -> tuple[str, list[Finding]]:
    """From each run's final adopters. Runs of the same number have the same luck, whatever their seeds."""
    seeds, people = summary.select("seeds", "people").row(0)
    ours, theirs = (
        Estimate(runs.mean(), float(lower), float(upper), "range of runs")
        for runs in (adopters, by_chance)
        for lower, upper in [percentile_interval(runs)]
    )
    pairs = len(by_chance) if len(adopters) == 1 else min(len(adopters), len(by_chance))
    wins, losses = (float(np.mean(sign * (adopters[:pairs] - by_chance[:pairs]) > 0)) for sign in (1, -1))
    helps = wins >= LEVEL and pairs >= 20
    if ours.value > theirs.value and losses > 0.5:
        outcome = f"This choice is not shown to help: random seeds can flop, but win {words.share(losses)} of runs."
    else:
        opening = "This choice" if helps else "This choice is not shown to help: it"
        outcome = f"{opening} does better in {words.share(wins)} of runs, and worse in {words.share(losses)}."
    said = (
        f"Seeding {words.people(seeds)} should bring {ours.spelled(whole, ' adopters', is_first=True)} out of "
        f"{people:,}, against {theirs.spelled(whole, is_first=ours.lower == ours.upper)} from as many random seeds. "
    )
    return said + outcome, [
        ours.finding("adopters", "simulated", "as many random seeds", "helps" if helps else "not_shown"),
        theirs.finding("random_adopters", "simulated"),
    ]


def notes(summary: pl.DataFrame, study: Study | None, options: Options) -> list[str]:
    runs, depth, breadth, coverage = summary.select("runs", "depth", "breadth", "coverage").row(0)
    said = []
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
