"""What the user asked to import."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, get_args

from workbench.errors import UsageError, describe_unknown
from workbench.ingest.kinds import KINDS
from workbench.ingest.option_help import OPTION_HELP

STDIN = Path("-")

Overlap = Literal["skip", "replace", "append", "period"]
Covers = Literal["rows", "days", "months"]
Dated = Literal["start", "end"]
DecimalMark = Literal["point", "comma"]
TimeUnit = Literal["milliseconds", "seconds", "minutes", "hours", "days", "weeks"]
Weeks = Literal["iso", "mmwr"]
Unpaid = Literal["drop", "keep"]
Layout = Literal["list", "matrix"]

_KINDS_MEANT = {
    **dict.fromkeys(
        ("adoptions", "purchases", "orders"), "transactions: a person's first one of an item is an adoption"
    ),
    **dict.fromkeys(("contacts", "ties", "networks"), "edges"),
    "query_logs": "searches",
}
_CHOICES = {"on_overlap": Overlap, "dated": Dated, "decimal": DecimalMark, "time_unit": TimeUnit, "layout": Layout}
_CHOICES |= {"weeks": Weeks, "unpaid": Unpaid, "covers": Covers}
_NEGATIONS = {"directed": "--undirected", "header": "--no-header", "quotes": "--no-quotes"}
_ONLY_FOR = {
    "wide": ("edges", "outcomes", "searches", "table"),
    "weeks": ("transactions", "calls", "outcomes", "searches"),
    "unpaid": ("transactions",),
    "currency": ("transactions",),
    "missing": ("people", "items"),
    "covers": ("transactions", "calls"),
    "key": ("table",),
    "directed": ("edges",),
    "layout": ("edges",),
    "design": ("choices",),
    "answers": ("choices",),
    "alternatives": ("choices",),
    "as_of": ("outcomes", "searches"),
    "dated": ("outcomes", "searches"),
    "on_overlap": ("edges", "calls", "transactions", "choices", "thresholds", "assignments", "searches", "table"),
    "columns": ("people", "items", "choices", "searches", "outcomes", "table"),
    "person_ids": ("people", "items", "table"),
    "id_prefix": ("people", "edges", "calls", "transactions", "choices", "thresholds", "assignments"),
    "id_map": ("people", "edges", "calls", "transactions", "choices", "thresholds", "assignments"),
}


@dataclass(frozen=True)
class ImportRequest:
    """The options of `workbench import`, under the same names."""

    kind: str
    files: tuple[Path, ...] = ()
    name: str | None = None
    like: int | None = None
    directed: bool | None = None
    is_synthetic: bool = False
    query: str | None = None
    map: Mapping[str, str] = field(default_factory=dict)
    set: Mapping[str, str] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    person_ids: tuple[str, ...] = ()
    where: str | None = None
    wide: str | None = None
    unpaid: Unpaid | None = None
    currency: str | None = None
    # Numbers with commas between. A last `none` says that there are no others.
    missing: str | None = None
    id_prefix: str | None = None
    id_map: Path | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    sheet: str | None = None
    layout: Layout | None = None
    design: Path | None = None
    # Names, with commas between.
    answers: str | None = None
    alternatives: str | None = None
    decimal: DecimalMark | None = None
    date_format: str | None = None
    time_origin: str | None = None
    time_unit: TimeUnit | None = None
    timezone: str | None = None
    weeks: Weeks | None = None
    dated: Dated | None = None
    as_of: str | None = None
    on_overlap: Overlap | None = None
    covers: Covers | None = None
    key: str | None = None
    replace: bool = False
    skip_bad: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        if meant := _KINDS_MEANT.get(self.kind):
            raise UsageError(f"There is no kind {self.kind!r}. Import them as {meant}.")
        if self.kind not in KINDS:
            raise UsageError(describe_unknown("kind", self.kind, KINDS, shown=20))
        if bool(self.files) == bool(self.query):
            raise UsageError("Name the files to import (- for standard input), or give --query, but not both.")
        if self.name is not None and not self.name.strip():
            raise UsageError("--name is empty. Give a name, or leave the option out.")
        if self.on_overlap == "period" and self.kind not in ("transactions", "calls"):
            raise UsageError(f"--on-overlap period is for transactions and calls, not for {self.kind}.")
        if self.covers and self.on_overlap != "period" and self.like is None:
            raise UsageError("--covers is for --on-overlap period. Add that, or leave it out.")
        if self.currency is not None and not re.fullmatch("[A-Za-z]{3}", self.currency):
            raise UsageError(f"--currency {self.currency!r} is not a code such as EUR.")
        if self.missing is not None and not re.fullmatch(r"(-?\d+(\.\d+)?, ?)*(none|-?\d+(\.\d+)?)", self.missing):
            raise UsageError(f"--missing {self.missing!r} is neither numbers such as -99,999 nor the word none.")
        if self.time_unit and not self.time_origin:
            raise UsageError("--time-unit needs --time-origin, the moment that the numbers count from.")
        for option, value in self.options().items():
            if self.kind not in _ONLY_FOR.get(option, KINDS):
                raise UsageError(f"{_flag(option)} is for {', '.join(_ONLY_FOR[option])}, not for {self.kind}.")
            if option in _CHOICES and value not in get_args(_CHOICES[option]):
                raise UsageError(describe_unknown(_flag(option), value, get_args(_CHOICES[option])))
        self.moment("time_origin")
        self.moment("as_of")

    @classmethod
    def of(cls, kind: str, files: Sequence[str | Path], options: Mapping[str, object]) -> "ImportRequest":
        """From Python's keywords, checked as the command line's options are. None stands for the default."""
        own = ("kind", "files", "is_synthetic")
        types = {each.name: str(each.type) for each in fields(cls) if each.name not in own}
        values: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for name, value in values.items():
            if name not in types:
                raise UsageError(describe_unknown("option of import called", name, types, shown=5))
            if name in ("columns", "person_ids"):
                values[name] = (value,) if isinstance(value, str) else tuple(value)
            elif name in ("map", "set"):
                if not isinstance(value, Mapping):
                    raise UsageError(f"{name} takes a dict from fields to text, such as {{'person': 'Email'}}.")
                values[name] = {field: str(text) for field, text in value.items()}
            elif name == "like":
                if not isinstance(value, int):
                    raise UsageError(f"like is the number of an import, not {value!r}.")
            elif "bool" in types[name]:
                if not isinstance(value, bool):
                    raise UsageError(f"{name} is True or False, not {value!r}.")
            else:
                value = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
                values[name] = Path(value) if "Path" in types[name] else str(value)
        return cls(kind, tuple(map(Path, files)), **values)

    def options(self) -> dict[str, Any]:
        """The options that were given and that bear on what is stored."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        for name in ("kind", "files", "name", "like", "is_synthetic", "dry_run"):
            del given[name]
        return {
            name: Path(str(value)).name if name in ("id_map", "design") else value
            for name, value in given.items()
            if value or (value is False and name in _NEGATIONS)
        }

    def recorded_options(self) -> dict[str, Any]:
        """The options that are kept with an import."""
        return self.options() | ({"name": self.name} if self.name else {})

    def moment(self, option: Literal["time_origin", "as_of"]) -> datetime | None:
        """The option's date or time, in UTC."""
        if (text := getattr(self, option)) is None:
            return None
        try:
            moment = datetime.fromisoformat(str(text))
        except ValueError:
            raise UsageError(f"{_flag(option)} {text!r} is not a date such as 2024-01-31.") from None
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def options_for(kind: str) -> list[str]:
    """The options that this kind takes, in the order of `OPTION_HELP`."""
    return [option for option in OPTION_HELP if kind in _ONLY_FOR.get(option, KINDS)]


def option_words(options: Mapping[str, object]) -> list[str]:
    """Options, under their Python names, as the command line spells them."""
    words = []
    for option, value in options.items():
        flag = _flag(option)
        if value is True:
            words.append(flag)
        elif value is False:
            words += [_NEGATIONS[option]] if option in _NEGATIONS else []
        elif isinstance(value, Mapping):
            words += [word for name, text in value.items() for word in (flag, f"{name}={text}")]
        else:
            words += [word for each in (value if isinstance(value, tuple) else [value]) for word in (flag, str(each))]
    return words


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
