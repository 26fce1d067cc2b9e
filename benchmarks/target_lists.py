"""`workbench target`'s lists on Online Retail and Ciao, scored on the period after them, beside LightGBM and sorts.

The features were chosen on the early cut-offs, and the figures in the docs are from the later ones. Each sort is
scored at every cut-off, and the best over all of them is shown.
"""

import argparse
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import workbench
from benchmarks.harness import SHARED
from benchmarks.target_lightgbm import Task, top_sum
from workbench.api.python import Workbench
from workbench.data.periods import add_months

# The items and the category with the most customers before the first early cut-off.
ITEMS, CATEGORY = ["85123A", "22138", "21212", "85099B", "48138"], "10"
# The next largest, which had no part in choosing the model.
FRESH_ITEMS, FRESH_CATEGORY = ["22423", "21080", "84991", "20725", "21754"], "12"
# The log, the options, the months ahead, and the first and the number of the early and the later cut-offs.
CASES = {
    "retail": ("retail", {}, 1, (date(2010, 7, 1), 9), (date(2011, 6, 1), 6)),
    "retail_items": ("retail", {"item": ITEMS}, 1, (date(2010, 7, 1), 9), (date(2011, 6, 1), 6)),
    "retail_first": ("retail", {"item": ITEMS, "first_time": True}, 3, (date(2010, 7, 1), 3), (date(2011, 6, 1), 2)),
    "ciao": ("ciao", {}, 6, (date(2004, 1, 1), 8), (date(2008, 7, 1), 5)),
    "ciao_category": ("ciao", {"category": CATEGORY}, 6, (date(2004, 1, 1), 8), (date(2008, 7, 1), 5)),
    "ciao_first": ("ciao", {"category": CATEGORY, "first_time": True}, 6, (date(2004, 1, 1), 8), (date(2008, 7, 1), 5)),
}
for _name in ("retail_items", "retail_first", "ciao_category", "ciao_first"):
    _data, _options, *_dates = CASES[_name]
    _fresh = {"item": FRESH_ITEMS} if "item" in _options else {"category": FRESH_CATEGORY}
    CASES[f"fresh_{_name}"] = (_data, _options | _fresh, *_dates)
FILES = {
    "retail": {"transactions": "online_retail"},
    "ciao": {"transactions": "ciao_reviews", "edges": "ciao_trust"},
}


def source(name: str) -> Path:
    return SHARED / "data" / "transactions" / f"{name}.parquet"


def peer_task(data: str, options: dict, months: int) -> Task:
    log, ties = pl.read_parquet(source(FILES[data]["transactions"])), None
    is_chosen = pl.col("item").is_in(options["item"]) if "item" in options else pl.lit(True)
    if "category" in options:
        is_chosen = pl.col("category") == int(options["category"])
    if data == "ciao":
        edges, log = pl.read_parquet(source("ciao_trust")), log.with_columns(amount=0.0)
        ways = [edges.select(person="source", contact="target"), edges.select(person="target", contact="source")]
        ties = pl.concat(ways).unique()
    item, day = pl.col("item").rank("dense"), pl.col("time").dt.date()
    return Task(
        log.select("person", item, "amount", day=day, is_chosen=is_chosen), ties, months, "first_time" in options
    )


def score(file: Workbench, task: Task, options: dict, cut: date) -> dict[str, float]:
    """Every list is cut at a tenth of the customers, so ours gains nothing by listing anyone else."""
    run = file.run("target", split=str(add_months(cut, -task.months)), until=str(cut), **options)
    people, theirs = run.table("people"), task.rows(cut)["adopted"].to_numpy()
    chances, ours = people["score"].to_numpy(), task.adopted(people["person_id"].cast(int), cut).to_numpy()
    wanted, peer = len(theirs) / 10, task.lightgbm(cut)
    rivals = {"lightgbm": peer, **task.sorts(cut)}
    delivered, promise = top_sum(chances, ours, wanted), run.table("promises").row(0, named=True)
    has_range = promise["lower"] is not None
    return {
        "ours": 10 * delivered / theirs.sum(),
        **{name: 10 * top_sum(scores, theirs, wanted) / theirs.sum() for name, scores in rivals.items()},
        "top_promised": top_sum(chances, chances, wanted),
        "top_delivered": delivered,
        "all_promised": chances.sum(),
        "all_delivered": ours.sum(),
        "has_range": float(has_range),
        "range_held": float(has_range and promise["lower"] <= ours[: promise["listed"]].sum() <= promise["upper"]),
    }


def report(name: str, rows: pl.DataFrame) -> None:
    means = rows.mean().row(0, named=True)
    sort = max(("trips", "trips_in_a_year", "recency"), key=means.get)
    error = np.std((rows["ours"] - rows["lightgbm"]).to_numpy(), ddof=1) / rows.height**0.5 / means["lightgbm"]
    print(
        f"{name}, {rows.height} cut-offs: lift {means['ours']:.3f}; LightGBM {means['lightgbm']:.3f} "
        f"({means['ours'] / means['lightgbm']:.3f} ± {error:.3f}); sort by {sort} {means[sort]:.3f}; "
        f"{rows['range_held'].sum():.0f} of {rows['has_range'].sum():.0f} ranges held"
    )
    for part in ("top", "all"):
        promised, delivered = (rows[f"{part}_{each}"].to_numpy() for each in ("promised", "delivered"))
        print(
            f"    {part}: promised {promised.sum():.0f}, delivered {delivered.sum():.0f} "
            f"({promised.sum() / delivered.sum():.2f}); by cut-off {np.round(promised / delivered, 2)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=list(CASES))
    parser.add_argument("--early", action="store_true", help="use the cut-offs that the features were chosen on")
    given, files = parser.parse_args(), {}
    with TemporaryDirectory() as folder:
        for name in given.case or CASES:
            data, options, months, early, later = CASES[name]
            if data not in files:
                files[data] = workbench.open(Path(folder) / f"{data}.duckdb")
                for kind, stem in FILES[data].items():
                    files[data].import_files(kind, source(stem))
            task, (first, count) = peer_task(data, options, months), early if given.early else later
            cuts = [add_months(first, months * step) for step in range(count)]
            report(name, pl.DataFrame([score(files[data], task, options, cut) for cut in cuts]))


if __name__ == "__main__":
    main()
