"""`workbench import`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.api.importing import import_files, kind_of_import
from workbench.cli.common import new_app, with_database
from workbench.cli.field_pairs import field_pairs
from workbench.cli.terminal import say_paragraphs
from workbench.ingest.kinds import KINDS
from workbench.ingest.option_help import OPTION_HELP
from workbench.ingest.request import Covers, Dated, DecimalMark, ImportRequest, Layout, Overlap, TimeUnit, Unpaid, Weeks
from workbench.store.database import Database

app = new_app()

_MAIN = ("name", "map", "like", "on_overlap", "replace", "dry_run")
_KIND_HELP = (
    "What the files hold: people or items with their traits, edges of a network, calls, transactions, choices from a "
    "survey, thresholds of adoption, assignments to a trial's arms, searches, outcomes to forecast, or any other table."
)


def _option(name: str, metavar: str | None = None, *flags: str) -> Any:
    group, help = OPTION_HELP[name]
    panel = None if name in _MAIN else group
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


@app.command("import")
@with_database
def import_(
    database: Database,
    kind: Annotated[str, typer.Argument(help=_KIND_HELP)],
    files: Annotated[list[Path] | None, typer.Argument(help="The files, or - for standard input.")] = None,
    *,
    name: Annotated[str | None, _option("name", "TEXT")] = None,
    map: Annotated[list[str] | None, _option("map", "FIELD=COLUMN")] = None,
    like: Annotated[int | None, _option("like", "ID")] = None,
    on_overlap: Annotated[Overlap | None, _option("on_overlap", "CHOICE")] = None,
    replace: Annotated[bool, _option("replace", None, "--replace")] = False,
    dry_run: Annotated[bool, _option("dry_run", None, "--dry-run")] = False,
    query: Annotated[str | None, _option("query", "SQL")] = None,
    set: Annotated[list[str] | None, _option("set", "FIELD=VALUE")] = None,
    columns: Annotated[list[str] | None, _option("columns", "NAMES")] = None,
    person_ids: Annotated[list[str] | None, _option("person_ids", "COLUMN")] = None,
    where: Annotated[str | None, _option("where", "SQL")] = None,
    wide: Annotated[str | None, _option("wide", "COLUMNS")] = None,
    unpaid: Annotated[Unpaid | None, _option("unpaid", "CHOICE")] = None,
    currency: Annotated[str | None, _option("currency", "CODE")] = None,
    missing: Annotated[str | None, _option("missing", "CODES")] = None,
    id_prefix: Annotated[str | None, _option("id_prefix", "TEXT")] = None,
    id_map: Annotated[Path | None, _option("id_map", "FILE")] = None,
    directed: Annotated[bool | None, _option("directed", None, "--directed/--undirected")] = None,
    encoding: Annotated[str | None, _option("encoding", "NAME")] = None,
    delimiter: Annotated[str | None, _option("delimiter", "MARK")] = None,
    header: Annotated[bool | None, _option("header")] = None,
    quotes: Annotated[bool | None, _option("quotes")] = None,
    sheet: Annotated[str | None, _option("sheet", "NAME")] = None,
    layout: Annotated[Layout | None, _option("layout", "CHOICE")] = None,
    design: Annotated[Path | None, _option("design", "FILE")] = None,
    answers: Annotated[str | None, _option("answers", "NAMES")] = None,
    alternatives: Annotated[str | None, _option("alternatives", "NAMES")] = None,
    decimal: Annotated[DecimalMark | None, _option("decimal", "CHOICE")] = None,
    date_format: Annotated[str | None, _option("date_format", "PATTERN")] = None,
    time_origin: Annotated[str | None, _option("time_origin", "DATE")] = None,
    time_unit: Annotated[TimeUnit | None, _option("time_unit", "CHOICE")] = None,
    timezone: Annotated[str | None, _option("timezone", "ZONE")] = None,
    weeks: Annotated[Weeks | None, _option("weeks", "CHOICE")] = None,
    dated: Annotated[Dated | None, _option("dated", "CHOICE")] = None,
    as_of: Annotated[str | None, _option("as_of", "DATE")] = None,
    covers: Annotated[Covers | None, _option("covers", "CHOICE")] = None,
    key: Annotated[str | None, _option("key", "NAMES")] = None,
    skip_bad: Annotated[bool, _option("skip_bad", None, "--skip-bad")] = False,
) -> None:
    """Load CSV, Parquet, JSON, xlsx, Stata, SPSS, SAS, R, network and survey files."""
    options = {option: value for option, value in locals().items() if option != "database"}
    options |= {"files": tuple(files or ()), "columns": tuple(columns or ()), "person_ids": tuple(person_ids or ())}
    if like is not None and kind not in KINDS:
        options |= {"kind": kind_of_import(database, like), "files": (Path(kind), *options["files"])}
    options |= {"map": field_pairs("--map", map), "set": field_pairs("--set", set)}
    for summary in import_files(database, ImportRequest(**options)):
        say_paragraphs(summary)
