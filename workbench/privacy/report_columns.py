"""Applies the rule to the result of an analyst's SQL, by its cells and by the columns that they come from."""

import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from workbench.analyses.registry import result_tables
from workbench.privacy.built_in_tables import Holds
from workbench.privacy.identifiers import Strength
from workbench.privacy.own_columns import OwnColumn
from workbench.privacy.rule import Rule
from workbench.render.report import Excerpt
from workbench.store.lineage import as_query
from workbench.store.objects import StoredObject
from workbench.store.roles import Role, Roles

_MEASURES = (
    *(exp.Count, exp.CountIf, exp.Sum, exp.Avg, exp.Stddev, exp.Corr),
    *(exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile, exp.Year, exp.Month),
)
# Built-in views' columns that never hold a person's id, and that always do.
_PLAIN_COLUMNS = {"item_id", "category", "amount", "weight", "volume", "value", "run_id", "import_id", "rows", "items"}
_ID_COLUMNS = {"source_id", "target_id", "contact_id", "caller_id", "callee_id"}


def unsafe_column(rule: Rule, table: Excerpt, sql: str, behind: Sequence[StoredObject]) -> str | None:
    """The first column that a report may not show. `behind` is all that `sql` reads."""
    origins, roles = _Origins(sql, behind), Roles(rule.session)
    read = [column for column in rule.columns if _is_read(column, behind)]
    withheld = {each.name.lower() for each in read if each.holds_ids or rule.rulings[each].is_left_out}
    ids = {name for each in rule.tables for name in each.having(Holds.PERSON_ID)} | _ID_COLUMNS
    plain = _plain_columns(behind) | {each.name.lower() for each in read if each.role is Role.NOT_PEOPLE}
    own = {each.name.lower() for each in read}
    kept = {each.name.lower() for each in read if rule.is_kept(each)}
    stored = _stored_columns(rule, behind)
    for at, heading in enumerate(table.headings):
        name, cells = heading.name, {cell for row in table.rows if (cell := row[at])}
        if rule.keeps(name):
            continue
        if rule.mentioning([name]) or (cells and roles.of_column("", name) is Role.PERSON_IDS):
            return name
        sources = origins.of(name.lower())
        # A whole row, or SQL that cannot be followed, may pass on any column.
        is_followed = sources is not None and sources <= stored
        passed = sources if sources is not None and is_followed else withheld
        if cells and passed & (withheld | (ids - own)):
            return name
        if is_followed and passed and passed <= kept:
            continue
        for column in read:
            is_passed = not is_followed or column.name.lower() in passed
            if is_passed and rule.rulings[column].unsafe_cells and cells & _unsafe_values(rule, column):
                return name
        # Where people are numbered, values cannot tell a count or an item from a person, but the SQL may.
        is_no_id = is_followed and passed <= plain | kept
        if rule.identifiers.among(cells, Strength.WORD if is_no_id else Strength.SHORT):
            return name
    return None


def _is_read(column: OwnColumn, behind: Sequence[StoredObject]) -> bool:
    table = f"store.{column.kind}_traits" if column.is_trait else "store.choices" * (column.kind == "choices")
    return any(each.full_name == (table or column.table) for each in behind)


def _unsafe_values(rule: Rule, column: OwnColumn) -> set[str]:
    return set(rule.session.column(rule.rulings[column].unsafe_values))


def _stored_columns(rule: Rule, behind: Sequence[StoredObject]) -> set[str]:
    """The names of the columns of the tables and built-in views that are read."""
    tables = [each.full_name for each in behind if each.is_built_in or each.kind == "table"]
    names = rule.session.column(
        """SELECT DISTINCT lower(column_name) FROM duckdb_columns() WHERE database_name = current_database()
        AND list_contains(?::VARCHAR[], if(schema_name = 'main', '', schema_name || '.') || table_name)""",
        [tables],
    )
    # A built-in table macro describes its columns in its comment.
    comments = "\n".join(each.comment or "" for each in behind if each.is_built_in and each.is_macro)
    return {*names, *re.findall(r"^(\w+): ", comments, re.MULTILINE)}


def _plain_columns(behind: Sequence[StoredObject]) -> set[str]:
    if any(each.kind == "table" and not each.is_built_in for each in behind):
        return {"item_id", "category"}
    read = {each.name for each in behind}
    declared = (column for table in result_tables() if table.name in read for column in table.table.columns)
    return _PLAIN_COLUMNS | {column.name for column in declared if column.names != "person"}


class _Origins:
    """Follows a column's name through the aliases of a query and of the analyst's views that it reads."""

    def __init__(self, sql: str, behind: Sequence[StoredObject]) -> None:
        self._aliases: list[exp.Alias] | None = None
        texts = [sql, *(as_query(each) for each in behind if each.is_own_view)]
        try:
            trees = [sqlglot.parse_one(text, read="duckdb") for text in texts]
        except sqlglot.errors.SqlglotError:
            return
        # These name a column without an alias.
        if not any(
            tree.find(exp.SetOperation, exp.Pivot, exp.Columns, exp.PositionalColumn) for tree in trees
        ) and not any(alias.columns for tree in trees for alias in tree.find_all(exp.TableAlias)):
            self._aliases = [alias for tree in trees for alias in tree.find_all(exp.Alias)]

    def of(self, column: str, seen: frozenset[str] = frozenset()) -> set[str] | None:
        """The stored columns whose values can pass into this one, or None if the SQL does not say."""
        if self._aliases is None:
            return None
        definitions = [alias for alias in self._aliases if alias.alias.lower() == column and column not in seen]
        if not definitions:
            return set() if re.match(r"(count|count_star|sum|avg)\(", column) else {column}
        return {
            source
            for alias in definitions
            for part in alias.find_all(exp.Column)
            if part.find_ancestor(*_MEASURES, exp.Predicate, exp.Window) in (None, *_windows_of_values(alias))
            for source in self.of(part.name.lower(), seen | {column}) or ()
        }


def _windows_of_values(alias: exp.Alias) -> list[exp.Window]:
    """Windows such as `lag`, which pass values on, unlike a rank or a running sum."""
    return [window for window in alias.find_all(exp.Window) if not isinstance(window.this, _MEASURES)]
