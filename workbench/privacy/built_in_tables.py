"""What each column of the built-in tables holds. A table or column that is not here never reaches a copy."""

from dataclasses import dataclass
from enum import Enum, auto

from workbench.analyses.registry import result_tables
from workbench.store import replaced
from workbench.store.quoting import identifier
from workbench.store.roles import Role, Roles
from workbench.store.session import Session


class Holds(Enum):
    """The kinds of content that erasing and sharing treat differently."""

    PERSON_KEY = auto()
    PERSON_ID = auto()
    ITEM_KEY = auto()
    # Users' text that names a thing, such as a network or a search term.
    NAME = auto()
    # A label that groups people. It may be a household's address, or follow the order of ids.
    GROUP = auto()
    # Numbers, dates and the product's own words.
    NEUTRAL = auto()
    # What an analysis wrote, which may repeat names.
    RUN_TEXT = auto()
    # What an analysis wrote from people's traits.
    QUOTED_TRAITS = auto()
    # Never copied as it stands: it has code of its own, or is built anew.
    SPECIAL = auto()


def _table(**columns: str) -> dict[str, Holds]:
    return {name: Holds[kind.upper()] for kind, names in columns.items() for name in names.split()}


STORE = {
    "meta": _table(special="format_version built_ins"),
    "counters": _table(name="name", neutral="value"),
    "definitions": _table(special="name is_built_in source rendered"),
    "roles": _table(special="place role"),
    "erasures": _table(special="salt id_hash detail_hashes"),
    "imports": _table(
        name="name source",
        special="path content_hash options first_import_id period lookup_paths",
        neutral="import_id kind rows rejected is_synthetic imported_at version skipped replaced is_reduced "
        "rows_read on_overlap currency",
    ),
    "rejected_rows": _table(special="import_id line column_name value reason content"),
    "people": _table(person_key="person_key", person_id="person_id"),
    "items": _table(item_key="item_key", name="item_id"),
    "listed_people": _table(person_key="person_key", neutral="import_id"),
    "listed_items": _table(item_key="item_key", neutral="import_id"),
    "traits": _table(special="import_id entity position trait type"),
    "trait_values": _table(special="import_id entity trait key value"),
    "people_traits": _table(special="_key"),
    "items_traits": _table(special="_key"),
    "item_categories": _table(item_key="item_key", name="category", neutral="import_id first_at"),
    "networks": _table(name="network", neutral="network_key is_directed"),
    "edges": _table(person_key="source_key target_key", neutral="import_id network_key weight formed_at"),
    "members": _table(person_key="person_key", neutral="import_id network_key"),
    "contacts": _table(person_key="person_key contact_key", neutral="network_key weight formed_at"),
    "centralities": _table(person_key="person_key", neutral="network_key measure pivots value"),
    "calls": _table(
        person_key="caller_key callee_key",
        name="antenna_id callee_antenna_id",
        neutral="import_id occurred_at latitude longitude callee_latitude callee_longitude",
    ),
    "transactions": _table(
        person_key="person_key", item_key="item_key", neutral="import_id occurred_at amount is_return"
    ),
    "adoptions": _table(person_key="person_key", item_key="item_key", neutral="adopted_at"),
    "daily_transactions": _table(neutral="day transactions"),
    "choices": _table(
        person_id="respondent_id",
        name="study",
        special="task attributes",
        neutral="import_id alternative is_chosen is_none signal is_holdout would_buy respondent_weight",
    ),
    "thresholds": _table(person_id="person_id", name="study product", neutral="import_id threshold resistance error"),
    "assignments": _table(
        person_id="person_id", name="experiment arm", group="block cluster", neutral="import_id probability starts_at"
    ),
    "query_logs": _table(name="query url item_id", neutral="import_id occurred_at volume frequency"),
    "search_scales": _table(name="query region", neutral="import_id"),
    "outcomes": _table(name="series item_id", neutral="import_id period value known_at frequency"),
    "runs": _table(
        special="label parameters notes charts",
        run_text="subject verdict advice",
        neutral="run_id analysis command headline is_synthetic started_at seconds version",
    ),
    "run_inputs": _table(name="name", special="checksum", neutral="run_id revision"),
    "run_lineage": _table(special="warnings", run_text="dates", neutral="run_id parents repeats cut_off"),
    "findings": _table(
        run_text="finding baseline", neutral="run_id is_headline estimate lower upper interval_kind conclusion evidence"
    ),
}
# These have a column for each trait, and are built from `trait_values`.
OF_TRAITS = ("people_traits", "items_traits")
_GROUPS_IN_RESULTS = ("component", "community", "cluster", "block")


