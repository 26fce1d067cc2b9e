from datetime import datetime, timedelta

import polars as pl
import pytest

from tests.discover.conftest import DATES, random_log
from workbench.sample import purchases
from workbench.sample.world import World


def test_planted_discoverers_are_found_and_the_model_beats_pace(sample):
    verdict = sample("discover").err
    assert "Discoverers predict hits" in verdict
    assert "beats pace" in verdict
    assert (
        "Trained from 2022-07-01, and tested on items born from 2024-01-01 with purchases until 2025-01-01" in verdict
    )
    found = {row["person_id"] for row in sample.query("from latest.discover_people where is_discoverer")}
    assert len(found & {*World().person_ids[purchases.discoverers(World())]}) >= 16
    signals = sample.query("from latest.discover_signals")
    assert len(signals) == 10
    assert [row["signal"] for row in signals if row["predicts"]] == ["discoverers", "pace", "model"]
    [top] = sample.query("from latest.discover_bootstrap where rank = 1")
    assert top["surprisal"] > top["upper"] > top["by_chance"]


def test_a_group_that_only_favours_an_easy_category_is_not_said_to_predict(discover, shell):
    """Three regulars buy the one boutique item of each month, which succeeds for want of a rival."""
    rows = [
        (
            person,
            f"boutique{month}-{shop}",
            datetime(2020, 1, 5) + timedelta(30.4 * month + place),
            1,
            f"boutique{shop}",
        )
        for month in range(16)
        for shop in range(4)
        for place, person in enumerate(["x", "y", "z", *map(str, range(month, month + 12))])
    ]
    log = random_log(9, items=600, people=3000)
    table = discover(pl.concat([log, pl.DataFrame(rows, log.schema, orient="row")]), "--group-percent", 0.1)
    row = table("signals")[0]
    assert row["lower"] > 2
    assert not row["predicts"]
    assert "Most categories launch under 10 items" in str(shell.query("from runs")[0]["notes"])


def test_a_telling_trait_helps_the_model_only_when_named(discover, shell):
    log = random_log(10, items=900)
    table = discover(log)
    sizes = log.group_by("item_id").agg(pl.len().alias("floor 'space'"))
    shell.load("items", "items", sizes.write_csv())
    assert "as traits" in shell("discover", *DATES).err
    without = sum(row["hits"] for row in table("validation") if row["signal"] == "model")
    shell("discover", *DATES, "--traits", "floor 'space'")
    assert sum(row["hits"] for row in table("validation") if row["signal"] == "model") > without
    assert "its floor 'space' counts for it" in table("watchlist")[0]["reason"]


def test_without_discoverers_there_is_still_a_forecast(discover, shell):
    log = random_log(11).with_columns(person_id=pl.col("person_id") + pl.col("occurred_at").dt.strftime("-%Y%m"))
    signals = {row["signal"]: row for row in discover(log)("signals")}
    assert signals["discoverers"]["fold"] is None
    assert signals["pace"]["flagged"] == signals["model"]["flagged"] > 0
    assert "No discoverer was among" in str(shell.query("from runs")[0]["notes"])


def test_a_short_log_is_told_how_long_it_must_be(shell):
    log = random_log(12, items=400)
    for part, end in enumerate([datetime(2020, 8, 1), datetime(2020, 9, 1)]):
        shell.load("transactions", f"log{part}", log.filter(pl.col("occurred_at") < end).write_csv())
        log = log.filter(pl.col("occurred_at") >= end)
        if not part:
            assert "must cover at least 8 complete months" in shell.fails("discover")
    assert "Trained from 2020-02-01" in shell("discover").err


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--by", "colour"], 1, "no column of items 'colour'"),
        (["--by", "price"], 2, "at most 100"),
        (["--traits", "item_id"], 2, "differs for every item"),
        (["--network", "nowhere"], 1, "no network 'nowhere'"),
        (["--until", "2026-01-01"], 1, "runs past the data"),
        (["--validate-from", "-2m"], 2, "longer than the 2 months"),
        (["--train-from", "2024-01-01", "--validate-from", "2023-01-01"], 2, "must come before"),
        (["--min-customers", "5000"], 1, "Lower --min-customers"),
    ],
)
def test_bad_options_name_the_fix(sample, options, code, message):
    assert message in " ".join(sample.fails("discover", *options, code=code).split())


def test_the_users_column_names_and_values_stay_text(discover, shell):
    table = discover(random_log(13, items=300))
    names = ["traits", "customers", "born_at", "segment", "until", "level", "count", "^a.*$", "*", 'it\'s "x"']
    values = {name: ["", "x'); --"] * 150 for name in names}
    for kind, key in (("items", "item_id"), ("people", "person_id")):
        shell.load(kind, kind, pl.DataFrame({key: range(300), **values}).write_csv())
    before = table("people")
    shell("discover", *DATES, *(word for name in names[:-1] for word in ("--traits", name)))
    assert table("people") == before
    assert {row["trait"] for row in table("profiles")} >= set(names)
    for name in ("traits", names[-1]):
        shell("discover", *DATES, "--by", name)
        assert {row["item_group"] for row in table("signals")} == {"(blank)", "x'); --"}
