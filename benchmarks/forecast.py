"""A backtest of 1,000 weekly series × 100 origins, against statsmodels and against statsforecast's Theta.

statsmodels refits the same three regressions as `--lags 1,2`. Theta is set against the default, which holds a Theta.
"""

import os
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from statsmodels.regression.linear_model import OLS

from benchmarks.harness import DATA, ROOT, WORKBENCH, Timing, arguments, compare, time_call, time_process
from workbench.analyses.forecast.series_models import Inputs, Plan, predict
from workbench.api.database import open_database

WEEKS, ORIGINS, FIRST = 200, 100, date(2020, 1, 6)
PEER_PYTHON = os.environ.get("STATSFORECAST_PYTHON", ROOT / ".venv/statsforecast/bin/python")
# statsforecast takes minutes, and fits each series apart. So it is timed on two samples, and scaled up.
PEER_SERIES = (10, 60)
MODELS = {"baseline": [0, 1, 2], "search": [0, 3], "combined": [0, 1, 2, 3]}


def generate(count: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    volumes = random.poisson(100, (count, WEEKS)).astype(float)
    values = random.normal(0, 5, (count, WEEKS)) + 0.3 * volumes
    for week in range(1, WEEKS):
        values[:, week] += 0.6 * values[:, week - 1]
    return (values * random.lognormal(0, 1, (count, 1))).round(2), volumes


def write_file(values: np.ndarray, volumes: np.ndarray) -> Path:
    path = DATA / f"forecast_{len(values)}.duckdb"
    path.unlink(missing_ok=True)
    ids = np.repeat([f"sku{line:05}" for line in range(len(values))], WEEKS)
    days = np.tile(np.datetime64(FIRST) + 7 * np.arange(WEEKS), len(values))
    for kind, columns in (
        ("outcomes", {"period": days, "value": values.ravel()}),
        ("searches", {"occurred_at": days, "volume": volumes.ravel()}),
    ):
        rows = DATA / f"forecast_{kind}.parquet"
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


def time_theta(count: int) -> Timing:
    """The whole command of statsforecast's cross-validation on all cores, as it would be for `count` series."""
    rows, file = pl.read_parquet(DATA / "forecast_outcomes.parquet"), DATA / "forecast_theta.parquet"
    sizes, seconds = (min(PEER_SERIES[0], count // 2), min(PEER_SERIES[1], count)), []
    for size in sizes:
        rows.head(size * WEEKS).write_parquet(file)
        command = (PEER_PYTHON, "-P", ROOT / "benchmarks/forecast_peer.py", "theta", file, ORIGINS)
        seconds.append(time_process(*command, repeats=1).seconds)
    return Timing(seconds[0] + (seconds[1] - seconds[0]) * (count - sizes[0]) / (sizes[1] - sizes[0]))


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
    inputs = Inputs(values, volumes[None], volumes[None][:0])
    backtest = time_call(lambda: predict(inputs, plan, origins, print), given.repeats)

    source, copy = write_file(values, volumes), DATA / "forecast_run.duckdb"
    command = (*WORKBENCH, "forecast", "series", "--test-from", FIRST + timedelta(weeks=WEEKS - ORIGINS), "--db", copy)
    default, whole = (
        time_process(*command, *options, repeats=given.repeats, before=lambda: shutil.copy(source, copy))
        for options in ((), ("--lags", "1,2"))
    )
    with open_database(copy).read() as session:
        points = session.frame("FROM latest.forecast_points ORDER BY item_id, period")
    for model, forecasts in expected.items():
        if not np.allclose(points[model], forecasts.ravel(), rtol=1e-7):
            sys.exit(f"The {model} forecasts differ from statsmodels'.")
    compare("backtest", backtest, "statsmodels", peer, 30)
    compare("whole command", whole, "statsmodels, the loop alone", peer, 30)
    compare("whole command, by default", default, "statsforecast's Theta, scaled up", time_theta(len(values)), 10)
    print(f"Of statsmodels' time, the combined model alone takes {loops['combined']}.")


if __name__ == "__main__":
    main()