@dataclass(frozen=True)
class BuiltInTable:
    """A table in `store` or `results`, as this file has it."""

    schema: str
    name: str
    types: dict[str, str]
    # Lacks the columns that nothing declares.
    holds: dict[str, Holds]

    @property
    def place(self) -> str:
        """Its name in messages and in --keep."""
        return f"{self.schema}.{self.name}"

    @property
    def quoted(self) -> str:
        """Its name, safe to put in SQL."""
        return f"{self.schema}.{identifier(self.name)}"

    @property
    def unknown(self) -> list[str]:
        """The columns that nothing declares."""
        return [] if self.name in OF_TRAITS else [column for column in self.types if column not in self.holds]

    def having(self, *kinds: Holds) -> list[str]:
        """The columns that hold any of these."""
        return [column for column in self.types if self.holds.get(column) in kinds]

    def is_about(self, people: str) -> str:
        """SQL for whether a row is about anyone in the table `people`, which has `id` and `key`.

        A second column of ids, such as a seed's stand-in, only mentions its people.
        """
        tests = [f"{identifier(name)} IN (SELECT key FROM {people})" for name in self.having(Holds.PERSON_KEY)]
        tests += [f"{identifier(name)} IN (SELECT id FROM {people})" for name in self.having(Holds.PERSON_ID)[:1]]
        return f"coalesce({' OR '.join(tests) or 'false'}, false)"


def built_in_tables(session: Session) -> list[BuiltInTable]:
    """Every table in `store` and `results`. Results of an unknown analysis go by what the file records.

    The rows that are kept for `imports undo` are not among them: no copy gets those, and an erasure drops them all.
    """
    declared, roles = _declared_results(), Roles(session)
    found = []
    for schema, name, columns in session.rows(
        """SELECT schema_name, table_name, list((column_name, data_type) ORDER BY column_index)
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name)
        WHERE database_name = current_database() AND schema_name IN ('store', 'results') GROUP BY ALL ORDER BY ALL"""
    ):
        if schema == "store" and name.startswith(replaced.PREFIX):
            continue
        types = dict(columns)
        holds = dict(STORE.get(name, {}) if schema == "store" else declared.get(name, {}))
        for column in types.keys() - holds.keys() if schema == "results" else ():
            if roles.of_column(f"results.{name}", column) is Role.PERSON_IDS:
                holds[column] = Holds.PERSON_ID
            elif column == "run_id":
                holds[column] = Holds.NEUTRAL
        found.append(BuiltInTable(schema, name, types, holds))
    return found


def _declared_results() -> dict[str, dict[str, Holds]]:
    declared: dict[str, dict[str, Holds]] = {}
    for result in result_tables():
        holds = declared.setdefault(result.name, {})
        for column in result.table.columns:
            if column.names == "person":
                holds[column.name] = Holds.PERSON_ID
            elif column.quotes_traits:
                holds[column.name] = Holds.QUOTED_TRAITS
            elif result.table.names_people and column.name in _GROUPS_IN_RESULTS:
                holds[column.name] = Holds.GROUP
            else:
                holds[column.name] = Holds.RUN_TEXT if is_text(column.type) else Holds.NEUTRAL
    return declared


def is_text(type_: str) -> bool:
    """Whether the SQL type can hold more than a number, a date or a flag, or a list of those."""
    return not (is_number(type_) or type_.startswith(("BOOLEAN", "DATE", "TIME", "INTERVAL")))


def is_number(type_: str) -> bool:
    """Whether the SQL type is a number or a list of numbers."""
    return type_.partition("(")[0].partition("[")[0].endswith(("INT", "INTEGER", "DOUBLE", "FLOAT", "DECIMAL"))


def every_id(tables: list[BuiltInTable]) -> str:
    """SQL for the column `id` of everyone in the built-in tables."""
    return " UNION ".join(
        f"SELECT DISTINCT {identifier(column)} AS id FROM {table.quoted} WHERE {identifier(column)} IS NOT NULL"
        for table in tables
        for column in table.having(Holds.PERSON_ID)
    )
