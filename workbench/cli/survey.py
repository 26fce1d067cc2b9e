"""`workbench survey`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.analyses.parameters import split_commas
from workbench.cli.common import FormatOption, new_app
from workbench.cli.terminal import say_paragraphs
from workbench.errors import UsageError
from workbench.words import counted

app = new_app()


@app.command(epilog="Example: workbench survey platform=web,mobile price=0,2,4 --output app.csv")
def survey(
    attributes: Annotated[
        list[str] | None, typer.Argument(metavar="ATTRIBUTE=LEVEL,LEVEL…", help="Each attribute, with its levels.")
    ] = None,
    respondents: Annotated[int, typer.Option(min=1, metavar="N", help="Each gets tasks of their own.")] = 300,
    tasks: Annotated[int, typer.Option(min=2, max=100, metavar="N", help="Tasks each, besides the repeated one.")] = 12,
    alternatives: Annotated[int, typer.Option(min=1, max=12, metavar="N", help="Products per task.")] = 3,
    signals: Annotated[
        str | None,
        typer.Option(metavar="X,…", help="The shares of friends said to have adopted. Default: 0,0.25,0.5,0.75,1."),
    ] = None,
    signal: Annotated[bool, typer.Option(help="Show a social signal. Thresholds need one.")] = True,
    none: Annotated[bool, typer.Option(help="Offer to choose nothing. Thresholds need that too.")] = True,
    random_seed: Annotated[int, typer.Option(min=0, metavar="N", help="Fixes every random draw.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a new file. Its name gives the format.")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write the questionnaire for a choice survey."""
    from workbench.api.survey import SIGNALS, Survey, write_questionnaire

    if signals is not None and not signal:
        raise UsageError("Give --signals or --no-signal, not both.")
    shares = _shares(signals) if signals is not None else SIGNALS if signal else ()
    write_questionnaire(
        Survey(_attributes(attributes or []), respondents, tasks, alternatives, shares, none, random_seed),
        None if output == Path("-") else output,
        format,
    )
    say_paragraphs(
        f"{counted(respondents, 'respondent')} with {tasks + 1} tasks each; the last repeats an earlier one. "
        f"Put 1 under chosen on the row that each picks, then run `workbench import choices {output or 'FILE'}`."
    )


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
