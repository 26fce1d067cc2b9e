import json
import shutil

import duckdb
import pytest

from tests.conftest import ROOT
from workbench.analyses.registry import find_analysis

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


def test_the_first_releases_runs_of_every_analysis_can_be_reported_and_repeated(shell):
    """Their options are as that release's demo stored them. Some took one value then, and take several now."""
    shutil.copy(ROOT / "tests/formats/001.duckdb", shell.path)
    runs = [json.loads(line) for line in (ROOT / "tests/formats/001_runs.jsonl").read_text().splitlines()]
    with duckdb.connect(shell.path) as older:
        for run_id, run in enumerate(runs, 2):
            older.execute(
                """INSERT INTO store.runs SELECT * REPLACE (
                    $run_id AS run_id, NULL AS label, $analysis AS analysis, $command AS command,
                    $command AS subject, $headline AS headline, $parameters AS parameters
                ) FROM store.runs WHERE run_id = 1""",
                run | {"run_id": run_id, "parameters": json.dumps(run["parameters"])},
            )
    shell("report", "--output", "report.md")
    assert (shell.folder / "report.md").read_text().count("workbench forecast") == 3
    for run in shell.query("SELECT command, parameters FROM runs"):
        analysis = find_analysis(run["command"])
        assert isinstance(analysis.parse(run["parameters"]), analysis.options)
