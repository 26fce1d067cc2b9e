"""How often `workbench discover` claims that a group predicts, with and without planted discoverers.

With --sort-is-best: how often it claims that the watchlist beats the sort, in worlds where nothing can.
"""

import argparse
from collections import Counter
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.api.database import open_database
from workbench.api.importing import import_files
from workbench.ingest.request import ImportRequest
from workbench.sample import calls, purchases
from workbench.sample.world import Dataset, World
from workbench.store.database import Database


def file_of(datasets: list[Dataset], folder: Path) -> Database:
    database = open_database(folder / "world.duckdb")
    for dataset in datasets:
        file = folder / f"{dataset.name}.parquet"
        dataset.rows.write_parquet(file)
        import_files(database, ImportRequest(dataset.kind, (file,)))
    return database


def findings(world: World, is_planted: bool) -> dict[str, float]:
    items, log = purchases.datasets(world, with_discoverers=is_planted)
    log = Dataset(log.kind, log.name, log.rows.join(items.rows.select("item_id", "category"), "item_id"))
    with TemporaryDirectory() as folder:
        database = file_of([log, *calls.datasets(world)], Path(folder))
        run_analysis(database, find_analysis("discover"), {"repeats": 20})
        with database.read() as session:
            claimed = session.column("SELECT signal FROM latest.discover_signals WHERE predicts AND p_value NOT NULL")
            found = session.column("SELECT person_id FROM latest.discover_people WHERE is_discoverer")
            [(lower, upper)] = session.rows(
                "SELECT lower, upper FROM latest.discover_comparison WHERE signal = 'model' AND earliest = 10"
            )
            lead = session.value("SELECT conclusion FROM findings WHERE is_headline")
    return {
        "the watchlist beats the sort": lead == "helps",
        "the sort beats the watchlist": lead == "hurts",
        "some group is claimed": bool(claimed),
        "the discoverers are claimed": "discoverers" in claimed,
        "the model beats pace": lower > 0,
        "pace beats the model": upper < 0,
        "discoverers named": len(found),
        "of them planted": len({*found} & {*world.person_ids[purchases.discoverers(world)]}) * is_planted,
    }


def findings_where_the_sort_is_best(seed: int) -> dict[str, float]:
    """Each month's 150 items are born together and sell at steady rates, so customers so far tell all there is."""
    random, months = np.random.default_rng(seed), np.repeat(np.arange(24), 150)
    items = np.repeat(np.arange(len(months)), random.poisson(random.lognormal(2.5, 0.5, len(months))))
    days = np.append(np.zeros(len(months)), random.uniform(0, 150, len(items)))
    items = np.append(np.arange(len(months)), items)
    log = pl.DataFrame({"person_id": random.integers(20_000, size=len(items)), "item_id": items})
    born = pl.datetime(2020 + pl.Series(months[items] // 12), pl.Series(months[items] % 12 + 1), 1)
    log = log.with_columns(occurred_at=born + pl.duration(minutes=pl.Series(days * 1440).cast(pl.Int64)))
    with TemporaryDirectory() as folder:
        rows = log.filter(pl.col("occurred_at") < datetime(2022, 1, 1))
        database = file_of([Dataset("transactions", "log", rows)], Path(folder))
        run_analysis(database, find_analysis("discover"), {"repeats": 20, "tail_months": 1})
        with database.read() as session:
            return {session.value("SELECT conclusion FROM findings WHERE is_headline"): 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--planted", action="store_true")
    parser.add_argument("--sort-is-best", action="store_true")
    given = parser.parse_args()
    totals: Counter[str] = Counter()
    for seed in range(given.first_seed, given.first_seed + given.worlds):
        found = findings_where_the_sort_is_best(seed) if given.sort_is_best else findings(World(1, seed), given.planted)
        totals.update({name: int(value) for name, value in found.items()})
    print(f"In {given.worlds} {'planted' if given.planted else 'null'} worlds:", dict(totals))


if __name__ == "__main__":
    main()
