"""Errors meant for users. Each message names the cause, the place and the fix."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any


class ExitCode(IntEnum):
    """What the process exits with."""

    DONE = 0
    BAD_DATA = 1
    BAD_USAGE = 2
    LOCKED = 3
    INTERRUPTED = 130


class Fix:
    """One way to decide a stop: what it means, and the options that say so, under their Python names."""

    def __init__(self, meaning: str, /, **options: Any) -> None:
        self.meaning, self.options = meaning, options

    def __repr__(self) -> str:
        return f"Fix({self.meaning!r}, **{self.options})"

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options with this fix. A dict, such as `map`, keeps its other entries, and `where` its condition."""
        merged = {**options, **self.options}
        for name, value in self.options.items():
            if isinstance(value, Mapping):
                merged[name] = {**(options.get(name) or {}), **value}
            elif name == "where" and options.get(name):
                merged[name] = f"({options[name]}) AND {value}"
        return merged


class WorkbenchError(Exception):
    """The base of every error that is shown as a message, without a traceback.

    `fixes` are the alternatives that the message offers, for a front end to apply.
    """

    exit_code = ExitCode.BAD_DATA

    def __init__(self, *message: object, fixes: Iterable[Fix] = ()) -> None:
        super().__init__(*message)
        self.fixes = tuple(fixes)


class DataError(WorkbenchError):
    """The data or the query cannot give what was asked."""


class UsageError(WorkbenchError):
    """An option is missing, malformed or at odds with another."""

    exit_code = ExitCode.BAD_USAGE


class LockedError(WorkbenchError):
    """Another process kept the file for longer than we were allowed to wait."""

    exit_code = ExitCode.LOCKED


def describe_unknown(noun: str, name: str, known: Iterable[str], *, shown: int = 8) -> str:
    """Say that `name` does not exist, and offer the nearest names that do."""
    from difflib import get_close_matches

    names = list(known)
    if not names:
        return f"There is no {noun} {name!r}, nor any other."
    nearest = names if len(names) <= shown else get_close_matches(name, names[:5000], shown, cutoff=0)
    rest = f" and {len(names) - len(nearest):,} more" if len(names) > len(nearest) else ""
    return f"There is no {noun} {name!r}. Choose from {', '.join(map(repr, nearest))}{rest}."
