"""The sample's world as CSV files, made awkward: long text ids, skewed degrees and one giant item."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from hashlib import md5
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import rdata
import scipy.io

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


def write_other_formats(folder: Path) -> Iterator[tuple[str, Path]]:
    """The people, and a tenth of the ties, from `write_files` in the formats that libraries read. Each has its kind."""
    people = pd.read_csv(folder / "people.csv", dtype={"person_id": object})
    pyreadstat.write_dta(people, str(folder / "people.dta"))
    pyreadstat.write_sav(people, str(folder / "people.sav"))
    rdata.write_rds(folder / "people.rds", people.select_dtypes("number").assign(person_id=people["person_id"]))
    with ZipFile(folder / "people.zip", "w", ZIP_DEFLATED) as archive:
        archive.write(folder / "people.csv", "people.csv")
    yield from (("people", folder / f"people.{suffix}") for suffix in ("dta", "sav", "rds", "zip"))

    graph = nx.Graph(pl.read_csv(folder / "town.csv", columns=["source", "target"]).gather_every(10).rows())
    nx.write_gexf(graph, folder / "ties.gexf")
    nx.write_gml(graph, folder / "ties.gml")
    scipy.io.mmwrite(folder / "ties.mtx", nx.to_scipy_sparse_array(graph), symmetry="symmetric")
    yield from (("edges", folder / f"ties.{suffix}") for suffix in ("gexf", "gml", "mtx"))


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
