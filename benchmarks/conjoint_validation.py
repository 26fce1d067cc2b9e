"""How often conjoint's 95% intervals hold the truth, on simulated studies of 300 respondents."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.conjoint_world import simulate
from benchmarks.harness import arguments
from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.api.database import open_database
from workbench.api.importing import import_files
from workbench.ingest.request import ImportRequest
from workbench.querying.query import query_frame


def coverage(seed: int, spread: float) -> tuple[float, float, float]:
    """Of respondents' partworths, of the population's means, and of thresholds."""
    study = simulate(300, seed, spread)
    with TemporaryDirectory() as folder:
        study.rows.write_parquet(file := Path(folder) / "study.parquet")
        database = open_database(Path(folder) / "study.duckdb")
        import_files(database, ImportRequest("choices", (file,)))
        run_analysis(database, find_analysis("conjoint"), {"most_products": 5, "random_seed": seed})
        partworths, population, thresholds = (
            query_frame(database, f"FROM latest.conjoint_{name}") for name in ("partworths", "population", "thresholds")
        )
    own = partworths.join(study.partworths, ["respondent_id", "parameter"])
    means = population["parameter"].replace_strict(study.means)
    truth = {(person, parameter): value for person, parameter, value in study.partworths.rows()}
    held = []
    for person, product, lower, upper in thresholds.drop_nulls("threshold")[
        "respondent_id", "product", "lower", "upper"
    ].rows():
        brand, plan, colour, price = product.split("|")
        utility = sum(truth[person, name] for name in (f"brand={brand}", f"plan={plan}", f"colour={colour}"))
        resistance = truth[person, "none"] - utility - float(price) * truth[person, "price"]
        threshold = resistance / max(truth[person, "signal"], 1e-12)
        held.append((lower is None or lower <= threshold) and (upper is None or threshold <= upper))
    return (
        own.select(((pl.col("truth") - pl.col("mean")).abs() <= 1.96 * pl.col("sd")).mean()).item(),
        ((population["lower"] <= means) & (means <= population["upper"])).mean(),
        np.mean(held),
    )


if __name__ == "__main__":
    studies = max(round(6 * arguments(__doc__).size), 1)
    for spread in (0.5, 1, 2):
        shares = np.mean([coverage(seed, spread) for seed in range(studies)], axis=0)
        print(f"spread {spread}, {studies} studies: partworths {shares[0]:.1%}, ", end="")
        print(f"population means {shares[1]:.1%}, thresholds {shares[2]:.1%}", flush=True)
