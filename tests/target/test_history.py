"""The history rung, its rival, and the population at each cut-off."""

from collections import defaultdict
from datetime import date, timedelta
from math import log

import numpy as np
import polars as pl
import pytest

import workbench

CUT = date(2024, 7, 1)


def regulars(seed, size=400):
    """Two years of people who buy tea and milk at their own rates, and who join all along."""
    random, rows = np.random.default_rng(seed), []
    for person in range(size):
        joins = int(random.integers(-300, 700))
        days = [max(joins, 0), *random.integers(max(joins, 0), 731, random.poisson(4 * np.exp(random.normal())))]
        for day in days:
            item = str(random.choice(["tea", "milk", "jam"], p=[0.6, 0.3, 0.1] if person % 2 else [0.3, 0.6, 0.1]))
            rows.append((f"p{person}", item, f"{item}s", date(2023, 1, 1) + timedelta(int(day))))
    rows.append(("p0", "tea", "teas", date(2024, 12, 31)))
    return pl.DataFrame(rows, ["person_id", "item_id", "category", "occurred_at"], orient="row")


@pytest.fixture
def file(shell):
    shell.load("transactions", "log", regulars(0).write_csv())
    return workbench.open(shell.path, threads=1)


def test_history_and_affinity_match_a_count_by_hand(file):
    trips, jam_trips, firsts = defaultdict(set), defaultdict(set), defaultdict(dict)
    for person, item, _, day in regulars(0).filter(pl.col("occurred_at") < CUT).sort("occurred_at").rows():
        trips[person].add((CUT - day).days)
        jam_trips[person] |= {(CUT - day).days} if item == "jam" else set()
        firsts[person].setdefault(item, day)
    went_on = {
        item: ["jam" in own for own in firsts.values() if item in own and own.get("jam", CUT) >= own[item]]
        for item in ("tea", "milk")
    }
    usual = np.mean(went_on["tea"] + went_on["milk"])
    lifts = {item: (sum(each) / usual + 20) / (len(each) + 20) for item, each in went_on.items()}
    rows = file.query(f"FROM target_features('2024-06-01', '{CUT}', items := ['jam'])")
    assert set(rows["person_id"]) == trips.keys()
    for row in rows.iter_rows(named=True):
        person = row["person_id"]
        for name, days in {"trips": trips[person], "adoption_trips": jam_trips[person]}.items():
            windows = [sum(day <= window for day in days) for window in (30, 91, 365, 9999)]
            assert [row[name + end] for end in ("_30", "_91", "_365", "")] == windows
        expected = max(trips[person]), min(trips[person]), min(jam_trips[person], default=None)
        assert (row["days_since_first"], row["days_since_trip"], row["days_since_adoption"]) == expected
        assert row["trips_in_season"] == sum(335 < day <= 365 for day in trips[person])
        own = [lifts[item] for item in firsts[person] if item != "jam"]
        assert row["affinity"] == pytest.approx(log((sum(own) + 3) / (len(own) + 3)))


def test_history_beats_one_period_and_is_judged_against_the_best_sort(file):
    run = file.run("target", split="2024-11-01")
    models = {row["baseline"]: row for row in run.table("models").iter_rows(named=True)}
    assert models["history"]["log_loss"] < 0.95 * models["past_spending"]["log_loss"]
    [headline] = run.findings.filter("is_headline").iter_rows(named=True)
    assert headline["estimate"] == pytest.approx(models["list"]["lift"] - models["sort"]["lift"])
    assert headline["baseline"] in run.verdict and len(run.verdict.split()) <= 50
    assert "5 earlier cut-offs" in run.notes[-1]
    assert "earlier cut-off" not in file.run("target", split="2024-11-01", cut_offs=1).notes[-1]


def test_a_population_view_is_read_at_each_cut_off_and_late_joiners_are_left_out_alike(file):
    log, options = regulars(0), {"split": "2024-04-01", "until": "2024-07-01", "cut_offs": 2}
    file.import_frame("people", log.select("person_id").unique())
    file.query("CREATE VIEW customers AS SELECT person_id FROM transactions", write=True)
    by_view, by_default = file.run("target", population="customers", **options), file.run("target", **options)
    at_split, newest = (set(log.filter(pl.col("occurred_at") < day)["person_id"]) for day in (date(2024, 4, 1), CUT))
    assert by_view.table("campaigns")["people"][0] == len(at_split) < len(newest) < 400
    assert set(by_view.table("people")["person_id"]) == newest
    assert by_default.table("people").equals(by_view.table("people"))
    assert f"{400 - len(at_split)} people known only from an import of people" in by_default.notes[0]
    assert file.run("target", population="people", **options).table("people").height == 400


def test_the_default_list_knows_the_last_days_of_the_data(file):
    late = {"person_id": ["p1", "new"], "item_id": ["jam", "tea"], "occurred_at": date(2025, 1, 2)}
    file.import_frame("transactions", pl.DataFrame(late))
    listed = set(file.run("target", item="jam", first_time=True).table("people")["person_id"])
    assert "new" in listed and "p1" not in listed


