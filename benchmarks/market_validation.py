"""Whether `workbench market` recovers planted exponents, from logs that its own simulator did not make."""

import argparse
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.discover_validation import file_of
from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.sample.world import Dataset

# The exponent, the spread of log fitness, the spread of log aging, the days that the log covers, and the days in which
# appeal falls by a factor of e.
CASES = {
    "fitness only": (0.0, 0.8, 0.0, 180, 20),
    "fitness and lifetimes": (0.0, 0.8, 0.6, 180, 20),
    "sublinear": (0.5, 0.4, 0.0, 180, 20),
    "linear": (1.0, 0.25, 0.0, 180, 20),
    "superlinear": (1.2, 0.0, 0.0, 180, 20),
    "linear, weekly steps": (1.0, 0.25, 0.0, 720, 80),
    "superlinear, ruled by old items": (1.2, 0.0, 0.0, 180, 60),
}


def grown_log(seed: int, exponent: float, fitness: float, lifetimes: float, days: int, life: int) -> pl.DataFrame:
    """One adopter at a time, in continuous time, with lognormal fitness."""
    random, count = np.random.default_rng(seed), 400
    born = np.sort(np.append(0, random.uniform(0, days, count - 1)))
    appeal, decay = random.lognormal(0, fitness, count), random.lognormal(0, lifetimes, count) / life
    times, adopters, picks = np.sort(days * random.random(15_000) ** 0.5), np.ones(count), []
    for time in times:
        weights = np.cumsum(adopters**exponent * appeal * np.exp(-decay * (time - born)) * (born < time))
        picks.append(np.searchsorted(weights, random.random() * weights[-1]))
        adopters[picks[-1]] += 1
    log = pl.DataFrame({"item_id": [*range(count), *map(int, picks)], "day": np.append(born, times)})
    return log.with_row_index("person_id").select(
        "person_id", "item_id", occurred_at=datetime(2020, 1, 1) + pl.duration(seconds=pl.col("day") * 86400 // 1)
    )


def study(seed: int, case: tuple[float, float, float, int, int]) -> tuple[float, bool, bool]:
    with TemporaryDirectory() as folder:
        database = file_of([Dataset("transactions", "log", grown_log(seed, *case))], Path(folder))
        verdict = run_analysis(database, find_analysis("market"), {"repeats": 10}).verdict
        with database.read() as session:
            [(estimate, lower, upper)] = session.rows(
                "SELECT estimate, lower, upper FROM latest.market_estimates WHERE parameter = 'exponent'"
            )
    return (
        np.nan if estimate is None else estimate,
        lower <= case[0] <= upper,
        verdict.startswith("Sales follow popularity"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=12)
    parser.add_argument("--case", choices=CASES, action="append")
    given = parser.parse_args()
    for name in given.case or CASES:
        estimates, covered, claimed = np.array([study(100 + seed, CASES[name]) for seed in range(given.worlds)]).T
        figures = estimates[~np.isnan(estimates)]
        mean = (
            f", with mean {figures.mean():.2f} (sd {figures.std(ddof=1):.2f})" if len(figures) > 1 else f": {figures}"
        )
        print(
            f"{name}: planted {CASES[name][0]}; of {given.worlds}, covered in {covered.sum():.0f}, claimed in "
            f"{claimed.sum():.0f}, estimated in {len(figures)}{mean}",
            flush=True,
        )


if __name__ == "__main__":
    main()
