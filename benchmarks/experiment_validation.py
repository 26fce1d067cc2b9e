"""`experiment`: false claims, coverage and power over simulated trials, and agreement with R's estimatr.

The last needs R with estimatr (Debian's r-cran-estimatr). `--size 0.1` runs a tenth of the trials.
"""

import subprocess
from datetime import date

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from benchmarks.harness import DATA, arguments
from workbench.analyses.experiment.declaration import ANY_LOOK, ONE_LOOK, DesignOptions
from workbench.analyses.experiment.design import detectable, draw
from workbench.analyses.experiment.read import Candidates
from workbench.stats.spillover import spillovers, spillovers_by_saturation
from workbench.stats.treatment_effects import Trial, average_effect

PEOPLE = 1200
STREETS = np.arange(PEOPLE) // 40
# Twelve villages, of 17 to 285 people.
VILLAGES = np.searchsorted(
    np.cumsum(np.geomspace(1, 16, 12)) / np.geomspace(1, 16, 12).sum(), (np.arange(PEOPLE) + 0.5) / PEOPLE
)


def drawn(seed, shares=(0.5, 0.5), blocks=(), clusters=None, size=PEOPLE, **options):
    clusters = None if clusters is None else pl.Series(clusters).cast(pl.String)
    ids, blocks = pl.int_range(size, eager=True), [pl.Series(each) for each in blocks]
    candidates = Candidates(ids, blocks, clusters, None, "", date.min, None, {})
    cluster = None if clusters is None else "street"
    chosen = DesignOptions(name="trial", start="2025-01-01", random_seed=seed, cluster=cluster, **options)
    return draw(candidates, np.array(shares), chosen)[0]


