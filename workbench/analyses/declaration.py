"""What an analysis declares. Its command, form, stored run and report section all derive from this."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.analyses.charts import Chart
from workbench.analyses.findings import Finding
from workbench.analyses.parameters import FINE_TUNING, Parameter, Presence, parameters_of
from workbench.data import Session
from workbench.data.runs import has_rows
from workbench.errors import UsageError, describe_unknown
from workbench.store.results import Column, ResultTable, Table
from workbench.words import listed

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Analysis", "Column", "Need", "Result", "Table", "Want"]


class Need:
    """Data without which an analysis cannot run: an import of any one of these kinds."""

    def __init__(self, *kinds: str, is_read_whole: bool = True) -> None:
        self.kinds = kinds
        # If not, `read` names the part that a run depends on.
        self.is_read_whole = is_read_whole

    @property
    def tables(self) -> list[str]:
        """The stored tables that those kinds fill."""
        return ["query_logs" if kind == "searches" else kind for kind in self.kinds]

    @property
    def fix(self) -> str:
        """The commands that would meet it."""
        return " or ".join(f"`workbench import {kind} FILE`" for kind in self.kinds)

    def is_met(self, session: Session) -> bool:
        """Whether any of the tables has a row."""
        return any(has_rows(session, table) for table in self.tables)


@dataclass(frozen=True)
class Want:
    """Data that an analysis's defaults use, though some forms of it run without."""

    # Gives a row if the file has it.
    sql: str
    # Which forms run without it, and how to get it.
    without: str


@dataclass(frozen=True)
class Result:
    """What `compute` returns."""

    # The answer. Reports get forwarded, so neither it, the advice nor a note names a person or a path.
    verdict: str
    # The claims behind the verdict, its own first.
    findings: Sequence[Finding]
    # A declared table that is left out is stored empty.
    tables: Mapping[str, pl.DataFrame]
    charts: Sequence[Chart] = ()
    subject: str | None = None
    # Further findings, checks and caveats, one each, the weightiest first.
    notes: Sequence[str] = ()
    # Reasons to distrust this run, which every run that builds on it repeats.
    warnings: Sequence[str] = ()
    # The table to print, where this run's differs from the declared one.
    headline: str | None = None
    # Saves reusable work in the run's transaction. It is skipped if the data changed meanwhile.
    keep: Callable[[Session], None] | None = None
    # Stores data that the run made, such as a trial's arms, in its transaction.
    write: Callable[[Session], None] | None = None
    # Nothing is stored, and the run gets the id 0.
    is_dry_run: bool = False
    # One sentence that says what to do. The stored verdict is the answer followed by this, in at most 50 words.
    advice: str = field(kw_only=True)


