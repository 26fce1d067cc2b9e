"""The entry point: finds the command, and turns every expected failure into a message and an exit code."""

import errno
import gc
import os
import sys
from importlib import import_module
from typing import Any

import typer

from workbench.cli.help import Group
from workbench.cli.terminal import StatusLine, enforce_interrupts, plain_interrupts, say_error
from workbench.errors import ExitCode, WorkbenchError
from workbench.progress import listening
from workbench.version import VERSION

# Each command's module, under workbench.cli, is loaded only when the command is used.
_MODULES = {
    "demo": "demo",
    "import": "importing",
    "imports": "imports",
    "reduce": "reduce",
    "status": "status",
    "describe": "describe",
    "query": "query",
    "views": "views",
    "runs": "runs",
    "tui": "tui",
    "report": "report",
    "survey": "survey",
    "sample": "sample",
    "declare": "declare",
    "forget": "forget",
    "share": "share",
}


class _Commands(Group):
    def list_commands(self, ctx: Any) -> list[str]:
        from workbench.analyses.registry import FOLDERS

        return [*_MODULES, *FOLDERS]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in _MODULES:
            app, panel = import_module(f"workbench.cli.{_MODULES[cmd_name]}").app, "Commands"
        elif cmd_name in self.list_commands(ctx):
            from workbench.cli.analysis import analysis_app

            app, panel = analysis_app(cmd_name), "Analyses"
        else:
            # Gives typer the names to suggest from.
            self.commands = dict.fromkeys(self.list_commands(ctx), self)
            return None
        command: Any = typer.main.get_command(app)
        command.name, command.rich_help_panel = cmd_name, panel
        return command

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # As after `| head`: the reader has all it wants. Python must not try to flush once more.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        return result


app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(VERSION)
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    """Whom to seed, whom to target, what influence is worth, which items will be hits, and what demand will be."""


def main(arguments: list[str] | None = None) -> None:
    """Run `arguments`, or the process's own, and exit."""
    if arguments is not None:
        _run(arguments)
        return
    # Loading modules makes many objects and no garbage, and a quick command spends a tenth of its time looking.
    gc.set_threshold(200_000)
    # BLAS runs on one thread here, and its idle ones would spin for a while after each library loads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.argv[1:2] != ["tui"]:
        enforce_interrupts()
    try:
        _run(None)
    finally:
        gc.freeze()


def _run(arguments: list[str] | None) -> None:
    try:
        with plain_interrupts(), listening(StatusLine()):
            app(arguments, prog_name="workbench")
    except WorkbenchError as error:
        say_error(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        message = f"{error.strerror or error}" + (f": {error.filename}" if error.filename else ".")
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            message = f"The disk is full. Free some space, and try again. ({message})"
        say_error(message)
        sys.exit(ExitCode.BAD_DATA)
    except MemoryError:
        say_error("There is not enough memory. Use less data, or a larger machine.")
        sys.exit(ExitCode.BAD_DATA)
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)
