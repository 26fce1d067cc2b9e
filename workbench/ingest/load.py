"""Loads clean CSV and Parquet files."""

from pathlib import Path

from workbench.errors import DataError, UsageError, describe_unknown
from workbench.ingest.kinds import KINDS
from workbench.ingest.request import ImportRequest
from workbench.store.quoting import identifier, literal
from workbench.store.refresh import refresh
from workbench.store.session import Session
from workbench.version import VERSION


def load(session: Session, request: ImportRequest) -> list[str]:
    """Import the request's files in the session's transaction, and return a summary of each."""
    if request.kind not in KINDS:
        raise UsageError(describe_unknown("kind", request.kind, KINDS, shown=20))
    summaries, network_keys = [], set()
    for path in request.files:
        import_id, name = session.bump("import_id"), request.name or path.stem
        others = _stage(session, request.kind, path)
        if request.kind == "edges":
            network_keys.add(_write_edges(session, import_id, name, request.directed))
        else:
            _write(session, request.kind, import_id, name, others)
        rows = session.value("SELECT count(*) FROM staged")
        session.execute(
            "INSERT INTO store.imports VALUES (?, ?, ?, ?, ?, NULL, NULL, ?, 0, ?, now(), ?)",
            [import_id, request.kind, name, path.name, None, rows, request.is_synthetic, VERSION],
        )
        summaries.append(f"{path.name}: {rows:,} rows.")
    refresh(session, ["query_logs" if request.kind == "searches" else request.kind], network_keys)
    return summaries


def _stage(session: Session, kind: str, path: Path) -> list[str]:
    file = literal(str(path.absolute()))
    source = f"read_parquet({file})" if path.suffix == ".parquet" else f"read_csv({file}, all_varchar = true)"
    others, selected = session.connection.sql(f"FROM {source}").columns, []
    for field in KINDS[kind]:
        column = next((each for each in others if each.lower() in (field.name, *field.aliases)), None)
        if column:
            others.remove(column)
        elif field.default is None:
            raise DataError(f"{path.name} has no column for {field.name}.")
        selected.append(f"({identifier(column) if column else field.default})::{field.type} AS {field.name}")
    selected += [f"{identifier(column)}::VARCHAR AS {identifier(column)}" for column in others]
    session.execute(f"CREATE OR REPLACE TEMP TABLE staged AS SELECT {', '.join(selected)} FROM {source}")
    return others


def _add_keys(session: Session, table: str, noun: str, *columns: str) -> None:
    ids = " UNION ".join(f"SELECT DISTINCT {column} AS id FROM staged" for column in columns)
    session.execute(
        f"""INSERT INTO store.{table}
        SELECT (SELECT coalesce(max({noun}_key), 0) FROM store.{table}) + row_number() OVER (), id
        FROM ({ids}) ANTI JOIN store.{table} ON id = {noun}_id"""
    )


def _write_edges(session: Session, import_id: int, name: str, is_directed: bool) -> int:
    key = session.value("SELECT network_key FROM store.networks WHERE network = ?", [name])
    if key is None:
        key = session.bump("network_key")
        session.execute("INSERT INTO store.networks VALUES (?, ?, ?)", [key, name, is_directed])
    _add_keys(session, "people", "person", "source_id", "target_id")
    session.execute(
        f"""INSERT INTO store.edges SELECT {import_id}, {key}, a.person_key, b.person_key, weight FROM staged
        JOIN store.people a ON a.person_id = source_id JOIN store.people b ON b.person_id = target_id;
        INSERT INTO store.members SELECT DISTINCT {import_id}, {key}, unnest([source_key, target_key])
        FROM store.edges WHERE import_id = {import_id}"""
    )
    return int(key)


def _write(session: Session, kind: str, import_id: int, name: str, others: list[str]) -> None:
    into = f"INSERT INTO store.{'query_logs' if kind == 'searches' else kind} SELECT {import_id}"
    if kind in ("people", "items"):
        _write_traits(session, kind, import_id, others)
    elif kind == "calls":
        _add_keys(session, "people", "person", "caller_id", "callee_id")
        session.execute(
            f"""{into}, a.person_key, b.person_key, occurred_at, antenna_id, latitude, longitude FROM staged
            JOIN store.people a ON a.person_id = caller_id JOIN store.people b ON b.person_id = callee_id"""
        )
    elif kind == "transactions":
        _add_keys(session, "people", "person", "person_id")
        _add_keys(session, "items", "item", "item_id")
        session.execute(
            f"""{into}, person_key, item_key, occurred_at, amount, coalesce(amount < 0, false)
            FROM staged JOIN store.people USING (person_id) JOIN store.items USING (item_id);
            INSERT INTO store.item_categories SELECT {import_id}, item_key, category, min(occurred_at)
            FROM staged JOIN store.items USING (item_id) WHERE category IS NOT NULL GROUP BY item_key, category"""
        )
    elif kind == "choices":
        attributes = ", ".join(f"{literal(column)}: {identifier(column)}" for column in others)
        fields = ", ".join(field.name for field in KINDS[kind])
        session.execute(f"{into}, {literal(name)}, {fields}, MAP {{{attributes}}} FROM staged")
    elif kind == "thresholds":
        session.execute(f"{into}, {literal(name)}, person_id, product, threshold, resistance FROM staged")
    elif kind == "searches":
        frequency = _frequency(session, "occurred_at", "query, item_id")
        session.execute(f"{into}, occurred_at, query, url, item_id, volume, '{frequency}' FROM staged")
    else:
        frequency = _frequency(session, "period", "item_id")
        session.execute(f"{into}, {literal(name)}, item_id, period, value, NULL, '{frequency}' FROM staged")


def _write_traits(session: Session, entity: str, import_id: int, traits: list[str]) -> None:
    noun = "person" if entity == "people" else "item"
    _add_keys(session, entity, noun, f"{noun}_id")
    keyed = f"{noun}_key FROM staged JOIN store.{entity} USING ({noun}_id)"
    session.execute(f"INSERT INTO store.listed_{entity} SELECT {import_id}, {keyed}")
    for position, trait in enumerate(traits):
        column = identifier(trait)
        type_ = session.value(
            f"""SELECT CASE WHEN bool_and(regexp_full_match({column}, '-?[0-9]+')) THEN 'BIGINT'
            WHEN count(try_cast({column} AS DOUBLE)) = count({column}) THEN 'DOUBLE' ELSE 'VARCHAR' END FROM staged"""
        )
        session.execute("INSERT INTO store.traits VALUES (?, ?, ?, ?, ?)", [import_id, entity, position, trait, type_])
        session.execute(
            f"""INSERT INTO store.trait_values (import_id, entity, trait, value, key)
            SELECT {import_id}, '{entity}', {literal(trait)}, {column}, {keyed}"""
        )


def _frequency(session: Session, time: str, line: str) -> str:
    days = session.value(
        f"""SELECT min(gap) / 86400 FROM
        (SELECT epoch({time}) - lag(epoch({time})) OVER (PARTITION BY {line} ORDER BY {time}) AS gap FROM staged)"""
    )
    spans = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "quarter": (90, 92), "year": (365, 366)}
    return next((name for name, (low, high) in spans.items() if days and low <= days <= high), "event")
