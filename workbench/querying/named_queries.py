"""Queries kept in files and run by name: the built-in ones, and the user's own.

A file opens with `-- Its description.`, then a line `-- name: what it is (default: 20)` per parameter.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path

from workbench import progress
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.querying.sql_files import read_sql, sql_files_in
from workbench.resources import bundled
from workbench.store.tokens import tokens_of

_PARAMETER = re.compile(r"\$?(?P<name>\w+):\s*(?P<help>.*?)\s*(\(default:\s*(?P<default>.*)\)\.?)?", re.IGNORECASE)


@dataclass(frozen=True)
class QueryParameter:
    """A `$name` in a named query."""

    name: str
    help: str
    default: str | None


@dataclass(frozen=True)
class NamedQuery:
    """A file of SQL that is run by its name."""

    name: str
    description: str
    parameters: tuple[QueryParameter, ...]
    # The whole file, comments included.
    sql: str
    is_built_in: bool

    @property
    def defaults(self) -> dict[str, str]:
        """The parameters that have a default, with it."""
        return {each.name: each.default for each in self.parameters if each.default is not None}

    def values(self, given: Mapping[str, object]) -> dict[str, object]:
        """The given values, over the defaults."""
        return {**self.defaults, **{name.lower(): value for name, value in given.items()}}


def query_files() -> dict[str, Path]:
    """Each query's file by name. The user's own replace built-in ones of the same name."""
    named = [Path(each).expanduser() for each in os.environ.get("WORKBENCH_QUERIES", "").split(os.pathsep) if each]
    for folder in named:
        if not folder.is_dir():
            raise UsageError(f"WORKBENCH_QUERIES names {folder}, which is not a folder. Correct it or unset it.")
    folders = (bundled("queries"), Path("queries"), *reversed(named))
    return dict(sorted({path.stem: path for folder in folders for path in sql_files_in(folder)}.items()))


def list_named_queries() -> list[NamedQuery]:
    """Every named query. A file that cannot be read gets a note, and is left out."""
    found = []
    for path in query_files().values():
        try:
            found.append(read_named_query(path))
        except DataError as error:
            progress.note(str(error))
    return found


def find_named_query(name: str) -> NamedQuery:
    """The query of this name, or an error that suggests others."""
    files = query_files()
    if name not in files:
        raise UsageError(f"{describe_unknown('named query', name, files, shown=5)} See `workbench query --list`.")
    return read_named_query(files[name])


def read_named_query(path: Path) -> NamedQuery:
    """The query in this file, named by its stem."""
    is_built_in = path.resolve().parent == bundled("queries").resolve()
    return parse_named_query(path.stem, read_sql(path), is_built_in=is_built_in)


def parse_named_query(name: str, sql: str, *, is_built_in: bool = False) -> NamedQuery:
    """Take the description and the parameters from the opening comments."""
    tokens = tokens_of(sql)
    used = [after.name for token, after in pairwise(tokens) if token.text == "$"]
    lines = (line.strip() for line in sql.splitlines() if line.strip())
    description, parameters = "", {}
    for line in takewhile(lambda line: line.startswith("--"), lines):
        comment = line.strip("-").strip() if not line.strip("- ") else line.removeprefix("--").strip()
        found = _PARAMETER.fullmatch(comment)
        if found and (key := found["name"].lower()) in used:
            parameters[key] = QueryParameter(key, found["help"], found["default"])
        else:
            description = description or comment
    for key in used:
        parameters.setdefault(key, QueryParameter(key, "", None))
    return NamedQuery(name, description, tuple(parameters.values()), sql, is_built_in)
