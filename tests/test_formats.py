import shutil

import pytest

from tests.conftest import ROOT

VERSIONS = range(1, len(list((ROOT / "sql/schema").glob("*.sql"))) + 1)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_file_of_each_format_opens_whole(shell, version):
    """Each holds a triangle with a tail, a trait, two purchases, a view and a run, as its release wrote it."""
    shutil.copy(ROOT / f"tests/formats/{version:03}.duckdb", shell.path)
    assert shell.query("SELECT person_id, age FROM people ORDER BY 1") == [
        {"person_id": person, "age": age} for person, age in (("007", 41), ("b", None), ("c", None), ("d", None))
    ]
    assert shell.query("SELECT count(*) AS ties FROM contacts") == [{"ties": 8}]
    assert shell.query("SELECT adopted_at::DATE::VARCHAR AS day FROM adoptions") == [{"day": "2024-01-02"}]
    assert shell.query("FROM hubs") == [{"person_id": "c"}]
    assert shell.query("SELECT label, is_stale FROM runs") == [{"label": "first", "is_stale": False}]
    shell("runs", "rerun", "first")
    assert shell.query("SELECT count(*) AS rows FROM results.network_people") == [{"rows": 8}]
