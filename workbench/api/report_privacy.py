"""Keeps people and local paths out of reports, which get forwarded."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath
from typing import Any

from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import result_tables
from workbench.render.report import Excerpt
from workbench.store.session import Session

HIDDEN = "HIDDEN"
_ID_SOURCES = (("store.people", "person_id"), ("store.thresholds", "person_id"), ("store.choices", "respondent_id"))
_PERSON_COLUMN = re.compile(
    r"(^|_)(person|respondent|contact|caller|callee|source|target|customer|user|member)_?ids?$", re.IGNORECASE
)
# An id may sit in a list, in JSON or in a sentence, and may itself hold spaces, dots or hyphens.
_PIECES = tuple(map(re.compile, (r"""[^\s,;|'"\[\]{}()][^,;|'"\[\]{}()]*""", r"\w[\w.@+-]*\w", r"\w+", r"[^\W_]+")))
_SHORT_NUMBER = re.compile(r"\d{1,4}")


def known_people(session: Session, candidates: Iterable[str]) -> set[str]:
    """The candidates that are the id of a person or a respondent."""
    if not (asked := list(set(candidates))):
        return set()
    lookups = (f"SELECT {column} FROM {table} WHERE {column} IN (SELECT unnest($1))" for table, column in _ID_SOURCES)
    return set(session.column(" UNION ".join(lookups), [asked]))


def without_people(session: Session, text: str) -> str:
    """`text` with the ids in it hidden. A short number alone is taken for a number."""
    found = known_people(session, (piece for piece in _pieces(text) if not _SHORT_NUMBER.fullmatch(piece)))
    for person in sorted(found, key=lambda person: (-len(person), person)):
        text = re.sub(rf"(?<![^\W_]){re.escape(person)}(?![^\W_])", HIDDEN, text)
    return text


def may_name_person(session: Session, parameter: str, value: str) -> bool:
    """Whether the value of a query's parameter is someone's id. A short number is judged by its name."""
    if _SHORT_NUMBER.fullmatch(value) and re.search("limit|top|rows|count|^n$|^k$|min|max|year|category", parameter):
        return False
    return bool(known_people(session, _pieces(value)))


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
            each = [without_people(session, value) for value in each]
        safe[parameter.name] = each if parameter.is_multiple else each[0]
    return analysis.command_line(safe)


def folders_pattern(session: Session, database: Path) -> str:
    """Matches any path under a folder that the file knows of, up to the last name in it."""
    files = [database, *map(Path, session.column("SELECT path FROM store.imports WHERE path IS NOT NULL"))]
    for analysis_values in session.column("SELECT parameters->>'$.*' FROM store.runs"):
        files += [Path(value) for value in analysis_values if value and len(value) < 1000]
    folders = {Path.home(), *(file.parent for file in files if file.is_absolute())}
    names = sorted((str(folder) for folder in folders if folder != folder.parent), key=lambda name: (-len(name), name))
    escaped = (re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", name) for name in names)
    return rf"""(^|[^\w./])(?:{"|".join(escaped) or "$^"})(?:[/\\][^/\\\s"']+)*[/\\]"""


def person_column(session: Session, table: Excerpt, sql: str, cleared: Collection[str]) -> str | None:
    """A column of an analyst's table that holds person ids, or that cannot be told from one that does."""
    declared = {column.name: column.names for result in result_tables() for column in result.table.columns}
    for at, name in enumerate(table.columns):
        if name in cleared:
            continue
        values = [row[at] for row in table.rows if row[at] is not None]
        if values and (declared.get(name) == "person" or _PERSON_COLUMN.search(name.replace(" ", "_"))):
            return name
        if without_people(session, name) != name or known_people(session, [name]):
            return name
        texts = {text for value in values if (text := _as_id(value))}
        is_other = _is_about_others(name, sql, {*declared, "item_id", "category"})
        pieces = {piece for text in texts for piece in _pieces(text)}
        if is_other:
            pieces = {piece for piece in pieces if not piece.isdigit()}
        elif not all(re.fullmatch(r"""[\d\s,;|'"\[\]]+""", text) for text in texts):
            pieces = {piece for piece in pieces if piece in texts or not _SHORT_NUMBER.fullmatch(piece)}
        if known_people(session, pieces):
            return name
    return None


def _is_about_others(name: str, sql: str, built_in_names: Collection[str]) -> bool:
    """Whether numbers in this column are counts or items. Where people are numbered, their values cannot tell."""
    import sqlglot
    from sqlglot import exp

    try:
        statements = [each for each in sqlglot.parse(sql, read="duckdb") if each]
    except sqlglot.errors.SqlglotError:
        return False
    aliases = [
        alias for each in statements for alias in each.find_all(exp.Alias) if alias.alias.lower() == name.lower()
    ]
    measures = (exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.RowNumber, exp.Rank, exp.Year, exp.Month)

    def is_measure(alias: exp.Alias) -> bool:
        columns = list(alias.find_all(exp.Column))
        return all(column.find_ancestor(*measures) or column.name in safe_names for column in columns)

    safe_names = {each for each in built_in_names if not _PERSON_COLUMN.search(each)}
    return all(map(is_measure, aliases)) if aliases else name in safe_names or name.startswith("count")


def _as_id(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(int(value)) if value % 1 == 0 else ""


def _pieces(text: str) -> set[str]:
    return {text, *(piece.strip() for pattern in _PIECES for piece in pattern.findall(text))}
