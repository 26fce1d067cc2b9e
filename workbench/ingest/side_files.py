"""The tables that options name, such as an id map or a list of products. Each is read as `import table` reads it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench import progress
from workbench.ingest import rejects
from workbench.ingest.formats.opening import open_file
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.request import ImportRequest
from workbench.ingest.sources import label_of, readable
from workbench.ingest.standalone import standalone_job
from workbench.ingest.table import Table, cell
from workbench.ingest.values.numbers import decimal_mark, written_number
from workbench.store.connection import Limits

if TYPE_CHECKING:
    import polars as pl


def read_table(path: Path, names: Collection[str] | None = None, numeric: Collection[str] = ()) -> pl.DataFrame:
    """The file's rows as text, without padding, and null where a cell is empty. Empty rows are left out.

    With `names`, only those of these columns that the file has, in any case or spacing, and under these names.
    In the columns `numeric`, a number such as `1.234,50 €` becomes `1234.50`; other text stays as it is.
    A fault in the file is a `DataError` that names the file and the line, and offers no option of `import`.
    """
    import polars as pl

    with side_file(path, tuple(names or ())) as (job, table):
        texts = {}
        for name in [name for name in table.columns if name] if names is None else names:
            if (index := _place(job, table, name)) is not None:
                text = table.text(index)
                number = written_number(text, decimal_mark(job, table, index)) if name in numeric else "NULL"
                texts[name] = f"coalesce({number}, {text})"
        selected = ", ".join([*(f"{text} AS {cell(at)}" for at, text in enumerate(texts.values())), "0 AS spare"])
        rows = job.session.frame(f"SELECT {selected} FROM ({table.sql()})").drop("spare")
    return rows.filter(pl.any_horizontal(False, pl.all().is_not_null())).rename(
        {cell(at): name for at, name in enumerate(texts)}
    )


@contextmanager
def side_file(
    path: Path, names: Sequence[str] = (), limits: Limits | None = None, writes: Sequence[Path] = ()
) -> Iterator[tuple[Job, Table]]:
    """The file as a table, whose header is likely to have `names`. Once it has been read, a bad row is an error."""
    request = ImportRequest("table", (path,), columns=tuple(names))
    with (
        readable([path]) as files,
        standalone_job(request, label_of(path), limits or Limits(), [files[path], *writes], has_options=False) as job,
    ):
        table = open_file(job, files[path])
        yield job, table
        rejects.settle(job, table)
    for note in job.notes:
        progress.note(f"{job.label}: {note}")


def _place(job: Job, table: Table, name: str) -> int | None:
    for form in (str, plain_name):
        places = [index for index, column in enumerate(table.columns) if form(column) == form(name) != ""]
        if len(places) > 1:
            raise job.error(f"two columns are called {shown(name)}. Rename one.")
        if places:
            return places[0]
    return None
