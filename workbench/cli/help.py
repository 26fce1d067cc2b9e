"""Ends every command's `--help` with examples."""

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

# An example's lines stay within this, and break only before an option.
_WIDTH = 76


class Command(TyperCommand):
    """A command whose help ends with its examples."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Typer's help, and then the examples."""
        super().format_help(ctx, formatter)
        _print_examples(ctx.command_path)


class Group(TyperGroup):
    """A group of commands whose help ends with examples of them."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Typer's help, and then the examples."""
        super().format_help(ctx, formatter)
        _print_examples(ctx.command_path)


def example_lines(command: str) -> list[str]:
    """The examples of `workbench ...`, each after a comment, as a shell would take them."""
    from workbench.cli.examples import examples_of

    return [line for purpose, typed in examples_of(command) for line in (f"# {purpose}", *_continued(typed))]


def _continued(typed: str) -> list[str]:
    first, *options = re.split(r" (?=--\w)", typed)
    lines = [first]
    for option in options:
        if len(f"{lines[-1]} {option}") > _WIDTH:
            lines[-1] += " \\"
            lines.append(f"    {option}")
        else:
            lines[-1] += f" {option}"
    return lines


def _print_examples(command: str) -> None:
    # Not as typer's epilog, which would wrap a command where it can no longer be pasted.
    print(" Examples:")
    for line in example_lines(command):
        print(f"\n  {line}" if line.startswith("#") else f"  {line}")
