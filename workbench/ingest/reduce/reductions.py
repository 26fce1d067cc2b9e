"""The three reductions. Each is one file in sql/reductions, which both engines run."""

from dataclasses import dataclass
from pathlib import Path

from workbench.ingest.formats.typed import REDUCED_KEY
from workbench.resources import bundled
from workbench.store.quoting import literal


@dataclass(frozen=True)
class Reduction:
    """One way to shrink a log to what the analyses read."""

    log: str
    file_name: str
    # The kind that the result is imported as.
    kind: str
    loses: str
    # What keeps like rows together, so that the file packs well. Hashes sort far faster than text.
    order: str

    @property
    def sql(self) -> str:
        """In DuckDB's dialect, on the table `log_rows`."""
        return (bundled("sql") / "reductions" / f"{self.log}.sql").read_text(encoding="utf-8")

    def copy(self, rows: str, file: Path) -> str:
        """The statement that writes the reduced rows, always in the same order."""
        target = f"{literal(str(file))} (KV_METADATA {{{REDUCED_KEY}: '{self.log}'}})"
        return f"COPY (FROM ({rows}) ORDER BY {self.order}, hash(*COLUMNS(*))) TO {target}"


REDUCTIONS = {
    each.log: each
    for each in (
        Reduction(
            "transactions",
            "first_transactions.parquet",
            "transactions",
            "Repeat purchases and amounts are gone: `target` needs the raw rows, as do `discover`'s high spenders.",
            "hash(person_id)",
        ),
        Reduction(
            "calls",
            "mutual_calls.parquet",
            "edges",
            "Times, places, one-way calls and the people who have no others are gone.",
            "hash(source_id)",
        ),
        Reduction(
            "searches", "daily_searches.parquet", "searches", "The times of single searches are gone.", "occurred_at"
        ),
    )
}
