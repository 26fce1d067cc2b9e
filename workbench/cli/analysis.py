"""Makes each analysis's command from its declaration."""

import inspect
from collections.abc import Callable
from typing import Any

import typer

from workbench.analyses.declaration import Analysis
from workbench.analyses.parameters import Parameter, split_commas
from workbench.analyses.registry import in_folder
from workbench.api.analysis import run_analysis
from workbench.cli.common import FormatOption, keyword, new_app, set_signature, with_database
from workbench.cli.run_output import show_run
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.words import listed


def analysis_app(folder: str) -> typer.Typer:
    analyses = in_folder(folder)
    # The docstring of a folder with several commands describes the group.
    app = new_app(inspect.getmodule(analyses[0].options).__doc__ if len(analyses) > 1 else None)
    for analysis in analyses:
        app.command(analysis.command.split()[-1], help=analysis.summary, epilog=analysis.method)(_command(analysis))
    return app


def _command(analysis: Analysis) -> Callable[..., None]:
    def command(database: Database, label: str | None, show: str | None, format: Format | None, **given: Any) -> None:
        if show is not None:
            analysis.table(show)
        for parameter in analysis.parameters:
            if parameter.is_multiple and given[parameter.name] is not None:
                given[parameter.name] = [value for text in given[parameter.name] for value in split_commas(text)]
        run = run_analysis(database, analysis, given, label)
        show_run(database, run, show or run.headline, format)

    tables = listed([table.name for table in analysis.tables], "or")
    set_signature(
        command,
        [
            inspect.Parameter("database", inspect.Parameter.POSITIONAL_OR_KEYWORD),
            *map(_option, analysis.parameters),
            keyword("label", str | None, None, "--label", metavar="NAME", help="A name to find this run by."),
            keyword("show", str | None, None, "--show", metavar="TABLE", help=f"The table to print: {tables}."),
            inspect.Parameter("format", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=FormatOption),
        ],
    )
    return with_database(command)


def _option(parameter: Parameter) -> inspect.Parameter:
    """Values stay text here, so that the declaration checks them the same way for every front end."""
    help = parameter.help
    if parameter.kind is bool:
        flag = f"{parameter.flag}/--no-{parameter.flag[2:]}" if parameter.default else parameter.flag
        return keyword(parameter.name, bool, parameter.default, flag, help=help)
    if parameter.choices:
        help += f" {'Any' if parameter.is_multiple else 'One'} of {listed(parameter.choices, 'or')}."
    return keyword(
        parameter.name,
        list[str] | None if parameter.is_multiple else str | None,
        None,
        parameter.flag,
        help=help + (" Required." if parameter.is_required else ""),
        metavar=parameter.metavar + (",…" if parameter.is_multiple else ""),
        show_default=parameter.spell(parameter.default) or False,
        autocompletion=(lambda: list(parameter.choices)) if parameter.choices else None,
    )
