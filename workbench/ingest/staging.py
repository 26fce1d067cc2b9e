"""Converts a table's fields into the staged rows, and notes the rows that do not convert."""

from collections.abc import Mapping

from workbench.ingest import rejects
from workbench.ingest.job import STAGED, Job
from workbench.ingest.kinds import Field
from workbench.ingest.table import Table, cell
from workbench.ingest.values import meanings
from workbench.store.quoting import literal
from workbench.words import counted

ID_MAP = "_import_ids"


def stage(job: Job, table: Table, found: Mapping[str, int], others: Mapping[int, str]) -> None:
    """Fill the staged table: a column per field, and the SQL in `others` under the name of its cell.

    `_state` is 0 for a good row, n where the nth field is bad, and -n where its blank leaves the row out.
    """
    fields = [field for field in job.kind.fields if field.name in found]

    def convert(field: Field, *, is_plain: bool) -> str:
        return meanings.converted(job, table, found[field.name], field, f"_{field.name}", is_plain=is_plain)

    # Most files are plain, and are done in one pass. A field that fails is studied, and read again.
    values = {field: convert(field, is_plain=True) for field in fields}
    numbered = job.kind.is_ordered or table.is_numbered
    states, failing = _fill(job, table, found, values, others, numbered=numbered)
    if failing:
        values |= {field: convert(field, is_plain=False) for field in failing}
        states, failing = _fill(job, table, found, values, others, numbered=numbered)
    if any(state > 0 for state in states):
        if not numbered:
            _fill(job, table, found, values, others, numbered=True)
        for state, field in enumerate(fields, 1):
            if state in states:
                index = found[field.name]
                reason = f"if(_value IS NULL, 'has no value', {literal(meanings.expectation(field))})"
                column = "_origin" if index in table.origins else literal(table.name(index))
                rejects.reject(job, f"_state = {state}", reason, column=column, value="_value")
    for state, count in states.items():
        if state < 0:
            job.note(f"Left out {counted(count, 'row')}: {fields[-state - 1].when_blank}.")
            job.session.execute(f"DELETE FROM {STAGED} WHERE _state = {state}")


def _fill(
    job: Job,
    table: Table,
    found: Mapping[str, int],
    values: Mapping[Field, str],
    others: Mapping[int, str],
    *,
    numbered: bool,
) -> tuple[dict[int, int], list[Field]]:
    """The number of rows in each state, and the fields with a value that did not convert."""
    passed = [*(["_row"] if numbered else []), *(f"_other{index}" for index in others)]
    texts = [f"{meanings.raw(table, found[field.name], field)} AS _{field.name}" for field in values]
    texts += [f"{sql} AS _other{index}" for index, sql in others.items()]
    for origin in table.origins.values():
        texts.append(f"{cell(origin)} AS _origin")
        passed.append("_origin")
    givens = [
        f"{meanings.given(table, found[field.name], field, f'_{field.name}')} AS _{field.name}" for field in values
    ]
    converted, joins = _with_ids(job, values)
    failures = {field: f"_{field.name} IS NOT NULL AND ({_is_valid(field)}) IS NOT TRUE" for field in values}
    cases = [
        f"WHEN _{field.name} IS NULL THEN {-state}" for state, field in enumerate(values, 1) if field.when_blank
    ] + [
        f"WHEN {failures[field]} {f'OR _{field.name} IS NULL' if _is_needed(job, field) else ''} THEN {state}"
        for state, field in enumerate(values, 1)
    ]
    state = f"CASE {' '.join(cases)} ELSE 0 END" if cases else "0"
    outputs = [field.name if field in values else _absent(job, field) for field in job.kind.fields]
    if numbered:
        outputs.append(f"[{', '.join(f'_{field.name}::VARCHAR' for field in values)}][nullif(_state, 0)] AS _value")
    studied = [field for field in values if field.meaning in ("number", "money", "volume", "time", "date")]
    failed = " + ".join([*(f"({failures[field]})::INTEGER * {1 << n}" for n, field in enumerate(studied)), "0"])
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {STAGED} AS
        SELECT {", ".join([*outputs, *passed])}, _state, ({failed})::UTINYINT AS _failed FROM (
            SELECT *, ({state})::TINYINT AS _state FROM (
                SELECT {", ".join(["given.*", *converted])} FROM (
                    SELECT {", ".join([*givens, *passed])} FROM (
                        SELECT {", ".join([*(["_row"] if numbered else []), *texts])}
                        FROM ({table.sql(numbered=numbered)}))) AS given {joins}))"""
    )
    rows = job.session.rows(f"SELECT _state, count(*), bit_or(_failed) FROM {STAGED} GROUP BY ALL ORDER BY ALL")
    failing = [field for n, field in enumerate(studied) if any(state > 0 and bits >> n & 1 for state, _, bits in rows)]
    return {state: count for state, count, _ in rows}, failing


def _with_ids(job: Job, values: Mapping[Field, str]) -> tuple[list[str], str]:
    """Each field's select item, with --id-map and --id-prefix applied, and the joins that this needs."""
    selected, joins = [], ""
    for field, value in values.items():
        if field.meaning == "person" and job.request.id_map:
            joins += f" LEFT JOIN {ID_MAP} AS {field.name}s ON {field.name}s.old = {value}"
            value = f"{field.name}s.new"
        if field.meaning == "person" and job.request.id_prefix:
            value = f"{literal(job.request.id_prefix)} || {value}"
        selected.append(f"{value} AS {field.name}")
    return selected, joins


def _is_valid(field: Field) -> str:
    if field.bounds:
        return f"{field.name} BETWEEN {field.bounds[0]} AND {field.bounds[1]}"
    return f"isfinite({field.name})" if field.meaning in ("number", "volume") else f"{field.name} IS NOT NULL"


def _is_needed(job: Job, field: Field) -> bool:
    return field.is_required or field.name in (job.kind.subject, "product", "alternative")


def _absent(job: Job, field: Field) -> str:
    default = literal(job.name) if field.name in (job.kind.subject, "product") else "NULL"
    return f"{default}::{meanings.SQL_TYPES[field.meaning]} AS {field.name}"
