"""How two runs of one analysis differ."""

from dataclasses import dataclass

from workbench.analyses.registry import find_analysis
from workbench.errors import UsageError
from workbench.store.database import Database
from workbench.store.quoting import identifier, literal
from workbench.store.results import Column, ResultTable
from workbench.store.runs import Run, find_run
from workbench.store.session import Session

# Runs on the same data agree to this, whatever their threads.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class ParameterChange:
    """An option that differs between two runs."""

    flag: str
    before: str
    after: str


@dataclass(frozen=True)
class TableDiff:
    """How one result table differs between two runs."""

    table: str
    # The columns by which rows were paired. `row` is their position.
    key: tuple[str, ...]
    rows_before: int
    rows_after: int
    added: int
    removed: int
    changed: int
    # SQL for a line per row added or removed, and per value changed.
    changes_sql: str


@dataclass(frozen=True)
class RunDiff:
    """How two runs of one analysis differ."""

    before: Run
    after: Run
    parameters: tuple[ParameterChange, ...]
    tables: tuple[TableDiff, ...]


def diff_runs(database: Database, first: str | int, second: str | int) -> RunDiff:
    """Compare two runs, each named by its id or label."""
    with database.read() as session:
        before, after = find_run(session, first), find_run(session, second)
        if before.command != after.command:
            raise UsageError(
                f"Run {before.run_id} is of {before.command} and run {after.run_id} of {after.command}. "
                "Name two runs of one analysis."
            )
        analysis = find_analysis(before.command)
        changes = [
            ParameterChange(each.flag, *(each.spell(run.parameters.get(each.name)) for run in (before, after)))
            for each in analysis.parameters
        ]
        tables = [_table_diff(session, analysis.table(each.name), before, after) for each in analysis.tables]
    return RunDiff(before, after, tuple(each for each in changes if each.before != each.after), tuple(tables))


def _table_diff(session: Session, result: ResultTable, before: Run, after: Run) -> TableDiff:
    sides = [
        f'(SELECT row_number() OVER () AS "the row", * FROM ({result.select(run.run_id)}))' for run in (before, after)
    ]
    key = _key(session, result, sides)
    compared = [column for column in result.table.columns if column.name not in key]
    pairing = " AND ".join(f"old.{name} IS NOT DISTINCT FROM new.{name}" for name in map(identifier, key))
    pairs = f"{sides[0]} AS old FULL JOIN {sides[1]} AS new ON {pairing or 'true'}"
    change = """CASE WHEN old."the row" IS NULL THEN 'added' WHEN new."the row" IS NULL THEN 'removed'
        ELSE 'changed' END"""
    values = ", ".join(map(_changed_value, compared))
    no_value = "{'column': NULL::VARCHAR, 'before': NULL::VARCHAR, 'after': NULL::VARCHAR, 'difference': NULL::DOUBLE}"
    changed_values = f"list_filter([{values}], lambda value: value IS NOT NULL)" if compared else "[]"
    shown = ["row" if name == "the row" else name for name in key]
    key_columns = "".join(
        f"coalesce(new.{identifier(name)}, old.{identifier(name)}) AS {identifier(alias)}, "
        for name, alias in zip(key, shown, strict=True)
    )
    [(rows_before, rows_after, added, removed, changed)] = session.rows(
        f"""SELECT count(old."the row"), count(new."the row"), count(*) FILTER ({change} = 'added'),
            count(*) FILTER ({change} = 'removed'), count(*) FILTER ({change} = 'changed' AND len({changed_values}) > 0)
        FROM {pairs}"""
    )
    changes_sql = f"""SELECT * EXCLUDE (place, value), unnest(value) FROM (
        SELECT {key_columns}{change} AS change, (new."the row", old."the row") AS place,
            unnest(CASE WHEN {change} = 'changed' THEN {changed_values} ELSE [{no_value}] END) AS value
        FROM {pairs}) ORDER BY place, list_position({[each.name for each in result.table.columns]}, value."column")"""
    return TableDiff(result.table.name, tuple(shown), rows_before, rows_after, added, removed, changed, changes_sql)


def _changed_value(column: Column) -> str:
    old, new = (f"{side}.{identifier(column.name)}" for side in ("old", "new"))
    differs, difference = f"{old} IS DISTINCT FROM {new}", "NULL"
    if _is_number(column):
        difference = f"{new}::DOUBLE - {old}::DOUBLE"
    before, after = f"{old}::VARCHAR", f"{new}::VARCHAR"
    if column.type == "DOUBLE":
        before, after = f"printf('%.12g', {old})", f"printf('%.12g', {new})"
        differs += (
            f" AND NOT coalesce(abs({difference}) <= {_TOLERANCE} * greatest(least(abs({old}), abs({new})), 1), false)"
        )
    return (
        f"CASE WHEN {differs} THEN {{'column': {literal(column.name)}, 'before': {before}, "
        f"'after': {after}, 'difference': ({difference})::DOUBLE}} END"
    )


def _is_number(column: Column) -> bool:
    return column.type.endswith(("INT", "INTEGER", "DOUBLE", "FLOAT")) or column.type.startswith("DECIMAL")


def _key(session: Session, result: ResultTable, sides: list[str]) -> list[str]:
    """The fewest leading labels that tell each run's rows apart, with ids always among them."""
    exact = [column for column in result.table.columns if not column.type.startswith(("DOUBLE", "FLOAT", "DECIMAL"))]
    labels = sorted(exact, key=lambda column: (column.type == "BOOLEAN", _is_number(column)))
    least = max((index + 1 for index, column in enumerate(labels) if column.names), default=0)
    for length in range(least, len(labels) + 1):
        key = [column.name for column in labels[:length]]
        groups = ", ".join(map(identifier, key)) or "()"
        if not any(
            session.rows(f"SELECT 1 FROM {side} GROUP BY {groups} HAVING count(*) > 1 LIMIT 1") for side in sides
        ):
            return key
    return ["the row"]
