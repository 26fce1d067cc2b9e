"""A threshold plan for 1M people and 10M edges, of whom 15% were surveyed."""

import numpy as np
import polars as pl

from benchmarks.harness import DATA, WORKBENCH, arguments, time_process
from workbench.sample import thresholds
from workbench.sample.world import World


def main() -> None:
    options = arguments(__doc__)
    database = DATA / f"seeding_{options.size:g}.duckdb"
    if not database.exists():
        world = World(500 * options.size, seed=7)
        # Three draws of the town's ties are enough for twenty contacts a person.
        ends = np.hstack([world.ties, World(world.scale, seed=8).ties, World(world.scale, seed=9).ties])
        ends = np.unique(ends[0] * world.size + ends[1])
        ends = np.divmod(np.random.default_rng(0).permutation(ends)[: 10 * world.size], world.size)
        surveyed = thresholds.datasets(world)[0].rows.filter(product="solar_panels").sample(fraction=0.15, seed=0)
        edges = pl.DataFrame({"source": world.person_ids[ends[0]], "target": world.person_ids[ends[1]]})
        for kind, rows in (("edges", edges), ("thresholds", surveyed)):
            file = DATA / f"seeding_{kind}.parquet"
            rows.write_parquet(file)
            print(
                f"import {rows.height:,} {kind}:",
                time_process(*WORKBENCH, "import", kind, file, "--db", database, repeats=1),
            )
            file.unlink()
    plan = (*WORKBENCH, "seed", "--assign", "id", "--count", 40, "--db", database)
    print("a default plan:", time_process(*plan, repeats=1), "(limit 1,500 MB)")


if __name__ == "__main__":
    main()
