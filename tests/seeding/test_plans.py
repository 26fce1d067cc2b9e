"""A plan for real people: its rivals, its assumptions and its limits."""

from collections import Counter, defaultdict
from datetime import date

import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm, spearmanr

from tests.seeding import reference
from workbench.spreading.measurement_error import MeasurementError

EXACT = ("--assign", "id", "--reliability", 1)
FEW = ("--policy", "optimised,top_degree", "--draws", 20)


def load(shell, edges, *options, thresholds=None, name="net"):
    shell.load("edges", name, "\n".join(["source,target", *(f"{a},{b}" for a, b in edges)]), *options)
    if thresholds is not None:
        rows = [f"{person},app,{threshold}" for person, threshold in enumerate(thresholds)]
        shell.load("thresholds", "study", "\n".join(["person_id,product,threshold", *rows]))


def stars(*sizes):
    return [(f"hub{star}", f"{star}-{leaf}") for star, size in enumerate(sizes) for leaf in range(size)]


def plan(shell):
    return shell.query("from latest.seed_plan where role = 'seed'")


def lists(shell):
    seeds = defaultdict(list)
    for row in shell.query("from latest.seed_people"):
        seeds[row["policy"]].append(row["person_id"])
    return seeds


def findings(shell):
    return {row["finding"]: row for row in shell.query("from findings where run_id = (select max(run_id) from runs)")}


def replay(graph, thresholds, model, plans, runs=1500):
    """Runs by plans: the adopters, by dense matrices and with the same luck for each plan."""
    size, random = len(graph), np.random.default_rng(0)
    tied = nx.to_numpy_array(graph, range(size))
    degrees = np.maximum(tied.sum(axis=1), 1)
    bars = np.array(thresholds, float) - (model == "logit") * random.logistic(size=(runs, size)) / 8
    live, luck = tied * (random.random((runs, size, size)) < 0.15), random.random((10, runs, size))
    totals = []
    for seeds in plans:
        has = np.tile(np.isin(np.arange(size), seeds), (runs, 1))
        for step in range(10 if model == "bass" else size):
            share, before = has @ tied / degrees, has
            if model == "bass":
                has = has | (luck[step] < 0.002 + 0.2 * share)
            elif model == "cascade":
                has = has | np.einsum("rij,rj->ri", live, has).astype(bool)
            else:
                has = has | ((share > 0) & (share >= bars - 1e-9))
            if model != "bass" and (has == before).all():
                break
        totals.append(has.sum(axis=1))
    return np.array(totals).T


@pytest.mark.parametrize(
    "graph",
    [
        nx.barabasi_albert_graph(60, 2, seed=1),
        nx.connected_watts_strogatz_graph(60, 6, 0.2, seed=2),
        nx.disjoint_union_all([nx.powerlaw_cluster_graph(15, 2, 0.5, seed=seed) for seed in range(4)]),
    ],
    ids=["hubs", "small world", "villages"],
)
def test_the_claimed_lead_never_exceeds_that_over_the_best_connected(shell, graph):
    thresholds = [f"{value:.3f}" for value in np.random.default_rng(3).uniform(0.1, 1.1, 60)]
    load(shell, graph.edges, thresholds=thresholds)
    for model, options in {
        "threshold": EXACT,
        "logit": (*EXACT, "--clarity", 8),
        "bass": ("--p", 0.002, "--q", 0.2),
        "cascade": ("--probability", 0.15),
    }.items():
        shell("seed", "--model", model, *options, "--count", 4, "--draws", 100)
        best_connected = [int(person) for person in lists(shell)["top_degree"]]
        assert sorted(graph.degree[i] for i in best_connected) == sorted(dict(graph.degree).values())[-4:]
        runs = replay(graph, thresholds, model, [[int(row["person_id"]) for row in plan(shell)], best_connected])
        lead, means = runs[:, 0].mean() / runs[:, 1].mean(), runs.mean(axis=0)
        # The claim is a mean of 100 runs. Under the threshold model there is no error at all.
        error = lead * (runs / means @ [1, -1]).std() / 10
        claim = findings(shell)["lead"]
        assert claim["estimate"] <= lead + 3 * error + 1e-9, model
        assert claim["conclusion"] != "helps" or lead > 1


