import numpy as np
import pytest
from pytest import approx

from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis

PAIR = "source,target\nann,bo\nbo,ann\ncy,ann\n"


def test_a_bad_value_is_refused_with_the_person_named(shell):
    shell.load("edges", "trust", PAIR, "--directed")
    shell.load("people", "people", "person_id,over,under,gap,word\nann,1,1,1,1\nbo,1.5,-0.1,,high\ncy,0,0,0,0\n")
    for column, value in {"over": "1.5", "under": "-0.1", "gap": "no value", "word": "high"}.items():
        for *others, flag in (["--intrinsic"], ["--intrinsic", 0.1, "--self-reliance"]):
            message = shell.fails("viral", *others, flag, column)
            assert "'bo'" in message and flag in message and value in message
    assert shell.query("FROM runs") == []


def test_refusals_name_the_fix(shell):
    shell.load("edges", "trust", PAIR, "--directed")
    for options, code, expected in (
        ("", 2, "workbench target"),
        ("--intrinsic 2", 2, "from 0 to 1"),
        ("--intrinsic nan", 2, "from 0 to 1"),
        ("--intrinsic missing", 1, "no column of people 'missing'"),
        ("--intrinsic 0.1 --category a", 2, "Give one"),
        ("--category a", 1, "purchases with categories"),
        ("--intrinsic 0.1 --marketed-revenue 2", 2, "at most --revenue"),
        ("--intrinsic 0.1 --continuous --cost 0", 2, "above 0"),
        ("--intrinsic 0.1 --weighted", 1, "no weights"),
        ("--intrinsic 0.1 --self-reliance 0", 1, "Raise --self-reliance"),
        ("--intrinsic 0.1 --self-reliance 1e-7", 1, "Raise --self-reliance"),
    ):
        assert expected in shell.fails("viral", *options.split(), code=code), options


def test_self_reliance_near_zero_converges(shell, town, viral):
    world = town.random(8, 12)
    world.self_reliance = np.array([0, 0, *[0.002] * 10])
    world.load(shell)
    assert viral("--weighted")[1]["total_value"] == approx([world.lift(one, 0.1) for one in np.eye(12)], abs=1e-8)


def test_other_networks_members_are_not_in_the_market_but_loners_are(shell):
    shell.load("edges", "trust", PAIR, "--directed")
    shell.load("edges", "elsewhere", "source,target\nann,zed\n")
    shell.load("people", "people", "person_id,age\nloner,30\n")
    shell("viral", "--network", "trust", "--intrinsic", 0.1)
    assert {row["person_id"] for row in shell.query("FROM latest.viral_people")} == {"ann", "bo", "cy", "loner"}


@pytest.mark.parametrize("is_planted", [True, False])
def test_a_category_is_estimated_from_other_purchases_alone(shell, is_planted):
    random = np.random.default_rng(9)
    likes_tea = random.random(1000) < 0.3
    truth = np.where(likes_tea, 0.7, 0.1) if is_planted else np.full(1000, 0.3)
    bought = {"tea": likes_tea, "cups": random.random(1000) < truth, "socks": random.random(1000) < 0.5}
    rows = (f"p{i:04},{name},2024-01-01\n" for name, flags in bought.items() for i in np.flatnonzero(flags))
    shell.load("transactions", "sales", "person_id,item_id,occurred_at\n" + "".join(rows))
    shell.load("items", "items", "item_id,category\ntea,tea\ncups,cups\nsocks,socks\n")
    shell.load("edges", "ring", "source,target\n" + "".join(f"p{i:04},p{(i + 1) % 1000:04}\n" for i in range(1000)))
    verdict = " ".join(shell("viral", "--category", "cups").err.split())
    found = np.array([row["intrinsic"] for row in shell.query("FROM latest.viral_people ORDER BY person_id")])
    assert np.abs(found - truth).mean() < 0.04
    assert ("tell little" in verdict) != is_planted


