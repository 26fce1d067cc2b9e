"""`workbench diffusion` against polars, scipy.sparse and statsmodels, on 1M people, 10M ties and 24 periods.

The peer fits two models. The workbench also runs its backtest, and stores every table.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl

import workbench
from benchmarks.diffusion_worlds import World, tied
from benchmarks.harness import DATA, WORKBENCH, arguments, compare, time_process

PERIODS = 24
KINDS = ("people", "edges", "transactions")


def write_inputs(people: int, stem: str, *, with_hub: bool) -> Path:
    """Two ties in three stay within circles of a hundred, which share a taste. The hub is tied to 90% of people."""
    if (path := DATA / f"{stem}.duckdb").exists():
        return path
    random = np.random.default_rng(0)
    sources = random.integers(people, size=int(10.5 * people))
    near = np.minimum(sources // 100 * 100 + random.integers(100, size=len(sources)), people - 1)
    targets = np.where(random.random(len(sources)) < 2 / 3, near, random.integers(people, size=len(sources)))
    if with_hub:
        followers = people * 9 // 10
        sources[:followers], targets[:followers] = np.arange(followers), 0
    taste = random.normal(-1.5, 0.7, people // 100 + 1).repeat(100)[:people]
    shuffled = random.permutation(people)
    taste[shuffled] = taste.copy()
    world = World(tied(people, shuffled[sources], shuffled[targets]), lambda period: taste)
    draft = DATA / f"{stem}_draft.duckdb"
    draft.unlink(missing_ok=True)
    for kind, rows in world.frames(world.spread(random, 1.5, PERIODS)).items():
        rows.write_parquet(DATA / f"{stem}_{kind}.parquet")
        workbench.open(draft).import_files(kind, DATA / f"{stem}_{kind}.parquet")
    return draft.rename(path)


def main() -> None:
    given = arguments(__doc__)
    people = round(1_000_000 * given.size)
    stem, used, answer = f"diffusion_{people}", DATA / "diffusion_run.duckdb", DATA / "diffusion_peer.parquet"

    def run(clean: Path):
        command = (*WORKBENCH, "diffusion", "--period", "month", "--db", used)
        return time_process(*command, repeats=given.repeats, before=lambda: shutil.copy(clean, used))

    ours = run(write_inputs(people, stem, with_hub=False))
    effects = workbench.open(used).query("FROM latest.diffusion_effects")
    print(f"With a hub: {run(write_inputs(people, f'{stem}_hub', with_hub=True))}. Without: {ours}.", flush=True)
    files = [DATA / f"{stem}_{kind}.parquet" for kind in KINDS]
    command = (sys.executable, "-m", "benchmarks.diffusion_peer", *files, PERIODS, answer)
    peer = time_process(*command, repeats=given.repeats)

    both = effects.join(pl.read_parquet(answer), "control")
    # In a small network the workbench can afford a second likeness term, which the peer goes without.
    both = both.filter(control="raw") if people < 50_000 else both
    assert np.allclose(both["estimate"], both["peer"], atol=1e-3), both
    compare(f"diffusion, {people:,} people and {PERIODS} months", ours, "polars, scipy and statsmodels", peer, 3)


if __name__ == "__main__":
    main()
