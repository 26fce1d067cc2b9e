"""A default plan of 50 seeds among 300,000 people, beside a script on PyNetIM's OPIM-C. Both are whole processes."""

import subprocess
import sys

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

import workbench
from benchmarks.harness import DATA, WORKBENCH, arguments, compare, time_process

SEEDS, TIES_EACH, RUNS = 50, 5, 100
# Under the weighted cascade, which is our default: an adopter persuades with one over the listener's contacts.
PEER = """
import sys
import numpy as np, polars as pl
from pynetim import IMGraph, OPIMCAlgorithm
edges = pl.read_parquet(sys.argv[1]).to_numpy()
edges = np.vstack([edges, edges[:, ::-1]])
chances = 1 / np.bincount(edges[:, 1])[edges[:, 1]]
graph = IMGraph(list(zip(edges[:, 0].tolist(), edges[:, 1].tolist())), chances.tolist(), renumber=False)
np.save(sys.argv[2], list(OPIMCAlgorithm(graph, "IC", random_seed=0).run(int(sys.argv[3]), 0.1)))
"""


def preferential_attachment(size: int) -> np.ndarray:
    """Each newcomer is tied to the ends of random earlier ties (Batagelj and Brandes)."""
    slots = np.arange(size * TIES_EACH)
    copied = (np.random.default_rng(0).random(len(slots)) * 2 * slots).astype(int)
    while (is_a_copy := copied % 2 == 1).any():
        copied[is_a_copy] = copied[copied[is_a_copy] // 2]
    edges = np.column_stack([slots // TIES_EACH, copied // 2 // TIES_EACH])
    return np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0)


def replay(edges: np.ndarray, plans: list[np.ndarray]) -> np.ndarray:
    """Runs by plans: the people reached over the ties that persuade, by scipy's breadth-first search."""
    speakers, listeners = np.vstack([edges, edges[:, ::-1]]).T
    chances, size, random = 1 / np.bincount(listeners)[listeners], edges.max() + 1, np.random.default_rng(1)
    adopters = np.empty((RUNS, len(plans)))
    for run in adopters:
        is_live = random.random(len(chances)) < chances
        # Each plan gets a node of its own, which points at its seeds.
        sources = np.concatenate([speakers[is_live], np.repeat(size + np.arange(len(plans)), SEEDS)])
        targets = np.concatenate([listeners[is_live], *plans])
        graph = coo_array((np.ones(len(sources)), (sources, targets)), (size + len(plans),) * 2).tocsr()
        run[:] = [len(breadth_first_order(graph, size + place, True, False)) - 1 for place in range(len(plans))]
    return adopters


def main() -> None:
    options = arguments(__doc__)
    size = round(300_000 * options.size)
    file, database, chosen = (DATA / f"opim_{size}.{suffix}" for suffix in ("parquet", "duckdb", "npy"))
    edges = preferential_attachment(size)
    pl.DataFrame(edges, ["source", "target"], orient="row").write_parquet(file)
    database.unlink(missing_ok=True)
    subprocess.run([*WORKBENCH, "import", "edges", file, "--db", database], check=True, capture_output=True)
    command = (*WORKBENCH, "seed", "--model", "cascade", "--count", SEEDS, "--db", database)
    ours = time_process(*command, repeats=options.repeats)
    peer = time_process(sys.executable, "-c", PEER, file, chosen, SEEDS, repeats=options.repeats)
    plan = workbench.open(database).query("SELECT person_id::INT FROM latest.seed_plan WHERE role = 'seed'")
    runs = replay(edges, [plan.to_series().to_numpy(), np.load(chosen)])
    (here, there), error = runs.mean(axis=0), np.diff(runs).std(ddof=1) / RUNS**0.5
    print(f"  adopters over {RUNS} runs: {here:,.0f} here, {there:,.0f} there; the gap's standard error is {error:.0f}")
    compare(f"{SEEDS} seeds among {size:,} people", ours, "PyNetIM's OPIM-C", peer, 2)


if __name__ == "__main__":
    main()
