"""Choices with a row per task, as Apollo, Biogeme and mlogit take them: `time_car, time_bus, av_car, choice`."""

import re
import shlex
from collections import defaultdict

from workbench.errors import Fix, UsageError
from workbench.ingest import rejects
from workbench.ingest.formats.long_choices import FIELDS, long_table, passed_on, selected
from workbench.ingest.job import Job, some
from workbench.ingest.levels import NOT_SHOWN
from workbench.ingest.matching import require
from workbench.ingest.table import Table
from workbench.ingest.values.meanings import NO_VALUE, flag, unless
from workbench.ingest.values.numbers import is_number
from workbench.store.quoting import literal
from workbench.words import listed

_MARK = "[_. -]"
_AVAILABLE = "av|avail|available|availability"
_NUMBERED = (
    re.compile(rf"(?i)(?:alt|option|profile){_MARK}?(?P<alternative>\d+){_MARK}(?P<stem>.+)"),
    re.compile(rf"(?i)(?P<stem>.+?){_MARK}(?:alt|option|profile)?(?P<alternative>\d+)"),
    re.compile(r"(?P<stem>.*\D)(?P<alternative>\d+)"),
)
_MOST_ALTERNATIVES = 200
_ASK = "Name the alternatives in order of their numbers, as in --alternatives car,bus."

# For each attribute, and for availability: the column of each alternative.
Columns = dict[str, dict[str, int]]


def is_wide(job: Job, table: Table, found: dict[str, int]) -> bool:
    """Whether each row holds a whole task: no task has two rows, or none is named and the answers are not marks."""
    if "alternative" in found or not found.keys() >= {"respondent_id", "is_chosen"}:
        return False
    if "task" in found:
        task = ", ".join(table.text(found[name]) for name in ("respondent_id", "task"))
        return bool(
            job.session.value(f"SELECT count(DISTINCT ({task})) = count(*) AND count(*) > 1 FROM ({table.sql()})")
        )
    answer = unless(table.text(found["is_chosen"]), NO_VALUE)
    return bool(job.session.value(f"SELECT count({answer}) > count({flag(answer)}) FROM ({table.sql()})"))


def from_wide(job: Job, table: Table, found: dict[str, int]) -> Table:
    """A row per available alternative. The answer is its name or number, and one past the last is none."""
    require(job, table, found, ["respondent_id", "is_chosen"])
    free = {index: name for index, name in enumerate(table.columns) if index not in {*found.values(), *table.computed}}
    answer = unless(table.text(found["is_chosen"]), NO_VALUE)
    answers = job.session.column(
        f"SELECT DISTINCT {answer} AS a FROM ({table.sql()}) WHERE a IS NOT NULL ORDER BY a LIMIT {_MOST_ALTERNATIVES}"
    )
    alternatives, columns = _layout(job, free, answers)
    used = {index for own in columns.values() for index in own.values()}
    if left_out := [name for index, name in free.items() if index not in used and name]:
        job.note(f"Columns of no alternative, left out: {some(left_out)}.")
    stem = next((stem for stem in columns if re.fullmatch(_AVAILABLE, stem, re.IGNORECASE)), "")
    available = {each: flag(table.text(index)) for each, index in columns.pop(stem, {}).items()}
    if not columns:
        raise job.error(f"no column holds an attribute of {some(alternatives)}. {_ASK}")

    is_numbered = all(each.isdecimal() for each in alternatives)
    numbers = {each: int(each) if is_numbered else number for number, each in enumerate(alternatives, 1)}
    none = next((each for each in alternatives if each.casefold() == "none"), None)
    past = max(numbers.values()) + 1
    if none is None and not {"none", str(past)}.isdisjoint(map(str.casefold, answers)):
        none = str(past) if is_numbered else "none"
        numbers[none] = past
        job.note("Some answers are none, or one past the last alternative, so each task has a none option.")
    key = (
        ""
        if is_numbered or not job.request.alternatives
        else ": " + listed([f"{number} is {each}" for each, number in numbers.items()])
    )
    job.note(f"Read with a row per task{key}.")
    spellings = {str(number): each for each, number in numbers.items()} | {each.lower(): each for each in numbers}
    spellings |= {"none": none} if none else {}
    said = rf"regexp_replace(lower({answer}), '^(?:choice|alt|option|profile)?[_ ]?(\d+)(\.0)?$', '\1')"
    picked = (
        f"CASE {said} {' '.join(f'WHEN {literal(text)} THEN {literal(each)}' for text, each in spellings.items())} END"
    )

    shared = passed_on(table, found)
    turn = f"row_number() OVER (PARTITION BY {shared['respondent_id']} ORDER BY _row)"
    absent = {stem: _absent_level(job, table, own) for stem, own in columns.items() if len(own) < len(alternatives)}

    def profile(each: str) -> str:
        levels = [
            table.text(own[each]) if each in own else "NULL" if each == none else absent[stem]
            for stem, own in columns.items()
        ]
        return f"""{{'alternative': {literal(each)}, 'is_none': {each == none},
            'is_available': {available.get(each, "true")}, 'levels': [{", ".join(levels)}]::VARCHAR[]}}"""

    rows = f"""SELECT _row, {selected(shared)}, {table.text(found["task"]) if "task" in found else turn} AS task,
        {answer} AS answer, {picked} AS picked, [{", ".join(map(profile, numbers))}] AS profiles
        FROM ({table.sql(numbered=True)})"""
    faults = {
        "is no alternative's name or number": "answer IS NOT NULL AND picked IS NULL",
        "answers a task in which an availability is not 1 or 0": _any("p.is_available IS NULL"),
        "is an alternative that was not available": _any("p.alternative = picked AND NOT p.is_available"),
    }
    for reason, condition in faults.items():
        rejects.reject_rows(job, f"SELECT _row, coalesce(answer, '') AS text FROM ({rows}) WHERE {condition}", reason)
    rows = f"""SELECT *, (alternative = picked)::INTEGER AS is_chosen FROM (
        SELECT * EXCLUDE (profiles), unnest(profiles, max_depth := 2) FROM ({rows})
        WHERE ({" OR ".join(faults.values())}) IS NOT TRUE) WHERE is_available"""
    attributes = {stem: f"levels[{place}]" for place, stem in enumerate(columns, 1)}
    return long_table(table, rows, [*shared, *FIELDS[1:], "is_none"], attributes)


