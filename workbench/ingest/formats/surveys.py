"""Brings the tabular layouts of choice surveys into the long one, with a row per alternative."""

import re
from dataclasses import replace

from workbench.ingest import rejects
from workbench.ingest.job import Job, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import find_fields, require
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import person_id
from workbench.store.quoting import literal
from workbench.words import counted

_FIELDS = ("respondent_id", "task", "alternative", "is_chosen")
_QUALTRICS_LEVEL = re.compile(r"(.+)\.(\d+)\.(\d+)_CBCONJOINT")
DESIGN = "_import_design"
DESIGN_NAMES = "_import_design_names"


def arrange_survey(job: Job, table: Table) -> Table:
    if job.request.design:
        return _from_design(job, table)
    if any(map(_QUALTRICS_LEVEL.fullmatch, table.columns)):
        return _from_qualtrics(job, table)
    found, names = find_fields(job, table), [plain_name(name) for name in table.columns]
    if not found and len(names) > 4 and all(re.fullmatch(r"(v|x|column)\d+", name) for name in names[:3]):
        job.note("Read in ChoiceModelR's layout. Levels that are numbers count as amounts, unless named categorical.")
        found = dict(zip(_FIELDS, (0, 1, 2, len(names) - 1), strict=True))
    if "version" in names and "task" not in found:
        raise job.error("these answers name a version of a design. Give the design's file with --design.")
    require(job, table, found, ["respondent_id", "task", "is_chosen"])
    if "concept" in names and "response" in names:
        table = table.stating(has_level_codes=True)
    return replace(table, fields=found)


def _long(table: Table, source: str, attributes: list[str]) -> Table:
    names = ("respondent", "task", "alternative", "choice", *attributes)
    cells = ", ".join(map(cell, range(len(names))))
    fields = {name: index for index, name in enumerate(_FIELDS)}
    long = Table(names, f"FROM ({source}) AS long(_row, {cells})", is_numbered=True, delimiter=table.delimiter)
    return replace(long, fields=fields, facts=table.facts).stating(has_numbered_choices=True)


def _respondent(job: Job, table: Table) -> int:
    return find_fields(job, table).get("respondent_id", 0)


def _from_design(job: Job, table: Table) -> Table:
    """Sawtooth's two files: a respondent's row gives their version of the design, and then an answer per task."""
    names = [plain_name(name) for name in table.columns]
    if "version" not in names:
        raise job.error(f"--design needs a column Version here. The columns are {some(list(table.columns))}.")
    version = person_id(table.text(names.index("version")))
    answers = [index for index in range(names.index("version") + 1, len(names)) if index not in table.computed]
    tasks = job.session.value(f"SELECT max(try_cast(_c1 AS INTEGER)) FROM {DESIGN}")
    if tasks != len(answers):
        raise job.error(
            f"the design has {counted(tasks or 0, 'task')}, "
            f"and Version is followed by {counted(len(answers), 'column')}. Keep one per task."
        )
    rows = f"""SELECT _row, {table.text(_respondent(job, table))} AS respondent, {version} AS version,
        [{", ".join(map(table.text, answers))}] AS answers FROM ({table.sql(numbered=True)})"""
    unknown = f"SELECT _row, coalesce(version, '') AS text FROM ({rows}) ANTI JOIN {DESIGN} ON version = _c0"
    rejects.reject_rows(job, unknown, "is not a version in the design")
    attributes = job.session.column(f"SELECT unnest(attributes) FROM {DESIGN_NAMES}")
    levels = ", ".join(cell(index + 3) for index in range(len(attributes)))
    source = f"""SELECT _row, respondent, _c1, _c2, nullif(answers[try_cast(_c1 AS INTEGER)], '0'), {levels}
        FROM ({rows}) JOIN {DESIGN} ON version = _c0"""
    return _long(table.stating(has_level_codes=True), source, attributes)


def _from_qualtrics(job: Job, table: Table) -> Table:
    levels = {
        (found[1], int(found[2]), int(found[3])): index
        for index, name in enumerate(table.columns)
        if (found := _QUALTRICS_LEVEL.fullmatch(name))
    }
    features = list(dict.fromkeys(feature for feature, _, _ in levels))
    profiles = []
    for task, profile in sorted({key[1:] for key in levels}):
        if f"C{task}" not in table.columns:
            raise job.error(f"task {task} has levels but no column C{task} with its answers. Rename that column.")
        cells = [table.text(levels[key]) if (key := (each, task, profile)) in levels else "NULL" for each in features]
        profiles.append(f"['{task}', '{profile}', {table.text(table.columns.index(f'C{task}'))}, {', '.join(cells)}]")
    # Qualtrics puts the questions' wording and their ids in two rows under the header.
    first = table.text(next(iter(levels.values())))
    rows = table.sql(numbered=True)
    above = f"""SELECT coalesce(max(_row), 0) FROM ({rows})
        WHERE _row <= 2 AND (prefix({first}, {literal('{"ImportId"')}) OR suffix({first}, '_CBCONJOINT'))"""
    parts = ", ".join(f"profile[{place}]" for place in range(1, len(features) + 4))
    source = f"""SELECT _row, respondent, {parts} FROM (
        SELECT _row, {table.text(_respondent(job, table))} AS respondent, unnest([{", ".join(profiles)}]) AS profile
        FROM ({rows}) WHERE _row > {job.session.value(above)})"""
    job.note("Read as a Qualtrics conjoint export.")
    return _long(table, source, features)
