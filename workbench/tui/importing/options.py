"""The options of `workbench import` as a form's parameters, and back again."""

from collections.abc import Mapping
from dataclasses import make_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_type_hints

from workbench.analyses.parameters import Parameter, option, parameters_of
from workbench.ingest.kinds import KINDS
from workbench.ingest.option_help import OPTION_HELP
from workbench.ingest.request import ImportRequest, option_words, options_for
from workbench.tui.shell import as_typed

# Starts the name of a parameter that holds one entry of --map.
MAPPED = "map_"
_KIND_MEANINGS = {
    "people": "A row for each person, with their traits",
    "items": "A row for each product, with its traits",
    "edges": "A network: who knows, names or follows whom",
    "calls": "Who called or texted whom, and when",
    "transactions": "Who bought or adopted what, and when",
    "choices": "The answers to a conjoint survey",
    "thresholds": "The share of contacts that each person needs to adopt",
    "assignments": "Who was in which arm of an experiment",
    "searches": "Search queries, or their volume over time",
    "outcomes": "Series to forecast, such as weekly sales",
    "table": "Any other rows, to use in SQL",
}
# The form is about one file, and its preview is the dry run.
_LEFT_OUT = ("like", "query", "dry_run", "map")


def _declared(*declared: tuple[str, Any, Any]) -> tuple[Parameter, ...]:
    return parameters_of(make_dataclass("Options", declared, kw_only=True))


[KIND] = _declared(("kind", Literal[tuple(KINDS)], option("What the file holds.", meanings=_KIND_MEANINGS)))


@cache
def parameters_for(kind: str) -> tuple[Parameter, ...]:
    """One for each field of the kind, and then its options. Those that most imports need have no group."""
    declared: list[tuple[str, Any, Any]] = []
    for field in KINDS[kind].fields:
        help = f"The column that holds {field.name}, or SQL such as `Quantity*Price` or `'a constant'`."
        group = None if field.is_required else "More fields"
        declared.append((MAPPED + field.name, str, option(help, None, flag=f"--{field.name}", group=group)))
    types = get_type_hints(ImportRequest) | {"set": tuple[str, ...]}
    for name in sorted(OPTION_HELP, key=lambda name: OPTION_HELP[name][0] == "Storing"):
        if name in options_for(kind) and name not in _LEFT_OUT:
            panel, help = OPTION_HELP[name]
            is_usual = name == "directed" or (name == "name" and (KINDS[kind].subject or KINDS[kind].is_own_table))
            help = "Constants for fields, as in `frequency=week`." if name == "set" else help
            default = False if types[name] is bool else None
            declared.append((name, types[name], option(help, default, group=None if is_usual else panel)))
    return _declared(*declared)


def options_from(values: Mapping[str, Any]) -> dict[str, Any]:
    """Parsed values as the keywords of `ImportRequest.of`."""
    options = {name: value for name, value in values.items() if not name.startswith(MAPPED)}
    if mapped := {name.removeprefix(MAPPED): value for name, value in values.items() if name.startswith(MAPPED)}:
        options["map"] = mapped
    if "set" in options:
        options["set"] = {name.strip(): value for name, _, value in (each.partition("=") for each in options["set"])}
    return options


def values_from(options: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `options_from`."""
    values = {name: value for name, value in options.items() if name != "map"}
    if "set" in values:
        values["set"] = [f"{name}={value}" for name, value in values["set"].items()]
    return values | {MAPPED + name: value for name, value in options.get("map", {}).items()}


def shell_words(kind: str, file: Path, options: Mapping[str, Any]) -> list[str]:
    """What follows `workbench import`."""
    typed = {name: as_typed(value) if isinstance(value, Path) else value for name, value in options.items()}
    return [kind, as_typed(file), *option_words(typed)]
