import shlex
import subprocess
import sys

import pytest

from tests.conftest import ROOT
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


@pytest.mark.parametrize("analysis", EXAMPLES, ids=lambda analysis: analysis.command)
def test_each_example_runs_from_its_shell_command_and_names_nobody(sample, analysis):
    values = analysis.to_json(analysis.parse(analysis.example))
    shown = sample(*shlex.split(analysis.command_line(values))[1:])
    assert len(shown.out.splitlines()) > 1
    with sample.database.read() as session:
        [(verdict, charts)] = session.rows("SELECT verdict, charts FROM store.runs")
        person_ids = session.column("SELECT person_id FROM people")
    assert verdict in shown.err
    assert charts != "[]"
    assert not [person for person in person_ids if person in verdict or person in charts]
