"""Qualtrics's conjoint exports: a row per respondent, with a column for each level that they were shown."""

import re
from collections import defaultdict
from collections.abc import Collection

from workbench.ingest import rejects
from workbench.ingest.formats.long_choices import FIELDS, declared_answers, long_table, passed_on, selected
from workbench.ingest.job import Job, some
from workbench.ingest.matching import find_fields
from workbench.ingest.table import Table
from workbench.store.quoting import literal

# Qualtrics's own layout, and that of Strezhnev's Conjoint Survey Design Tool, in whose names R puts dots.
_OWN_LEVEL = re.compile(r"(?P<line>.+)\.(?P<task>\d+)\.(?P<profile>\d+)_CBCONJOINT")
_TOOL_LEVEL = re.compile(r"F(?P<mark>[-.])(?P<task>\d+)[-.](?P<profile>\d+)[-.](?P<line>\d+)")
_MOST_ATTRIBUTES = 200

# For each task and profile, each line of the screen: SQL for its attribute's name, and the column of its level.
Screens = dict[tuple[int, int], list[tuple[str, int]]]


def is_qualtrics(table: Table) -> bool:
    """Whether a column is named as a level of a conjoint task."""
    return any(_OWN_LEVEL.fullmatch(name) or _TOOL_LEVEL.fullmatch(name) for name in table.columns)


def from_qualtrics(job: Job, table: Table) -> Table:
    """A row per profile. A line of the screen may show another attribute to each respondent, and in each task."""
    screens, names, naming = _screens(job, table)
    levels = [index for lines in screens.values() for _, index in lines]
    found = find_fields(job, table)
    shared = passed_on(table, found)
    taken = {*levels, *naming, found.get("respondent_id", 0), *(found[name] for name in shared if name in found)}
    answers = _answers(job, table, sorted({task for task, _ in screens}), taken)
    profiles = [
        f"""{{'task': {task}, 'alternative': {profile}, 'is_chosen': {table.text(answers[task])},
            'names': [{", ".join(name for name, _ in lines)}],
            'levels': [{", ".join(table.text(index) for _, index in lines)}]}}"""
        for (task, profile), lines in sorted(screens.items())
    ]
    rows = f"""SELECT _row, {selected(shared)}, unnest([{", ".join(profiles)}], max_depth := 2)
        FROM ({table.sql(numbered=True)}) WHERE _row > {_header_rows(job, table, levels[0])}"""
    if naming:
        is_unclear = """list_unique(names) < list_count(names)
            OR list_bool_or(list_transform(levels, lambda level, place: level IS NOT NULL AND names[place] IS NULL))"""
        unclear = f"SELECT DISTINCT _row, array_to_string(names, ', ') AS text FROM ({rows}) WHERE {is_unclear}"
        rejects.reject_rows(job, unclear, "does not name one attribute for each line of the task")
        rows = f"FROM ({rows}) WHERE ({is_unclear}) IS NOT TRUE"
        names = job.session.column(
            f"""SELECT DISTINCT name FROM (SELECT unnest(names) AS name FROM ({rows}))
            WHERE name IS NOT NULL ORDER BY name LIMIT {_MOST_ATTRIBUTES + 1}"""
        )
        if len(names) > _MOST_ATTRIBUTES:
            raise job.error(f"{table.name(min(naming))} should name attributes, and holds {some(names, 3)}. Check it.")
    job.note(
        "Read as a Qualtrics conjoint export" + (", with each respondent's order of attributes." if naming else ".")
    )
    attributes = {name: f"levels[list_position(names, {literal(name)})]" for name in names}
    return long_table(table, rows, [*shared, *FIELDS[1:]], attributes).stating(has_numbered_choices=True)


def _screens(job: Job, table: Table) -> tuple[Screens, list[str], set[int]]:
    """The screens; and either the attributes that the header names, or the columns that name them."""
    screens: Screens = defaultdict(list)
    fixed_names, naming = [], set()
    places = {name: index for index, name in enumerate(table.columns)}
    for index, column in enumerate(table.columns):
        if found := _OWN_LEVEL.fullmatch(column):
            label = f"{found['line']}.DISPLAY_NAME"
            place = places.get(label, places.get(f"{label}_CBCONJOINT"))
        elif found := _TOOL_LEVEL.fullmatch(column):
            label = found["mark"].join(["F", found["task"], found["line"]])
            if (place := places.get(label)) is None:
                raise job.error(f"{column} holds a level, but no column {label} names its attribute. Export that too.")
        else:
            continue
        if place is None:
            fixed_names.append(found["line"])
        else:
            naming.add(place)
        name = literal(found["line"]) if place is None else table.text(place)
        screens[int(found["task"]), int(found["profile"])].append((name, index))
    if fixed_names and naming:
        raise job.error(f"other lines have a DISPLAY_NAME, but {fixed_names[0]} has none. Export that column too.")
    return screens, list(dict.fromkeys(fixed_names)), naming


def _answers(job: Job, table: Table, tasks: list[int], taken: Collection[int]) -> dict[int, int]:
    """Each task's column of answers: as declared, or `C<task>`, or the only columns that are left."""
    others = [index for index in range(len(table.columns)) if index not in taken and index not in table.computed]
    if job.request.answers:
        places = declared_answers(job, table, [len(tasks)])
    elif all(f"C{task}" in table.columns for task in tasks):
        places = [table.columns.index(f"C{task}") for task in tasks]
    elif len(others) == len(tasks) and _are_in_order([table.columns[index] for index in others]):
        places = others
        job.note(f"The answers are in {some([table.name(index) for index in places])}.")
    else:
        raise job.error(
            f"this is a Qualtrics conjoint export, but its answers are not in columns C1 to C{tasks[-1]}. "
            "Name them in order of task, as in --answers Q1,Q2."
        )
    return dict(zip(tasks, places, strict=True))


def _are_in_order(names: list[str]) -> bool:
    """Whether the names end in rising numbers, as Q4, Q5 and Q7 do."""
    numbers = [int(found[0]) for name in names if (found := re.search(r"\d{1,9}$", name))]
    return len(names) == 1 or (len(numbers) == len(names) and numbers == sorted(set(numbers)))


def _header_rows(job: Job, table: Table, level: int) -> int:
    """Qualtrics puts the questions' wording and their ids in two rows under the header."""
    text = table.text(level)
    is_header = f"""prefix({text}, {literal('{"ImportId"')}) OR {text} = {literal(table.columns[level])}"""
    rows = f"FROM ({table.sql(numbered=True)}) WHERE _row <= 2 AND ({is_header})"
    return int(job.session.value(f"SELECT coalesce(max(_row), 0) {rows}"))
