"""How often `workbench target` claims that network data helps, in worlds where it does not and where it does.

Each world has 2,000 people in circles of ten who all know each other, and a log that ends with half a year of outcomes.
People buy at their own steady rates. In `unrelated` the rates owe nothing to the circles. In `shared_rate` a circle
sets a third of the variance of its members' log rates, but nobody sways anybody. `shared_rate_short` is the same with
half a year of history for four years, so that contacts do say something new of a person's rate. In `contagion` each
contact who bought in period 1 raises a person's rate in period 2 by a quarter.
`unrelated_short` is `unrelated` with half a year of history.

A claim is one of prediction, so it is checked on a further half year that the run never saw: by how much the list's
log loss there is below that of the same list without the network.

The features are read from a file by the command's own code, so each world costs a run.
"""

import argparse
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy import stats

import workbench
from workbench.stats.arrays import Flags, random_stream

PEOPLE, CIRCLE, HALF_YEAR = 2000, 10, 182
SPLIT = date(2024, 7, 1)
# The share of the variance that circles set, the half years of history, and the factor per adopting contact.
CASES = {
    "unrelated": (0, 8, 1),
    "unrelated_short": (0, 1, 1),
    "shared_rate": (1 / 3, 8, 1),
    "shared_rate_short": (1 / 3, 1, 1),
    "contagion": (0, 8, 1.25),
}
IDS = np.array([f"p{number}" for number in range(PEOPLE)])


def draw_log(random: np.random.Generator, shared: float, halves: int, factor: float) -> tuple[pl.DataFrame, Flags]:
    """The log, and who buys in the half year after it."""
    circles = np.arange(PEOPLE) // CIRCLE
    tastes = shared**0.5 * random.normal(size=PEOPLE)[circles] + (1 - shared) ** 0.5 * random.normal(size=PEOPLE)
    rates, parts = 0.4 * np.exp(tastes), []
    for half in range(-halves, 1):
        counts = random.poisson(rates)
        days = half * HALF_YEAR + random.integers(HALF_YEAR, size=counts.sum())
        parts.append(pl.DataFrame({"person_id": np.repeat(IDS, counts), "days": days}))
        if half >= -1:
            contacts = np.bincount(circles, counts > 0)[circles] - (counts > 0)
            rates = 0.4 * np.exp(tastes) * factor ** (contacts - contacts.mean())
    log = pl.concat(parts).select("person_id", item_id=pl.lit("x"), occurred_at=SPLIT + pl.duration(days="days"))
    return log, random.poisson(rates) > 0


def later_gain(people: pl.DataFrame, buys_later: Flags) -> float:
    """The share by which the network cuts the list's log loss."""
    bought = people["person_id"].is_in(list(IDS[buys_later])).to_numpy()
    ours, alone = (-np.log(np.abs(~bought - people[name].to_numpy())).mean() for name in ("score", "own_score"))
    return float(1 - ours / alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, help="the worlds of each case. Default: 20, or 40 for shared_rate")
    parser.add_argument("--case", action="append", choices=list(CASES))
    given = parser.parse_args()
    pairs = [pair for first in range(0, PEOPLE, CIRCLE) for pair in combinations(IDS[first : first + CIRCLE], 2)]
    dates = {"split": str(SPLIT), "until": str(SPLIT + timedelta(HALF_YEAR))}
    with TemporaryDirectory() as folder:
        file = workbench.open(Path(folder) / "world.duckdb", threads=1)
        file.import_frame("edges", pl.DataFrame(pairs, ["source", "target"], orient="row"), name="circles")
        for case in given.case or CASES:
            gains, top = [], 0
            runs = given.runs or (40 if case in ("shared_rate", "unrelated_short") else 20)
            for seed in range(runs):
                log, buys_later = draw_log(random_stream(seed, case), *CASES[case])
                file.import_frame("transactions", log, replace=True)
                run = file.run("target", **dates)
                helps = run.findings.filter(conclusion="helps")
                top += "network_gain" in helps["finding"]
                if helps["is_headline"].any():
                    gains.append(later_gain(run.table("people"), buys_later))
            print(f"{case}: a gain is claimed in {len(gains)} of {runs} worlds, in {top} for the top", flush=True)
            if len(gains) > 1:
                lower, upper = stats.ttest_1samp(gains, 0).confidence_interval()
                print(
                    f"    later, it held in {np.sum(np.array(gains) > 0)}, and the log loss fell by "
                    f"{np.mean(gains):.2%} (95% interval {lower:.2%} to {upper:.2%})"
                )


if __name__ == "__main__":
    main()
