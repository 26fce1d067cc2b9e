"""`workbench import`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.api.importing import import_files, kind_of_import
from workbench.cli.common import new_app, with_database
from workbench.cli.field_pairs import field_pairs
from workbench.cli.terminal import say_paragraphs
from workbench.ingest.kinds import KINDS
from workbench.ingest.request import Dated, DecimalMark, ImportRequest, Layout, Overlap, TimeUnit, Unpaid, Weeks
from workbench.store.database import Database

app = new_app()

_FIELDS, _READING, _TIMES, _STORING = "Fields and rows", "Reading", "Times", "Storing"


def _option(panel: str, help: str, metavar: str | None = None, *flags: str) -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


@app.command("import")
@with_database
def import_(
    database: Database,
    kind: Annotated[str, typer.Argument(help=f"What the files hold: {', '.join(KINDS)}.")],
    files: Annotated[list[Path] | None, typer.Argument(help="The files, or - for standard input.")] = None,
    *,
    like: Annotated[
        int | None, _option(_READING, "Use this earlier import's options. The kind may then be left out.", "ID")
    ] = None,
    query: Annotated[str | None, _option(_READING, "A SELECT or a view to import, in place of files.", "SQL")] = None,
    name: Annotated[
        str | None, _option(_STORING, "The network, study, series or table. Default: the file's stem.", "TEXT")
    ] = None,
    map: Annotated[
        list[str] | None, _option(_FIELDS, "A field's column or SQL, as in amount=Quantity*Price.", "FIELD=COLUMN")
    ] = None,
    set: Annotated[list[str] | None, _option(_FIELDS, "A constant for a field.", "FIELD=VALUE")] = None,
    columns: Annotated[
        list[str] | None, _option(_FIELDS, "The traits, attributes, terms or series to keep.", "NAMES")
    ] = None,
    person_ids: Annotated[
        list[str] | None, _option(_FIELDS, "A column of your own that holds person ids. Repeat it for more.", "COLUMN")
    ] = None,
    where: Annotated[str | None, _option(_FIELDS, "Keep the rows whose columns meet this condition.", "SQL")] = None,
    wide: Annotated[
        str | None,
        _option(_FIELDS, "Read a row for each cell of these columns, as in friend1..friend5 or 2020..", "COLUMNS"),
    ] = None,
    unpaid: Annotated[Unpaid | None, _option(_FIELDS, "What to do with failed, voided and refunded sales.")] = None,
    id_prefix: Annotated[str | None, _option(_FIELDS, "Put this before every person's id.", "TEXT")] = None,
    id_map: Annotated[
        Path | None,
        _option(_FIELDS, "A table of two columns: a person's id in the files, and the id to store.", "FILE"),
    ] = None,
    directed: Annotated[
        bool | None,
        _option(
            _STORING,
            "Whether an edge runs one way. Default: as the file says, else not.",
            None,
            "--directed/--undirected",
        ),
    ] = None,
    encoding: Annotated[str | None, _option(_READING, "Such as cp1252 or utf-16. Default: UTF-8.", "NAME")] = None,
    delimiter: Annotated[str | None, _option(_READING, "A character, tab or space. Default: found.", "MARK")] = None,
    header: Annotated[
        bool | None, _option(_READING, "Whether a line names the columns. Without, they are column1, column2…")
    ] = None,
    quotes: Annotated[bool | None, _option(_READING, "Whether double quotes enclose cells, or are plain text.")] = None,
    sheet: Annotated[
        str | None, _option(_READING, "The workbook's sheet, the zip's file or R's data frame.", "NAME")
    ] = None,
    layout: Annotated[Layout | None, _option(_READING, "Whether edges are a list or a matrix. Default: found.")] = None,
    design: Annotated[Path | None, _option(_READING, "The design that a survey's answers refer to.", "FILE")] = None,
    answers: Annotated[
        str | None, _option(_READING, "With a row per respondent: the columns of answers, in order of task.", "NAMES")
    ] = None,
    alternatives: Annotated[
        str | None, _option(_READING, "With a row per task: the alternatives, in order of their numbers.", "NAMES")
    ] = None,
    decimal: Annotated[DecimalMark | None, _option(_READING, "The decimal mark, where it is unclear.")] = None,
    date_format: Annotated[str | None, _option(_TIMES, "Such as %d/%m/%Y, where it is unclear.", "PATTERN")] = None,
    time_origin: Annotated[str | None, _option(_TIMES, "The moment that numeric times count from.", "DATE")] = None,
    time_unit: Annotated[TimeUnit | None, _option(_TIMES, "What they count. Default: seconds.")] = None,
    timezone: Annotated[str | None, _option(_TIMES, "The zone of times that name none. Default: UTC.", "ZONE")] = None,
    weeks: Annotated[Weeks | None, _option(_TIMES, "The calendar of weeks that are numbered.")] = None,
    dated: Annotated[Dated | None, _option(_TIMES, "Whether a week is dated by its first day or its last.")] = None,
    as_of: Annotated[
        str | None, _option(_TIMES, "When outcomes became known, or searches were exported. Default: now.", "DATE")
    ] = None,
    on_overlap: Annotated[Overlap | None, _option(_STORING, "What to do with rows that are stored already.")] = None,
    replace: Annotated[
        bool,
        _option(_STORING, "First remove what is stored under this name, or else all of this kind.", None, "--replace"),
    ] = False,
    skip_bad: Annotated[
        bool, _option(_STORING, "Go on past bad rows, and keep them in rejected_rows.", None, "--skip-bad")
    ] = False,
    dry_run: Annotated[
        bool, _option(_STORING, "Show what would happen, and store nothing.", None, "--dry-run")
    ] = False,
) -> None:
    """Load CSV, Parquet, JSON, xlsx, Stata, SPSS, SAS, R, network and survey files."""
    options = {option: value for option, value in locals().items() if option != "database"}
    options |= {"files": tuple(files or ()), "columns": tuple(columns or ()), "person_ids": tuple(person_ids or ())}
    if like is not None and kind not in KINDS:
        options |= {"kind": kind_of_import(database, like), "files": (Path(kind), *options["files"])}
    options |= {"map": field_pairs("--map", map), "set": field_pairs("--set", set)}
    for summary in import_files(database, ImportRequest(**options)):
        say_paragraphs(summary)