def test_a_tie_is_no_lead_and_seeds_are_worth_what_is_lost_without_them(shell):
    load(shell, [*stars(30, 20), ("hub0", "hub1")])
    said = shell("seed", "--threshold", 0.01, "--count", 2, "--draws", 5).err
    assert "52 adopters, by simulation, if all agree. Choosing the best connected does just as well." in said
    found = findings(shell)
    assert (found["lead"]["baseline"], found["lead"]["conclusion"]) == ("top_degree", "not_shown")
    assert (found["random_seeds"]["estimate"], found["unseeded_adopters"]["estimate"]) == (1, 0)
    assert [(row["marginal_gain"], row["loss"], row["is_replaceable"]) for row in plan(shell)] == [
        (52, 0, True),
        (0, 0, True),
    ]


def test_losses_stand_ins_and_matching_seeds_replay(shell):
    graph = nx.powerlaw_cluster_graph(70, 2, 0.5, seed=5)
    thresholds = [f"{value:.2f}" for value in np.random.default_rng(2).uniform(-0.1, 1.3, 70)]
    load(shell, graph.edges, thresholds=thresholds)
    shell("seed", *EXACT, "--count", 4, *FEW, "--aware", 1)
    contacts, keen = reference.contact_sets(70, graph.edges, False), [i for i in graph if float(thresholds[i]) <= 0]

    def won(seeds):
        return len(reference.cascade(contacts, thresholds, [*keen, *seeds]))

    seeds, [summary] = {int(row["person_id"]) for row in plan(shell)}, shell.query("from latest.seed_summary")
    assert (summary["adopters"], summary["unseeded"]) == (won(seeds), won([]))
    for row in plan(shell):
        rest = seeds - {int(row["person_id"])}
        assert row["loss"] == won(seeds) - won(rest)
        assert row["loss_with_stand_in"] == won(seeds) - won(rest | {int(row["stand_in"])})
    assert len({row["stand_in"] for row in plan(shell)} - set(map(str, seeds))) == 4
    random = np.random.default_rng(0)
    fewer, more = (
        np.mean([won(random.choice(70, summary["random_seeds"] + extra, replace=False)) for _ in range(40)])
        for extra in (-4, 3)
    )
    assert fewer < won(seeds) < more


def test_the_scattered_rules_pick_as_they_say(shell):
    # The two best connected know each other, and the third's contacts have no other.
    edges = [*((hub, f"shared{leaf}") for hub in "ab" for leaf in range(9)), "ab", ("a", "own"), *stars(9)]
    load(shell, edges)
    shell("seed", "--threshold", 1, "--count", 2, "--draws", 2)
    seeds = lists(shell)
    assert (seeds["top_degree"], seeds["degree_discount"]) == (["a", "b"], ["a", "hub0"])
    assert seeds["top_susceptibility"] == ["hub0", "a"] and "none" not in seeds
    load(shell, [(leaf, hub) for hub, leaf in stars(*[10] * 5)], "--directed", name="fans")
    shell("seed", "--network", "fans", "--threshold", 1, "--count", 5, "--policy", "nominated", "--draws", 2)
    assert sorted(lists(shell)["nominated"]) == [f"hub{star}" for star in range(5)]


