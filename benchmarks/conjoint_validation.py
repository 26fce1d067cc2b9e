"""How often conjoint's 95% intervals hold the truth in simulated studies of 300, and how it does on real ones.

The real studies need the public data, and margarine needs R with bayesm.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.conjoint_world import INTERACTIONS, Simulated, simulate
from benchmarks.harness import SHARED, arguments
from workbench.analyses.conjoint.declaration import Options
from workbench.analyses.conjoint.design import build_design
from workbench.analyses.conjoint.priors import build_model
from workbench.analyses.conjoint.read import read
from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.api.database import open_database
from workbench.api.importing import import_files
from workbench.ingest.request import ImportRequest
from workbench.querying.query import query_frame
from workbench.stats.hierarchical_logit.model import Answers, pooled_logit
from workbench.store.database import Database

WORLDS = {
    "people differ half as much": {"spread": 0.5},
    "people differ by about 1 per level": {},
    "people differ twice as much": {"spread": 2},
    "dual response": {"is_dual": True},
    "interactions": {"interacts": True},
}


def utilities(study: Simulated, product: str) -> tuple[np.ndarray, np.ndarray]:
    """Each simulated person's true resistance to a product, and their γ for it."""
    brand, plan, colour, price = product.split("|")
    truth = {name: rows["truth"].to_numpy() for (name,), rows in study.partworths.group_by("parameter")}
    utility = (
        truth[f"brand={brand}"] + truth[f"plan={plan}"] + truth[f"colour={colour}"] + float(price) * truth["price"]
    )
    utility = utility + (float(price) - 12.5) * truth.get(f"plan={plan}:price", 0)
    return truth["none"] - utility, truth["signal"] + truth.get(f"colour={colour}:signal", 0)


def true_thresholds(study: Simulated, product: str) -> np.ndarray:
    resistance, weight = utilities(study, product)
    return resistance / np.maximum(weight, 1e-12)


def swayed_mean(study: Simulated, product: str) -> float:
    """The mean clipped threshold of those whom friends sway."""
    return true_thresholds(study, product)[utilities(study, product)[1] > 0].clip(0, 1).mean()


def coverage(seed: int, world: dict) -> dict[str, list[bool]]:
    """Whether each interval holds: of respondents' partworths, the population's means, thresholds and their means."""
    study = simulate(300, seed, **world)
    pairs = [":".join(pair) for pair in INTERACTIONS] if world.get("interacts") else None
    with TemporaryDirectory() as folder:
        study.rows.write_parquet(file := Path(folder) / "study.parquet")
        database = open_database(Path(folder) / "study.duckdb")
        import_files(database, ImportRequest("choices", (file,)))
        options = {"most_products": 5, "random_seed": seed, "interactions": pairs}
        run_analysis(database, find_analysis("conjoint"), options)
        partworths, population, thresholds, products = (
            query_frame(database, f"FROM latest.conjoint_{name}")
            for name in ("partworths", "population", "thresholds", "products")
        )
    own = partworths.join(study.partworths, ["respondent_id", "parameter"])
    own = own.with_columns(held=(pl.col("truth") - pl.col("mean")).abs() <= 1.96 * pl.col("sd"))
    population = population.with_columns(
        held=pl.col("parameter").replace_strict(study.means).is_between("lower", "upper")
    )
    true = {name: true_thresholds(study, name) for name in products["product"]}
    held = [
        (row["lower"] or -np.inf) <= true[row["product"]][int(row["respondent_id"]) - 1] <= (row["upper"] or np.inf)
        for row in thresholds.drop_nulls("threshold").rows(named=True)
    ]
    everyone = simulate(50_000, 1000, tasks=1, **world)
    means = pl.Series([swayed_mean(everyone, name) for name in products["product"]])
    is_special = pl.col("parameter").str.contains(":" if pairs else "^none$")
    special = "interactions" if pairs else "none"
    return {
        "mean thresholds": means.is_between(products["lower"], products["upper"]).to_list(),
        "partworths": own["held"].to_list(),
        "population means": population["held"].to_list(),
        "thresholds": held,
        f"partworths of {special}": own.filter(is_special)["held"].to_list(),
        f"means of {special}": population.filter(is_special)["held"].to_list(),
    }


def margarine(folder: Path) -> ImportRequest:
    """bayesm's scanner panel, in its own layout of a row per purchase."""
    file = folder / "margarine.csv"
    script = (
        "data(margarine, package = 'bayesm'); write.csv(margarine$choicePrice, commandArgs(TRUE), row.names = FALSE)"
    )
    subprocess.run(["Rscript", "-e", script, file], check=True)
    brands = ",".join(name.removeprefix("P") for name in pl.read_csv(file).columns[2:])
    return ImportRequest("choices", (file,), map={"respondent": "hhid"}, alternatives=brands)


def counting_rival(database: Database) -> float:
    """The last-task hit rate of a pooled logit, plus how much more often each person chose a level than it said.

    The weight of that second part is the best on the task before.
    """
    with database.read() as session:
        design = build_design(read(session, Options()), ())
    answers, model = design.answers, build_model(design, Options())
    from_last = np.cumsum(np.bincount(answers.respondents))[answers.respondents] - np.arange(len(answers.sizes))
    has_more = (np.bincount(answers.respondents) > 1)[answers.respondents]

    def hit_rates(turn: int, weights: list[float]) -> list[float]:
        seen, unseen = answers.only((from_last > turn) | ~has_more), answers.only((from_last == turn) & has_more)
        pooled, coded = pooled_logit(seen, model), seen.differences(model.coding)
        surprise = seen.is_chosen - np.exp(seen.log_probabilities(seen.design @ pooled))
        own = np.zeros((answers.respondent_count, coded.shape[1]))
        np.add.at(own, seen.respondents[seen.row_tasks], surprise[:, None] * coded)
        return [_hit_rate(unseen, pooled + weight * own @ model.scale @ model.coding.T / 100) for weight in weights]

    weights = [0.0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2]
    return hit_rates(1, [weights[np.argmax(hit_rates(2, weights))]])[0]


def _hit_rate(tasks: Answers, partworths: np.ndarray) -> float:
    utilities = tasks.utilities(partworths)
    return float((utilities[tasks.is_chosen] == np.maximum.reduceat(utilities, tasks.starts)).mean())


def real_studies(folder: Path) -> None:
    files = [SHARED / "data" / "choices" / f"{name}.csv" for name in ("camera", "electricity", "cars_china")]
    for request in [*(ImportRequest("choices", (file,)) for file in files), margarine(folder)]:
        database = open_database(folder / f"{request.files[0].stem}.duckdb")
        import_files(database, request)
        run = run_analysis(database, find_analysis("conjoint"), {})
        print(run.verdict, run.notes[-1], f"Counting hits {counting_rival(database):.1%}.", sep="\n  ", flush=True)


if __name__ == "__main__":
    studies = max(round(10 * arguments(__doc__).size), 1)
    for name, world in WORLDS.items():
        found = [coverage(seed, world) for seed in range(studies)]
        pooled = {what: np.concatenate([each[what] for each in found]) for what in found[0]}
        shares = ", ".join(f"{what} {held.mean():.1%} of {len(held):,}" for what, held in pooled.items())
        print(f"{name}, {studies} studies: {shares}", flush=True)
    with TemporaryDirectory() as scratch:
        real_studies(Path(scratch))
