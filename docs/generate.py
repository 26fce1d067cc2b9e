"""Writes commands.md and tables.md from the product itself. Run with `make docs`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from workbench.api.database import open_database
from workbench.cli.help import example_lines
from workbench.cli.main import app
from workbench.querying.catalog import Entry, list_catalog

_NOTICE = "<!-- Written by docs/generate.py. Change the source, and run `make docs`. -->"
_FILE_PANEL = "The file"


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|").replace("<", "&lt;").replace("\\[", "[")


def _commands(group, words: str) -> Iterator[tuple[str, object]]:
    context = typer.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if hasattr(command, "list_commands"):
            yield from _commands(command, f"{words} {name}")
        else:
            yield f"{words} {name}", command


def _parameters(parameters, heading: str = "Option") -> list[str]:
    lines = [f"| {heading} | Meaning |", "|---|---|"]
    for each in parameters:
        if each.param_type_name == "argument":
            name = each.metavar or each.name.upper() + "..." * (each.nargs == -1)
        else:
            name = " / ".join([*each.opts, *each.secondary_opts])
            name += "" if each.is_flag else f" {each.metavar or each.name.upper().rstrip('_')}"
        default = each.show_default if isinstance(each.show_default, str) else each.show_default and each.default
        shown = "" if default is None or default is False else f" Default: {'on' if default is True else default}."
        meaning = "<br>".join(map(_cell, f"{each.help or ''}{shown}".split("\n\n")))
        lines.append(f"| `{_cell(name)}` | {meaning} |")
    return [*lines, ""] if parameters else []


def commands_page() -> str:
    commands = dict(_commands(typer.main.get_command(app), "workbench"))
    shared = [each for each in commands["workbench status"].params if each.rich_help_panel == _FILE_PANEL]
    lines = [
        _NOTICE,
        "# Commands",
        "",
        "Data goes to stdout; verdicts, progress and errors go to stderr. An option shown with `,…` takes commas or",
        'repetition; write `"a,b"` for one value that holds a comma. Periods are half-open, and a date can be relative',
        "to the end of the data's last complete month, as in `-6m`.",
        "",
        "Exit codes: 0 done, 1 bad data or a failed query, 2 bad usage, 3 file locked, 130 interrupted.",
        "",
        "Every command that uses the file takes these:",
        "",
        *_parameters(shared),
    ]
    for name, command in commands.items():
        lines += [f"## {name}", "", *(f"{_cell(text)}\n" for text in (command.help, command.epilog) if text)]
        lines += ["```sh no-run", *example_lines(name), "```", ""]
        groups = {None: []}
        for each in command.params:
            groups.setdefault(each.rich_help_panel, []).append(each)
        for group, members in groups.items():
            lines += _parameters(members, group or "Option") if group != _FILE_PANEL else []
    return "\n".join(lines)


def _entry(entry: Entry) -> list[str]:
    lines = [f"### {entry.name}{entry.signature}", "", _cell(entry.comment), ""]
    rows = [f"| `{column.name}` | {_cell(column.type)} | {_cell(column.comment)} |" for column in entry.columns]
    return [*lines, "| Column | Type | Meaning |", "|---|---|---|", *rows, ""] if rows else lines


def tables_page() -> str:
    with TemporaryDirectory() as folder:
        database = open_database(Path(folder) / "empty.duckdb")
        with database.write(create=True):
            pass
        entries = list_catalog(database)
    lines = [
        _NOTICE,
        "# Tables, views and macros",
        "",
        "Ids are text, and the same id in two tables is the same person or item. Times are UTC. A run's rows are in",
        "`results.<analysis>_<table>`, with a `run_id`, and `latest` shows the newest run. The schema `store` is",
        "internal. `workbench describe NAME` prints any one of these.",
        "",
    ]
    sections = {
        "Data": [each for each in entries if each.group == "data" and "macro" not in each.kind],
        "Macros": [each for each in entries if "macro" in each.kind],
        "Results": [each for each in entries if each.group == "latest"],
    }
    for title, members in sections.items():
        lines += [f"## {title}", "", *(line for entry in members for line in _entry(entry))]
    return "\n".join(lines)


PAGES = {"commands.md": commands_page, "tables.md": tables_page}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (Path(__file__).parent / page).write_text(write(), encoding="utf-8")
