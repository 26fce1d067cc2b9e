"""Writes the sample into a new file, through the same import as users' data."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from shutil import copyfile

from workbench import progress
from workbench.errors import DataError
from workbench.ingest.load import load
from workbench.ingest.request import ImportRequest
from workbench.resources import bundled
from workbench.sample.world import Dataset, World
from workbench.scratch import private_folder
from workbench.store.connection import Reach
from workbench.store.database import Database
from workbench.store.locks import Patience
from workbench.store.rewriting import rewrite

# Each part is a module with `datasets(world)`.
PARTS = ("town", "thresholds", "purchases", "calls", "campaign", "contagion", "trial", "survey", "demand")


def all_datasets(world: World) -> Iterator[Dataset]:
    """Each part of the world, in the order of import."""
    for part in PARTS:
        yield from import_module(f"workbench.sample.{part}").datasets(world)


def write_sample(database: Database, world: World) -> None:
    """Import the world into a new file."""
    # Small blocks, written anew without the free ones, shrink a small file severalfold but slow a large one.
    is_small = world.scale <= 1
    with progress.task("Writing the sample"), _new_file(database) as patience:
        with (
            private_folder() as folder,
            database.writing(patience, Reach([folder]), 16_384 if is_small else 262_144) as session,
        ):
            for dataset in all_datasets(world):
                file = folder / f"{dataset.name}.parquet"
                dataset.rows.write_parquet(file)
                load(session, ImportRequest(dataset.kind, (file,), is_synthetic=True))
                file.unlink()
        if is_small:
            rewrite(database, patience)


def copy_sample(database: Database) -> None:
    """The world of scale 1, from the copy that ships with the product."""
    with _new_file(database), database.draft() as draft:
        copyfile(bundled("sample.duckdb"), draft)


@contextmanager
def _new_file(database: Database) -> Iterator[Patience]:
    with database.turn(create=True) as patience:
        if database.path.exists():
            raise DataError(f"{database.path} exists, and the sample never overwrites. Name a new file with --db.")
        yield patience