@pytest.mark.parametrize("model", [("--threshold", 1), ("--model", "cascade", "--probability", 1)], ids=str)
def test_the_search_plans_for_refusals(shell, model):
    load(shell, [(leaf, hub) for hub, leaf in stars(40, 20)], "--directed")
    shell.load("people", "people", "person_id,keen\nhub0,0.1\nhub1,0.75\n")
    shell("query", "--write", "CREATE VIEW hubs AS FROM people WHERE keen IS NOT NULL")
    options = ("--count", 1, "--accept", "keen", "--policy", "optimised,top_degree", "--draws", 300)
    assert "missing, or not a chance" in shell.fails("seed", *model, *options)
    assert "agree with the chance in keen" in shell("seed", *model, *options, "--candidates", "hubs").err
    assert [row["person_id"] for row in plan(shell)] == ["hub1"]
    means = {row["model"]: row["adopters"] for row in shell.query("from latest.seed_models where policy = 'optimised'")}
    assert findings(shell)["adopters"]["estimate"] == pytest.approx(0.75 * 21, abs=1.5)
    assert means["half_refuse"] == pytest.approx(0.5 * 21, abs=1.5)


def test_the_search_follows_each_ties_chance(shell):
    rows = [f"{leaf},{hub},{0.1 if hub == 'hub0' else 0.9}" for hub, leaf in stars(40, 10)]
    rows += [f"0-{leaf},rare{leaf},1" for leaf in range(40)]
    shell.load("edges", "net", "\n".join(["source,target,weight", *rows]), "--directed")
    shell("seed", "--model", "cascade", "--probability", "weight", "--count", 1, "--policy", "optimised")
    assert [(row["person_id"], round(row["loss"])) for row in plan(shell)] == [("hub1", 10)]


def test_true_thresholds_keep_the_distribution_and_have_the_stated_correlation():
    random, everyone = np.random.default_rng(0), np.arange(20_000)
    imported = random.lognormal(size=len(everyone))
    error = MeasurementError(imported, np.full(len(everyone), np.nan), 0.7)
    true = imported[error.lookalikes(everyone, random.random(len(everyone)), random)]
    assert spearmanr(imported, true).statistic == pytest.approx(6 / np.pi * np.arcsin(0.35), abs=0.015)
    assert np.quantile(true, [0.1, 0.5, 0.9]) == pytest.approx(np.quantile(imported, [0.1, 0.5, 0.9]), rel=0.04)


def test_a_persons_own_error_overrides_the_reliability(shell):
    # Each fan adopts if their true threshold is at most 1.
    estimates = 1 + 0.5 * norm.ppf((np.arange(200) + 0.5) / 200)
    load(shell, [(fan, "star") for fan in range(200)], "--directed")
    rows = [f"{fan},app,{estimate},{0.3 * (fan != 90)}" for fan, estimate in enumerate(estimates)]
    shell.load("thresholds", "study", "\n".join(["person_id,product,threshold,error", *rows]))
    assert "own errors" in shell("spread", "--seeds", "star", "--thresholds", "study", "--runs", 400).err
    chances = {row["person_id"]: row["chance"] for row in shell.query("from latest.spread_people")}
    # The true variance is 0.25 − 0.09, so the posterior has 0.64 of an estimate's distance and of its error's variance.
    expected = norm.cdf(0.64 * (1 - estimates) / (0.8 * 0.3))
    assert chances["90"] == 1
    assert [chances[str(fan)] for fan in range(5, 200, 10)] == pytest.approx(expected[5::10], abs=0.08)


def test_imported_thresholds_are_doubted_and_seeds_priced_alike_by_default(shell):
    graph = nx.powerlaw_cluster_graph(150, 3, 0.5, seed=1)
    load(shell, graph.edges, thresholds=np.random.default_rng(1).uniform(0.1, 1.2, 150).round(3))
    assert "have a reliability of 0.7" in shell("seed", "--assign", "id", *FEW).err
    doubted = findings(shell)["adopters"]
    assert shell.query("select distinct cost from latest.seed_policies") == [{"cost": "unit"}]
    shell("seed", *EXACT, *FEW)
    assert doubted["lower"] < doubted["estimate"] < min(doubted["upper"], findings(shell)["adopters"]["estimate"])


