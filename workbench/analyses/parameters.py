"""Typed parameters. An analysis lists them once, as the fields of a frozen dataclass."""

import csv
import math
import re
import types
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from datetime import date
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from workbench.data.periods import RELATIVE_DATE, When
from workbench.errors import UsageError, describe_unknown

# The group of options that few people need.
FINE_TUNING = "Fine-tuning"
_FLAG_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_METAVARS = {str: "TEXT", int: "N", float: "X", Path: "FILE", When: "DATE"}


class Presence(Enum):
    """For `applies`, where any value of the other option will do."""

    GIVEN = "with"
    ABSENT = "without"


GIVEN, ABSENT = Presence.GIVEN, Presence.ABSENT
Applies = Mapping[str, tuple[str, ...] | Presence]


def option(
    help: str,
    default: Any = MISSING,
    *,
    flag: str | None = None,
    metavar: str | None = None,
    minimum: float | None = None,
    maximum: float | None = None,
    suggestions: str | None = None,
    names_people: bool = False,
    names_run: bool = False,
    group: str | None = None,
    applies: Applies | None = None,
    meanings: Mapping[str, str] | None = None,
) -> Any:
    """Declare a parameter; without a default it is required.

    The field's type is str, int, float, bool, Path, When or a Literal; or one of those `| None`; or a
    `tuple[..., ...]` of them. `suggestions` is SQL for the values that the file offers, in which `$name` is
    the value given to another option, or null. `names_people` marks values that are person ids, and `names_run` a
    run's id or label.

    `group` is the heading that it stands under in `--help` and in forms; the few that matter have none. `applies`
    says when it counts, as in `{"model": ("logit", "bass")}`, `{"pool": GIVEN}` or `{"outcome": ABSENT}`; any one
    entry is enough. At other times forms hide it, and a value is refused. `meanings` explains each choice of a Literal.
    """
    details = {
        "minimum": minimum,
        "maximum": maximum,
        "suggestions": suggestions,
        "names_people": names_people,
        "names_run": names_run,
        "group": group,
        "applies": applies or {},
        "meanings": meanings or {},
    }
    return field(default=default, metadata={"help": help, "flag": flag, "metavar": metavar, "details": details})


def allow_holes_option() -> Any:
    """For an analysis that reads a period of the transactions."""
    return option("Accept weeks without any transaction as real, and not as a missed export.", False, group=FINE_TUNING)


def random_seed_option() -> Any:
    """For an analysis that draws anything at random."""
    return option("Fixes every random draw.", 0, minimum=0, group=FINE_TUNING)


@dataclass(frozen=True)
class Parameter:
    """One option, as commands, forms and the reference need it."""

    name: str
    flag: str
    metavar: str
    help: str
    kind: Any
    choices: tuple[str, ...]
    is_multiple: bool
    is_required: bool
    default: Any
    minimum: float | None
    maximum: float | None
    suggestions: str | None
    names_people: bool
    names_run: bool
    group: str | None
    applies: Applies = field(hash=False)
    meanings: Mapping[str, str] = field(hash=False)

    def is_among(self, given: object, wanted: tuple[str, ...] | Presence) -> bool:
        """Whether this parameter's value meets another's `applies`. None and empty text stand for the default."""
        value = self.default if given is None or given == "" else given
        if isinstance(wanted, Presence):
            is_given = value is not None and value is not False and value not in ((), [])
            return is_given == (wanted is GIVEN)
        if self.is_multiple and isinstance(value, str):
            value = split_commas(value)
        return any(str(each) in wanted for each in (value if isinstance(value, tuple | list) else [value]))

    def parse(self, given: object) -> Any:
        """The typed value of what a shell, a form or Python gave. Lists of values are taken as they are."""
        if not self.is_multiple:
            return self._parse_one(given)
        if isinstance(given, str):
            given = split_commas(given)
        values = given if isinstance(given, Iterable) else [given]
        return tuple(dict.fromkeys(self._parse_one(value) for value in values))

    def spell(self, value: Any) -> str:
        """The text that `parse` reads back as `value`."""
        if value is None:
            return ""
        if not self.is_multiple:
            return self._spell_one(value)
        texts = map(self._spell_one, value if isinstance(value, list | tuple) else [value])
        return ",".join('"' + text.replace('"', '""') + '"' if re.search('[,"]|^ ', text) else text for text in texts)

    def _spell_one(self, value: Any) -> str:
        return str(value).removesuffix(".0") if self.kind is float else str(value)

    def _parse_one(self, given: object) -> Any:
        text = str(given)
        if self.choices and text not in self.choices:
            raise UsageError(describe_unknown(self.flag, text, self.choices, shown=20))
        if self.kind is bool:
            if text.lower() not in _FLAG_WORDS:
                raise UsageError(f"{self.flag} is true or false, not {text!r}.")
            return _FLAG_WORDS[text.lower()]
        if self.kind is When:
            return self._parse_date(text)
        if self.kind is Path:
            return Path(text).absolute()
        return self._parse_number(text) if self.kind in (int, float) else text

    def _parse_date(self, text: str) -> str:
        if RELATIVE_DATE.fullmatch(text):
            return text
        try:
            return date.fromisoformat(text + "-01" if re.fullmatch(r"\d{4}-\d\d", text) else text).isoformat()
        except ValueError:
            raise UsageError(f"{self.flag} takes a date such as 2024-01-31 or -6m, not {text!r}.") from None

    def _parse_number(self, text: str) -> float:
        try:
            number: float = self.kind(text)
        except ValueError:
            number = math.nan
        if not abs(number) < 1e18:
            raise UsageError(f"{self.flag} takes a {'whole ' if self.kind is int else ''}number, not {text!r}.")
        if self.minimum is not None and number < self.minimum:
            raise UsageError(f"{self.flag} must be at least {self.minimum:,}, not {text}.")
        if self.maximum is not None and number > self.maximum:
            raise UsageError(f"{self.flag} must be at most {self.maximum:,}, not {text}.")
        return number


def split_commas(text: str) -> list[str]:
    """`a,b` is two values, and `"a,b"` is one."""
    return [value for row in csv.reader(text.splitlines(), skipinitialspace=True) for value in row if value]


@cache
def parameters_of(options: type) -> tuple[Parameter, ...]:
    """A parameter for each field of a dataclass of options."""
    hints = get_type_hints(options)
    found = []
    for each in fields(options):
        kind = hints[each.name]
        if get_origin(kind) in (Union, types.UnionType):
            kind = get_args(kind)[0]
        is_multiple = get_origin(kind) is tuple
        if is_multiple:
            kind = get_args(kind)[0]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        kind = str if choices else kind
        found.append(
            Parameter(
                name=each.name,
                flag=each.metadata["flag"] or "--" + each.name.rstrip("_").replace("_", "-"),
                metavar=each.metadata["metavar"] or ("CHOICE" if choices else _METAVARS.get(kind, "")),
                help=each.metadata["help"],
                kind=kind,
                choices=choices,
                is_multiple=is_multiple,
                is_required=each.default is MISSING,
                default=None if each.default is MISSING else each.default,
                **each.metadata["details"],
            )
        )
    return tuple(found)
