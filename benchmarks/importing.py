"""Imports 10M transactions with text ids from CSV under a 2 GB limit, beside DuckDB's own loading of the file."""

import sys

import duckdb

from benchmarks.harness import DATA, WORKBENCH, arguments, compare, time_process
from workbench.store.quoting import literal

ROWS = 10_000_000
PEER = """
import duckdb, sys
with duckdb.connect(sys.argv[1], config={"memory_limit": "2GB"}) as connection:
    connection.execute("CREATE TABLE transactions AS FROM read_csv(?)", [sys.argv[2]])
"""
DIGEST = "SELECT count(*), sum(hash(person_id, item_id, occurred_at, amount::DECIMAL(18, 4))) FROM transactions"
FIRSTS = "SELECT count(*), sum(hash(person_id, item_id, adopted_at)) FROM {}"


def main() -> None:
    options = arguments(__doc__)
    rows = round(ROWS * options.size)
    log = DATA / f"transactions_{rows}.csv"
    if not log.exists():
        # Ten purchases a person, and a few items that sell far more than the rest.
        duckdb.execute(
            f"""COPY (SELECT 'customer-' || hash(n, 1) % {max(rows // 10, 1)} AS person_id,
                'sku-' || floor(100000 * pow(hash(n, 2) % 1000000 / 1e6, 3))::INTEGER AS item_id,
                TIMESTAMP '2022-01-01' + to_seconds(n * 94608000 // {rows}) AS occurred_at,
                (hash(n, 3) % 20000 / 100)::DECIMAL(9, 2) AS amount
            FROM range({rows}) AS numbers(n)) TO {literal(str(log))}"""
        )
    ours, peers = DATA / "imported.duckdb", DATA / "loaded.duckdb"
    command = (*WORKBENCH, "import", "transactions", log, "--db", ours, "--memory-limit", "2GB")
    own = time_process(*command, repeats=options.repeats, before=lambda: ours.unlink(missing_ok=True))
    peer = time_process(
        sys.executable, "-c", PEER, peers, log, repeats=options.repeats, before=lambda: peers.unlink(missing_ok=True)
    )
    firsts = "(SELECT person_id, item_id, min(occurred_at) AS adopted_at FROM transactions GROUP BY ALL)"
    with duckdb.connect(ours, read_only=True) as one, duckdb.connect(peers, read_only=True) as other:
        for own_sql, peer_sql in ((DIGEST, DIGEST), (FIRSTS.format("adoptions"), FIRSTS.format(firsts))):
            if one.execute(own_sql).fetchall() != other.execute(peer_sql).fetchall():
                raise SystemExit(f"The two files differ in: {own_sql}")
    compare(f"Import {rows:,} transactions", own, "CREATE TABLE AS FROM read_csv", peer, 1 / 1.4)


if __name__ == "__main__":
    main()
