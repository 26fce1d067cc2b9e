"""What a query, view or macro reads, directly and through others."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import duckdb

from workbench.store.objects import StoredObject, stored_objects
from workbench.store.session import Session
from workbench.store.tokens import Name, functions_called, name_at, tokens_of

_EVERYONE = ("people", "edges", "calls", "transactions")
# The revisions that move when a table in `store` does. Any other table moves with all data.
_REVISIONS = {
    **{table: (table,) for table in ("calls", "choices", "thresholds", "assignments", "query_logs", "outcomes")},
    **dict.fromkeys(("edges", "members", "contacts", "networks"), ("edges",)),
    **dict.fromkeys(("transactions", "adoptions"), ("transactions",)),
    "listed_people": ("people",),
    **dict.fromkeys(("people", "people_traits"), _EVERYONE),
    **dict.fromkeys(("items", "items_traits"), ("items", "transactions")),
}


def query_in(create_view: str) -> str:
    """The query of a CREATE VIEW statement."""
    tokens = tokens_of(create_view)
    return create_view[tokens[[token.text for token in tokens].index("as") + 1].start :]


def names_read(session: Session, sql: str) -> tuple[set[Name], set[Name]]:
    """The tables and the functions that the statement names."""
    try:
        tree = json.loads(session.value("SELECT json_serialize_sql(?::VARCHAR, skip_empty := true)", [sql]))
    except (duckdb.Error, RecursionError):
        tree = {"error": True}
    if tree.get("error"):
        # DuckDB gives the tree of a SELECT only. Elsewhere any word may be a name.
        tokens = tokens_of(sql)
        words = {name_at(tokens, index)[0] for index, token in enumerate(tokens) if token.is_word}
        return words, words
    tables: set[Name] = set()
    functions: set[Name] = set()
    for node, own_names in _nodes(tree, frozenset()):
        if node.get("type") == "BASE_TABLE":
            name = (node.get("schema_name", "").lower() or None, node["table_name"].lower())
            if name[0] or name[1] not in own_names:
                tables.add(name)
        elif "function_name" in node:
            functions.add((node.get("schema", "").lower() or None, node["function_name"].lower()))
    return tables, functions


def _nodes(tree: Any, own_names: frozenset[str]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Each node, with the names that a WITH clause has defined by then."""
    if isinstance(tree, dict):
        for entry in tree.get("cte_map", {}).get("map", ()):
            yield from _nodes(entry["value"], own_names)
            own_names |= {entry["key"].lower()}
        yield tree, own_names
        tree = [child for key, child in tree.items() if key != "cte_map"]
    if isinstance(tree, list):
        for child in tree:
            yield from _nodes(child, own_names)


class Lineage:
    """Which of the file's tables, views and macros read which."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.objects = stored_objects(session)
        self._reads: dict[StoredObject, list[StoredObject]] = {}

    def named_in(self, sql: str, home: str = "main") -> list[StoredObject]:
        """The objects that the statement names. `home` is the schema that it stands in."""
        tables, functions = names_read(self._session, sql)
        return [
            each
            for each in self.objects
            for schema, name in (functions if each.is_macro else tables)
            # A name with no schema, or with `main` as a method call has, is also looked for beside the view.
            if name == each.name.lower() and each.schema.lower() in _schemas(schema, home, each.is_macro)
        ]

    def read_by(self, reader: StoredObject) -> list[StoredObject]:
        """The objects that a view or macro reads directly."""
        if reader not in self._reads:
            found = [] if reader.kind == "table" else self.named_in(as_query(reader), reader.schema.lower())
            self._reads[reader] = [each for each in found if each != reader]
        return self._reads[reader]

    def closure(self, starts: Iterable[StoredObject], not_into: Sequence[str] = ()) -> list[StoredObject]:
        """These objects and all that they read in turn, without looking behind the keys in `not_into`."""
        found = list(dict.fromkeys(starts))
        for each in found:
            if each.key not in not_into:
                found.extend(read for read in dict.fromkeys(self.read_by(each)) if read not in found)
        return found


def _schemas(given: str | None, home: str, is_macro: bool) -> tuple[str, ...]:
    if given is None or given == "workbench":
        return "main", home
    # In `column.macro()`, what looks like a schema is the first argument.
    return (given, "main") if is_macro else (given,)


def as_query(reader: StoredObject) -> str:
    """A view's or a macro's body, as a query that can be parsed."""
    if reader.kind == "view":
        return query_in(reader.sql)
    return reader.sql if reader.kind == "table macro" else f"SELECT {', '.join(reader.texts)}"


def own_revision(key: str) -> str:
    """The revision of an analyst's view, macro or table."""
    return f"own {key}"


def results_revision(analysis: str) -> str:
    """Moves whenever a run of the analysis is stored or deleted."""
    return f"results of {analysis}"


def analyses_among(objects: Sequence[StoredObject]) -> set[str]:
    """The analyses whose results are among these objects."""
    return {each.name.partition("_")[0] for each in objects if each.schema in ("results", "latest")}


def objects_behind(lineage: Lineage, start: StoredObject) -> list[StoredObject]:
    """`start` and all that it reads. Where an analyst's SQL names a table by text, that may be any table or view."""
    behind = lineage.closure([start])
    if any(not each.is_built_in and "query_table" in functions_called(each.sql) for each in behind):
        return lineage.closure([*behind, *(each for each in lineage.objects if each.schema == "main")])
    return behind


def revisions_behind(lineage: Lineage, start: StoredObject) -> set[str]:
    """Every revision that can change what a view, table or macro gives."""
    behind = objects_behind(lineage, start)
    own = [each for each in behind if not each.is_built_in]
    named_directly = {start, *(read for each in own for read in lineage.read_by(each))}
    revisions = {own_revision(each.key) for each in own} | set(map(results_revision, analyses_among(behind)))
    if any(each.kind == "table" and "_import_id" in each.sql for each in own):
        revisions.add("table")
    for each in behind:
        # Built-in views join these only to turn keys into ids, and `latest` reads the runs to pick one.
        is_incidental = each.name in ("people", "items", "runs") and each not in named_directly
        if each.schema == "store" and each.kind == "table" and not is_incidental:
            revisions.update(_REVISIONS.get(each.name, ("data",)))
    return revisions
