"""Writes the stored file of the newest format, before its release: `python -m tests.formats.make`."""

import tempfile
from pathlib import Path

import polars as pl

import workbench
from workbench.api.database import open_database
from workbench.store.rewriting import rewrite

FOLDER = Path(__file__).parent


def main():
    version = len(list((FOLDER.parent.parent / "sql/schema").glob("*.sql")))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "new.duckdb"
        database, file = open_database(path), workbench.open(path)
        with database.write(create=True, block_size=16_384):
            pass
        edges = pl.DataFrame({"source": ["007", "b", "c", "c"], "target": ["b", "c", "007", "d"]})
        file.import_frame("edges", edges, name="ties")
        file.import_frame("people", pl.DataFrame({"person_id": ["007"], "age": [41]}))
        sales = pl.DataFrame({"person_id": "b", "item_id": "tea", "occurred_at": ["2024-01-02", "2024-02-03"]})
        file.import_frame("transactions", sales)
        file.query("CREATE VIEW hubs AS SELECT person_id FROM contacts GROUP BY ALL HAVING count(*) > 2", write=True)
        file.run("network", label="first")
        with database.turn() as patience:
            rewrite(database, patience)
        (FOLDER / f"{version:03}.duckdb").write_bytes(path.read_bytes())


if __name__ == "__main__":
    main()
