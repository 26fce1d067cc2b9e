"""`workbench survey`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.analyses.parameters import split_commas
from workbench.cli.common import OUTPUT, FormatOption, new_app
from workbench.cli.terminal import say_paragraphs
from workbench.errors import UsageError
from workbench.words import counted

app = new_app()
_TASKS, _FIELD = "What each task shows", "For paper and phones"


@app.command()
def survey(
    attributes: Annotated[
        list[str] | None, typer.Argument(metavar="ATTRIBUTE=LEVEL,LEVEL…", help="Each attribute, with its levels.")
    ] = None,
    respondents: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Each gets tasks of their own. Default: 300.")
    ] = None,
    tasks: Annotated[int, typer.Option(min=2, max=100, metavar="N", help="Tasks each, besides the repeated one.")] = 12,
    alternatives: Annotated[
        int, typer.Option(min=1, max=12, metavar="N", help="Products per task.", rich_help_panel=_TASKS)
    ] = 3,
    signals: Annotated[
        str | None,
        typer.Option(
            metavar="X,…",
            help="The shares of friends said to have adopted. Default: 0,0.25,0.5,0.75,1.",
            rich_help_panel=_TASKS,
        ),
    ] = None,
    signal: Annotated[
        bool, typer.Option(help="Say how many friends have each product. Thresholds need one.", rich_help_panel=_TASKS)
    ] = True,
    none: Annotated[
        bool, typer.Option(help="Offer to choose nothing. Thresholds need that too.", rich_help_panel=_TASKS)
    ] = True,
    dual_response: Annotated[
        bool,
        typer.Option(
            "--dual-response", help="Force a choice, then ask whether they would really buy it.", rich_help_panel=_TASKS
        ),
    ] = False,
    prohibit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PAIR", help="Two levels never to show together: 'plan=pro&price=0'.", rich_help_panel=_TASKS
        ),
    ] = None,
    versions: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=300,
            metavar="N",
            help="Write a design of N versions, which respondents share.",
            rich_help_panel=_FIELD,
        ),
    ] = None,
    page: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the versions as HTML to print.", rich_help_panel=_FIELD),
    ] = None,
    xlsform: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write them as a form for ODK and KoboToolbox.", rich_help_panel=_FIELD),
    ] = None,
    precision: Annotated[
        bool, typer.Option("--precision", help="Write no questionnaire, but simulate how precise thresholds will be.")
    ] = False,
    random_seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Fixes every random draw.", rich_help_panel=_TASKS)
    ] = 0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a new file. Its name gives the format.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write the questionnaire for a choice survey."""
    from workbench.api.survey import SIGNALS, Survey, write_precision, write_questionnaire

    if signals is not None and not signal:
        raise UsageError("Give --signals or --no-signal, not both.")
    shares = _shares(signals) if signals is not None else SIGNALS if signal else ()
    if versions and respondents and not precision:
        raise UsageError("Any number of respondents can share --versions. Leave out --respondents.")
    if precision and (page or xlsform):
        raise UsageError("--precision writes no questionnaire. Leave out --page and --xlsform.")
    asked = Survey(
        _attributes(attributes or []),
        respondents or Survey.respondents,
        tasks,
        alternatives,
        shares,
        none,
        random_seed,
        prohibit or (),
        versions,
        dual_response,
    )
    output = None if output == Path("-") else output
    if precision:
        say_paragraphs(write_precision(asked, output, format))
        return
    write_questionnaire(asked, output, format, page=page, xlsform=xlsform)
    who = counted(versions, "version") if versions else counted(asked.respondents, "respondent")
    steps = _steps(str(output or "FILE"), versions is not None, dual_response, xlsform is not None)
    say_paragraphs(f"{who} with {tasks + 1} tasks each; the last repeats an earlier one. {steps}")


def _steps(file: str, has_versions: bool, is_dual_response: bool, has_form: bool) -> str:
    """How to record the answers, and read them back."""
    if not has_versions:
        second = ", and yes or no under would_buy" * is_dual_response
        return f"Put 1 under chosen on the row that each picks{second}, then run `workbench import choices {file}`."
    columns = "respondent, version, task_1, " + ("buy_1 (yes or no)" if is_dual_response else "task_2")
    record = "Export the form's answers" if has_form else f"Type the answers under {columns} and so on"
    return f"Keep this design. {record}, then run `workbench import choices ANSWERS --design {file}`."


def _attributes(texts: list[str]) -> dict[str, list[str]]:
    attributes = {}
    for text in texts:
        name, equals, levels = (part.strip() for part in text.partition("="))
        if not name or not equals:
            raise UsageError(f"An attribute is given with its levels, as in price=5,10,15, not as {text!r}.")
        if name in attributes:
            raise UsageError(f"{name!r} is given twice. List all of its levels at once.")
        attributes[name] = [level.strip() for level in split_commas(levels) if level.strip()]
    return attributes


def _shares(text: str) -> list[float]:
    try:
        return [float(each) for each in text.split(",")]
    except ValueError:
        raise UsageError(f"--signals takes shares from 0 to 1, as in 0.1,0.5,0.9, not {text!r}.") from None
