import subprocess
import sys

from tests.conftest import ROOT, copy_of
from workbench.analyses.registry import all_analyses, result_tables

EXAMPLES = [analysis for analysis in all_analyses() if analysis.example is not None]


def test_declarations_import_nothing_heavy():
    code = (
        "import sys; from workbench.analyses.registry import all_analyses; all_analyses();"
        "print(*{'numpy', 'polars', 'numba', 'scipy', 'rustworkx', 'matplotlib'} & sys.modules.keys())"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, cwd=ROOT)
    assert loaded.stdout.split() == []


def test_no_two_tables_share_a_name():
    names = [table.name for table in result_tables()]
    assert len(names) == len(set(names))


def test_each_examples_shell_command_gives_its_options_and_names_nobody(shell, demo_file):
    copy_of(demo_file, shell.path)
    person_ids = [row["person_id"] for row in shell.query("SELECT person_id FROM people")]
    runs = shell.query("SELECT * REPLACE (charts::VARCHAR AS charts) FROM store.runs ORDER BY run_id")
    newest = {run["command"]: run for run in runs}
    for analysis in EXAMPLES:
        run = newest[analysis.command]
        assert analysis.parse(run["parameters"]) == analysis.parse(analysis.example)
        shown = shell("runs", "show", run["run_id"])
        assert len(shown.out.splitlines()) > 1
        assert run["verdict"] in shown.err
        assert run["charts"] != "[]"
        assert not [person for person in person_ids if person in run["verdict"] or person in run["charts"]]
