"""A backtest of 1,000 weekly series × 100 origins, against refitting the same three models in statsmodels."""

import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from statsmodels.regression.linear_model import OLS

from benchmarks.harness import DATA, ROOT, WORKBENCH, Timing, arguments, compare, time_call, time_process
from workbench.analyses.forecast.series_models import Plan, predict
from workbench.api.database import open_database

WEEKS, ORIGINS, FIRST = 200, 100, date(2020, 1, 6)
MODELS = {"baseline": [0, 1, 2], "search": [0, 3], "combined": [0, 1, 2, 3]}


def generate(count: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    volumes = random.poisson(100, (count, WEEKS)).astype(float)
    values = random.normal(0, 5, (count, WEEKS)) + 0.3 * volumes
    for week in range(1, WEEKS):
        values[:, week] += 0.6 * values[:, week - 1]
    return (values * random.lognormal(0, 1, (count, 1))).round(2), volumes


def write_file(values: np.ndarray, volumes: np.ndarray) -> Path:
    path, rows = DATA / f"forecast_{len(values)}.duckdb", DATA / "demand.parquet"
    path.unlink(missing_ok=True)
    ids = np.repeat([f"sku{line:05}" for line in range(len(values))], WEEKS)
    days = np.tile(np.datetime64(FIRST) + 7 * np.arange(WEEKS), len(values))
    for kind, columns in (
        ("outcomes", {"period": days, "value": values.ravel()}),
        ("searches", {"occurred_at": days, "volume": volumes.ravel()}),
    ):
        pl.DataFrame({"item_id": ids, **columns}).write_parquet(rows)
        subprocess.run([*WORKBENCH, "import", kind, rows, "--db", path], check=True, cwd=ROOT, capture_output=True)
    return path


def refit_loop(values: np.ndarray, volumes: np.ndarray, columns: list[int]) -> np.ndarray:
    """On plain arrays, with each design built once, which is the quickest way to call statsmodels."""
    forecasts = np.empty((len(values), ORIGINS))
    for line, (outcome, volume) in enumerate(zip(values, volumes, strict=True)):
        design = np.column_stack([np.ones(WEEKS - 2), outcome[1:-1], outcome[:-2], volume[2:]])[:, columns]
        for place, row in enumerate(range(len(design) - ORIGINS, len(design))):
            forecasts[line, place] = design[row] @ OLS(outcome[2 : 2 + row], design[:row], hasconst=True).fit().params
    return forecasts


def main() -> None:
    given = arguments(__doc__)
    values, volumes = generate(max(round(1000 * given.size), 2))
    expected: dict[str, np.ndarray] = {}
    loops = {
        model: time_call(lambda model=model: expected.update({model: refit_loop(values, volumes, MODELS[model])}), 1)
        for model in MODELS
    }
    peer = Timing(sum(each.seconds for each in loops.values()))

    plan = Plan(0, 1, (1, 2), 52, 0, None, 13, logs_outcome=False, logs_volume=False, has_many_terms=False)
    origins = np.arange(WEEKS - ORIGINS, WEEKS)
    backtest = time_call(lambda: predict(values, volumes[None], plan, origins, print), given.repeats)

    source, copy = write_file(values, volumes), DATA / "forecast_run.duckdb"
    options = ("--lags", "1,2", "--test-from", FIRST + timedelta(weeks=WEEKS - ORIGINS), "--db", copy)
    whole = time_process(
        *WORKBENCH, "forecast", "series", *options, repeats=given.repeats, before=lambda: shutil.copy(source, copy)
    )
    with open_database(copy).read() as session:
        points = session.frame("FROM latest.forecast_points ORDER BY item_id, period")
    for model, forecasts in expected.items():
        if not np.allclose(points[model], forecasts.ravel(), rtol=1e-7):
            sys.exit(f"The {model} forecasts differ from statsmodels'.")
    compare("backtest", backtest, "statsmodels", peer, 30)
    compare("whole command", whole, "statsmodels, the loop alone", peer, 10)
    print(f"Of statsmodels' time, the combined model alone takes {loops['combined']}.")


if __name__ == "__main__":
    main()
