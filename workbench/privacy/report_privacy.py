"""Keeps people and local paths out of reports, which get forwarded."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from workbench.analyses.declaration import Analysis
from workbench.store.session import Session

HIDDEN = "HIDDEN"
_ID_SOURCES = (("store.people", "person_id"), ("store.thresholds", "person_id"), ("store.choices", "respondent_id"))
# An id may sit in a list, in JSON or in a sentence, and may itself hold spaces, dots or hyphens.
_PIECES = (r"""[^\s,;|'"\[\]{}()][^,;|'"\[\]{}()]*""", r"\w[\w.@+-]*\w", r"\w+", r"[^\W_]+", r"\d+")
_DATE_OR_FRACTION = re.compile(r"\b\d{4}-\d\d(-\d\d)?\b|\b\d\d:\d\d(:[\d.]+)?(\+00)?|\b\d+\.\d+(e[-+]?\d+)?\b")
_SHORT_NUMBER = re.compile(r"\d{1,4}")


def pieces_of(text: str) -> set[str]:
    """The parts of `text` that could be an id, alone or with up to two words after them."""
    rest = _DATE_OR_FRACTION.sub(" ", text)
    phrases = (found for size in (1, 2) for found in re.findall(rf"\b(?=(\w+(?: \w+){{{size}}}))", rest))
    return {text, *phrases, *(piece.strip() for pattern in _PIECES for piece in re.findall(pattern, rest))}


def known_people(session: Session, candidates: Iterable[str]) -> set[str]:
    """The candidates that are the id of a person or a respondent."""
    if not (asked := list(set(candidates))):
        return set()
    lookups = (f"SELECT {column} FROM {table} WHERE {column} IN (SELECT unnest($1))" for table, column in _ID_SOURCES)
    return set(session.column(" UNION ".join(lookups), [asked]))


def without_people(session: Session, text: str) -> str:
    """`text` with the ids in it hidden. A short number is taken for a number."""
    found = known_people(session, (piece for piece in pieces_of(text) if not _SHORT_NUMBER.fullmatch(piece)))
    for person in sorted(found, key=lambda person: (-len(person), person)):
        text = re.sub(rf"(?<![^\W_]){re.escape(person)}(?![^\W_])", HIDDEN, text)
    return text


def safe_command(session: Session, analysis: Analysis, values: dict[str, Any], include_people: bool) -> str:
    """The run's command, with files by their name alone and, unless asked, without people."""
    safe = dict(values)
    for parameter in analysis.parameters:
        given = values.get(parameter.name)
        if given in (None, []) or given == parameter.default:
            continue
        each = given if parameter.is_multiple else [given]
        if parameter.kind is Path:
            each = [PurePath(value).name for value in each]
        elif parameter.names_people and not include_people:
            each = [HIDDEN]
        elif parameter.kind is str and not parameter.choices and not include_people:
            each = [_without_people_in_sql(session, value) for value in each]
        safe[parameter.name] = each if parameter.is_multiple else each[0]
    return analysis.command_line(safe)


def _without_people_in_sql(session: Session, text: str) -> str:
    """A condition on `person_id` names people however short their ids are."""
    is_condition = re.search(r"(person|respondent)_id\b.*[='(]", text, re.IGNORECASE | re.DOTALL)
    return HIDDEN if is_condition and known_people(session, pieces_of(text)) else without_people(session, text)


def folders_pattern(session: Session, database: Path) -> str:
    """Matches a path under any folder that the file knows of, but for its last name. Group 1 is what comes before."""
    paths = session.column(
        """SELECT path FROM store.imports WHERE path IS NOT NULL
        UNION SELECT unnest(json_extract_string(parameters, '$..*')) FROM store.runs"""
    )
    files = [database, *(Path(path) for path in paths if path)]
    folders = {Path.home(), Path.cwd(), *(file.parent for file in files if file.is_absolute())}
    names = sorted((str(folder) for folder in folders if folder != folder.parent), key=lambda name: (-len(name), name))
    escaped = "|".join(re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", name) for name in names) or "$^"
    return rf"""(^|[^\w.])(?:{escaped})(?:[/\\][^/\\\s"']+)*[/\\]"""
