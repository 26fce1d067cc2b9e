"""A query's rows as a Markdown table, in which data stays text."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from workbench.render.cells import Cell, headings_of, text_batches
from workbench.store.session import Bindings, Session
from workbench.words import printable

# What opens a tag, a link, emphasis, code, a formula, an entity or a cell, and what makes a bare link.
# An underscore inside a word starts no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def without_markup(text: str) -> str:
    """Escaped, so that Markdown shows it as it is within a line."""
    return _MARKUP.sub(r"\\\g<0>", text)


def write_markdown(session: Session, sql: str, bindings: Bindings, stream: BinaryIO) -> int:
    """Write the table, and return its count of rows."""
    headings = headings_of(session, sql, bindings)
    rule = "|" + "|".join(" ---: " if heading.is_number else " --- " for heading in headings) + "|\n"
    stream.write((_line(heading.name for heading in headings) + rule).encode())
    count = 0
    for batch in text_batches(session, sql, bindings):
        stream.write("".join(map(_line, batch)).encode())
        count += len(batch)
    return count


def _line(cells: Iterable[Cell]) -> str:
    texts = (without_markup(printable(cell or "", keep="\n")).replace("\n", "<br>") for cell in cells)
    return f"| {' | '.join(texts)} |\n"
