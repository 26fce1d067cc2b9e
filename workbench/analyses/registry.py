"""The list of analyses. Each is a folder whose `declaration.py` holds `ANALYSES`."""

from importlib import import_module

from workbench.analyses.declaration import Analysis
from workbench.errors import UsageError, describe_unknown
from workbench.store.results import ResultTable

# An analysis comes after those whose results it can use.
FOLDERS = (
    "network",
    "conjoint",
    "diffusion",
    "spread",
    "seed",
    "experiment",
    "target",
    "homophily",
    "viral",
    "discover",
    "market",
    "forecast",
)


def in_folder(folder: str) -> tuple[Analysis, ...]:
    """The analyses that one folder declares."""
    analyses: tuple[Analysis, ...] = import_module(f"workbench.analyses.{folder}.declaration").ANALYSES
    return analyses


def all_analyses() -> list[Analysis]:
    """Every analysis, in the order in which they are listed."""
    return [analysis for folder in FOLDERS for analysis in in_folder(folder)]


def find_analysis(command: str) -> Analysis:
    """The analysis of this command, which loads no other."""
    folder = command.partition(" ")[0]
    for analysis in in_folder(folder) if folder in FOLDERS else ():
        if analysis.command == command:
            return analysis
    raise UsageError(describe_unknown("analysis", command, (each.command for each in all_analyses()), shown=20))


def result_tables() -> list[ResultTable]:
    """Every analysis's tables, each once."""
    tables = (ResultTable(analysis.name, table) for analysis in all_analyses() for table in analysis.tables)
    return list(dict.fromkeys(tables))
