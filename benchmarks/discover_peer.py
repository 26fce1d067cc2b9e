"""`workbench discover` in polars and numpy: python discover_peer.py FILE TRAIN_FROM VALIDATE_FROM UNTIL.

It prints the discoverers' and explorers' folds, the watchlist's backtest, and today's top 20, as three tables.
"""

import sys
from datetime import datetime

import numpy as np
import polars as pl
from scipy.special import gammaln

HORIZON = 3
COHORT = ("category", "month")
at = pl.col("occurred_at")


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


def first_purchases(path: str, until: datetime) -> list[pl.DataFrame]:
    """The first purchases, and each item's category."""
    log = pl.scan_parquet(path).filter(at < until)
    return pl.collect_all(
        [
            log.group_by("person_id", "item_id").agg(at.min()),
            log.group_by("item_id").agg(pl.col("category").first()),
        ]
    )


def count_customers(first: pl.DataFrame, categories: pl.DataFrame, validate_from: datetime) -> pl.DataFrame:
    return (
        first.lazy()
        .group_by("item_id")
        .agg(born=at.min(), in_training=(at < validate_from).sum(), in_all=pl.len())
        .join(categories.lazy(), "item_id")
        .collect()
    )


def folds(
    first: pl.DataFrame, items: pl.DataFrame, train_from: datetime, validate_from: datetime, until: datetime
) -> pl.DataFrame:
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


def snapshots(first: pl.DataFrame, items: pl.DataFrame, train_from: datetime, until: datetime) -> pl.DataFrame:
    """The young items at the start of each month, with their customers and success three months on."""
    born, cut_off, customers = pl.col("born"), pl.col("cut_off"), pl.col("customers")
    young = items.lazy().filter(born >= train_from).select("item_id", "category", "born", month=born.dt.truncate("1mo"))
    ends = [pl.col("month").dt.offset_by(f"{months}mo") for months in (1, 2)]
    lists = pl.concat(young.with_columns(cut_off=end) for end in ends).filter(cut_off <= until)
    lists = lists.with_columns(due=cut_off.dt.offset_by(f"{HORIZON}mo"))
    monthly = (
        first.lazy()
        .filter(at >= train_from)
        .with_columns(step=at.dt.truncate("1mo"), is_late=at.dt.day() > at.dt.days_in_month() - 14)
        .group_by("item_id", "step")
        .agg(new=pl.len(), late=pl.col("is_late").sum(), last=at.max())
    )
    is_past, is_counted = pl.col("step") < cut_off, pl.col("later") >= 10
    return (
        lists.join(monthly, "item_id")
        .filter(pl.col("step") < pl.col("due"))
        .group_by("cut_off", "item_id")
        .agg(
            pl.col("born", "due", *COHORT).first(),
            customers=(pl.col("new") * is_past).sum(),
            recent=(pl.col("late") * (pl.col("step") == cut_off.dt.offset_by("-1mo"))).sum(),
            last=pl.when(is_past).then("last").max(),
            later=pl.col("new").sum(),
        )
        .sort("cut_off", "item_id")
        .with_columns(
            age=(cut_off - born).dt.total_seconds() / 86400,
            idle=(cut_off - pl.col("last")).dt.total_seconds() / 86400,
            rival_rank=customers.rank("ordinal", descending=True).over("cut_off"),
            is_hit=is_counted
            & (pl.col("later").rank("min", descending=True) <= (is_counted.sum() + 9) // 10).over("cut_off", *COHORT),
        )
        .collect()
    )


def chances(past: pl.DataFrame, now: pl.DataFrame, draws: int = 500) -> np.ndarray:
    """The product's method, from sales alone: a negative binomial fit, and a race of analogues in each cohort."""
    size, time = pl.col("customers").log(), (pl.col("age") + 7).log()
    terms = [pl.lit(1.0), size, time, (size * time).alias("both"), pl.col("recent", "idle").log1p()]
    known, asked = (each.select(terms).to_numpy() for each in (past, now))
    gains = (past["later"] - past["customers"]).to_numpy()
    beta = np.linalg.lstsq(known, np.log(gains + 0.5))[0]
    for _ in range(6):
        fitted = np.exp(known @ beta)
        weights = 1 / (1 + fitted / 2)
        beta += np.linalg.solve((known.T * fitted * weights) @ known, known.T @ ((gains - fitted) * weights))
    fitted, expected = np.exp(known @ beta), np.exp(asked @ beta)
    random, ends = np.random.default_rng(0), np.zeros((now.height, draws))
    past_bands, bands = (np.digitize(each["age"], [10, 30]) for each in (past, now))
    for band in np.unique(bands):
        pool, rows = np.flatnonzero(past_bands == band), bands == band
        pool = pool[np.argsort(fitted[pool])]
        place = np.searchsorted(fitted[pool], expected[rows])[:, None]
        width = np.minimum(np.maximum((len(pool) - place) // 2, 60), len(pool))
        picks = np.clip(place - width // 2, 0, len(pool) - width) + random.random((len(place), draws)) * width
        gained = (gains / fitted)[pool][picks.astype(int)] * expected[rows, None] + picks % 1
        ends[rows] = now["customers"].to_numpy()[rows, None] + np.floor(gained)
    found = np.zeros(now.height)
    for rows in now.with_row_index().group_by(COHORT).agg("index")["index"]:
        own = ends[rows]
        places = np.maximum(((own >= 10).sum(axis=0) + 9) // 10, 1)
        found[rows] = (own >= np.maximum(np.sort(own, axis=0)[-places, np.arange(draws)], 10)).mean(axis=1)
    return found


def watchlist(rows: pl.DataFrame, cut_off: datetime) -> pl.DataFrame:
    past = rows.filter(pl.col("due").is_between(pl.lit(cut_off).dt.offset_by("-11mo"), cut_off))
    now = rows.filter(cut_off=cut_off)
    return now.with_columns(chance=chances(past, now)).sort("chance", descending=True).with_row_index("rank", 1)


def main(path: str, train_from: datetime, validate_from: datetime, until: datetime) -> None:
    first, categories = first_purchases(path, until)
    items = count_customers(first, categories, validate_from)
    print(folds(first, items, train_from, validate_from, until).write_csv())
    rows, is_hit = snapshots(first, items, train_from, until), pl.col("is_hit")
    cut_offs = rows.filter(pl.col("cut_off") >= validate_from, pl.col("due") <= until)["cut_off"].unique().sort()
    earlier = pl.concat(watchlist(rows, cut_off) for cut_off in cut_offs[::-2])
    backtest = earlier.group_by(pl.col("cut_off").dt.date()).agg(
        successes=is_hit.sum(),
        rival_hits=is_hit.filter(pl.col("rival_rank") <= 20).sum(),
        hits=is_hit.filter(pl.col("rank") <= 20).sum(),
    )
    print(backtest.sort("cut_off").write_csv())
    print(watchlist(rows, until).head(20).select("item_id", "chance").write_csv())


if __name__ == "__main__":
    main(sys.argv[1], *map(datetime.fromisoformat, sys.argv[2:]))
