"""The paper's comparisons on the 18 schools, and the optimised policy against them."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import workbench
from benchmarks.harness import SHARED
from workbench.analyses.seed.declaration import PAPERS_NINE, SIMPLE_RULES

STUDIES = {"app_adoption": (), "policy_support": ("cost", "year", "distance")}


def show(bench, title: str) -> None:
    policies = bench.query("FROM latest.seed_policies WHERE rank_among_nine IS NOT NULL ORDER BY rank_among_nine")
    for (cost,), rows in policies.group_by("cost", maintain_order=True):
        ranks = ", ".join(f"{policy} {rank:.2f}" for policy, rank in rows.select("policy", "rank_among_nine").rows())
        print(f"{title}, {cost}: {ranks}; second against first p = {rows['p_among_nine'][1]:.2g}", flush=True)


def show_gain(bench, title: str) -> None:
    """Against whichever simple rule is best on the measure in question."""
    means = bench.query(
        """SELECT cost, policy, avg(adopters) AS adopters, sum(adopters) / sum(spend) AS per_spend
        FROM latest.seed_trials GROUP BY ALL"""
    )
    for (cost,), rows in means.sort("cost", "policy").group_by("cost", maintain_order=True):
        values = dict(rows.select("policy", "adopters" if cost == "unit" else "per_spend").rows())
        for best in (max(rules, key=values.get) for rules in (SIMPLE_RULES, PAPERS_NINE)):
            print(
                f"{title}, {cost}: {values['optimised'] / values[best]:.2f}× of {best} ({values[best]:.4g})", flush=True
            )


def fit(bench, study: str, folder: Path, prior: str | None) -> None:
    """Fits the survey, for the paper's 36 products."""
    bench.import_files("choices", SHARED / f"data/choices/{study}.csv")
    names = pl.read_csv(SHARED / f"data/thresholds/{study}.csv")["product"].unique().sort()
    attributes = pl.read_csv(SHARED / f"data/choices/{study}.csv", n_rows=1).columns[3:-3]
    file = folder / f"{study}_products.csv"
    pl.DataFrame([name.split("|") for name in names], attributes, orient="row").write_csv(file)
    bench.run("conjoint", study=study, categorical=STUDIES[study], prior=prior, products=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["imported", "survey", "partial", "exact", "optimised"])
    parser.add_argument("--assignments", type=int, default=5)
    parser.add_argument("--prior", help="the paper's is choicemodelr")
    parser.add_argument("--study", choices=STUDIES)
    parser.add_argument("--every", type=int, default=1, help="for exact and optimised: take every so many products")
    parser.add_argument("--cost", default="unit,degree", help="for exact and optimised")
    options = parser.parse_args()
    for study in [options.study] if options.study else STUDIES:
        with TemporaryDirectory() as folder:
            bench = workbench.open(Path(folder) / "schools.duckdb")
            bench.import_files("edges", *sorted((SHARED / "data/networks/schools").iterdir()))
            bench.import_files("thresholds", SHARED / f"data/thresholds/{study}.csv")
            setting = {"thresholds": study, "assign": "random", "assignments": options.assignments}
            searched = {"cost": options.cost, "policy": ("optimised", *SIMPLE_RULES)}
            if "imported" in options.parts:
                bench.run("seed", **setting, policy=PAPERS_NINE)
                show(bench, f"{study}, imported")
            if "exact" in options.parts:
                products = bench.query("SELECT DISTINCT product FROM thresholds ORDER BY 1")["product"][
                    :: options.every
                ]
                bench.run("seed", **setting, **searched, product=list(products))
                show_gain(bench, f"{study}, known exactly")
            if set(options.parts) <= {"imported", "exact"}:
                continue
            fit(bench, study, Path(folder), options.prior)
            if "survey" in options.parts:
                bench.run("seed", **setting, policy=PAPERS_NINE, survey=True)
                show(bench, f"{study}, surveyed")
                print(bench.query("SELECT avg(correlation), avg(coverage) FROM latest.seed_recovery").rows())
            for share in (0.9, 0.75, 0.5, 0.25, 0.1) if "partial" in options.parts else ():
                # The paper leaves this policy out of its partial surveys.
                rules = [policy for policy in PAPERS_NINE if policy != "calibrated_cc"]
                bench.run("seed", **setting, policy=rules, cost="resistance", survey=True, surveyed=share)
                show(bench, f"{study}, {share:.0%} surveyed")
            if "optimised" in options.parts:
                products = bench.query("SELECT product FROM latest.conjoint_products ORDER BY 1")["product"]
                bench.run("seed", **setting, **searched, product=list(products[:: options.every]), survey=True)
                show_gain(bench, study)


if __name__ == "__main__":
    main()
