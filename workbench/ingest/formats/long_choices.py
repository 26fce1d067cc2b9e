"""What the readers of surveys share: the long layout that they produce, and the columns that they pass on."""

import re
from collections.abc import Mapping, Sequence

from workbench.errors import UsageError, describe_unknown
from workbench.ingest.job import Job
from workbench.ingest.matching import column_named
from workbench.ingest.table import Table, cell
from workbench.words import counted

FIELDS = ("respondent_id", "task", "alternative", "is_chosen")
# Names, in the form of `plain_name`, of columns that number a design's rows or tasks.
DESIGN_ID = re.compile(r"(sys)?(cbc)?(design|concept|profile|card|row|set|choiceset|task|obs)?id")
_PASSED_ON = ("respondent_id", "study", "respondent_weight", "is_holdout", "would_buy", "signal")


def passed_on(table: Table, found: Mapping[str, int]) -> dict[str, str]:
    """SQL for the fields that hold for all alternatives of a wide row. The respondent is else the first column."""
    return {name: table.text(index) for name, index in {"respondent_id": 0, **found}.items() if name in _PASSED_ON}


def selected(columns: Mapping[str, str]) -> str:
    """A select list that gives each piece of SQL its name."""
    return ", ".join(f"{sql} AS {name}" for name, sql in columns.items())


def long_table(table: Table, rows: str, fields: Sequence[str], attributes: Mapping[str, str]) -> Table:
    """`rows` is SQL with `_row` and the fields under their names. `attributes` gives SQL for each one's level."""
    values = [f"({sql})::VARCHAR AS {cell(index)}" for index, sql in enumerate([*fields, *attributes.values()])]
    return Table(
        (*fields, *attributes),
        f"SELECT _row, {', '.join(values)} FROM ({rows})",
        is_numbered=True,
        delimiter=table.delimiter,
        fields={name: index for index, name in enumerate(fields)},
        facts=table.facts,
    )


def declared_answers(job: Job, table: Table, counts: Sequence[int]) -> list[int]:
    """The columns of --answers, of which there must be one of these counts."""
    names = [name.strip() for name in (job.request.answers or "").split(",")]
    places = []
    for name in names:
        if (place := column_named(table.columns, name)) is None:
            raise UsageError(f"--answers: {describe_unknown('column', name, table.columns)}")
        places.append(place)
    if len(set(places)) != len(places) or len(places) not in counts:
        raise UsageError(f"The survey has {counted(counts[0], 'task')}. Give --answers another column for each.")
    return places
