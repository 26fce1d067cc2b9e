"""Wide tables, read as long ones: nominations, adjacency lists, and periods or terms as columns."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from workbench.errors import DataError, Fix, UsageError, describe_unknown
from workbench.ingest.job import Job
from workbench.ingest.matching import column_named
from workbench.ingest.request import option_words
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal

# For each kind, what --wide calls the columns' names and their cells. Those that are fields fill these.
_LONG_NAMES = {
    "edges": ("column", "target_id"),
    "outcomes": ("period", "value"),
    "searches": ("occurred_at", "volume"),
    "table": ("name", "value"),
}


def stacked(table: Table, labels: dict[int, str], names: tuple[str, str]) -> Table:
    """A row for each cell of these columns. In their place come two last ones: the column's label, and the cell."""
    kept = [index for index in range(len(table.columns)) if index not in labels]
    places, width = {index: place for place, index in enumerate(kept)}, len(kept)
    selected = [
        "_row",
        *(f"{cell(index)} AS {cell(place)}" for index, place in places.items()),
        f"unnest([{', '.join(map(literal, labels.values()))}]) AS {cell(width)}",
        f"unnest([{', '.join(map(table.text, labels))}]) AS {cell(width + 1)}",
    ]
    return replace(
        table,
        columns=(*(table.columns[index] for index in kept), *names),
        source=f"SELECT {', '.join(selected)} FROM ({table.sql(numbered=True)})",
        steps=(),
        is_numbered=True,
        types={places[index]: type_ for index, type_ in table.types.items() if index in places},
        fields={name: places[index] for name, index in table.fields.items() if index in places},
        computed=frozenset(places[index] for index in table.computed if index in places),
        used=frozenset(places[index] for index in table.used if index in places),
        origins={width + 1: width},
    )


def lengthened(job: Job, table: Table) -> Table:
    """Apply --wide. It comes before the other options, which therefore see the long table."""
    if not job.request.wide:
        return table
    names = _LONG_NAMES[job.request.kind]
    indexes = _columns(table, job.request.wide)
    job.note(f"Read a row for each cell of {table.name(indexes[0])} to {table.name(indexes[-1])}.")
    table = stacked(table, {index: table.name(index) for index in indexes}, names)
    own = {field.name for field in job.kind.fields}
    places = {name: place for place, name in enumerate(names, len(table.columns) - 2) if name in own}
    return replace(table, fields={**table.fields, **places}, used=table.used | {len(table.columns) - 2})


def _columns(table: Table, text: str) -> list[int]:
    """The columns of a list such as `a,b`, whose entries may be `first..last`, `first..` or a pattern with `*`."""

    def place(name: str) -> int:
        if (index := column_named(table.columns, name.strip())) is None:
            raise UsageError(f"--wide: {describe_unknown('column', name, table.columns)}")
        return index

    picked: set[int] = set()
    for entry in [text] if column_named(table.columns, text) is not None else text.split(","):
        first, is_range, last = entry.partition("..")
        if is_range and column_named(table.columns, entry) is None:
            end = place(last) if last.strip() else max(at for at, name in enumerate(table.columns) if name)
            low, high = sorted((place(first), end))
            picked.update(range(low, high + 1))
        else:
            matches = [at for at, name in enumerate(table.columns) if "*" in entry and fnmatchcase(name, entry.strip())]
            picked.update(matches or [place(entry)])
    return sorted(picked)


def span_of(table: Table, indexes: Sequence[int]) -> str:
    """These columns as --wide takes them. A range to the last column is left open, for next month's has one more."""
    if list(indexes) != list(range(indexes[0], indexes[-1] + 1)):
        return ",".join(map(table.name, indexes))
    is_last = not any(
        table.columns[at] for at in range(indexes[-1] + 1, len(table.columns)) if at not in table.computed
    )
    return f"{table.name(indexes[0])}..{'' if is_last else table.name(indexes[-1])}"


def stop(job: Job, reason: str, span: str, **mapped: str) -> DataError:
    """The error for a table that needs --wide, which ends with the whole command."""
    options = [word for pair in mapped.items() for word in ("--map", "=".join(pair))]
    fix = Fix("Read each cell as a row", wide=span, **({"map": mapped} if mapped else {}))
    return job.error(f"{reason}: {command(job, '--wide', span, *options)}", fixes=[fix])


def command(job: Job, *options: str) -> str:
    """The command that imports this file as it was asked to, with these options too."""
    request = job.request
    words = [next((str(path) for path in request.files if path.name == job.label), "-")] if request.files else []
    words += option_words({option: getattr(request, option) for option in request.recorded_options()})
    return shlex.join(["workbench", "import", request.kind, *words, *options])
