"""The discoverers' and explorers' folds in polars: python discover_peer.py FILE TRAIN_FROM VALIDATE_FROM UNTIL."""

import sys
from datetime import datetime

import numpy as np
import polars as pl
from scipy.special import gammaln


def two_months_before(day: datetime) -> pl.Expr:
    return pl.lit(day).dt.offset_by("-2mo")


def judge(items: pl.DataFrame, customers: str, start: datetime, end: datetime) -> pl.DataFrame:
    """The items with ten customers, and whether each is a new success."""
    is_new = pl.col("born").is_between(start, two_months_before(end), closed="left")
    is_top = pl.col(customers).rank("min", descending=True) <= (pl.len() + 9) // 10
    return items.filter(pl.col(customers) >= 10).select(
        "item_id", "born", success=is_new & is_top.over("category", pl.col("born").dt.truncate("1mo"))
    )


def surprisal(k: int, d: int, total: int, marked: int) -> float:
    def log_choose(n: int, r: np.ndarray | int) -> np.ndarray:
        return gammaln(n + 1) - gammaln(r + 1) - gammaln(n - r + 1)

    x = np.arange(d, min(k, marked) + 1)
    logs = log_choose(marked, x) + log_choose(total - marked, k - x) - log_choose(total, k)
    return -float(np.logaddexp.reduce(logs)) if d else 0.0


def folds(path: str, train_from: datetime, validate_from: datetime, until: datetime) -> pl.DataFrame:
    at = pl.col("occurred_at")
    log = pl.scan_parquet(path).filter(at < until)
    first, categories = pl.collect_all(
        [
            log.group_by("person_id", "item_id").agg(at.min()),
            log.group_by("item_id").agg(pl.col("category").first()),
        ]
    )
    items = (
        first.lazy()
        .group_by("item_id")
        .agg(born=at.min(), in_training=(at < validate_from).sum(), in_all=pl.len())
        .join(categories.lazy(), "item_id")
        .collect()
    )
    is_discovery = pl.col("success") & (at <= pl.col("born") + pl.duration(days=90))
    people = (
        first.lazy()
        .filter(at.is_between(train_from, two_months_before(validate_from), closed="left"))
        .join(judge(items, "in_training", train_from, validate_from).lazy(), "item_id")
        .group_by("person_id")
        .agg(k=pl.len(), d=is_discovery.sum())
        .collect()
    )
    total, marked = people["k"].sum(), people["d"].sum()
    cases = people.select("k", "d").unique()
    cases = cases.with_columns(s=pl.Series([surprisal(k, d, total, marked) for k, d in cases.rows()]))
    people = people.join(cases, ["k", "d"])

    new = items.filter(pl.col("born").is_between(validate_from, two_months_before(until), closed="left"))
    successes = judge(items, "in_all", validate_from, until).filter("success")["item_id"]
    # Only purchases up to an item's thirtieth need sorting.
    candidates = first.lazy().filter(at >= validate_from).join(new.lazy(), "item_id", how="semi")
    earliest = (
        candidates.filter(at <= at.bottom_k(30).max().over("item_id"))
        .sort("occurred_at", "person_id")
        .with_columns(position=pl.int_range(1, pl.len() + 1).over("item_id"))
        .collect()
    )
    rows = []
    for signal, score in (("discoverers", "s"), ("explorers", "k")):
        size = (people.height + 99) // 100
        group = people.filter(pl.col(score) > 0).top_k(size, by=[score, "person_id"], reverse=[False, True])
        is_member = pl.col("person_id").is_in(group["person_id"].implode())
        seen = earliest.group_by("item_id").agg(reached=pl.len(), met=pl.col("position").filter(is_member).min())
        seen = seen.with_columns(success=pl.col("item_id").is_in(successes.implode()))
        for window in range(5, 31):
            reached = seen.filter(pl.col("reached") >= window)
            flagged = reached.filter(pl.col("met") <= window)
            if flagged.height:
                rows.append((signal, window, flagged["success"].mean() / reached["success"].mean()))
    return pl.DataFrame(rows, ["signal", "earliest", "fold"], orient="row")


if __name__ == "__main__":
    print(folds(sys.argv[1], *map(datetime.fromisoformat, sys.argv[2:])).write_csv())
