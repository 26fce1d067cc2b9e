"""Views and macros as they are written in SQL files.

A file holds a plain SELECT, which becomes a view named as the file, or a CREATE statement. Its opening
comment describes it, and comment lines of the form `-- column: text` describe its columns.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

_COLUMN_COMMENT = re.compile(r"([a-z_][a-z0-9_]*): (.+)")
_CREATE_MACRO = re.compile(r"CREATE\s+(OR\s+REPLACE\s+)?MACRO\b", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    """A built-in view or macro, with its comments."""

    schema: str
    name: str
    description: str
    columns: dict[str, str]
    body: str

    @classmethod
    def from_file(cls, path: Path) -> "Definition":
        """`name.sql` goes to the schema `main`, and `store.name.sql` to `store`."""
        schema, _, name = path.stem.rpartition(".")
        return cls(schema or "main", name, *header_of(path.read_text(encoding="utf-8-sig")))

    def create(self, session: Session) -> None:
        """Create or replace it in the file."""
        name = f"{identifier(self.schema)}.{identifier(self.name)}"
        if _CREATE_MACRO.match(self.body):
            session.execute(_CREATE_MACRO.sub("CREATE OR REPLACE MACRO", self.body, count=1))
            kind = "MACRO TABLE" if re.search(r"\bAS\s+TABLE\b", self.body, re.IGNORECASE) else "MACRO"
            describe_macro(session, kind, name, self.description, self.columns)
        else:
            session.execute(f"CREATE OR REPLACE VIEW {name} AS {self.body}")
            comment_on(session, "VIEW", name, self.description, self.columns)


def header_of(sql: str) -> tuple[str, dict[str, str], str]:
    """The description, each column's description, and the SQL after them."""
    lines = sql.strip().splitlines()
    description, columns = [], {}
    while lines and lines[0].startswith("--"):
        comment = lines.pop(0).removeprefix("--").strip()
        if column := _COLUMN_COMMENT.fullmatch(comment):
            columns[column[1]] = column[2]
        else:
            description.append(comment)
    return " ".join(description).strip(), columns, "\n".join(lines).strip()


def describe_macro(session: Session, kind: str, name: str, description: str, columns: dict[str, str]) -> None:
    """Describe a macro, and its columns."""
    # A macro's columns cannot carry comments of their own.
    comment = "\n".join([description, *(f"{column}: {text}" for column, text in columns.items())])
    session.execute(f"COMMENT ON {kind} {name} IS {literal(comment)}")


def comment_on(session: Session, kind: str, name: str, description: str, columns: dict[str, str]) -> None:
    """Describe a table or view, and its columns."""
    if not session.keeps_comments:
        return
    statements = [f"COMMENT ON {kind} {name} IS {literal(description)}"]
    statements += [
        f"COMMENT ON COLUMN {name}.{identifier(column)} IS {literal(text)}" for column, text in columns.items()
    ]
    session.execute(";".join(statements))


def in_dependency_order(definitions: Sequence[Definition]) -> list[Definition]:
    """Each definition after those that it selects from or calls."""
    by_name = {each.name if each.schema == "main" else f"{each.schema}.{each.name}": each for each in definitions}
    uses = {name: sorted(_names_used(each.body) & by_name.keys() - {name}) for name, each in by_name.items()}
    return [by_name[name] for name in TopologicalSorter(uses).static_order()]


def _names_used(body: str) -> set[str]:
    code = re.sub(r"--.*", "", body).lower()
    return {*re.findall(r"\b(?:from|join)\s+([\w.]+)", code), *re.findall(r"([\w.]+)\(", code)}