def test_each_category_gets_its_own_list_and_each_person_their_likeliest(file, shell):
    run = file.run("target", categories="*", cut_offs=1)
    people = run.table("people")
    alone = file.run("target", category="milks", cut_offs=1).table("people")
    assert people.filter(category="milks")["person_id", "score"].equals(alone["person_id", "score"])
    best = {person: max(rows["score", "category"].rows()) for (person,), rows in people.group_by("person_id")}
    assert {row[0]: row[1:] for row in run.table("best_next")["person_id", "score", "category"].rows()} == best
    assert {category for _, category in best.values()} >= {"teas", "milks"}
    assert "teas" in shell.fails("target", "--categories", "teaz,milks")
    assert "Drop --item" in shell.fails("target", "--categories", "teas", "--each", code=2)


@pytest.mark.parametrize("is_directed", [False, True])
def test_ties_that_form_later_change_nothing_at_the_split(shell, village, is_directed):
    village.edges = village.edges.with_columns(formed_at=date(2023, 1, 1))
    village.load(shell, *["--directed"] * is_directed)
    file, features = (
        workbench.open(shell.path, threads=1),
        f"FROM target_features('2024-01-01', '{CUT}') ORDER BY person_id",
    )
    before, run = file.query(features), file.run("target")
    # Old ties grow heavier, and new ones join period 2's buyers to everyone, and to strangers.
    buyers = village.log.filter(pl.col("occurred_at") >= CUT)["person_id"]
    others = [*village.people["person_id"][: len(buyers) - 2], "stranger", "another"]
    new = pl.DataFrame({"source": buyers, "target": others, "weight": 2})
    later = pl.concat([village.edges.head(300).drop("formed_at"), new], how="vertical_relaxed")
    both = pl.concat([village.edges, later.with_columns(formed_at=CUT)], how="vertical_relaxed")
    shell.load("edges", "ties", both.write_csv(), "--replace", *["--directed"] * is_directed)
    assert file.query(features).equals(before)
    again = file.run("target")
    assert again.table("models").equals(run.table("models")) and "Ties without a date" not in again.notes[-1]
    assert "stranger" in again.table("people")["person_id"]


def test_rates_by_trait_match_a_group_by_and_the_whole_list_is_tested(shell, village):
    village.load(shell)
    file = workbench.open(shell.path, threads=1)
    run = file.run("target", traits="kind,age")
    expected = file.query(
        f"""SELECT kind, adopting_contacts > 0, count(*),
            count_if(person_id IN (SELECT person_id FROM transactions WHERE occurred_at >= '{CUT}'))::BIGINT
        FROM people JOIN adopting_contacts('2024-01-01', '{CUT}') USING (person_id) GROUP BY ALL ORDER BY ALL"""
    )
    rates = run.table("trait_rates")
    assert rates.filter(trait="kind")["level", "has_adopting_contact", "people", "adopters"].rows() == expected.rows()
    assert dict(rates.group_by("trait").agg(pl.sum("people")).rows()) == dict.fromkeys(
        ("kind", "age", "past adoption"), 500
    )
    losses = dict(run.table("models").filter(baseline="traits")["model", "log_loss"].rows())
    [row] = run.table("whole_list").filter(baseline="traits", model="social", against="baseline").iter_rows(named=True)
    assert row["lower"] < row["gain"] == pytest.approx(1 - losses["social"] / losses["baseline"], abs=1e-8)


def test_a_gain_below_the_top_is_found_by_the_whole_list(shell):
    """A trait fills the top with sure buyers. Among the rest, an adopting contact lifts the rate from 10% to 50%."""
    random, number = np.random.default_rng(0), np.arange(800)
    is_keen, is_exposed = number % 5 == 0, number % 2 == 0
    ids = np.array([f"p{each}" for each in number])
    buyers = ids[random.random(800) < np.where(is_keen, 0.95, np.where(is_exposed, 0.5, 0.1))]
    shell.load("people", "people", pl.DataFrame({"person_id": ids, "keen": is_keen}).write_csv())
    shell.load(
        "edges", "ties", pl.DataFrame({"source": ids, "target": np.where(is_exposed, "fan", "idle")}).write_csv()
    )
    rows = "".join(f"{person},x,2024-12-31\n" for person in buyers)
    shell.load("transactions", "log", f"person_id,item_id,occurred_at\nfan,x,2024-01-01\n{rows}")
    run = workbench.open(shell.path, threads=1).run("target", traits="keen", first_time=True, item="x")
    assert run.findings["finding", "conclusion"].rows()[:2] == [
        ("whole_list_gain", "helps"),
        ("network_gain", "not_shown"),
    ]
    assert run.verdict.startswith("Network data helps predict who buys x, though not clearly in the top 10%")
    assert "prediction, and no proof of influence" in run.verdict
