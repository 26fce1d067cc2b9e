"""Writes the sample into a new file, through the same import as users' data."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import progress
from workbench.errors import DataError
from workbench.ingest.load import load
from workbench.ingest.request import ImportRequest
from workbench.sample.world import Dataset, World
from workbench.store.connection import Reach
from workbench.store.database import Database

# Each part is a module with `datasets(world)`.
PARTS = ("town", "thresholds", "purchases", "calls", "campaign", "survey", "demand")


def all_datasets(world: World) -> Iterator[Dataset]:
    for part in PARTS:
        if find_spec(f"workbench.sample.{part}"):
            yield from import_module(f"workbench.sample.{part}").datasets(world)


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise DataError(f"{path} exists, and the sample never overwrites a file. Name a new one with --db.")


def write_sample(database: Database, world: World) -> None:
    refuse_to_overwrite(database.path)
    # Small blocks shrink a small file fourfold, but slow a large one.
    block_size = 16_384 if world.scale <= 1 else 262_144
    with (
        TemporaryDirectory(prefix="workbench-") as folder,
        progress.task("Writing the sample"),
        database.write(Reach([Path(folder)]), create=True, block_size=block_size) as session,
    ):
        if session.counter("import_id"):
            refuse_to_overwrite(database.path)
        for dataset in all_datasets(world):
            file = Path(folder) / f"{dataset.name}.parquet"
            dataset.rows.write_parquet(file)
            load(session, ImportRequest(dataset.kind, (file,), is_synthetic=True))
            file.unlink()
