"""How often `workbench target` claims a gain, with outcomes shuffled and with a gain planted.

The features are the sample's. Each run draws new outcomes for period 2, and judges them as the command does.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from workbench.analyses.registry import find_analysis
from workbench.analyses.target.campaign import run_campaign
from workbench.analyses.target.population import feature, line_up
from workbench.analyses.target.read import read
from workbench.api.database import open_database
from workbench.api.sample import generate_sample
from workbench.stats.arrays import random_stream
from workbench.stats.logistic import expit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="the runs of each case")
    parser.add_argument("--case", action="append", choices=["shuffled", "planted"])
    given = parser.parse_args()
    target = find_analysis("target")
    options = target.parse(target.example)
    with TemporaryDirectory() as folder:
        database = open_database(Path(folder) / "sample.duckdb")
        generate_sample(database)
        with database.read() as session:
            inputs = read(session, options)
    [campaign] = inputs.campaigns
    population = line_up(inputs, inputs.at_split, campaign.at_split, by_fold=True)
    keys = np.flatnonzero(population.row_of_key >= 0)
    keys = keys[np.argsort(population.row_of_key[keys])]
    adopted = population.among(campaign.early_adopters) | population.among(campaign.late_adopters)
    # Each doubling of one plus the adopting contacts doubles the odds.
    planted = expit(-2 + np.log1p(population.frame[feature("adopting_contacts")].cast(float).to_numpy()))
    for case in given.case or ["shuffled", "planted"]:
        claims = richer = 0
        for run in range(given.runs):
            random = random_stream(run, case)
            outcomes = random.permutation(adopted) if case == "shuffled" else random.random(len(keys)) < planted
            adopters = pl.Series(keys[outcomes])
            redrawn = replace(campaign, early_adopters=adopters, late_adopters=adopters, early_ties=None)
            findings = run_campaign(inputs, redrawn, options)
            claims += findings.summary["helps_over"] is not None
            richer += findings.at_share("gains", model="richer", against="social")["lower"] > 0
        print(
            f"{case}: a gain in {claims} of {given.runs} runs; the richer model beats the count in {richer}", flush=True
        )


if __name__ == "__main__":
    main()