def _any(condition: str) -> str:
    return f"list_bool_or(list_transform(profiles, lambda p: {condition}))"


def _absent_level(job: Job, table: Table, own: dict[str, int]) -> str:
    """The level of an alternative that lacks the attribute: a car has no waiting time, so that is 0."""
    text = unless(table.text(next(iter(own.values()))), NO_VALUE)
    is_amount = job.session.value(f"SELECT bool_and({is_number(text)}) FROM ({table.sql()}) WHERE {text} IS NOT NULL")
    return literal("0" if is_amount else NOT_SHOWN)


def _layout(job: Job, free: dict[int, str], answers: list[str]) -> tuple[list[str], Columns]:
    """The alternatives, in order: as declared, or as the answers' names or the columns' numbers say."""
    if job.request.alternatives:
        names = [name.strip() for name in job.request.alternatives.split(",")]
        if not all(names) or not 2 <= len(set(map(str.casefold, names))) == len(names) <= _MOST_ALTERNATIVES:
            raise UsageError(f"--alternatives takes 2 to {_MOST_ALTERNATIVES} different names, as in car,bus.")
        return names, _named_columns(free, names, f"{_MARK}?")

    pattern = re.compile(rf"(?i)(?:{_AVAILABLE}){_MARK}(.+)|(.+){_MARK}(?:{_AVAILABLE})")
    offered = [found[1] or found[2] for name in free.values() if (found := pattern.fullmatch(name))]
    labels = [text for text in answers if not re.search(r"\d$", text) and text.casefold() != "none"]
    # The header's order and spelling win over the answers'.
    names = list({name.casefold(): name for name in [*offered, *labels, *offered]}.values())
    if not names or all(re.fullmatch(rf"(?i)(alt|option|profile)?{_MARK}?\d+", name) for name in names):
        return _numbered_columns(job, free)
    columns = _named_columns(free, names, _MARK)
    used = {index for own in columns.values() for index in own.values()}
    stems = "|".join(map(re.escape, columns))
    is_incomplete = any(
        re.fullmatch(rf"({stems}){_MARK}.+|.+{_MARK}({stems})", name) for at, name in free.items() if at not in used
    )
    if len(names) < 2 or not columns or is_incomplete:
        raise job.error(f"the layout is wide, with a row per task, but its alternatives are unclear. {_ASK}")
    # The order of columns proves nothing: Swissmetro's availabilities come in another order than its numbers.
    if any(text[-1].isdecimal() for text in answers):
        raise job.error(
            "the layout is wide, with a row per task, and nothing says which alternative each number means. "
            f"If 1 is {names[0]}, and so on, add --alternatives {shlex.quote(','.join(names))}.",
            fixes=[Fix(f"They are {', '.join(names)}, in that order", alternatives=",".join(names))],
        )
    return names, columns


def _named_columns(free: dict[int, str], alternatives: list[str], mark: str) -> Columns:
    columns: Columns = defaultdict(dict)
    for index, name in free.items():
        for each in sorted(alternatives, key=len, reverse=True):
            if found := re.fullmatch(rf"(?i)(.+?){mark}{re.escape(each)}|{re.escape(each)}{mark}(.+)", name):
                columns[found[1] or found[2]][each] = index
                break
    return dict(columns)


def _numbered_columns(job: Job, free: dict[int, str]) -> tuple[list[str], Columns]:
    columns: Columns = defaultdict(dict)
    for index, name in free.items():
        if found := next(filter(None, (pattern.fullmatch(name) for pattern in _NUMBERED)), None):
            columns[found["stem"]][str(int(found["alternative"]))] = index
    numbers = sorted({each for own in columns.values() if len(own) > 1 for each in own}, key=int)
    if not numbers or numbers != [str(int(numbers[0]) + step) for step in range(len(numbers))]:
        raise job.error(
            f"each row seems to hold a whole task, in the wide layout. {_ASK} "
            "If a row is one alternative, name its task with --map task=COLUMN."
        )
    return numbers, {stem: own for stem, own in columns.items() if own.keys() <= set(numbers)}
