import math

import networkx as nx
import numpy as np
import pytest

from tests.seeding import reference


def load(shell, edges, *options):
    shell.load("edges", "net", "\n".join(["source,target", *(f"{a},{b}" for a, b in edges)]), *options)


def steps(shell):
    return {row["person_id"]: row["step"] for row in shell.query("from latest.spread_people where step is not null")}


@pytest.mark.parametrize("is_directed", [False, True])
def test_a_file_with_loops_and_repeats_spreads_as_the_set_version_does(shell, is_directed):
    random = np.random.default_rng(2)
    edges = [*random.integers(0, 40, (170, 2)).tolist(), *([person, person] for person in range(42))]
    thresholds = random.choice(["-0.5", "0.2", "0.25", "0.5", "1", "1.5"], 42)
    load(shell, edges + edges[:30], *["--directed"] * is_directed)
    rows = [f"{person},app,{threshold}" for person, threshold in enumerate(thresholds)]
    shell.load("thresholds", "study", "\n".join(["person_id,product,threshold", *rows]))
    shell("spread", "--seeds", "0,1,2", "--seeds", "41", "--thresholds", "study", "--reliability", 1)
    expected = reference.cascade(reference.contact_sets(42, edges, is_directed), thresholds, [0, 1, 2, 41])
    assert steps(shell) == {str(person): step for person, step in expected.items()}
    curve = [sum(step <= last for step in expected.values()) for last in range(max(expected.values()) + 1)]
    assert [row["adopters"] for row in shell.query("from latest.spread_curve")] == curve
    assert len(curve) > 2


def test_influence_runs_from_target_to_source(shell):
    load(shell, [("fan", "star"), ("other", "star"), ("last", "fan")], "--directed")
    shell("spread", "--seeds", "star", "--threshold", 1)
    assert steps(shell) == {"star": 0, "fan": 1, "other": 1, "last": 2}
    assert shell.query("select depth, breadth from latest.spread_summary") == [{"depth": 2, "breadth": 2}]
    shell("spread", "--seeds", "last", "--threshold", 0)
    assert steps(shell) == {"last": 0}


def test_the_verdict_says_whether_the_seeds_beat_random_ones(shell):
    load(shell, [(fan, "star") for fan in range(99)], "--directed")
    said = shell("spread", "--seeds", "star", "--threshold", 1).err
    assert "reach 100 of the 100 in" in said and "Go ahead" in said and "worse in 0%" in said
    said = shell("spread", "--seeds", "7", "--threshold", 1).err
    assert "not clearly better than as many random people" in said and "better than random ones in 0%" in said


def test_seven_of_25_meets_28_percent(shell):
    load(shell, [("hub", leaf) for leaf in range(25)])
    shell("spread", "--seeds", "0,1,2,3,4,5,6", "--threshold", 0.28)
    assert steps(shell)["hub"] == 1
    shell("spread", "--seeds", "0,1,2,3,4,5", "--threshold", 0.28)
    assert "hub" not in steps(shell)


def test_a_count_threshold(shell):
    load(shell, ["ac", "bc", "cd", "bd", "de"])
    shell("spread", "--seeds", "a,b", "--threshold-count", 2)
    assert steps(shell) == {"a": 0, "b": 0, "c": 1, "d": 2}


def test_people_without_a_threshold_are_not_taken_for_non_adopters(shell):
    load(shell, nx.path_graph(10).edges)
    shell.load("thresholds", "study", "person_id,product,threshold\n3,app,0.1\n4,app,0.2\n")
    assert "covers 20%" in shell("spread", "--seeds", "0", "--thresholds", "study").err
    assert len(steps(shell)) == 10


def test_logit_follows_its_formula_and_tends_to_the_threshold_result(sample):
    seeds = ("--seeds", ",".join(f"p{number:04}" for number in range(1300, 1330)))
    study = ("--network", "town", "--thresholds", "green_products", "--product", "bike_share", "--reliability", 1)
    sample("spread", *seeds, *study)
    exact = len(steps(sample))
    gaps = []
    for clarity in (0.5, 3, 10_000):
        sample("spread", *seeds, *study, "--model", "logit", "--clarity", clarity, "--runs", 40)
        gaps.append(abs(sample.query("select max(mean) as mean from latest.spread_curve")[0]["mean"] - exact))
    assert gaps[0] > gaps[1] > gaps[2] < 0.01 * exact

    load(sample, [("seed", "other")])
    sample.load("thresholds", "pair", "person_id,product,threshold,resistance\nseed,x,1,1\nother,x,1.5,3\n")
    sample(
        "spread",
        "--network",
        "net",
        "--seeds",
        "seed",
        "--thresholds",
        "pair",
        "--reliability",
        1,
        "--model",
        "logit",
        "--runs",
        2000,
    )
    [*_, final] = sample.query("from latest.spread_curve")
    assert final["mean"] - 1 == pytest.approx(1 / (1 + math.exp(3 - 2)), abs=0.03)


