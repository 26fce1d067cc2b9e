"""Answers that refer to a design: Sawtooth's two files, and those of `workbench survey --versions`.

A respondent's row gives their version of the design, and then an answer per task.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.errors import DataError
from workbench.ingest import rejects
from workbench.ingest.formats.long_choices import FIELDS, declared_answers, long_table, passed_on, selected
from workbench.ingest.job import Job, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import distinct_names, find_fields, require
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import person_id
from workbench.words import counted, listed

if TYPE_CHECKING:
    import polars as pl

# The design's rows, as version, task, alternative and levels; and its attributes' names, with `has_codes`.
DESIGN = "_import_design"
DESIGN_NAMES = "_import_design_names"

_VERSION = re.compile(r"(?i)design.?version|version( \(.*\))?|sys_CBCVersion.*")
_LIGHTHOUSE = re.compile(r"(?i)(?P<exercise>.+)_(?P<kind>Random|Fixed)(?P<task>\d+)(?P<buy>_none)?")
# ODK and KoboToolbox put the names of groups in front.
_OWN = re.compile(r"(?i)(.*[-/])?((?P<buy>buy)|task)[ _]?(?P<task>\d+)")
# Sawtooth's second answer is 1 for "would buy" and 2 for "would not".
_SAWTOOTH_BUY = "CASE {0} WHEN '2' THEN 'no' WHEN '0' THEN NULL ELSE {0} END"


@dataclass(frozen=True)
class _Answers:
    """SQL for the answers to each task. A fixed task is numbered after the others."""

    choices: dict[int, str]
    purchases: dict[int, str]
    exercise: str = ""


def design_columns(rows: pl.DataFrame, source: str) -> tuple[list[str], dict[str, str], bool]:
    """A design's three key columns; its other columns, by their attributes' names; and whether levels are codes."""
    plain = {plain_name(name): name for name in rows.columns}
    version = next((name for name in rows.columns if _VERSION.fullmatch(name)), None)
    keys = [name for name in (version, plain.get("task"), plain.get("concept", plain.get("alternative"))) if name]
    others = [name for name in rows.columns if name not in keys]
    if len(keys) < 3 or not others:
        raise DataError(f"{source}: a design has the columns Version, Task, Concept and one per attribute.")
    names = distinct_names([re.sub(r"(?i)^Att ?\d+ (- )?(?=.)", "", name) for name in others])
    return keys, dict(zip(names, others, strict=True)), "concept" in plain


def version_columns(table: Table) -> list[int]:
    """The columns that may say which version of the design a respondent saw."""
    return [index for index, name in enumerate(table.columns) if _VERSION.fullmatch(name.rpartition("/")[2])]


def from_design(job: Job, table: Table) -> Table:
    """A row per alternative that the design showed each respondent. Version 0 holds the tasks that all saw."""
    session, found = job.session, find_fields(job, table)
    [(tasks, fixed)] = session.rows(
        f"""SELECT coalesce(max(_c1::INTEGER) FILTER (_c0 <> '0'), 0), coalesce(max(_c1::INTEGER) FILTER (_c0 = '0'), 0)
        FROM {DESIGN}"""
    )
    if not (versions := version_columns(table)):
        raise job.error(f"--design needs a column Version here. The columns are {some(list(table.columns))}.")
    if 0 in versions:
        require(job, table, found, ["respondent_id"])
    answers = _answers(job, table, found, versions[0], tasks, fixed)
    own = [index for index in versions if table.columns[index].casefold().endswith(f"_{answers.exercise}".casefold())]
    if len(own or versions) > 1:
        raise job.error(f"the version could be in {listed([table.name(at) for at in versions], 'or')}. Remove one.")

    shared = {name: sql for name, sql in passed_on(table, found).items() if name not in ("is_holdout", "would_buy")}
    numbers = range(1, tasks + fixed + 1)
    rows = f"""SELECT _row, {selected(shared)}, {person_id(table.text((own or versions)[0]))} AS version,
        [{", ".join(answers.choices.get(task, "NULL") for task in numbers)}]::VARCHAR[] AS choices,
        [{", ".join(answers.purchases.get(task, "NULL") for task in numbers)}]::VARCHAR[] AS purchases
        FROM ({table.sql(numbered=True)})"""
    # Someone who stopped before the first task has no version.
    rows = f"FROM ({rows}) WHERE version IS NOT NULL OR list_count(choices) > 0"
    known = f"SELECT DISTINCT _c0 AS version FROM {DESIGN} WHERE _c0 <> '0' OR {tasks} = 0"
    unknown = f"SELECT _row, coalesce(version, '') AS text FROM ({rows}) ANTI JOIN ({known}) USING (version)"
    rejects.reject_rows(job, unknown, "is not a version in the design")
    shown = f"""SELECT *, _c1::INTEGER AS task, false AS is_holdout, _c0 AS version FROM {DESIGN} WHERE _c0 <> '0'
        UNION ALL SELECT fixed.*, _c1::INTEGER + {tasks}, {tasks} > 0, version
        FROM {DESIGN} AS fixed, ({known}) WHERE _c0 = '0'"""
    rows = f"""SELECT *, _c2 AS alternative, nullif(choices[task], '0') AS is_chosen, purchases[task] AS would_buy
        FROM ({rows}) JOIN ({shown}) USING (version)"""
    [(names, has_codes)] = session.rows(f"SELECT attributes, has_codes FROM {DESIGN_NAMES}")
    fields = [*shared, *FIELDS[1:], *["is_holdout"] * bool(fixed), *["would_buy"] * bool(answers.purchases)]
    long = long_table(table, rows, fields, {name: cell(index) for index, name in enumerate(names, 3)})
    return long.stating(has_level_codes=has_codes, has_numbered_choices=True)


def _answers(job: Job, table: Table, found: dict[str, int], version: int, tasks: int, fixed: int) -> _Answers:
    total = tasks + fixed
    if job.request.answers:
        places = declared_answers(job, table, [total, 2 * total])
        exercise = _LIGHTHOUSE.fullmatch(table.columns[places[0]])
        return _in_turn(table, places, total, exercise["exercise"] if exercise else "")
    if named := _by_name(job, table, tasks, fixed):
        return named
    taken = {*table.computed, *(index for name, index in found.items() if name not in FIELDS[1:])}
    places = [index for index in range(version + 1, len(table.columns)) if index not in taken]
    is_dual = len(places) == 2 * total and all(re.search("(?i)none|dual|buy", table.columns[at]) for at in places[1::2])
    if (tasks and fixed) or not (len(places) == total or is_dual):
        raise job.error(
            f"the design has {counted(total, 'task')}, and it is unclear which of the "
            f"{counted(len(places), 'column')} after Version answers which. Name them in order with --answers"
            + (", the fixed tasks last." if fixed else ".")
        )
    return _in_turn(table, places, total)


def _in_turn(table: Table, places: list[int], total: int, exercise: str = "") -> _Answers:
    """A column per task, or in dual response two: the choice, and whether they would buy it."""
    if len(places) == total:
        return _Answers(dict(enumerate(map(table.text, places), 1)), {}, exercise)
    purchases = [_purchase(table, index) for index in places[1::2]]
    return _Answers(dict(enumerate(map(table.text, places[::2]), 1)), dict(enumerate(purchases, 1)), exercise)


def _purchase(table: Table, index: int) -> str:
    return table.text(index) if _OWN.fullmatch(table.columns[index]) else _SAWTOOTH_BUY.format(table.text(index))


def _by_name(job: Job, table: Table, tasks: int, fixed: int) -> _Answers | None:
    """From Lighthouse Studio's names, such as CBC_Random1 and CBC_Fixed1_none, or ours: task_1 and buy_1."""
    matches = {at: found for at, name in enumerate(table.columns) if (found := _LIGHTHOUSE.fullmatch(name))}
    exercises = sorted({found["exercise"] for found in matches.values()})
    if len(exercises) > 1:
        raise job.error(f"it holds the exercises {listed(exercises)}. Name the design's columns with --answers.")
    matches = matches or {at: found for at, name in enumerate(table.columns) if (found := _OWN.fullmatch(name))}
    if not matches:
        return None
    answers = _Answers({}, {}, "".join(exercises))
    for index, found in matches.items():
        number, is_fixed = int(found["task"]), bool(exercises) and found["kind"].lower() == "fixed"
        if not 1 <= number <= (fixed if is_fixed else tasks):
            raise job.error(f"{table.name(index)} answers a task that the design lacks. Give this survey's --design.")
        task, own = number + tasks * is_fixed, answers.purchases if found["buy"] else answers.choices
        if task in own:
            raise job.error(f"two columns answer the same task as {table.name(index)}. Choose with --answers.")
        own[task] = _purchase(table, index) if found["buy"] else table.text(index)
    if missing := [str(task) for task in range(1, tasks + 1) if task not in answers.choices]:
        job.note(f"No column answers the design's task {some(missing)}.")
    return answers
