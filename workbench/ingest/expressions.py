"""Applies --where, --map and --set. In an expression a column has the type that its values show."""

import re
from dataclasses import replace
from operator import attrgetter

import duckdb

from workbench.errors import UsageError
from workbench.ingest.job import Job, shown, some
from workbench.ingest.matching import column_named, field_named
from workbench.ingest.table import Table, cell
from workbench.ingest.values import numbers
from workbench.ingest.values.inference import infer
from workbench.ingest.values.meanings import NO_VALUE, unless
from workbench.ingest.values.periods import with_period
from workbench.store.quoting import identifier, literal
from workbench.words import counted


def apply_options(job: Job, table: Table) -> Table:
    """The table's rows that meet --where, with the fields that --map and --set settle."""
    request = job.request
    if request.where:
        table = _filtered(job, table, request.where)
    for option, pairs in (("--map", request.map), ("--set", request.set)):
        for name, text in pairs.items():
            field, meaning = attrgetter("name", "meaning")(field_named(job, name, option))
            if option == "--set":
                table = table.with_column(shown(str(text)), literal(str(text)), for_field=field)
            elif (index := column_named(table.columns, text)) is not None:
                table = replace(table, fields={**table.fields, field: index})
            elif meaning in ("time", "date") and (parts := _parts_of_period(table, text)):
                table = with_period(job, table, parts, field)
            else:
                # Parts of an id keep their spelling: as numbers, 1.1 and 1.10 would be one.
                is_joined = meaning in ("person", "id") and bool(re.fullmatch(r"(?i)[^<>]*(\|\||concat)[^<>]*", text))
                table = computed(job, table, text, "--map", prefers_text=is_joined)
                table = replace(table, fields={**table.fields, field: len(table.columns) - 1})
    return table


def is_mentioned(job: Job, column: str) -> bool:
    """Whether --where names the column."""
    return _is_in(column, re.sub(r"'[^']*'", "", job.request.where or ""))


def _is_in(column: str, code: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(column)}(?!\w)", code))


def _parts_of_period(table: Table, text: str) -> list[int]:
    """The columns of `year,month` or the like."""
    places = [column_named(table.columns, name.strip()) for name in text.split(",")]
    return [place for place in places if place is not None] if None not in places and len(places) in (2, 3) else []


def _filtered(job: Job, table: Table, condition: str) -> Table:
    tested, test = computed(job, table, condition, "--where"), cell(len(table.columns))
    if tested.types.get(len(table.columns)) != "BOOLEAN":
        raise UsageError(f"--where {condition!r} is not a condition, such as \"country = 'France'\".")
    count = job.session.value(f"SELECT count(*) FILTER ({test} IS NOT TRUE) FROM ({tested.sql()})")
    job.note(f"--where left out {counted(count, 'row')}.")
    return replace(table, steps=tested.then(f"* EXCLUDE ({test})", test).steps)


def computed(job: Job, table: Table, expression: str, option: str, *, prefers_text: bool = False) -> Table:
    """The table with the expression as its last column."""
    columns = [table.name(index) for index in range(len(table.columns)) if index not in table.computed]
    try:
        duckdb.SQLExpression(expression)
    except duckdb.Error as error:
        raise _unusable(job, option, expression, error, columns) from None
    code = re.sub(r"'[^']*'", "", expression.replace('""', '"')) if "'" not in "".join(columns) else expression
    used = [index for index, name in enumerate(columns) if _is_in(name, code)]
    typed = infer(job, table, [index for index in used if index not in table.types])
    as_text = {index: table.text(index) for index in used}
    values = {index: typed[index].value if index in typed else cell(index) for index in used}
    odd = [index for index in typed if typed[index].oddity]
    failures = []
    attempts = ("text", "typed") if prefers_text else ("typed", "text")
    for attempt in (*attempts, *(["numbers"] if odd and option == "--map" else [])):
        result, inputs = f"(\n{expression}\n)", dict(as_text if attempt == "text" else values)
        if attempt == "numbers":
            # The odd value takes the result's place, so that its row is reported as any other bad row.
            for index in odd:
                text = unless(as_text[index], NO_VALUE)
                inputs[index] = f"({numbers.written_number(text, numbers.decimal_mark(job, table, index))})::DOUBLE"
                result = f"if({identifier(columns[index])} IS NULL, {text}, {result}::VARCHAR)"
        named = table.then(", ".join(["*", *(f"{sql} AS {identifier(columns[i])}" for i, sql in inputs.items())]))
        try:
            type_ = job.session.connection.sql(f"SELECT {result} FROM ({named.sql()})").types[0]
        except duckdb.BinderException as error:
            failures.append(error)
            continue
        except duckdb.CatalogException as error:
            raise _unusable(job, option, expression, error, columns) from None
        extended = named.with_column(expression, result, str(type_))
        if used:
            extended = extended.then(f"* EXCLUDE ({', '.join(identifier(columns[index]) for index in used)})")
        return replace(extended, used=table.used | set(used))
    causes = [f" {columns[index]} is text, because of {shown(typed[index].oddity or '')}." for index in odd]
    raise UsageError(f"{_unusable(job, option, expression, failures[0], columns)}{''.join(causes)}")


def _unusable(job: Job, option: str, expression: str, error: Exception, columns: list[str]) -> UsageError:
    cause = str(error).splitlines()[0].partition("Error: ")[2].rstrip(".!")
    return UsageError(
        f"{job.label}: {option} {expression!r} is neither a column nor SQL that works here: {cause}. "
        f"The columns are {some(columns, 30)}. In SQL, a name with spaces needs double quotes."
    )