@pytest.fixture
def villages(shell):
    """North has three large stars, south two small ones, and west a pair."""
    for name, sizes in {"north": (30, 25, 20), "south": (6, 5), "west": (1,)}.items():
        load(shell, [(name + hub, name + leaf) for hub, leaf in stars(*sizes)], name=name)
    return shell


@pytest.mark.parametrize("size", ["--count", "--budget"])
@pytest.mark.parametrize(
    ("limits", "expected", "adopters"),
    [((), (3, 1, 0), 85), (("--least", 1), (2, 1, 1), 66), (("--most", 2), (2, 2, 0), 70)],
)
def test_pooled_networks_share_their_seeds_within_limits(villages, size, limits, expected, adopters):
    said = villages("seed", "--threshold", 1, "--pool", size, 4, *limits, "--draws", 2).err
    assert f"Approaching 4 people in 3 networks should bring {adopters} adopters" in said
    assert tuple(row["seeds"] for row in villages.query("from latest.seed_networks")) == expected
    assert all(row["person_id"].startswith(row["network"]) for row in plan(villages))
    for policy, seeds in lists(villages).items():
        counts = Counter(person[0] for person in seeds)
        assert len(set(seeds)) == 4 and (not limits or max(counts.values()) <= 2), policy
        assert "--least" not in limits or len(counts) == 3, policy
    if not limits:
        assert sorted(lists(villages)["top_degree"]) == ["northhub0", "northhub1", "northhub2", "southhub0"]
    reached = villages.query("select people from latest.seed_communities where is_reached")
    assert sum(row["people"] for row in reached) == adopters


def test_separate_networks_are_added_up_and_each_makes_a_promise(villages):
    villages.load("transactions", "log", "person_id,item_id,occurred_at\nwesthub0,kit,2024-03-09\n")
    said = villages("seed", "--threshold", 1, "--budget", 1, *FEW, "--item", "kit", "--horizon", 10).err
    assert "3 people in 3 networks (a budget of 1 per network) should bring 40 adopters" in said
    promises = villages.query("select list, promised, due_on - starts_on as days, starts_on from latest.seed_promises")
    assert [(row["list"], row["promised"], row["days"]) for row in promises] == [
        ("north", 31, 10),
        ("south", 7, 10),
        ("west", 2, 10),
    ]
    assert date.fromisoformat(promises[0]["starts_on"]) > date(2024, 3, 9)
    load(villages, [("westhub0", "x")], name="again")
    assert "twice" in villages.fails("seed", "--threshold", 1, "--pool", "--count", 4)


@pytest.mark.parametrize("asked", [50, 100])
def test_a_partial_map_promises_no_total(shell, asked):
    random = np.random.default_rng(0)
    load(shell, [(person, other) for person in range(asked) for other in random.choice(100, 4)], "--directed")
    for command in (("seed", "--count", 3, *FEW), ("spread", "--seeds", "0,1")):
        said = shell(*command, "--threshold", 0.3).err
        assert ("never to have been asked" in said) == (asked == 50) == ("adopters" not in findings(shell))
    assert len(shell.query("from latest.seed_promises")) == (asked == 100)


@pytest.mark.parametrize("is_listed_once", [False, True])
def test_nominations_show_a_partial_map_without_their_direction(shell, is_listed_once):
    # Twenty people in a ring name both neighbours, and two others each.
    named = [(one, other) for one in range(20) for other in ((one + 1) % 20, (one - 1) % 20, 20 + one, 40 + one)]
    load(shell, sorted({tuple(sorted(pair)) for pair in named}) if is_listed_once else named)
    for command in (("seed", "--count", 1, "--policy", "top_degree"), ("spread", "--seeds", "0,1")):
        said = shell(*command, "--threshold", 0.3).err
        assert ("67% of people seem never" not in said) == is_listed_once == ("adopters" in findings(shell))
