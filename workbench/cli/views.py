"""`workbench views`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import FormatOption, completing, is_for_reading, new_app, with_database
from workbench.cli.terminal import print_sql, say
from workbench.errors import DataError
from workbench.querying import views
from workbench.querying.listing import print_listing
from workbench.store.database import Database
from workbench.words import counted, listed

app = new_app("Keep your own views and macros in the file.")
_NAMES = completing(lambda database: [view.name for view in views.list_views(database)])


@app.command()
@with_database
def add(
    database: Database,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE|DIR...", help="SQL files, or folders of them.")],
) -> None:
    """Add or replace views: plain SELECT files named as the view, or CREATE VIEW and CREATE MACRO statements."""
    for each in views.add_views(database, paths):
        say(f"{each.outcome.capitalize()}: the {each.kind} {each.name}")


@app.command("list")
@with_database
def list_(database: Database, format: FormatOption = None) -> None:
    """List your views and macros."""
    found = views.list_views(database)
    if is_for_reading(format) and not found:
        say("You have no views yet. Add one with `workbench views add FILE`, or see all with `workbench describe`.")
        return
    rows = [(view.name, view.kind, view.description, view.problem) for view in found]
    shown = 3 if is_for_reading(format) and not any(view.problem for view in found) else 4
    print_listing(("name", "kind", "description", "problem")[:shown], rows, format)


@app.command()
@with_database
def show(
    database: Database,
    name: Annotated[str, typer.Argument(help="Your view or macro, or a built-in one.", autocompletion=_NAMES)],
) -> None:
    """Print the SQL of a view or macro."""
    print_sql(views.find_view(database, name).source)


@app.command()
@with_database
def drop(
    database: Database,
    names: Annotated[list[str], typer.Argument(help="Your views or macros.", autocompletion=_NAMES)],
) -> None:
    """Drop views and macros, unless another still uses them."""
    say(f"Dropped {listed(views.drop_views(database, names))}.")


@app.command()
@with_database
def export(
    database: Database,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that hold other SQL.")] = False,
) -> None:
    """Write each view and macro to a file, to keep in git."""
    files = views.export_views(database, folder, overwrite=overwrite)
    say(f"Wrote {counted(len(files), 'file')} to {folder}.")


@app.command()
@with_database
def check(database: Database) -> None:
    """Exit 1 if a view or macro names a table, column or function that is gone."""
    found = views.list_views(database)
    broken = [view for view in found if view.problem]
    for view in broken:
        say(f"{view.name}: {view.problem}")
    if broken:
        raise DataError(
            f"{len(broken)} of {len(found)} cannot be used. "
            "Replace them with `workbench views add`, or remove them with `workbench views drop`."
        )
    say(f"Checked {counted(len(found), 'view or macro', 'views and macros')}: none is broken.")
