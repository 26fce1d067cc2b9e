"""Checks users' SQL before it runs, and explains DuckDB's refusals by the option that lifts them.

The safety itself comes from how the file is attached: read-only, with no reach and with its settings locked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from workbench.errors import DataError, UsageError
from workbench.store.session import Session
from workbench.store.tokens import tokens_of, without_ending

NEEDS_WRITE = "The file is open for reading only. To change your own tables and views, use `workbench query --write`."
NEEDS_FILES = (
    "SQL cannot reach other files by default, since a view in someone else's file could read yours. "
    "Use `workbench query` with --with NAME=FILE to read one, --output FILE to write one, or --allow-files."
)
_ONE_TRANSACTION = "Each call is one transaction, kept whole or not at all. Leave out BEGIN, COMMIT and ROLLBACK."
_NO_SETTINGS = (
    "Settings are fixed, apart from SET VARIABLE. Use --threads and --memory-limit, and name schemas in full."
)
_NO_EXTENSIONS = "workbench loads no extensions and keeps no secrets. Open the file in the DuckDB CLI for that."
_NO_PREPARING = "Statements cannot be prepared. Write $name in the SQL, and give --param name=value."
_REFUSALS = {
    **dict.fromkeys(("begin", "start", "commit", "end", "rollback", "abort"), _ONE_TRANSACTION),
    **dict.fromkeys(("set", "reset", "use"), _NO_SETTINGS),
    **dict.fromkeys(("install", "load", "force", "connect"), _NO_EXTENSIONS),
    **dict.fromkeys(("prepare", "execute"), _NO_PREPARING),
}
_FILE_WORDS = {"copy", "attach", "detach", "export", "import"}
_WRITING_WORDS = {"insert", "update", "delete", "merge", "truncate"}
_READING_WORDS = {"select", "from", "with", "values", "table", "pivot", "unpivot", "describe", "desc", "show", "("}


@dataclass(frozen=True)
class Statement:
    """One statement of a script, as DuckDB parsed it."""

    # Without its closing semicolon.
    sql: str
    type: str
    parameters: frozenset[str]
    words: tuple[str, ...]

    @property
    def verbs(self) -> set[str]:
        """The first word of the statement, and of each one that an EXPLAIN or a WITH clause holds."""
        words = self.words
        verbs = {words[0]}
        for index in range(2, len(words)):
            if words[index - 1] == "(" and words[index - 2] in ("as", "materialized"):
                verbs.add(words[index])
        if self.type == "EXPLAIN":
            verbs.update(word for word in words[1:] if word in _FILE_WORDS | _WRITING_WORDS)
            verbs.add(next((word for word in words[1:] if word not in ("analyze", "analyse")), ""))
        return verbs

    @property
    def is_subquery(self) -> bool:
        """Whether it can stand in brackets after FROM."""
        is_read = self.type == "SELECT" or (self.type == "MULTI" and self.words[0] in _READING_WORDS)
        return is_read and not self.verbs & (_FILE_WORDS | _WRITING_WORDS)

    @property
    def gives_rows(self) -> bool:
        """Whether there is a result to show."""
        return self.is_subquery or self.type in ("SELECT", "EXPLAIN", "PRAGMA", "CALL") or "returning" in self.words


def checked_statements(session: Session, sql: str, *, allow_files: bool = False) -> list[Statement]:
    """The statements in `sql`, of which there is at least one. None has run yet."""
    if "\0" in sql or sql.encode(errors="replace").decode() != sql:
        raise UsageError("The SQL holds bytes that are not text. Save it as UTF-8.")
    statements = []
    for each in session.connection.extract_statements(sql):
        words = tuple(token.text for token in tokens_of(each.query))
        parameters = frozenset(name.lower() for name in each.named_parameters)
        statement = Statement(without_ending(each.query), each.type.name, parameters, words)
        for verb in sorted(statement.verbs & _REFUSALS.keys()):
            if words[1:2] != ("variable",):
                raise DataError(_REFUSALS[verb])
        if words[0] == "create" and "secret" in words[1:5] and not {"table", "view", "macro"} & set(words[1:5]):
            raise DataError(_NO_EXTENSIONS)
        if statement.verbs & _FILE_WORDS and not allow_files:
            raise DataError(NEEDS_FILES)
        statements.append(statement)
    if not statements:
        raise UsageError(
            "There is no SQL to run. Give a query, such as `FROM people`, or see `workbench query --list`."
        )
    return statements


def checked_read(session: Session, sql: str) -> str:
    """The one query in `sql`, ready to stand in `FROM (...)`. Anything else is refused."""
    with explained():
        statements = checked_statements(session, sql)
    if len(statements) > 1:
        raise DataError(f"There are {len(statements)} statements. Give one query at a time.")
    [statement] = statements
    if not statement.is_subquery:
        is_change = (
            statement.verbs & (_WRITING_WORDS | {"create", "drop", "alter", "comment"}) or statement.type == "INSERT"
        )
        raise DataError(NEEDS_WRITE if is_change else "That is not a query. Run it with `workbench query`.")
    return statement.sql


@contextmanager
def explained() -> Iterator[None]:
    """Wraps the running of users' SQL, inside a visit."""
    try:
        yield
    except duckdb.Error as error:
        message = str(error).strip()
        if isinstance(error, duckdb.PermissionException):
            cause = message.removeprefix("Permission Error: ").splitlines()[0].partition(" - ")[0]
            raise DataError(f"{cause}. {NEEDS_FILES}") from error
        if "attached in read-only mode" in message:
            raise DataError(NEEDS_WRITE) from error
        if "configuration has been locked" in message:
            raise DataError(_NO_SETTINGS) from error
        if "INSTALL " in message and "LOAD " in message:
            raise DataError(f"{message.splitlines()[0]} {_NO_EXTENSIONS}") from error
        raise
