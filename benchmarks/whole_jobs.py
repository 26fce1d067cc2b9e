"""Five whole jobs, from raw files to a report. `benchmarks/jobs.py` times them, and `tests/jobs` checks their answers.

Each writes its inputs into `folder`, and yields the commands to run there, in order.
`size` is the share of the data to use.
"""

import math
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import SHARED

RAW = SHARED / "data"
DENGUE = RAW / "search" / "dengue"
EASIEST = "mobile|encrypted|0"


def retail_log(size: float) -> pl.DataFrame:
    """Online Retail, for a share of its customers."""
    return pl.read_parquet(RAW / "transactions" / "online_retail.parquet").filter(pl.col("person") % 100 < 100 * size)


def restated(log: pl.DataFrame) -> pl.DataFrame:
    """The log after the shop corrected August 2011: some customers' sales are voided, and others' are discounted."""
    in_august = pl.col("time").dt.truncate("1mo") == datetime(2011, 8, 1)
    discounted = pl.when(in_august, pl.col("person") % 10 == 0).then((0.9 * pl.col("amount")).round(2))
    return log.filter(~in_august | (pl.col("person") % 50 != 1)).with_columns(amount=discounted.otherwise("amount"))


def retail(folder: Path, size: float = 1) -> Iterator[str]:
    """A shop's monthly routine: a list with a control group, a watchlist, and later their track record."""
    log = retail_log(size)
    exports = {
        "history": (log, datetime(2009, 12, 1), datetime(2011, 8, 1)),
        "august": (log, datetime(2011, 7, 15), datetime(2011, 9, 1)),
        "september": (restated(log), datetime(2011, 8, 1), datetime(2011, 10, 1)),
        "autumn": (log, datetime(2011, 10, 1), datetime(2011, 12, 1)),
    }
    for name, (rows, start, end) in exports.items():
        rows = rows.filter(pl.col("time").is_between(start, end, closed="left"))
        rows.write_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%d %H:%M:%S")

    yield "import transactions history.csv"
    yield "import --like 1 august.csv --on-overlap skip"
    yield "target --split -1m --label list"
    yield "discover --label watch"
    yield (
        f"experiment design --name mail --run list --top {round(1000 * size)} --arms control=0.2,mail=0.8 "
        "--start 2011-09-01 --until 2011-10-01"
    )
    yield "query \"FROM assignments WHERE arm = 'mail'\" --output mailing.csv"
    yield "import --like 1 september.csv --on-overlap period --covers months"
    yield "experiment measure --name mail"
    yield "import --like 1 autumn.csv"
    yield "runs rerun --stale"
    yield "query track_record --output record.csv"
    yield "report --output report.html"


def villages(folder: Path, size: float = 1) -> Iterator[str]:
    """One budget for 43 villages, seeds who may refuse, and a trial of the plan against the best connected."""
    people, edges = (pl.read_csv(RAW / "villages" / f"{name}.csv") for name in ("people", "edges"))
    chosen = edges["network"].unique().sort().head(math.ceil(43 * size)).implode()
    people.filter(pl.col("village").is_in(chosen)).write_csv(folder / "people.csv")
    edges.filter(pl.col("network").is_in(chosen)).write_csv(folder / "edges.csv")

    yield "import people people.csv"
    yield "import edges edges.csv"
    yield (
        f"seed --model cascade --probability 0.05 --pool --budget {round(200 * size)} --least 2 --accept 0.6 "
        "--label plan"
    )
    yield (
        "experiment design --name policies --cluster network --arms hubs=0.5,planned=0.5 "
        "--seeds hubs=plan:top_degree,planned=plan --outcome took_up --start 2025-03-01"
    )
    yield 'query "FROM latest.experiment_seeds" --output visits.csv'
    yield "experiment measure --name policies --control hubs"
    yield "report --output report.html"


def korea(folder: Path, size: float = 1) -> Iterator[str]:
    """From the years in which women adopted family planning to a plan. It is small, so `size` is not used."""
    for file in (RAW / "korea").iterdir():
        shutil.copyfile(file, folder / file.name)

    yield "import people people.csv"
    yield "import edges edges.csv --directed"
    yield "import transactions adoptions.csv"
    yield "diffusion --item family_planning --period year --traits age,sons --label past"
    yield "seed --diffusion-run past --count 40 --label plan"
    yield 'query "FROM latest.seed_plan ORDER BY rank" --output plan.xlsx'
    yield "report past plan --output report.html"


