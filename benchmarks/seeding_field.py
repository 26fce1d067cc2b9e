"""Plans for real people: promises against the truth on the schools, and the lead on the villages."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.stats import norm

import workbench
from benchmarks.harness import SHARED

RELIABILITY, ACCEPT, TRUTHS = 0.7, 0.5, 200
STUDIES = ("app_adoption", "policy_support")
SPREAD = (1 - RELIABILITY**2) ** 0.5


def adopters(
    edges: np.ndarray, thresholds: np.ndarray, seeds: np.ndarray, agrees: np.ndarray | bool = True
) -> np.ndarray:
    """The cascade's size for each column of `thresholds`, by sparse products, and none of the product's code."""
    tied = coo_array((np.ones(len(edges)), edges.T), (len(thresholds),) * 2).tocsr()
    tied = ((tied + tied.T) > 0).astype(float)
    has, degrees = np.zeros(thresholds.shape, bool), tied.sum(axis=1)[:, None]
    has[seeds] = True
    has &= agrees
    while True:
        heard = tied @ has
        if not (new := ~has & (heard > 0) & (heard >= thresholds * degrees - 1e-9)).any():
            return has.sum(axis=0)
        has |= new


def world(folder: Path, school: Path, study: pl.DataFrame, random: np.random.Generator) -> dict[str, float]:
    """One school and product. The truth is drawn from the study's respondents, and then measured with error."""
    ids, edges = np.unique(np.loadtxt(school, int, delimiter=",", skiprows=1), return_inverse=True)
    pool = study.filter(product=random.choice(study["product"].unique().sort()))["threshold"].to_numpy()

    def at(scores: np.ndarray) -> np.ndarray:
        return np.quantile(pool, norm.cdf(scores), method="inverted_cdf")

    true = random.normal(size=len(ids))
    seen = RELIABILITY * true + SPREAD * random.normal(size=len(ids))
    # The first column is the world's own truth. The others could as well have given these measurements.
    truths = at(np.column_stack([true, RELIABILITY * seen[:, None] + SPREAD * random.normal(size=(len(ids), TRUTHS))]))
    # A second survey adds noise, which also widens the distribution. Its size is from the quartiles.
    error = np.ptp(np.quantile(pool, [0.25, 0.75])) / 1.349 * SPREAD / RELIABILITY
    noisy = truths[:, 0] + error * random.normal(size=len(ids))
    bench = workbench.open(folder / f"{random.integers(10**9)}.duckdb")
    bench.import_frame("edges", pl.DataFrame(edges, ["source", "target"], orient="row"), name="school")
    people = {"person_id": np.arange(len(ids)), "product": "product"}
    bench.import_frame("thresholds", pl.DataFrame(people | {"threshold": at(seen)}), name="ranks")
    bench.import_frame("thresholds", pl.DataFrame(people | {"threshold": noisy, "error": error}), name="errors")
    # Truths that could as well have given the noisy values: the study's own, weighted by their likelihood.
    odds, luck = norm.pdf(noisy[:, None], pool, error).cumsum(axis=1), np.random.default_rng(len(ids))
    alike = np.array([pool[own.searchsorted(luck.random(TRUTHS) * own[-1])] for own in odds])
    agrees, row = random.random(truths.shape) < ACCEPT, {}
    for name, options in {
        "as exact": {"thresholds": "ranks", "reliability": 1},
        "default": {"thresholds": "ranks"},
        "refusals": {"thresholds": "ranks", "accept": ACCEPT},
        "own errors": {"thresholds": "errors"},
    }.items():
        bench.run("seed", assign="id", policy="optimised", reserves=0, **options)
        promised, lower, upper = bench.query("SELECT adopters, lower, upper FROM latest.seed_summary").row(0)
        seeds = bench.query("SELECT person_id::INT FROM latest.seed_plan").to_series().to_numpy()
        fitting = np.column_stack([truths[:, 0], alike]) if name == "own errors" else truths
        won, refused = adopters(edges, fitting, seeds), adopters(edges, fitting, seeds, agrees)
        outcome = refused if name == "refusals" else won
        holds = (lower <= outcome) & (outcome <= upper)
        row |= {f"{name}: promised": promised, f"{name}: won": outcome[0], f"{name}: range held": holds[0]}
        row |= {f"{name}: won, like truths": won.mean(), f"{name}: range held, like truths": holds.mean()}
        row |= {f"{name}: won if half refuse, like truths": refused.mean()}
    return row


def villages(folder: Path) -> None:
    """200 seeds shared among the 43 villages."""
    bench = workbench.open(folder / "villages.duckdb")
    bench.import_files("edges", SHARED / "data/villages/edges.csv")
    print(bench.run("seed", model="cascade", probability=0.1, count=200, pool=True).verdict)
    print(bench.query("SELECT policy, adopters FROM latest.seed_policies LIMIT 6").rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["villages", "promises"])
    parser.add_argument("--schools", type=int, default=10, help="this many of the smallest")
    parser.add_argument("--study", choices=STUDIES)
    options = parser.parse_args()
    schools = sorted((SHARED / "data/networks/schools").iterdir(), key=lambda path: path.stat().st_size)
    with TemporaryDirectory() as folder:
        if "villages" in options.parts:
            villages(Path(folder))
        studies = [options.study] if options.study else STUDIES
        for name in studies if "promises" in options.parts else ():
            study, random = pl.read_csv(SHARED / f"data/thresholds/{name}.csv"), np.random.default_rng(0)
            (Path(folder) / name).mkdir()
            rows = [world(Path(folder) / name, school, study, random) for school in schools[: options.schools]]
            print(f"{name}, means of {len(rows)} worlds")
            for figure in rows[0]:
                print(f"  {figure}: {np.mean([row[figure] for row in rows]):.2f}", flush=True)


if __name__ == "__main__":
    main()
