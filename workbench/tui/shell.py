"""The command that does in a shell what a form does."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from textual.content import Content

from workbench.api.database import open_database
from workbench.store.database import Database
from workbench.tui.text import line


def command_for(database: Database, start: str, words: Sequence[str]) -> str:
    """`start` and `words`, with --db unless the shell would find the file by itself."""
    file = ["--db", as_typed(database.path)] if database.path != open_database().path else []
    return f"{start} {shlex.join([*words, *file])}".strip()


def as_typed(path: Path) -> str:
    """From the current folder where the path is within it, and never to be taken for an option."""
    text = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return f"./{text}" if text.startswith("-") else text


def prompted(command: str) -> Content:
    """The command after a shell's prompt."""
    return Content.styled("$ ", "dim") + line(command, "$text-success")
