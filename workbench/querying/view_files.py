"""Analysts' SQL files, split into views and macros by DuckDB's parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import duckdb

from workbench.errors import DataError, UsageError
from workbench.querying.statements import checked_statements
from workbench.store.definitions import header_of
from workbench.store.lineage import names_read, query_in
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.tokens import name_at, tokens_of

_OPTIONAL_WORDS = ("or", "replace", "if", "not", "exists")


@dataclass(frozen=True)
class Draft:
    """A view or macro from a file, which is not stored yet."""

    name: str
    is_macro: bool
    # Where it came from, for messages.
    place: str
    # As written, with its opening comments.
    source: str
    create_sql: str

    @property
    def key(self) -> str:
        """Its name as SQL compares it."""
        return self.name.lower()

    @property
    def header(self) -> tuple[str, dict[str, str]]:
        """The description and the columns' comments, from its opening comments."""
        return header_of(self.source)[:2]


def drafts_in(session: Session, sql: str, name: str, place: str) -> list[Draft]:
    """One plain SELECT becomes the view `name`. Otherwise each statement must create a view or a macro."""
    try:
        statements = checked_statements(session, sql, allow_files=True)
    except UsageError:
        raise DataError(f"{place} holds no SQL. Write a SELECT in it, or remove it.") from None
    except (duckdb.Error, DataError) as error:
        raise DataError(f"{place}: {error}") from None
    if any(statement.parameters for statement in statements):
        raise DataError(f"{place} uses a $parameter, which a view cannot. Make it a macro or a named query.")
    if len(statements) == 1 and statements[0].is_subquery:
        if not name.strip():
            raise UsageError("A view needs a name.")
        return [Draft(name, False, place, sql.strip(), f"CREATE VIEW {identifier(name)} AS {statements[0].sql}")]
    sources = [sql] if len(statements) == 1 else [statement.sql + ";" for statement in statements]
    return [_created(each.sql, source.strip(), place) for each, source in zip(statements, sources, strict=True)]


def _created(sql: str, source: str, place: str) -> Draft:
    first, *rest = tokens_of(sql)
    head = [token for token in rest[:6] if token.text not in _OPTIONAL_WORDS] + rest[6:]
    if first.text != "create" or head[0].text not in ("view", "macro", "function"):
        start = " ".join(sql[first.start :].split()[:3])
        raise DataError(
            f"{place}: `{start} ...` makes no stored view or macro. A file holds one SELECT, or CREATE VIEW and "
            "CREATE MACRO statements. Run other SQL with `workbench query --write`."
        )
    (schema, _), after = name_at(head, 1)
    if schema not in (None, "main"):
        raise DataError(f"{place}: your views live in the schema main, not {schema}. Leave the schema out.")
    token, is_macro = head[after - 1], head[0].text != "view"
    written = sql[token.start : token.end]
    name = written[1:-1].replace(written[0] * 2, written[0]) if written[0] in "\"'" else written
    create = f"CREATE {'MACRO' if is_macro else 'VIEW'} {identifier(name)} {sql[head[after].start :]}"
    return Draft(name, is_macro, place, source, create)


def in_order(session: Session, drafts: Sequence[Draft]) -> list[Draft]:
    """Each draft after those that it uses."""
    by_key: dict[str, Draft] = {}
    for draft in drafts:
        if (other := by_key.setdefault(draft.key, draft)) is not draft:
            raise DataError(f"{draft.name} is defined twice, in {other.place} and in {draft.place}. Keep one.")
    uses = {draft.key: sorted(_used(session, draft, by_key)) for draft in drafts}
    try:
        return [by_key[key] for key in TopologicalSorter(uses).static_order()]
    except CycleError as error:
        circle = " → ".join(reversed(error.args[1]))
        raise DataError(f"These use each other in a circle: {circle}. Break it. Nothing was added.") from None


def _used(session: Session, draft: Draft, by_key: dict[str, Draft]) -> set[str]:
    query = query_in(draft.create_sql)
    if draft.is_macro:
        first, *rest = tokens_of(query)
        query = query[rest[0].start :] if first.text == "table" else f"SELECT {query}"
    tables, functions = names_read(session, query)
    views = {name for schema, name in tables if schema in (None, "main") and name in by_key}
    macros = {name for _, name in functions if name in by_key}
    used = {key for key in views if not by_key[key].is_macro} | {key for key in macros if by_key[key].is_macro}
    return used - {draft.key} if draft.is_macro else used