@dataclass(frozen=True)
class Analysis:
    """One command: its options, the data that it needs, its tables, and where its two steps are."""

    # As typed after `workbench`. The first word names the stored tables.
    command: str
    summary: str
    # A short paragraph on the method and its source, for reports and the reference.
    method: str
    options: type
    needs: tuple[Need, ...]
    tables: tuple[Table, ...]
    headline: str
    # Where the two steps are, as `module:function`, so that a declaration imports nothing heavy.
    # read(session, options) -> inputs, and compute(inputs, options) -> Result, with the file closed.
    read: str
    compute: str
    # What a user wants to know, in their words. It heads the run's part of a report.
    question: str = ""
    wants: Want | None = None
    # The table that lists what to act on, best first.
    action: str | None = None
    # Values that make a good run on the sample, for the demo and the tests.
    example: Mapping[str, object] | None = None
    # Values that give the opposite answer on the sample, which the demo shows first.
    counterexample: Mapping[str, object] | None = None
    # The examples that end `--help`: what each does, and its command line, which runs on the demo's file.
    usage: tuple[tuple[str, str], ...] = ()
    # The columns of `action` that a terminal shows, the most telling first. Default: its first few.
    action_columns: tuple[str, ...] = ()
    # A boolean column of `action`, where only some of its rows are to be acted on.
    action_filter: str | None = None
    # The columns to sort it by at a terminal, where it is not stored best first.
    action_order: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The command's first word, with which its result tables' names start."""
        return self.command.split()[0]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Its options, in the order in which they are declared."""
        return parameters_of(self.options)

    @property
    def examples(self) -> tuple[tuple[str, str], ...]:
        """`usage`, or else the demo's run."""
        return self.usage or ((self.question, self.command_line(self.to_json(self.parse(self.example or {})))),)

    def table(self, name: str) -> ResultTable:
        """The result table of this name, or an error that lists the others."""
        for table in self.tables:
            if table.name == name:
                return ResultTable(self.name, table)
        raise UsageError(describe_unknown(f"{self.name} table", name, (each.name for each in self.tables), shown=20))

    def parse(self, values: Mapping[str, object]) -> Any:
        """Check `values`, keyed by parameter name, and return the options. None stands for the default."""
        known = {parameter.name: parameter for parameter in self.parameters}
        if unknown := sorted(values.keys() - known.keys()):
            raise UsageError(describe_unknown(f"{self.command} parameter", unknown[0], known))
        parsed = {name: known[name].parse(value) for name, value in values.items() if value is not None}
        for parameter in self.parameters:
            if parameter.is_required and parsed.get(parameter.name) in (None, ()):
                raise UsageError(f"{self.command} needs {parameter.flag}: {parameter.help}")
        options, counting = self.options(**parsed), self.applicable(parsed)
        for name, value in parsed.items():
            if name not in counting and value != known[name].default:
                raise UsageError(
                    f"{known[name].flag} counts only {self.condition(known[name])}. Change that, or leave it out."
                )
        return options

    @property
    def groups(self) -> dict[str | None, list[Parameter]]:
        """The parameters by group. The few that matter have none, and come first."""
        found: dict[str | None, list[Parameter]] = {None: []}
        for parameter in self.parameters:
            found.setdefault(parameter.group, []).append(parameter)
        # Fine-tuning goes last, wherever its first option was declared.
        return dict(sorted(found.items(), key=lambda each: each[0] == FINE_TUNING))

    def applicable(self, values: Mapping[str, object]) -> set[str]:
        """The names of the parameters that count, given `values` as parsed or as a half-filled form holds them."""
        known = {parameter.name: parameter for parameter in self.parameters}
        return {
            parameter.name
            for parameter in self.parameters
            if not parameter.applies
            or any(known[name].is_among(values.get(name), wanted) for name, wanted in parameter.applies.items())
        }

    def condition(self, parameter: Parameter) -> str:
        """When a parameter counts, as in `with --model logit or bass`. Empty if it always does."""
        flags = {each.name: each.flag for each in self.parameters}
        return " or ".join(
            f"{wanted.value} {flags[name]}"
            if isinstance(wanted, Presence)
            else f"with {flags[name]} {listed(wanted, 'or')}"
            for name, wanted in parameter.applies.items()
        )

    def to_json(self, options: Any) -> dict[str, Any]:
        """The values that `parse` turns back into `options`."""
        return {parameter.name: _plain(getattr(options, parameter.name)) for parameter in self.parameters}

    def command_line(self, values: Mapping[str, Any]) -> str:
        """The shell command for parsed or stored `values`, without those that are the default."""
        words = ["workbench", *self.command.split()]
        for parameter in self.parameters:
            value = values.get(parameter.name)
            if value is None or _plain(value) == _plain(parameter.default):
                continue
            if parameter.kind is bool:
                words.append(parameter.flag if value else parameter.flag.replace("--", "--no-", 1))
            else:
                words += [parameter.flag, parameter.spell(value)]
        return shlex.join(words)

    def load_read(self) -> Callable[[Session, Any], Any]:
        """Import the function that reads the file. Declarations stay light, so that `--help` is quick."""
        return _load(self.read)

    def load_compute(self) -> Callable[[Any, Any], Result]:
        """Import the function that turns what was read into a result."""
        return _load(self.compute)


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path) else value


def _load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"workbench.analyses.{module}"), name)
    return function
