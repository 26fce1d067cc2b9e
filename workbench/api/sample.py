"""The synthetic world, and the demo that runs every analysis on it."""

from collections.abc import Iterator

from workbench.analyses.registry import all_analyses
from workbench.api.analysis import run_analysis
from workbench.store.database import Database
from workbench.store.runs import Run


def generate_sample(database: Database, scale: float = 1, seed: int = 0) -> None:
    """Write a synthetic world to a new file."""
    from workbench.sample.build import write_sample
    from workbench.sample.world import World

    write_sample(database, World(scale, seed))


def install_sample(database: Database) -> None:
    """Copy the sample that comes with the package."""
    from workbench.sample.build import copy_sample

    copy_sample(database)


def run_examples(database: Database) -> Iterator[Run]:
    """Run and store each analysis's examples, one at a time."""
    for analysis in all_analyses():
        for values in (analysis.counterexample, analysis.example):
            if values is not None:
                yield run_analysis(database, analysis, values)
