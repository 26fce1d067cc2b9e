"""An import that is larger than --memory-limit goes to disk, and ends."""

import tempfile

import duckdb

from workbench import progress
from workbench.api.database import open_database
from workbench.api.importing import import_files
from workbench.ingest.request import ImportRequest
from workbench.store.connection import Limits


def test_the_summary_of_many_edges_spills(load, shell):
    # Hashed under their one network, as a join would do, these edges need over 90 MB.
    duckdb.sql("COPY (SELECT n % 1999 AS source, n // 1999 AS target FROM range(2000000) AS t(n)) TO 'ties.parquet'")
    summary = shell("import", "edges", "ties.parquet", "--directed", "--memory-limit", "60MB", "--threads", 1).err
    assert "1,999,000 ties, 1,000 loops, 0 repeats" in summary


def test_rows_beyond_the_limit_spill_to_a_private_folder_that_is_then_removed(load, shell, monkeypatch):
    (folder := shell.folder / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    duckdb.sql(
        """COPY (SELECT repeat(md5((n % 500)::VARCHAR), 8) AS person, n % 70 AS item, DATE '2024-01-01' AS date
        FROM range(400000) AS t(n)) TO 'log.csv'"""
    )
    spilled = []

    class Watcher(progress.Listener):
        def finished(self, label):
            spilled.extend(file.parent.stat().st_mode & 0o777 for file in folder.glob("*/duckdb_temp*"))

    with progress.listening(Watcher()):
        database = open_database(shell.path, Limits(threads=1, memory_limit="80MB"))
        import_files(database, ImportRequest("transactions", (shell.folder / "log.csv",)))
    assert set(spilled) == {0o700}
    assert not list(folder.iterdir())
    assert load.rows("SELECT count(*), count(DISTINCT person_id) FROM transactions") == [(400_000, 500)]
