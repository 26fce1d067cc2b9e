"""The papers' scale within 8 GB: 140M transactions, and 100M edges. Needs about 30 GB of disk."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import DATA, WORKBENCH, arguments, time_process

LIMIT = ("--memory-limit", "4GB")


def uniform(salt: int) -> str:
    return f"(hash(range * 8 + {salt}) / 2 ** 64)"


def person(people: int, salt: int, skew: float) -> str:
    return f"'customer-' || floor({people} * {uniform(salt)} ** {skew})::BIGINT"


def write(path: Path, rows: float, columns: str) -> Path:
    with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
        connection.execute(
            f"SET enable_progress_bar = false; COPY (SELECT {columns} FROM range({rows:.0f})) TO '{path}'"
        )
    return path


def purchases(path: Path, rows: float, people: int, items: int) -> Path:
    """Three years. Some people and items are far busier than others, and each item sells for a while from its birth."""
    item = f"floor({items} * {uniform(1)} ** 3)::BIGINT"
    day = f"(hash({item}) % 1090 - 90 * ln(1 - {uniform(2)})) % 1096"
    return write(
        path,
        rows,
        f"""{person(people, 0, 1.5)} AS person, 'shop-' || {item} AS item,
        TIMESTAMP '2022-01-01' + to_seconds(floor(86400 * ({day}))) AS time, round(50 * {uniform(3)}, 2) AS amount""",
    )


def run(database: Path, *words: object) -> None:
    timing = time_process(*WORKBENCH, *words, "--db", database, *LIMIT, repeats=1)
    print(" ".join(str(word) for word in words[:2] if not str(word).startswith("-")), timing, sep=": ", flush=True)


def transactions(folder: Path, size: float) -> None:
    database, log = folder / "log.duckdb", folder / "log.parquet"
    run(database, "import", "transactions", purchases(log, 140e6 * size, round(2e6 * size), round(500_000 * size)))
    run(database, "discover")


def network(folder: Path, size: float) -> None:
    database, people = folder / "network.duckdb", round(10e6 * size)
    ends = f"{person(people, 4, 1)} AS source, {person(people, 5, 2)} AS target"
    run(database, "import", "edges", write(folder / "edges.parquet", 100e6 * size, ends), "--directed")
    run(database, "import", "transactions", purchases(folder / "log.parquet", 20e6 * size, people, 1000))
    run(database, "viral", "--intrinsic", 0.1, "--cost", 0.15)
    run(database, "target")
    run(database, "diffusion", "--item", "shop-0")
    run(database, "experiment", "design", "--name", "mail", "--start", "2024-07-01", "--until", "2024-12-01")
    run(database, "experiment", "measure", "--past-purchases")


if __name__ == "__main__":
    given = arguments(__doc__)
    for part in (transactions, network):
        with TemporaryDirectory(dir=DATA) as name:
            part(Path(name), given.size)
