import re
import shlex

import pytest
import typer

from tests.conftest import copy_of
from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import all_analyses
from workbench.cli.examples import examples_of
from workbench.cli.main import app

ROOT = typer.main.get_command(app)
# These need the reader's own files or a terminal, or are slow. Their examples are only parsed.
NOT_RUN = ("demo", "import", "imports undo", "reduce", "tui", "report", "sample", "runs rerun", "forget", "share")


def commands(command=ROOT, name="workbench"):
    yield name, command
    context = typer.Context(command)
    for each in command.list_commands(context) if hasattr(command, "list_commands") else ():
        yield from commands(command.get_command(context, each), f"{name} {each}")


COMMANDS = dict(commands())


def pasted(help):
    """The commands that a shell would run, were the examples pasted into it."""
    lines = help.partition(" Examples:\n")[2].replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def test_every_help_ends_with_examples_that_parse():
    for name, command in COMMANDS.items():
        assert examples_of(name), name
        for _, typed in examples_of(name):
            assert typed.startswith(name)
            called = max((each for each in COMMANDS if f"{typed} ".startswith(f"{each} ")), key=len)
            COMMANDS[called].make_context(called, shlex.split(typed.removeprefix(called)))
        assert type(command).format_help.__module__ == "workbench.cli.help", name


@pytest.mark.parametrize("name", ["workbench", "workbench query", "workbench runs", "workbench experiment design"])
def test_examples_fit_80_columns_and_can_be_pasted(shell, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    help = shell(*name.split()[1:], "--help").out
    assert pasted(help) == [shlex.split(typed) for _, typed in examples_of(name)]
    assert max(map(len, help.partition(" Examples:\n")[2].splitlines())) <= 80


def test_help_puts_the_few_options_that_matter_first_and_explains_choices(shell):
    help = shell("seed", "--help").out
    first = re.split("╰", help)[0]
    assert "--count" in first and "--cc-draws" not in first
    assert "• id: the respondents" in first


@pytest.mark.parametrize("analysis", all_analyses(), ids=lambda analysis: analysis.command)
def test_few_options_come_first_and_meanings_and_telling_columns_exist(analysis):
    assert len(analysis.groups[None]) <= 9
    for parameter in analysis.parameters:
        assert not parameter.meanings or parameter.meanings.keys() == set(parameter.choices)
    columns = {column.name for column in analysis.table(analysis.action).table.columns} if analysis.action else set()
    assert {*analysis.action_columns, *analysis.action_order, *filter(None, [analysis.action_filter])} <= columns


class ReadError(Exception):
    """Stops an analysis once it has read its data, which is where names are checked."""


def test_the_examples_work_on_the_demo(shell, demo_file, monkeypatch):
    def stop(inputs, options):
        raise ReadError

    copy_of(demo_file, shell.path)
    (shell.folder / "vip.csv").write_text("person_id\np0001\n")
    (shell.folder / "seniors.sql").write_text("SELECT person_id FROM people WHERE age > 65")
    shell("query", "--write", "CREATE TABLE tickets AS SELECT 'p0001' AS buyer")
    monkeypatch.setattr(Analysis, "load_compute", lambda analysis: stop)
    analyses = {f"workbench {analysis.command}" for analysis in all_analyses()}
    for name in analyses:
        for _, typed in examples_of(name):
            with pytest.raises(ReadError):
                shell.run(*shlex.split(typed)[1:])
    for name, command in COMMANDS.items():
        if not (name in analyses or hasattr(command, "list_commands") or name.removeprefix("workbench ") in NOT_RUN):
            for _, typed in examples_of(name):
                shell(*shlex.split(typed)[1:])
