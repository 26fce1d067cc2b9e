"""The words that SQL can use on this file, and those of them that fit what is being typed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from workbench.querying.catalog import Entry, entries
from workbench.store.database import Database
from workbench.store.quoting import identifier

_WORD_AT_END = re.compile(r"[^\W\d][\w.]*$")
_BEFORE_TABLE = re.compile(r"\b(from|join|describe|summarize)\s+$", re.IGNORECASE)
# Comments and quoted text, of which the last may still be open.
_NOT_CODE = re.compile(r"""--[^\n]*\n?|/\*.*?(?:\*/|\Z)|'[^']*'?|"[^"]*"?""", re.DOTALL)
# DuckDB has over a thousand keywords and functions. These come before the others.
_USUAL = (
    "select from where group order by having limit join using on as and or not case when then else end with distinct "
    "between desc left union all null is in like over partition qualify filter explain describe summarize interval "
    "count sum avg min max median round coalesce date_trunc"
)


@dataclass(frozen=True)
class Word:
    """Something to complete to."""

    # As SQL needs it, in quotes if it is no plain name.
    text: str
    kind: str
    detail: str = ""
    # Those of a table, a view or a table macro.
    columns: tuple["Word", ...] = ()


@dataclass(frozen=True)
class Vocabulary:
    """The file's own names, and SQL's."""

    # Tables, views and macros.
    catalogue: tuple[Word, ...] = ()
    # Keywords and functions.
    language: tuple[Word, ...] = ()

    def complete(self, before: str, whole: str) -> tuple[str, list[Word]]:
        """The start of a word with which `before` ends, and the words that fit it, the likeliest first."""
        code = _NOT_CODE.sub(" ", before)
        if not (found := _WORD_AT_END.search(code[-200:])) or not before.endswith(found[0]):
            return "", []
        typed = found[0]
        tables = [word for word in self.catalogue if word.kind != "macro"]
        mentioned = set(re.findall(r"[\w.]+", whole.lower()))
        used = [column for table in tables if table.text.lower() in mentioned for column in table.columns]
        unused = [] if used else [column for table in tables for column in table.columns]
        if _BEFORE_TABLE.search(code[-200:][: found.start()]):
            words = tables
        elif "." in typed and not any(table.text.lower().startswith(typed.lower()) for table in tables):
            typed, words = typed.rpartition(".")[2], [*used, *unused]
        else:
            usual = len(_USUAL.split())
            words = [*used, *self.language[:usual], *unused, *self.catalogue, *self.language[usual:]]
        fitting: dict[str, Word] = {}
        for word in words:
            if word.text.lower().lstrip('"').startswith(typed.lower()):
                fitting.setdefault(word.text, word)
        return typed, list(fitting.values())


def spelled_like(word: Word, typed: str) -> str:
    """What completing puts in. A keyword takes the case of what was typed, and a call gets its bracket."""
    if word.kind == "keyword":
        return word.text.lower() if typed.islower() else word.text
    return word.text + "(" * word.kind.endswith(("function", "macro"))


def vocabulary_of(database: Database) -> Vocabulary:
    """Read the catalogue, and DuckDB's own lists."""
    with database.read() as session:
        keywords = dict(session.rows("SELECT keyword_name, keyword_category FROM duckdb_keywords()"))
        functions = session.rows(
            """SELECT function_name, coalesce(min(description), '') FROM duckdb_functions()
            WHERE internal AND function_type IN ('scalar', 'aggregate', 'macro', 'window')
                AND regexp_full_match(function_name, '[a-z][a-z0-9_]*')
                AND NOT regexp_matches(function_name, '^(icu|pg)_')
            GROUP BY function_name"""
        )
        catalogue = [entry for entry in entries(session) if entry.group != "store"]

    def spelled(name: str) -> str:
        return name if name.isidentifier() and keywords.get(name.lower()) != "reserved" else identifier(name)

    usual = {name: place for place, name in enumerate(_USUAL.split())}
    language = [Word(name.upper(), "keyword") for name in keywords]
    language += [Word(name, "function", description) for name, description in functions]
    language.sort(key=lambda word: (usual.get(word.text.lower(), len(usual)), len(word.text), word.text))
    return Vocabulary(tuple(_words(catalogue, spelled)), tuple(language))


def _words(catalogue: list[Entry], spelled: Callable[[str], str]) -> Iterator[Word]:
    for entry in catalogue:
        is_plain = all(spelled(part) == part for part in entry.name.split(".")) and entry.name.count(".") < 2
        columns = (Word(spelled(each.name), each.type.lower() or "column", each.comment) for each in entry.columns)
        detail = f"{entry.signature} {entry.comment}".strip()
        yield Word(entry.name if is_plain else entry.quoted, entry.kind, detail, tuple(columns))
