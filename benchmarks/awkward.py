"""The sample's world as CSV files, made awkward: long text ids, skewed degrees and one giant item."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from hashlib import md5
from pathlib import Path

import numpy as np
import polars as pl

from workbench.sample.build import all_datasets
from workbench.sample.world import Dataset, World

PERSON_COLUMNS = ("person_id", "source", "target", "caller_id", "callee_id", "respondent_id")


def long_id(person_id: str) -> str:
    """69 characters, of which the first 37 are everyone's."""
    return f"urn:example:customers:north-division:{md5(person_id.encode()).hexdigest()}"


def write_files(world: World, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file, with its kind."""
    long_ids = pl.Series([long_id(each) for each in world.person_ids])
    for dataset in (_skewed(each, world) for each in all_datasets(world)):
        people = pl.col([name for name in PERSON_COLUMNS if name in dataset.rows.columns])
        path = folder / f"{dataset.name}.csv"
        dataset.rows.with_columns(people.replace_strict(world.person_ids, long_ids)).write_csv(path)
        yield dataset.kind, path


def _skewed(dataset: Dataset, world: World) -> Dataset:
    random, ids = world.random(f"awkward {dataset.name}"), world.person_ids
    if dataset.name == "town":
        # Everyone gains a tie. The best known person gets three in five of them, and the rest follow a power law.
        stars = random.permutation(world.size)[(random.zipf(2, world.size) - 1) % world.size]
        more = pl.DataFrame({"source": ids, "target": ids[stars]})
    elif dataset.name == "purchases":
        # Everyone buys one item, five times on average, from a launch at which a tenth of the sales tie.
        count = 5 * world.size
        minutes = pl.Series(np.maximum(random.integers(-45_000, 405_000, count), 0))
        more = pl.select(
            person_id=ids[random.integers(world.size, size=count)],
            item_id=pl.lit("giant"),
            occurred_at=datetime(2024, 3, 1) + pl.duration(minutes=minutes),
            amount=1.0,
        )
    else:
        return dataset
    return replace(dataset, rows=pl.concat([dataset.rows, more]))
