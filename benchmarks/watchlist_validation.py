"""The watchlist of `workbench discover` on Online Retail and Ciao, against two sorts and LightGBM.

Each makes a list of 20 at the start of every month, and is scored three months later. The watchlist's method was
chosen on earlier cut-offs than these: until January 2011 on Online Retail, and until 2005 on Ciao.
"""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import polars as pl

import workbench
from benchmarks.discover_peer import COHORT, count_customers, snapshots
from benchmarks.harness import SHARED

# The start of training, and each run's validation period. A run's lists are two months apart, so runs come in pairs.
LOGS = {
    "online_retail": ("2010-03-01", [("2011-02-01", "2011-11-01"), ("2011-02-01", "2011-12-01")]),
    "ciao_reviews": (
        "2001-01-01",
        [
            *((f"{year}-01-01", f"{year + 2}-0{month}-01") for year in (2006, 2008) for month in (2, 3)),
            *(("2010-01-01", f"2011-0{month}-01") for month in (3, 4)),
        ],
    ),
}
BOOSTING = {"objective": "binary", "learning_rate": 0.05, "num_leaves": 8, "lambda_l2": 5, "verbose": -1}
customers, cut_off, is_hit = pl.col("customers"), pl.col("cut_off"), pl.col("is_hit")
RATE = customers / (pl.col("age") + 7)


def in_cohort(value: pl.Expr) -> pl.Expr:
    return value.over("cut_off", *COHORT)


def features(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        "customers",
        "age",
        "idle",
        "recent",
        rate=RATE,
        size=in_cohort(pl.len()),
        rate_rank=in_cohort(RATE.rank(descending=True)),
        rate_quantile=in_cohort(RATE.rank(descending=True) / pl.len()),
        rate_to_leader=in_cohort(RATE / RATE.max()),
        customers_rank=in_cohort(customers.rank(descending=True)),
        customers_to_leader=in_cohort(customers / customers.max()),
    )


def boosted(past: pl.DataFrame, now: pl.DataFrame) -> pl.Series:
    training = lightgbm.Dataset(features(past).to_numpy(), past["is_hit"].to_numpy())
    model = lightgbm.train(BOOSTING | {"num_threads": 1}, training, 120)
    return pl.Series(model.predict(features(now).to_numpy(), num_threads=1))


def study(name: str, folder: Path) -> None:
    train_from, periods = LOGS[name]
    file = workbench.open(folder / f"{name}.duckdb")
    file.import_frame("transactions", pl.read_parquet(SHARED / f"data/transactions/{name}.parquet"))
    lists, bands = [], []
    for validate_from, until in periods:
        file.run("discover", train_from=train_from, validate_from=validate_from, until=until, repeats=20)
        lists.append(
            file.query("SELECT cut_off::TIMESTAMP AS cut_off, * EXCLUDE (cut_off) FROM latest.discover_past_watchlists")
        )
        bands.append(file.query("watchlist_calibration"))
    ours = pl.concat(lists).select("cut_off", "item_id", "rank", "chance", found="is_hit")

    start, end = datetime.fromisoformat(train_from), datetime.fromisoformat(periods[-1][1])
    first = file.query("SELECT person_id, item_id, adopted_at AS occurred_at FROM adoptions")
    items = count_customers(first, file.query("SELECT item_id, category FROM items"), end)
    rows, scored = snapshots(first, items, start, end), []
    for day in ours["cut_off"].unique().sort():
        past, now = rows.filter(pl.col("due") <= day), rows.filter(cut_off == day)
        last_year = past.filter(pl.col("due") > pl.lit(day).dt.offset_by("-1y"))
        scored.append(now.with_columns(lightgbm=boosted(past, now), lightgbm_last_year=boosted(last_year, now)))
    both = pl.concat(scored).join(ours, ["cut_off", "item_id"], maintain_order="left")
    assert both.height == ours.height and (both["found"] == both["is_hit"]).all()

    scores = {
        "watchlist": -pl.col("rank"),
        "sort by customers": customers,
        "sort by standing in the cohort": in_cohort(RATE / RATE.max()) * customers / (customers + 10),
        "LightGBM": pl.col("lightgbm"),
        "LightGBM on the last year": pl.col("lightgbm_last_year"),
    }
    print(f"\n{name}: {len(scored)} cut-offs, {both.height:,} young items, {both['is_hit'].sum()} successes")
    for rule, score in scores.items():
        top = both.filter(score.rank("ordinal", descending=True).over("cut_off") <= 20)
        print(f"  {rule}: {top['is_hit'].sum()} hits")
    for column in ("chance", "lightgbm", "lightgbm_last_year"):
        top = (
            both.filter(scores["watchlist"] >= -20)
            if column == "chance"
            else both.sort(column).group_by("cut_off").tail(20)
        )
        error = both.select(((pl.col(column) - is_hit) ** 2).sum()).item()
        promised = f"{top[column].sum():.1f} promised in the top 20, {both[column].sum():.1f} in all"
        print(f"  {column}: {promised}, squared error {error:.1f}")
    print(pl.concat(bands).group_by("band").sum().sort("band").write_csv(float_precision=1))


def main() -> None:
    with TemporaryDirectory() as folder:
        for name in LOGS:
            study(name, Path(folder))


if __name__ == "__main__":
    main()