def designs(random, seed):
    """Each design's trial, and an outcome and covariates that its arms do not touch."""
    age, bare = random.normal(size=PEOPLE), np.empty((PEOPLE, 0))
    bought = (random.random(PEOPLE) < 1 / (1 + np.exp(1.5 - age))).astype(float)
    local = bought + 0.2 * random.normal(size=12)[VILLAGES]
    yield "20% control", drawn(seed, (0.2, 0.8)), bought, bare
    yield "blocks and traits", drawn(seed, (0.2, 0.8), [age]), bought, age[:, None]
    yield (
        "pairs",
        Trial((np.arange(PEOPLE) + random.integers(2, size=PEOPLE // 2).repeat(2)) % 2, np.arange(PEOPLE) // 2),
        bought,
        bare,
    )
    yield "12 unequal clusters", drawn(seed, clusters=VILLAGES), local, bare
    yield "12 clusters, blocks and traits", drawn(seed, blocks=[age], clusters=VILLAGES), local, age[:, None]
    yield "1% adopt, 20% control", drawn(seed, (0.2, 0.8)), (random.random(PEOPLE) < 0.01).astype(float), bare
    yield "heavy-tailed spending, 20% control", drawn(seed, (0.2, 0.8)), bought * random.lognormal(3, 2, PEOPLE), bare


def null_trials(count):
    claims, misses = {}, {}

    def record(name, p_value, effect, alpha=ONE_LOOK):
        claims.setdefault(name, []).append(p_value < alpha and abs(effect.estimate) > effect.margin(alpha))
        misses.setdefault(name, []).append(abs(effect.estimate) > effect.margin(alpha))

    for seed in range(count):
        random = np.random.default_rng(seed)
        for name, trial, outcome, covariates in designs(random, seed):
            effect = average_effect(trial, 1, outcome, covariates)
            record(name, effect.p_value, effect)

        trial, weeks = drawn(seed, (0.2, 0.8)), random.geometric(0.02, PEOPLE)
        looks = [average_effect(trial, 1, (weeks <= week).astype(float)) for week in range(1, 27)]
        worst = min(looks, key=lambda effect: effect.p_value)
        record("26 weekly looks", worst.p_value, worst, ANY_LOOK)
        is_claimed = looks[0].p_value < ONE_LOOK or worst.p_value < ANY_LOOK
        claims.setdefault("the same, each with --until", []).append(is_claimed)

        # Most contacts are neighbours, who are alike, and the well connected buy more.
        people = np.repeat(np.arange(PEOPLE), 1 + random.poisson(4 * random.lognormal(0, 0.6, PEOPLE)))
        contacts = (people + random.geometric(0.1, len(people)) * random.choice([-1, 1], len(people))) % PEOPLE
        ties = csr_array((np.ones(len(people)), (people, contacts)), (PEOPLE, PEOPLE))
        shares, everyone = diags_array(1 / ties.sum(axis=1)) @ ties, np.ones(PEOPLE, bool)
        alike = 1.5 * random.normal(size=30)[STREETS] + np.log(ties.sum(axis=1)) + random.normal(size=PEOPLE)
        for name, trial, is_held in (
            ("spillover among the alike", drawn(seed), random.random(PEOPLE) < 0.5),
            ("spillover between clusters", drawn(seed, clusters=STREETS), (random.random(30) < 0.5)[STREETS]),
        ):
            [found] = spillovers(trial, shares, alike + trial.arms, everyone, is_held, 199, random)
            record(name, found.p_value, found.effect)
        trial = drawn(seed, clusters=STREETS, treated_shares=(0.25, 0.75))
        [found] = spillovers_by_saturation(trial, shares, alike + trial.arms, everyone, trial.blocks)
        record("spillover by treated share", found.p_value, found.effect)

    for name, claimed in claims.items():
        held = f", intervals hold {1 - np.mean(misses[name]):.1%}" if name in misses else ""
        print(f"{name}: false claims {np.mean(claimed):.1%} of {count:,}{held}")


def power(count):
    """The detectable effect comes from one period's outcomes, and is planted in the next."""
    for name, size, rate, shares, clusters in (
        ("20% adopt, 20% control", 2000, 0.2, (0.2, 0.8), None),
        ("2% adopt, 20% control", 5000, 0.02, (0.2, 0.8), None),
        ("12 clusters", PEOPLE, 0.2, (0.5, 0.5), np.arange(PEOPLE) // 100),
        ("30 clusters", PEOPLE, 0.2, (0.5, 0.5), STREETS),
    ):
        found = []
        for seed in range(count):
            random, trial = np.random.default_rng(seed), drawn(seed, shares, clusters=clusters, size=size)
            rates = rate if clusters is None else random.beta(8, 8 / rate - 8, 30)[clusters]
            past = (random.random(size) < rates).astype(float)
            effect = detectable(trial, 1, past, past.mean(), True, 0, ONE_LOOK)
            outcome = (random.random(size) < rates + effect * trial.arms).astype(float)
            found.append(average_effect(trial, 1, outcome).p_value < ONE_LOOK)
        print(f"{name}: the detectable effect is found in {np.mean(found):.1%} of {count:,}")


ESTIMATR = """library(estimatr); d <- read.csv(commandArgs(TRUE)[1])
for (fit in list(
  difference_in_means(y ~ person, data = d, blocks = block),
  difference_in_means(y ~ whole, data = d, clusters = cluster),
  difference_in_means(y ~ whole, data = d, blocks = block, clusters = cluster),
  difference_in_means(y ~ whole, data = d, blocks = pair, clusters = cluster),
  lm_lin(y ~ person, ~ x + factor(block), data = d),
  lm_lin(y ~ whole, ~ x, data = d, clusters = cluster)
)) {
  at <- min(2, length(fit$df))
  cat(sprintf("%.12f", c(fit$coefficients[at], fit$std.error[at], fit$df[at])), "\\n")
}"""


def against_estimatr():
    random = np.random.default_rng(0)
    cluster = np.repeat(np.arange(24), random.integers(5, 40, 24))
    block, pair, whole, one = cluster // 8, cluster // 2, cluster % 2, np.zeros(len(cluster), int)
    person, x = (random.random(len(cluster)) < 0.3 + 0.2 * block).astype(int), random.normal(size=len(cluster))
    y = x + block + random.normal(size=24)[cluster] + random.normal(size=len(x)) * (1 + person)
    file = DATA / "estimatr.csv"
    columns = {"y": y, "x": x, "person": person, "whole": whole, "block": block, "pair": pair, "cluster": cluster}
    pl.DataFrame(columns).write_csv(file)
    ours = {
        "blocks": average_effect(Trial(person, block), 1, y),
        "clusters": average_effect(Trial(whole, one, cluster), 1, y),
        "blocks of clusters": average_effect(Trial(whole, block, cluster), 1, y),
        "pairs of clusters": average_effect(Trial(whole, pair, cluster), 1, y),
        "Lin with blocks": average_effect(Trial(person, block), 1, y, x[:, None]),
        "Lin with clusters": average_effect(Trial(whole, one, cluster), 1, y, x[:, None]),
    }
    lines = subprocess.run(["Rscript", "-e", ESTIMATR, file], capture_output=True, text=True, check=True).stdout
    for (name, effect), line in zip(ours.items(), lines.splitlines(), strict=True):
        estimate, error, freedom = map(float, line.split())
        gap = max(abs(effect.estimate - estimate), abs(effect.standard_error - error))
        print(f"{name}: within {gap:.0e} of estimatr, on {effect.freedom:.1f} degrees of freedom against {freedom:.1f}")


if __name__ == "__main__":
    trials = round(1000 * arguments(__doc__).size)
    null_trials(trials)
    power(trials)
    against_estimatr()
