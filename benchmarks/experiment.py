"""`experiment measure`: 5M people with 10 traits against pyfixest, and 2,000 redraws for spillover against a loop."""

import sys

import numpy as np
import polars as pl

import workbench
from benchmarks.harness import DATA, WORKBENCH, arguments, compare, time_call, time_process
from workbench.stats.treatment_effects import Trial, average_effect

TRAITS = [f"x{place}" for place in range(10)]
# Lin's regression, and each person's effect from five cross-fitted pairs of regressions on as many people as ours use.
LIN = """
import sys, numpy as np, pandas as pd, polars as pl, pyfixest as pf
rows = pl.read_parquet(sys.argv[1]).join(pl.read_parquet(sys.argv[2]), "person_id")
traits = [name for name in rows.columns if name.startswith("x")]
rows = rows.with_columns(pl.col(traits) - pl.col(traits).mean(), mail=(pl.col("arm") == "mail").cast(float))
terms = " + ".join(traits)
data = pd.DataFrame({name: rows[name].to_numpy() for name in ("y", "mail", *traits)}, copy=False)
fit = pf.feols(f"y ~ mail * ({terms})", data=data, vcov="HC2", store_data=False, copy_data=False)
print(fit.coef()["mail"], fit.se()["mail"])
del fit
folds, effects = np.arange(rows.height) % 5, np.zeros(rows.height)
matrix = rows.select(pl.lit(1.0), *traits).to_numpy()
for fold in range(5):
    known = data[:200_000][folds[:200_000] != fold]
    control, mail = (pf.feols(f"y ~ {terms}", data=known[known.mail == arm]).coef() for arm in (0, 1))
    effects[folds == fold] = matrix[folds == fold] @ (mail - control).to_numpy()
rows.select("person_id", effect=effects).sort("effect", descending=True).write_parquet(sys.argv[3])
"""
LOOP = """
import sys, numpy as np, polars as pl, statsmodels.api as sm
from scipy.sparse import csr_array, diags_array
people, arms, edges = map(pl.read_parquet, sys.argv[1:])
rows = people.join(arms, "person_id").sort("person_id")
ends = [edges[end].cast(pl.Enum(rows["person_id"])).to_physical().to_numpy() for end in ("source", "target")]
ties = csr_array((np.ones(edges.height), ends), (rows.height, rows.height))
shares = diags_array(1 / np.maximum(ties.sum(axis=1), 1)) @ ties
y, mail, random = rows["y"].to_numpy(), (rows["arm"] == "mail").to_numpy().astype(float), np.random.default_rng(0)
held = random.random(len(y)) < 0.5
shares, drawn, slopes = shares[held], mail.copy(), []
for _ in range(2001):
    design = np.column_stack([shares @ (drawn - mail.mean()), mail[held], np.ones(held.sum())])
    slopes.append(abs(sm.OLS(y[held], design).fit().params[0]))
    drawn[~held] = random.permutation(mail[~held])
print(np.mean(np.array(slopes) >= slopes[0]))
"""


def world(name, size, traits, ties=0):
    """Writes the Parquet files, imports them, and returns the database and the files."""
    random, database = np.random.default_rng(0), DATA / f"{name}_{size}.duckdb"
    files = [DATA / f"{name}_{size}_{kind}.parquet" for kind in ("people", "assignments", "edges")]
    if database.exists():
        return database, files
    ids = "p" + pl.int_range(size, eager=True).cast(pl.String)
    values, is_mailed = {trait: random.normal(size=size) for trait in traits}, random.random(size) < 0.5
    outcome = sum(values.values()) + is_mailed * (0.1 + 0.1 * values.get("x0", 0)) + random.normal(size=size)
    pl.DataFrame({"person_id": ids, **values, "y": outcome}).write_parquet(files[0])
    arms = pl.DataFrame({"person_id": ids, "arm": pl.Series(["control", "mail"])[is_mailed.astype(int)]})
    arms.sample(fraction=1, shuffle=True, seed=0).write_parquet(files[1])
    file = workbench.open(database)
    file.import_files("people", files[0])
    file.import_files("assignments", files[1])
    if ties:
        edges = pl.DataFrame({end: ids[random.integers(size, size=ties)] for end in ("source", "target")})
        edges.write_parquet(files[2])
        file.import_files("edges", files[2], name="ties", directed=True)
    return database, files


def main():
    options = arguments(__doc__)
    measure, size = (*WORKBENCH, "experiment", "measure", "--outcome", "y"), round(5_000_000 * options.size)
    database, (people, arms, _) = world("experiment", size, TRAITS)
    ours = time_process(*measure, "--traits", ",".join(TRAITS), "--db", database, repeats=options.repeats)
    peer = time_process(sys.executable, "-c", LIN, people, arms, DATA / "effects.parquet", repeats=options.repeats)
    compare(f"experiment measure on {size:,} people", ours, "polars and pyfixest", peer, 2)

    size = round(100_000 * options.size)
    database, files = world("spillover", size, [], ties=10 * size)
    ours = time_process(*measure, "--network", "ties", "--db", database, repeats=options.repeats)
    peer = time_process(sys.executable, "-c", LOOP, *files, repeats=options.repeats)
    compare(f"2,000 redraws on {size:,} people", ours, "a loop on scipy.sparse and statsmodels", peer, 10)

    import statsmodels.api as sm

    random, size = np.random.default_rng(0), round(1_000_000 * options.size)
    arms, covariates, outcome = random.integers(2, size=size), random.normal(size=(size, 10)), random.normal(size=size)
    trial, design = Trial(arms, np.zeros(size, int)), sm.add_constant(covariates - covariates.mean(axis=0))
    ours = time_call(lambda: average_effect(trial, 1, outcome, covariates))
    peer = time_call(lambda: [sm.OLS(outcome[arms == arm], design[arms == arm]).fit(cov_type="HC2") for arm in (0, 1)])
    compare(f"Lin's estimator alone, on {size:,} people", ours, "statsmodels", peer, 3)


if __name__ == "__main__":
    main()
