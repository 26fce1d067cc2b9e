"""Makes each analysis's command from its declaration."""

import inspect
from collections.abc import Callable
from typing import Any

import typer

from workbench.analyses.declaration import Analysis
from workbench.analyses.parameters import Parameter, split_commas
from workbench.analyses.registry import in_folder
from workbench.api.analysis import run_analysis
from workbench.cli.common import OUTPUT, FormatOption, keyword, new_app, set_signature, with_database
from workbench.cli.run_output import show_run
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.words import listed


def analysis_app(folder: str) -> typer.Typer:
    """The commands of the analyses in `folder`."""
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
        show_run(database, run, show, format)

    tables = listed([table.name for table in analysis.tables], "or")
    explained = f"`workbench describe latest.{analysis.table(analysis.headline).name}` explains one."
    set_signature(
        command,
        [
            inspect.Parameter("database", inspect.Parameter.POSITIONAL_OR_KEYWORD),
            *(_option(analysis, parameter) for group in analysis.groups.values() for parameter in group),
            _output_option("label", "NAME", "A name to find this run by."),
            _output_option("show", "TABLE", f"The table to print: {tables}. {explained}"),
            inspect.Parameter("format", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=FormatOption),
        ],
    )
    return with_database(command)


def _output_option(name: str, metavar: str, help: str) -> inspect.Parameter:
    return keyword(name, str | None, None, f"--{name}", metavar=metavar, help=help, rich_help_panel=OUTPUT)


def _option(analysis: Analysis, parameter: Parameter) -> inspect.Parameter:
    """Values stay text here, so that the declaration checks them the same way for every front end."""
    shown = {"help": _help(analysis, parameter), "rich_help_panel": parameter.group, "show_default": False}
    if parameter.kind is bool:
        flag = f"{parameter.flag}/--no-{parameter.flag[2:]}" if parameter.default else parameter.flag
        return keyword(parameter.name, bool, parameter.default, flag, **shown)
    return keyword(
        parameter.name,
        list[str] | None if parameter.is_multiple else str | None,
        None,
        parameter.flag,
        metavar=parameter.metavar + (",…" if parameter.is_multiple else ""),
        autocompletion=(lambda: list(parameter.choices)) if parameter.choices else None,
        **shown,
    )


def _help(analysis: Analysis, parameter: Parameter) -> str:
    """What it means, when it counts and its default, and then a paragraph on each choice."""
    sentences = [parameter.help]
    if parameter.choices and not parameter.meanings:
        sentences.append(f"{'Any' if parameter.is_multiple else 'One'} of {listed(parameter.choices, 'or')}.")
    if condition := analysis.condition(parameter):
        sentences.append(f"Only {condition}.")
    if parameter.is_required:
        sentences.append("Required.")
    elif parameter.default is not False and (default := parameter.spell(parameter.default)):
        sentences.append(f"Default: {'on' if parameter.default is True else default}.")
    choices = [f"• {choice}: {meaning.rstrip('.')}." for choice, meaning in parameter.meanings.items()]
    return "\n\n".join([" ".join(sentences), *choices])
