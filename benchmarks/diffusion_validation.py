"""The figures in docs/validation.md. Name any of: claims, large, plans, real. The default is all four."""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

import workbench
from benchmarks import diffusion_worlds as worlds
from benchmarks.harness import SHARED
from workbench.analyses.diffusion import panel
from workbench.analyses.diffusion.compute import fit_controls
from workbench.analyses.diffusion.history import NEVER, History, Periods
from workbench.analyses.diffusion.verdict import Effect
from workbench.graph.ties import Rows, Ties
from workbench.spreading.models import Spreading
from workbench.spreading.parameters import ModelParameters

CONTAGION = 1.5
# The verdict's allowance for what likeness leaves was chosen on worlds of other seeds.
SEED = 7
SEEDS, HORIZON = 40, 4


def fit(world: worlds.World, adopted: np.ndarray):
    """The product's three models, without a file, whose imports would take most of the time."""
    world.ties.sort_indices()
    ties = Ties(Rows(world.ties.indptr.astype(np.int64), world.ties.indices.astype(np.int32)), world.is_directed)
    ids, periods = pl.int_range(len(adopted), eager=True), Periods("day", date(2020, 1, 1), worlds.PERIODS)
    days = np.where(np.isfinite(adopted), adopted, NEVER).astype(np.int32)[None]
    return fit_controls(panel.build_panel(History(["ties"], ids, ["thing"], periods, days, ties, None, {}, [0], [])))


def claims(size: int = 2000, count: int = 50, kinds=worlds.KINDS) -> None:
    print(f"\n{count} worlds of {size:,} people a cell")
    print("kind, β: adopted, raw β, raw claims, likeness β, mean absolute error, interval above 0, claims")
    for place, kind in enumerate(kinds):
        for contagion in (0, CONTAGION):
            rows = []
            for number in range(count):
                random = np.random.default_rng([SEED, size, place, number, int(contagion)])
                world = kind(random, size)
                adopted = world.spread(random, contagion, worlds.PERIODS)
                effect = Effect.of(fit(world, adopted))
                raw, alike = effect.raw, effect.alike
                scores = alike.value, abs(alike.value - contagion), alike.lower > 0, effect.conclusion == "helps"
                rows.append((np.isfinite(adopted).mean(), raw.value, raw.lower > 0, *scores))
            print(f"{kind.__name__}, {contagion}:", *(f"{mean:.2f}" for mean in np.mean(rows, axis=0)), flush=True)


def large() -> None:
    """With the one likeness term that large networks get."""
    with patch.object(panel, "MOST_MULTIPLICATIONS", 0):
        claims(50_000, 1, [kind for kind in worlds.KINDS if "school" not in kind.__name__])


def planned(model, random) -> tuple[np.ndarray, np.ndarray]:
    """Seeds chosen greedily on the product's objective, and what they add in each of its runs."""
    hazard, ties = model.hazard(model.panel.ends[0]), model.panel.history.ties
    settings = ModelParameters("hazard", steps=HORIZON)
    spreading = Spreading(settings, ties, None, None, np.flatnonzero(hazard.has_adopted), hazard)
    objective, left, seeds = spreading.objective(random, SEEDS), np.flatnonzero(~hazard.has_adopted), []
    for _ in range(SEEDS):
        seeds.append(left[objective.gains(left[:, None], 0).argmax()])
        objective.add(np.array(seeds[-1:]))
    totals = np.array([spreading.draw(random).totals([left[:0], np.array(seeds)]) for _ in range(200)])
    return np.array(seeds), totals[:, 1] - totals[:, 0]


def truly_added(world: worlds.World, adopted: np.ndarray, seeds: np.ndarray, random) -> np.ndarray:
    """In each of 50 pairs of runs of the true process."""
    seeded = adopted.copy()
    seeded[seeds] = worlds.PERIODS - 1

    def total(start: np.ndarray, luck: int) -> int:
        return np.isfinite(world.spread(np.random.default_rng(luck), CONTAGION, HORIZON, start, worlds.PERIODS)).sum()

    return np.array([total(seeded, luck) - total(adopted, luck) for luck in random.integers(2**32, size=50)])


def plans(count: int = 10) -> None:
    print(f"\n{SEEDS} seeds, {HORIZON} periods and {count} worlds a kind. For the likeness fit and then the raw one:")
    print("promised, true, range holds the true mean, range holds a true run. Last, true for the best connected.")
    kinds = worlds.blocks, worlds.plane, worlds.shocks, worlds.five_dimensions, worlds.clubs, worlds.school
    means = []
    for place, kind in enumerate(kinds):
        rows = []
        for number in range(count):
            random = np.random.default_rng([SEED, place, number])
            world = kind(random, 2000)
            adopted = world.spread(random, CONTAGION, worlds.PERIODS)
            models, row = fit(world, adopted), []
            for control in ("likeness", "raw"):
                seeds, promised = planned(models[control], random)
                true = truly_added(world, adopted, seeds, random)
                lower, upper = np.quantile(promised, [0.025, 0.975])
                row += [
                    promised.mean(),
                    true.mean(),
                    lower <= true.mean() <= upper,
                    np.mean((lower <= true) & (true <= upper)),
                ]
            connected = np.argsort(-world.ties.sum(axis=1) * np.isinf(adopted), kind="stable")[:SEEDS]
            rows.append([*row, truly_added(world, adopted, connected, random).mean()])
        means.append(np.mean(rows, axis=0))
        print(f"{kind.__name__}:", *(f"{mean:.2f}" for mean in means[-1]), flush=True)
    print("all:", *(f"{mean:.2f}" for mean in np.mean(means, axis=0)))


def real() -> None:
    data = SHARED / "data"
    studies = {
        "korea": ({"until": "1974-01-01"}, {"until": "1974-01-01", "traits": "age,sons"}),
        "medical": ({"until": "1955-04-01"},),
        "ciao": ({},),
    }
    with TemporaryDirectory() as folder, pl.Config(tbl_rows=20, tbl_cols=20, float_precision=3):
        for name, each_options in studies.items():
            file = workbench.open(Path(folder) / f"{name}.duckdb")
            if name == "ciao":
                file.import_files("edges", data / "transactions/ciao_trust.parquet", directed=True)
                file.import_files("transactions", data / "transactions/ciao_reviews.parquet")
            else:
                file.import_files("people", data / name / "people.csv")
                file.import_files("edges", data / name / "edges.csv", directed=True)
                file.import_files("transactions", data / name / "adoptions.csv")
            for options in each_options:
                run = file.run("diffusion", **options)
                print(f"\n{name} {options}", run.verdict, *run.notes, run.table("effects"), sep="\n", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("claims", "large", "plans", "real"):
        globals()[part]()
