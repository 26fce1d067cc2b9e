"""Reads the table that --products names, as an import would."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from workbench.errors import DataError
from workbench.ingest import rejects
from workbench.ingest.formats.opening import open_file
from workbench.ingest.job import Job
from workbench.ingest.kinds import plain_name
from workbench.ingest.request import ImportRequest
from workbench.ingest.table import cell
from workbench.ingest.values.numbers import decimal_mark, written_number
from workbench.store.connection import detached

MOST_PRODUCTS = 1000
_MOST_BYTES = 20_000_000


def read_product_file(path: Path, names: Collection[str], numeric: Collection[str]) -> dict[str, list[str | None]]:
    """Those of the columns `names` that the file has, as text. In `numeric` ones, numbers are spelled plainly."""
    if not path.is_file():
        raise DataError(f"There is no file {path}. Give --products a table with a column for each attribute.")
    if path.stat().st_size > _MOST_BYTES:
        raise DataError(f"{path.name} is too large for a list of at most {MOST_PRODUCTS:,} products. Shorten it.")
    with _without_import_advice(), detached() as session:
        copy = session.scratch / path.name
        copy.write_bytes(path.read_bytes())
        folder = session.scratch / f"{path.name}.read"
        folder.mkdir()
        job = Job(session, ImportRequest("table", (copy,)), folder, path.name, path.stem, 0, 0, set(), set())
        table = open_file(job, copy)
        texts, headers = {}, [name.strip() for name in table.columns]
        for name in names:
            places = [at for at, header in enumerate(headers) if header == name]
            places = places or [at for at, header in enumerate(headers) if plain_name(header) == plain_name(name)]
            if len(places) > 1:
                raise job.error(f"there are two columns for {name!r}. Keep one.")
            if places:
                text = table.text(places[0])
                number = written_number(text, decimal_mark(job, table, places[0])) if name in numeric else "NULL"
                texts[name] = f"coalesce({number}, {text})"
        selected = "".join(f", {text} AS {cell(at)}" for at, text in enumerate(texts.values()))
        rows = session.frame(f"SELECT NULL::VARCHAR AS blank{selected} FROM ({table.sql()})")
        rejects.settle(job, table)
    rows = rows.filter(pl.any_horizontal(pl.all().is_not_null())).drop("blank")
    if texts and not 0 < rows.height <= MOST_PRODUCTS:
        raise DataError(f"{path.name} lists {rows.height:,} products. List between 1 and {MOST_PRODUCTS:,}.")
    return {name: column.to_list() for name, column in zip(texts, rows, strict=True)}


@contextmanager
def _without_import_advice() -> Iterator[None]:
    """The reader's messages offer options that only `import` has."""
    try:
        yield
    except DataError as error:
        sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
        cause = [sentences[0], *(each for each in sentences[1:] if "--" not in each and "imported" not in each)]
        raise DataError(" ".join([*cause, "Save it as a plain UTF-8 table, with decimal points."])) from error
