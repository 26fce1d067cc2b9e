"""Finds person ids in an analyst's own table, under whatever name."""

import re
from collections.abc import Collection, Sequence

import sqlglot
from sqlglot import exp

from workbench.analyses.registry import result_tables
from workbench.privacy.report_privacy import known_people, pieces_of, without_people
from workbench.render.report import Excerpt
from workbench.store.lineage import as_query
from workbench.store.objects import StoredObject
from workbench.store.session import Session

_PERSON_COLUMN = re.compile(
    r"(^|[ _])(person|respondent|contact|caller|callee|source|target|customer|user|member)[ _]?ids?$", re.IGNORECASE
)
_MEASURES = (exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.RowNumber, exp.Rank, exp.Ntile, exp.Year, exp.Month)
_PLAIN_COLUMNS = {"item_id", "category", "amount", "weight", "volume", "value", "run_id", "import_id", "rows", "items"}


def person_column(
    session: Session, table: Excerpt, sql: str, behind: Sequence[StoredObject], cleared: Collection[str]
) -> str | None:
    """A column that holds person ids, or cannot be told from one that does. `behind` is all that `sql` reads."""
    for at, heading in enumerate(table.headings):
        name, cells = heading.name, {cell for row in table.rows if (cell := row[at])}
        if name in cleared:
            continue
        if (cells and _PERSON_COLUMN.search(name)) or without_people(session, name) != name:
            return name
        if heading.is_number:
            cells = {re.sub(r"\.0+$", "", cell) for cell in cells}
        found = known_people(session, {name}.union(*map(pieces_of, cells)))
        if found and not (all(map(str.isdigit, found)) and name not in found and _is_not_ids(name, sql, behind)):
            return name
    return None


def _is_not_ids(name: str, sql: str, behind: Sequence[StoredObject]) -> bool:
    """Where people are numbered, values cannot tell a count or an item from a person, but the SQL may."""
    own = [each for each in behind if not each.is_built_in]
    try:
        trees = [
            sqlglot.parse_one(text, read="duckdb")
            for text in (sql, *(as_query(each) for each in own if each.kind != "table"))
        ]
    except sqlglot.errors.SqlglotError:
        return False
    # These name a column without an alias.
    if any(tree.find(exp.SetOperation, exp.Pivot) for tree in trees) or any(
        alias.columns for tree in trees for alias in tree.find_all(exp.TableAlias)
    ):
        return False
    read = {each.name for each in behind}
    declared = (column for table in result_tables() if table.name in read for column in table.table.columns)
    plain = _PLAIN_COLUMNS | {column.name for column in declared if column.names != "person"}
    if any(each.kind == "table" for each in own):
        plain = {"item_id", "category"}
    aliases = [alias for tree in trees for alias in tree.find_all(exp.Alias)]

    def is_plain(column: str, seen: frozenset[str]) -> bool:
        definitions = [alias for alias in aliases if alias.alias.lower() == column and column not in seen]
        if not definitions:
            return column in plain or bool(re.match(r"(count|count_star|sum|avg)\(", column))
        return all(
            part.find_ancestor(*_MEASURES, exp.Window) not in (None, *_windows_of_values(alias))
            or is_plain(part.name.lower(), seen | {column})
            for alias in definitions
            for part in alias.find_all(exp.Column)
        )

    return is_plain(name.lower(), frozenset())


def _windows_of_values(alias: exp.Alias) -> list[exp.Window]:
    """Windows such as `lag`, which pass values on, unlike a rank or a running sum."""
    return [window for window in alias.find_all(exp.Window) if not isinstance(window.this, _MEASURES)]
