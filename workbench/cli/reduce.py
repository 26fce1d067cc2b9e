"""`workbench reduce`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.api.reduce import Engine, reduce_files
from workbench.cli.common import new_app, set_signature
from workbench.cli.field_pairs import field_pairs
from workbench.cli.importing import import_
from workbench.cli.terminal import say_paragraphs
from workbench.ingest.request import ImportRequest
from workbench.store.connection import Limits

app = new_app()

_FROM_IMPORT = (
    *("map", "set", "where", "encoding", "delimiter", "header", "quotes", "decimal", "unpaid", "weeks"),
    *("date_format", "time_origin", "time_unit", "timezone", "threads", "memory_limit"),
)


def reduce(
    kind: Annotated[str, typer.Argument(help="What the log holds: transactions, calls or searches.")],
    paths: Annotated[list[Path], typer.Argument(help="Its folders or files, as CSV or Parquet.")],
    *,
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    engine: Annotated[Engine, typer.Option(help="duckdb works on this machine, and spark on a cluster.")] = "duckdb",
    master: Annotated[str | None, typer.Option(metavar="URL", help="The Spark cluster. Default: local.")] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Go on past bad rows, and write them apart.")] = False,
    **reading: Any,
) -> None:
    """Turn a large raw log into the much smaller Parquet that `import` takes."""
    limits = Limits(threads=reading.pop("threads"), memory_limit=reading.pop("memory_limit"))
    reading |= {option: field_pairs(f"--{option}", reading[option]) for option in ("map", "set")}
    request = ImportRequest(kind, tuple(paths), skip_bad=skip_bad, **reading)
    for line in reduce_files(request, output, engine, master, limits):
        say_paragraphs(line)


_own, _shared = (inspect.signature(command).parameters for command in (reduce, import_))
set_signature(reduce, [*list(_own.values())[:-1], *(_shared[name] for name in _FROM_IMPORT)])
app.command("reduce")(reduce)