def test_bass_on_a_complete_graph_follows_the_bass_curve(shell):
    load(shell, nx.complete_graph(300).edges)
    p, q = 0.003, 0.04
    shell("spread", "--seeds", "0", "--model", "bass", "--p", p, "--q", q, "--steps", 150, "--runs", 60)
    shares = np.array([row["mean"] / 300 for row in shell.query("from latest.spread_curve")])
    decay = np.exp(-(p + q) * np.arange(151))
    assert shares == pytest.approx((1 - decay) / (1 + q / p * decay), abs=0.03)


def test_the_independent_cascade_gives_one_chance_per_contact(shell):
    load(shell, nx.path_graph(4).edges)
    shell("spread", "--seeds", "0", "--model", "cascade", "--probability", 0.5, "--runs", 3000)
    means = [row["mean"] for row in shell.query("from latest.spread_curve")]
    assert means == pytest.approx([1, 1.5, 1.75, 1.875], abs=0.06)


def chances(shell):
    return {row["person_id"]: row["chance"] for row in shell.query("from latest.spread_people")}


def test_each_tie_can_have_its_own_chance(shell):
    shell.load("edges", "net", "source,target,weight\n1,2,0.9\n2,1,0.1\n10,2,0.5\n3,10,0.2\n4,2,0\n", "--directed")
    cascade = ("spread", "--seeds", 2, "--model", "cascade", "--probability", "weight")
    shell(*cascade, "--network", "net", "--runs", 1500)
    assert chances(shell) == pytest.approx({"2": 1, "1": 0.9, "10": 0.5, "3": 0.1, "4": 0}, abs=0.04)
    for name, rows, message in (("twice", "1,2,0.9\n2,1,0.1", "more than once"), ("large", "1,2,3", "weight 3")):
        shell.load("edges", name, f"source,target,weight\n{rows}\n")
        assert message in shell.fails(*cascade, "--network", name)


def test_ties_of_no_weight_carry_nothing(shell):
    shell.load("edges", "net", "source,target,weight\na,b,-1\nb,c,0\na,d,2\nd,e,-10\n")
    assert "carry nothing" in shell("spread", "--seeds", "a", "--threshold", 1).err
    assert chances(shell) == {"a": 1, "d": 1, "b": 0, "c": 0, "e": 0}
    shell("network")
    assert shell.query("select ties from latest.network_summary") == [{"ties": 1}]


def test_seeds_may_refuse_and_some_hear_anyway(shell):
    load(shell, ["ab", "cd"])
    shell.load("thresholds", "study", "person_id,product,threshold\na,x,1\nb,x,1\nc,x,0\nd,x,0.5\n")
    options = ("--thresholds", "study", "--reliability", 1, "--accept", 0.3, "--aware", 0.6, "--runs", 1500)
    assert "30% of those approached agree, 60% hear of it on their own" in shell("spread", "--seeds", "a", *options).err
    assert chances(shell) == pytest.approx({"a": 0.3, "b": 0.3, "c": 0.6, "d": 0.6}, abs=0.04)


def test_seeds_come_from_a_view_or_a_plan(shell):
    load(shell, [*nx.path_graph(9).edges, ("picks", "8")])
    shell("seed", "--threshold", 2, "--count", 2, "--policy", "top_degree", "--label", "spring", "--draws", 2)
    planned = {row["person_id"] for row in shell.query("from latest.seed_plan where role = 'seed'")}
    for view in ("mine", "picks"):
        shell("query", "--write", f"CREATE VIEW {view} AS SELECT unnest([3, 5]) AS person_id")
    for seeds, expected in {
        "run:spring": planned,
        "latest.seed_plan": planned,
        "mine": {"3", "5"},
        "view:picks": {"3", "5"},
        "person:picks": {"picks"},
        "1": {"1"},
    }.items():
        shell("spread", "--seeds", seeds, "--threshold", 2)
        assert set(steps(shell)) == expected
    assert shell.query("select parents from runs where run_id = 2") == [{"parents": [1]}]
    assert "both a person and a view" in shell.fails("spread", "--seeds", "picks", "--threshold", 2, code=2)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("--seeds a,z --threshold 0.3", 1, "'z' is not in the network 'net'"),
        ("--seeds a --threshold 0.3 --network other", 1, "no network 'other'"),
        ("--seeds a --thresholds study --product tv", 1, "no product 'tv'"),
        ("--seeds a --thresholds strangers", 1, "No respondent of 'strangers' is in the network"),
        ("--seeds a", 2, "Give one of --threshold"),
        ("--seeds a --threshold 0.3 --threshold-count 2", 2, "Give one of --threshold"),
        ("--seeds a --threshold nan", 2, "takes a number"),
        ("--seeds a --threshold 0.5 --probability 0.3", 2, "does not use --probability"),
        ("--seeds a --threshold 0.5 --clarity 1", 2, "does not use --clarity"),
        ("--seeds run:9 --threshold 0.5", 1, "No run has the id or label '9'"),
        ("--threshold 0.3", 2, "needs --seeds"),
    ],
)
def test_mistakes_get_one_line_and_store_nothing(shell, arguments, code, message):
    load(shell, ["ab"])
    shell.load("thresholds", "study", "person_id,product,threshold\na,app,0.1\n")
    shell.load("thresholds", "strangers", "person_id,product,threshold\nx,app,0.1\n")
    [line] = shell.fails("spread", *arguments.split(), code=code).splitlines()
    assert message in line
    assert shell.query("from runs") == []
