"""The three reductions. Each is one file in sql/reductions, which both engines run."""

from dataclasses import dataclass

from workbench.resources import bundled


@dataclass(frozen=True)
class Reduction:
    log: str
    file_name: str
    # The kind that the result is imported as.
    kind: str
    loses: str

    @property
    def sql(self) -> str:
        """In DuckDB's dialect, on the table `log_rows`."""
        return (bundled("sql") / "reductions" / f"{self.log}.sql").read_text(encoding="utf-8")


REDUCTIONS = {
    each.log: each
    for each in (
        Reduction(
            "transactions",
            "first_transactions.parquet",
            "transactions",
            "Repeat purchases and amounts are gone: `target` needs the raw rows, as do `discover`'s high spenders.",
        ),
        Reduction(
            "calls",
            "mutual_calls.parquet",
            "edges",
            "Times, places, one-way calls and the people who have no others are gone.",
        ),
        Reduction("searches", "daily_searches.parquet", "searches", "The times of single searches are gone."),
    )
}
