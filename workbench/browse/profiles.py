"""Everything that the file holds on one person or one item."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from workbench.analyses.registry import result_tables
from workbench.browse.arrangement import Field
from workbench.browse.paging import Source
from workbench.store.database import Database
from workbench.store.quoting import identifier, literal
from workbench.store.results import Column, ResultTable

Kind = Literal["person", "item"]

_PERSON_COLUMNS = ("person_id", "source_id", "target_id", "caller_id", "callee_id", "contact_id", "respondent_id")
_PARTS: dict[Kind, dict[str, str]] = {
    "person": {
        "contacts": """SELECT network, contact_id, bool_or(inward) AS influences_them,
                bool_or(NOT inward) AS is_influenced
            FROM (
                SELECT network, contact_id, true AS inward FROM contacts WHERE person_id = $id
                UNION ALL SELECT network, person_id, false FROM contacts WHERE contact_id = $id
            ) GROUP BY ALL ORDER BY ALL""",
        "adoptions": """SELECT item_id, category, adopted_at FROM adoptions JOIN items USING (item_id)
            WHERE person_id = $id ORDER BY adopted_at, item_id""",
        "transactions": """SELECT item_id, occurred_at, amount, is_return FROM transactions
            WHERE person_id = $id ORDER BY occurred_at, item_id""",
        "thresholds": "SELECT study, product, threshold, resistance FROM thresholds WHERE person_id = $id ORDER BY ALL",
    },
    "item": {
        "adopters": "SELECT person_id, adopted_at FROM adoptions WHERE item_id = $id ORDER BY adopted_at, person_id",
        "months": """SELECT date_trunc('month', occurred_at)::DATE AS month, count(DISTINCT person_id) AS people,
                count(*) AS transactions, sum(amount) AS amount
            FROM transactions WHERE item_id = $id GROUP BY ALL ORDER BY ALL""",
        "outcomes": "SELECT series, period, value FROM outcomes WHERE item_id = $id ORDER BY ALL",
    },
}


@dataclass(frozen=True)
class Profile:
    """Traits by name, and tables by name."""

    traits: dict[str, str]
    # Only the parts that have rows.
    parts: dict[str, Source]


@cache
def id_columns() -> dict[str, Kind]:
    """The names of the columns that hold ids, in the built-in views and in every analysis's tables."""
    declared = {each.name: each.names for result in result_tables() for each in result.table.columns if each.names}
    return {**declared, **dict.fromkeys(_PERSON_COLUMNS, "person"), "item_id": "item"}


def profile_of(database: Database, kind: Kind, id_: str) -> Profile:
    """An unknown id gives an empty profile."""
    view, bindings = "people" if kind == "person" else "items", {"id": id_}
    with database.read() as session:
        found = session.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {view} WHERE {kind}_id = $id", bindings)
        names = [column[0] for column in session.connection.description]
        traits = {name: value for row in found for name, value in list(zip(names, row, strict=True))[1:] if value}
        analysed = session.column("SELECT DISTINCT analysis FROM store.runs")
        scores = [
            _scores(result, column)
            for result in result_tables()
            for column in result.table.columns
            if column.names == kind and result.analysis in analysed
        ]
        parts = dict(_PARTS[kind])
        if scores:
            parts[
                "scores"
            ] = f"""SELECT run_id, "table", score, printf(if(value = round(value), '%.0f', '%.6g'), value) AS value,
                about FROM ({" UNION ALL ".join(scores)})
                ORDER BY run_id DESC, "table", about, position"""
        order = sorted(parts, key=lambda name: name != "scores")
        held = [name for name in order if session.rows(f"SELECT 1 FROM ({parts[name]}) LIMIT 1", bindings)]
    return Profile(traits, {name: Source(parts[name], bindings) for name in held})


def _scores(result: ResultTable, holder: Column) -> str:
    """A row per number that `result` gives the id, with the row's other columns to say what it is about."""
    others = [column for column in result.table.columns if column is not holder]
    numbers = [each.name for each in others if each.type == "BOOLEAN" or Field(each.name, each.type).is_number]
    words = [identifier(each.name) for each in others if each.name not in numbers]
    names = ", ".join(map(literal, numbers or ["listed"]))
    values = ", ".join(f"{identifier(name)}::DOUBLE" for name in numbers) or "1::DOUBLE"
    role = "" if holder.name in ("person_id", "item_id") else f" as {holder.name}"
    return f"""(FROM (
        SELECT run_id, {literal(result.name + role)} AS "table", concat_ws(' · ', {", ".join(words) or "''"}) AS about,
            unnest([{names}]) AS score, unnest([{values}]) AS value, unnest(range({len(numbers) or 1})) AS position
        FROM results.{result.name} WHERE {identifier(holder.name)} = $id
    ) WHERE value IS NOT NULL)"""