def dengue(folder: Path, size: float = 1) -> Iterator[str]:
    """Twelve weeks of nowcasts for two states of Brazil, from each week's exports. Then the final counts arrive."""
    for file in DENGUE.iterdir():
        shutil.copyfile(file, folder / file.name)
    days = sorted(file.name.split("_")[1] for file in DENGUE.glob("SP_*_cases.csv"))

    for day in days[: math.ceil(len(days) * size)]:
        for state in ("SP", "MG"):
            yield f"import outcomes {state}_{day}_cases.csv --name dengue --set item_id={state} --as-of {day}"
            yield f"import searches {state}_{day}_trends.csv --set item_id={state} --as-of {day}"
        yield "forecast series --delay 0 --horizon 1 --label nowcast" if day == days[0] else "runs rerun --stale"
    yield "report --output report.html"
    for state in ("SP", "MG"):
        yield f"import outcomes {state}_final.csv --name dengue --set item_id={state}"
    yield "query forecast_track_record --output record.csv"


def survey(folder: Path, size: float = 1) -> Iterator[str]:
    """From a questionnaire to names. Then the first of them asks to be forgotten, and a colleague gets a copy.

    The friendships are a real school's. The pupils' addresses and answers are made up.
    """
    school = "school_48" if size > 0.5 else "school_37"
    ties = pl.read_csv(RAW / "networks" / "schools" / f"{school}.csv")
    ties = ties.select(pl.format("pupil{}x", pl.col(end)).alias(end) for end in ("source", "target"))
    ties.write_csv(folder / "friends.csv")
    pupils = pl.concat([ties["source"], ties["target"]]).unique().sort().alias("person")
    pupils.to_frame().with_columns(email="post." + pl.col("person") + "@example.org").write_csv(folder / "pupils.csv")

    attributes = "platform=web,mobile privacy=basic,encrypted price=0,2,4"
    yield f"survey {attributes} --respondents {len(pupils)} --output blank.csv"
    answered(pl.read_csv(folder / "blank.csv"), tastes(pupils)).write_csv(folder / "app.csv")
    yield "import people pupils.csv"
    yield "import edges friends.csv"
    yield "import choices app.csv"
    yield "conjoint --study app --label fit"
    fewer_policies = " --policy optimised,top_degree" * (size < 1)
    yield f"seed --assign id --product '{EASIEST}' --count {len(pupils) // 25} --label plan{fewer_policies}"
    yield "query \"FROM latest.seed_plan WHERE role = 'seed' ORDER BY rank\" --output names.csv"
    yield f"forget {pl.read_csv(folder / 'names.csv')['person_id'][0]} --yes"
    yield "runs rerun --stale"
    yield "share colleague.duckdb --pseudonymise"
    yield "report --db colleague.duckdb --output report.html"


def tastes(pupils: pl.Series) -> pl.DataFrame:
    """Each pupil's true partworths. `nothing` is the utility of choosing none, and `friends` that of all using it."""
    random = np.random.default_rng(0)
    spreads = {
        "mobile": (0.8, 0.7),
        "encrypted": (1, 0.7),
        "per_euro": (-0.4, 0.15),
        "friends": (4, 1),
        "nothing": (3.3, 1),
    }
    columns = {name: random.normal(mean, spread, len(pupils)) for name, (mean, spread) in spreads.items()}
    return pupils.to_frame("person").with_columns(**columns).with_row_index("respondent", 1)


def answered(questionnaire: pl.DataFrame, tastes: pl.DataFrame) -> pl.DataFrame:
    """The questionnaire as pupils with these tastes would fill it in, by the multinomial logit."""
    product = (
        (pl.col("platform") == "mobile") * pl.col("mobile")
        + (pl.col("privacy") == "encrypted") * pl.col("encrypted")
        + pl.col("price") * pl.col("per_euro")
        + pl.col("signal") * pl.col("friends")
    )
    noise = pl.Series(np.random.default_rng(1).gumbel(size=questionnaire.height))
    rows = questionnaire.join(tastes.cast({"respondent": pl.Int64}), "respondent", maintain_order="left")
    rows = rows.with_columns(utility=product.fill_null(pl.col("nothing")) + noise, respondent="person")
    is_best = pl.col("utility") == pl.col("utility").max().over("respondent", "task")
    return rows.with_columns(chosen=is_best.cast(pl.Int8)).select(questionnaire.columns)


JOBS = (retail, villages, korea, dengue, survey)
