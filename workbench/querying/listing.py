"""Writes rows that Python holds, such as a list of runs, in the same formats as a query's."""

from collections.abc import Sequence

from workbench.render.formats import Format, write_rows
from workbench.store.connection import detached
from workbench.store.quoting import identifier


def print_listing(columns: Sequence[str], rows: Sequence[Sequence[object]], format: Format | None) -> None:
    """All of the rows, to stdout."""
    selected = ", ".join(f"unnest(${place}) AS {identifier(name)}" for place, name in enumerate(columns, start=1))
    values = [[row[index] for row in rows] for index in range(len(columns))]
    with detached() as session:
        write_rows(session, f"SELECT {selected}", format, values, most_rows=0)
