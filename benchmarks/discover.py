"""`workbench discover` on 10M transactions with text ids, against a polars script for its watchlist and folds."""

import io
import subprocess
import sys

import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.harness import DATA, ROOT, WORKBENCH, arguments, compare, time_process
from workbench.sample import purchases
from workbench.sample.world import World

DATES = {"--train-from": "2022-07-01", "--validate-from": "2024-01-01", "--until": "2025-01-01"}
# The sample's scale that gives 10M transactions.
SCALE = 250


def output(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), capture_output=True, check=True, cwd=ROOT).stdout


def main() -> None:
    given = arguments(__doc__)
    log, imported = (DATA / f"discover_{given.size:g}{end}" for end in (".parquet", ".duckdb"))
    if not log.exists():
        items, transactions = purchases.datasets(World(SCALE * given.size))
        categories = items.rows.select("item_id", "category")
        transactions.rows.join(categories, "item_id", maintain_order="left").write_parquet(log)
    imported.unlink(missing_ok=True)
    importing = time_process(*WORKBENCH, "import", "transactions", log, "--db", imported, repeats=1)

    ours = (*WORKBENCH, "discover", "--db", imported, *(word for pair in DATES.items() for word in pair))
    peer = (sys.executable, ROOT / "benchmarks" / "discover_peer.py", log, *DATES.values())
    timing = time_process(*ours, repeats=given.repeats)
    peer_timing = time_process(*peer, repeats=given.repeats)

    expected, backtest, _ = (pl.read_csv(io.BytesIO(each)) for each in output(*peer).strip().split(b"\n\n"))
    found = pl.read_csv(io.BytesIO(output(*ours, "--show", "validation", "--format", "csv")))
    found = found.filter(pl.col("signal").is_in(["discoverers", "explorers"]), pl.col("flagged") > 0)
    assert_frame_equal(found.select(expected.columns), expected, rel_tol=1e-9)
    found = pl.read_csv(io.BytesIO(output(*WORKBENCH, "query", "FROM latest.discover_backtest", "--db", imported)))
    assert_frame_equal(*(each.select("cut_off", "successes", "rival_hits") for each in (found, backtest)))
    print(f"Hits in the earlier watchlists: workbench {found['hits'].sum()}, the script {backtest['hits'].sum()}")

    rows = pl.scan_parquet(log).select(pl.len()).collect().item()
    compare(f"discover on {rows:,} transactions", timing, "polars", peer_timing, 2)
    print(f"The import, which is done once and is not counted: {importing}")


if __name__ == "__main__":
    main()