def test_the_newest_target_run_gives_the_chances(sample):
    target = find_analysis("target")
    run_analysis(sample.database, target, target.example)
    assert "target run 1" in sample("viral", "--network", "town").err
    rows = sample.query(
        """SELECT intrinsic, own_score AS score,
            person_id IN (SELECT person_id FROM adoptions WHERE item_id = 'meal_kit') AS has_it
        FROM latest.viral_people LEFT JOIN latest.target_people USING (person_id)"""
    )
    assert [row["intrinsic"] for row in rows] == [1 if row["has_it"] else row["score"] or 0 for row in rows]
    assert any(row["score"] for row in rows) and any(row["has_it"] for row in rows)


def test_the_chances_know_nothing_of_contacts_so_influence_counts_once(sample):
    target = find_analysis("target")
    run_analysis(sample.database, target, target.example)
    sample("viral", "--network", "town")
    [ties] = sample.query(
        """SELECT corr(intrinsic, adopting_contacts) AS own, corr(score, adopting_contacts) AS listed
        FROM adopting_contacts('2024-07-01', '2025-01-01', items := ['meal_kit'], network := 'town')
        JOIN latest.viral_people USING (person_id) JOIN latest.target_people USING (person_id)"""
    )
    assert abs(ties["own"]) < 0.2 and ties["listed"] > 0.6
    with sample.database.write() as session:
        session.execute("UPDATE results.target_people SET own_score = NULL")
    assert "runs rerun 1" in sample.fails("viral", "--network", "town")


def test_adopters_raise_their_friends_chances_and_are_no_longer_in_the_market(sample):
    target = find_analysis("target")
    run_analysis(sample.database, target, target.example)
    sample("viral", "--network", "town", "--cost", 0.001)
    people = sample.query("FROM latest.viral_people")
    place = {row["person_id"]: number for number, row in enumerate(people)}
    intrinsic, trust = np.array([row["intrinsic"] for row in people]), np.zeros((len(people),) * 2)
    for row in sample.query("FROM edges WHERE network = 'town'"):
        trust[place[row["source_id"]], place[row["target_id"]]] = trust[
            place[row["target_id"]], place[row["source_id"]]
        ] = 1
    is_open, chances = intrinsic < 1, intrinsic
    for _ in range(40):
        mixed = (intrinsic + trust @ chances / np.maximum(trust.sum(axis=1), 1)) / 2
        chances = np.where(is_open & trust.any(axis=1), mixed, intrinsic)
    plans = {row["plan"]: row for row in sample.query("FROM latest.viral_plans")}
    assert plans["none"]["profit"] == pytest.approx(chances[is_open].sum())
    assert plans["mass"]["people"] == is_open.sum() < len(people)
    assert not any(row["is_marketed"] for row in people if row["intrinsic"] == 1)
    sample("viral", "--network", "town", "--cost", 0.001, "--continuous")
    assert sample.query("FROM latest.viral_plans WHERE plan = 'mass'")[0]["people"] == is_open.sum()


def test_a_target_run_per_item_is_refused(sample):
    target = find_analysis("target")
    run_analysis(sample.database, target, {**target.example, "each": True})
    assert "scores each item or category apart" in sample.fails("viral", "--network", "town", code=2)


def test_people_known_only_from_calls_are_not_in_the_market(shell):
    """A reduced log of calls drops them, and must give the same plan as the raw one."""
    shell.load("calls", "calls", "caller,callee,time\na,b,2024-01-01\nb,a,2024-01-02\na,taxi,2024-01-03\n")
    shell("import", "edges", "--query", "mutual_calls")
    shell.load("transactions", "sales", "person,item,time\nloner,tea,2024-01-01\n")
    shell("viral", "--intrinsic", 0.1)
    assert [row["person_id"] for row in shell.query("FROM latest.viral_people ORDER BY 1")] == ["a", "b", "loner"]


def test_distrust_carries_no_influence(shell):
    shell.load("edges", "trust", "source,target,weight\nann,bo,1\ncy,bo,-1\ndi,bo,0\n", "--directed")
    assert "carry nothing" in shell("viral", "--intrinsic", 0.1).err
    # Bo's own purchase, and half of Ann's.
    assert shell.query("SELECT network_effect FROM latest.viral_people WHERE person_id = 'bo'") == [
        {"network_effect": approx(1.5)}
    ]
