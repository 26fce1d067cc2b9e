import io

import polars as pl
import pytest

from benchmarks.conjoint_world import simulate


class Fitter:
    """Imports answers as a study, fits it, and reads the tables back."""

    def __init__(self, shell):
        self.shell = shell

    def load(self, rows, name="study", *options):
        self.shell.load("choices", name, rows.write_csv(), *options)

    def __call__(self, *options, study="study"):
        """The verdict of a short run."""
        return " ".join(self.shell("conjoint", "--study", study, "--draws", 1000, *options).err.split())

    def refusal(self, *options, code=1):
        return " ".join(self.shell.fails("conjoint", *options, code=code).split())

    def table(self, name):
        text = self.shell("query", f"FROM latest.conjoint_{name}", "--format", "json").out
        return pl.read_json(io.StringIO(text), infer_schema_length=None)

    def partworths(self):
        return self.table("partworths").pivot("parameter", index="respondent_id", values="mean")


@pytest.fixture
def fit(shell):
    return Fitter(shell)


@pytest.fixture(scope="session")
def small():
    return simulate(60, seed=1, tasks=10).rows
