import json
from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import rankdata, wilcoxon

from tests.seeding import reference
from workbench.browse.seeding import comparison_of
from workbench.store.runs import list_runs

NINE = (
    "degree,betweenness,closeness,collective_influence,uncalibrated_cc,calibrated_cc,"
    "low_threshold,susceptibility,random"
)
EXACT = ("--assign", "id", "--reliability", 1)
GRAPH = nx.powerlaw_cluster_graph(80, 3, 0.5, seed=4)
THRESHOLDS = [f"{value:.3f}" for value in np.random.default_rng(1).uniform(0.02, 1.2, 80)]
CONTACTS = reference.contact_sets(80, GRAPH.edges, False)


def load(shell, edges=GRAPH.edges, people=range(80)):
    shell.load("edges", "net", "\n".join(["source,target", *(f"{a},{b}" for a, b in edges)]))
    rows = [f"{person},app,{THRESHOLDS[person]},{float(THRESHOLDS[person]) * 4}" for person in people]
    shell.load("thresholds", "study", "\n".join(["person_id,product,threshold,resistance", *rows]))


def seeds_by_policy(shell):
    lists = defaultdict(list)
    for row in shell.query("from latest.seed_people"):
        lists[row["policy"]].append(int(row["person_id"]))
    return lists


def test_each_rule_seeds_a_cluster_around_its_highest_scorer(shell):
    load(shell)
    assert "flatters" in shell("seed", *EXACT, "--cost", "degree").err
    degree = dict(GRAPH.degree)
    scores = {
        "degree": degree,
        "betweenness": nx.betweenness_centrality(GRAPH),
        "closeness": nx.closeness_centrality(GRAPH),
        "collective_influence": {i: (degree[i] - 1) * sum(degree[j] - 1 for j in GRAPH[i]) for i in GRAPH},
        "top_pagerank": nx.pagerank(GRAPH),
        "low_threshold": {i: -float(THRESHOLDS[i]) for i in GRAPH},
        "susceptibility": {i: sum(float(THRESHOLDS[j]) <= 1 / degree[j] for j in GRAPH[i]) for i in GRAPH},
    }
    lists = seeds_by_policy(shell)
    for policy, score in scores.items():
        assert score[lists[policy][0]] == max(score.values()), policy
    for trial in shell.query("from latest.seed_trials"):
        seeds = lists[trial["policy"]]
        assert len(set(seeds)) == (0 if trial["policy"] == "none" else 4)
        if trial["policy"] in (*NINE.split(","), "optimised_cluster"):
            assert set(seeds[1:]) <= CONTACTS[seeds[0]] or degree[seeds[0]] < 3
        assert trial["adopters"] == len(reference.cascade(CONTACTS, THRESHOLDS, seeds))
        assert trial["spend"] == sum(degree[person] for person in seeds)
    assert shell.query("select policy from latest.seed_policies limit 1") == [{"policy": "optimised"}]
    assert shell.query("select mean_rank from latest.seed_policies where policy = 'none'") == [{"mean_rank": 18}]


def test_ranks_ratios_and_tests_follow_from_the_trials(shell):
    load(shell)
    shell("seed", "--assign", "random", "--assignments", 60, "--policy", NINE, "--base-cost", 0.5)
    for cost in ("resistance", "degree"):
        trials = shell.query(f"from latest.seed_trials where cost = '{cost}' order by assignment, policy")
        performance = np.array([row["adopters"] / row["spend"] for row in trials]).reshape(60, 9).round(9)
        ranks = rankdata(-performance, axis=1)
        leader = ranks.mean(axis=0).argmin()
        summary = shell.query(f"from latest.seed_policies where cost = '{cost}' order by policy")
        assert [row["mean_rank"] for row in summary] == pytest.approx(ranks.mean(axis=0))
        ratios = (performance / performance.max(axis=1, keepdims=True)).mean(axis=0)
        assert [row["ratio_to_best"] for row in summary] == pytest.approx(ratios)
        for place, row in enumerate(summary):
            test = None if place == leader else wilcoxon(ranks[:, leader], ranks[:, place], alternative="less").pvalue
            assert row["p_value"] == pytest.approx(test)
        [lead] = shell.query(f"from latest.seed_leads where cost = '{cost}'")
        yields = {row["policy"]: row["adopters"] / row["spend"] for row in summary}
        assert [lead["policy"], lead["rival"]] == [summary[at]["policy"] for at in ranks.mean(axis=0).argsort()[:2]]
        assert lead["lead_lower"] < lead["lead"] == pytest.approx(yields[lead["policy"]] / yields[lead["rival"]])
    assert shell.query("from latest.seed_people") == []


def test_every_cost_has_its_own_curves(shell):
    load(shell)
    shell("seed", *EXACT, "--policy", "optimised,degree", "--cost", "resistance,degree")
    with shell.database.read() as session:
        [run] = list_runs(session)
    comparison, lists = comparison_of(shell.database, run), shell.query("from latest.seed_people")
    drawn = set()
    for standing in comparison.standings:
        own = [row for row in lists if row["policy"] == standing.policy and row["cost"] in (None, standing.cost)]
        steps = reference.cascade(CONTACTS, THRESHOLDS, [int(row["person_id"]) for row in own]).values()
        curve = comparison.chart(standing).series[0]
        assert list(curve.y) == [sum(step <= last for step in steps) for last in curve.x]
        drawn.add((standing.policy, curve.y[-1]))
    assert len(drawn) == 3


def test_a_free_plan_ranks_first_and_leaves_no_infinity(shell):
    shell.load("edges", "net", "\n".join(["source,target", *(f"{a},{b}" for a, b in nx.lollipop_graph(8, 12).edges)]))
    rows = [f"{person},app,{'-1,-2' if person > 12 else '0.1,2'}" for person in range(20)]
    rows[13:16] = [f"{person},app,0.3,-2" for person in range(13, 16)]
    shell.load("thresholds", "study", "\n".join(["person_id,product,threshold,resistance", *rows]))
    said = shell("seed", *EXACT, "--cost", "resistance", "--policy", "degree,low_threshold").err
    assert "at no cost should bring" in said
    assert shell.query("select lead from latest.seed_leads") == [{"lead": None}]
    assert shell.query("select policy, mean_rank, ratio_to_best, spend from latest.seed_policies") == [
        {"policy": "low_threshold", "mean_rank": 1, "ratio_to_best": 1, "spend": 0},
        {"policy": "degree", "mean_rank": 2, "ratio_to_best": 0, "spend": 8},
    ]


def test_results_do_not_depend_on_threads_or_row_order(shell):
    results = []
    for threads, order in ((1, 1), (3, -1)):
        shell.path.unlink(missing_ok=True)
        load(shell, list(GRAPH.edges)[::order], range(0, 80, 2)[::order])
        shell("seed", "--assign", "id", "--assignments", 2, "--draws", 10, "--threads", threads)
        results.append([shell.query(f"from latest.seed_{table}") for table in ("trials", "people", "plan")])
    assert results[0] == results[1]


def test_the_everyday_job(shell):
    load(shell, people=range(0, 80, 3))
    fees = [f"{person},{1 + person % 5},town {person % 2}" for person in range(80)]
    shell.load("people", "people", "\n".join(["person_id,fee,home", *fees]))
    with shell.database.write() as session:
        session.execute("CREATE VIEW reachable AS FROM people WHERE home = 'town 1'")
        session.execute("CREATE VIEW owners AS SELECT unnest(['1', '3']) AS person_id")
    options = ("--assign", "id", "--cost", "fee", "--candidates", "reachable", "--adopted", "owners")
    shown = shell("seed", *options, "--budget", 12, "--reserves", 3, "--draws", 50)
    assert "known for 34% of people" in shown.err
    assert "(95% of simulations: " in shown.err
    assert shown.out.startswith("rank,person_id,role")

    for seeds in seeds_by_policy(shell).values():
        assert all(person % 2 == 1 and person > 3 for person in seeds)
        assert 0 < sum(1 + person % 5 for person in seeds) <= 12
    plan, [unseeded, *curve] = shell.query("from latest.seed_plan"), shell.query("from latest.seed_budget")
    assert [row["role"] for row in plan].count("reserve") == 3
    for row, point in zip(plan, curve, strict=False):
        person, traits = int(row["person_id"]), row["traits"]
        assert (json.loads(traits) if isinstance(traits, str) else traits) == {"fee": row["cost"], "home": "town 1"}
        assert row["is_surveyed"] == (person % 3 == 0)
        gains = sum(each["marginal_gain"] for each in plan[: row["rank"]])
        assert point["adopters"] == pytest.approx(unseeded["adopters"] + gains)
    models = {row["model"] for row in shell.query("from latest.seed_models")}
    assert models == {"threshold", "logit", "bass", "cascade", "half_refuse", "everyone_hears"}


def test_a_count_applies_to_every_policy_even_across_components(shell):
    load(shell, [(person, person + 1) for person in range(0, 80, 2)])
    shell("seed", *EXACT, "--count", 7, "--draws", 5)
    assert {len(set(seeds)) for seeds in seeds_by_policy(shell).values()} == {7}


@pytest.mark.parametrize(
    "model", [("cascade", "--probability", 0.3), ("bass", "--p", 0.002, "--q", 0.3)], ids=lambda model: model[0]
)
def test_models_without_thresholds_seed_each_star(shell, model):
    stars = [(f"hub{star}", f"{star}-{leaf}") for star, size in enumerate((30, 20, 10, 3)) for leaf in range(size)]
    shell.load("edges", "net", "\n".join(["source,target", *(f"{a},{b}" for a, b in stars)]))
    shell("seed", "--model", *model, "--count", 3, "--draws", 400)
    plan = shell.query("from latest.seed_plan where role = 'seed'")
    assert [row["person_id"] for row in plan] == ["hub0", "hub1", "hub2"]
    if model[0] == "cascade":
        assert [row["marginal_gain"] for row in plan] == pytest.approx([10, 7, 4], abs=0.5)


def test_the_optimised_plan_is_the_best_of_all_on_a_small_network(shell):
    graph = nx.gnm_random_graph(16, 36, seed=2)
    load(shell, graph.edges, range(16))
    shell("seed", *EXACT, "--count", 3, "--policy", "optimised")
    contacts = reference.contact_sets(16, graph.edges, False)
    optimum = max(len(reference.cascade(contacts, THRESHOLDS, seeds)) for seeds in combinations(range(16), 3))
    assert shell.query("select adopters from latest.seed_policies") == [{"adopters": optimum}]


@pytest.mark.parametrize(("edges", "people"), [([(0, 0)], 1), ([(0, 1)], 2)])
@pytest.mark.parametrize("assign", ["id", "random"])
def test_tiny_networks_seed_everyone(shell, edges, people, assign):
    load(shell, edges)
    shell("seed", "--assign", assign)
    rows = shell.query("select distinct adopters from latest.seed_policies where policy <> 'none'")
    assert [row["adopters"] for row in rows] == pytest.approx([people] * len(rows))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("", 2, "Give --assign"),
        ("--assign id --policy best", 2, "'best'"),
        ("--assign id --network other", 1, "no network 'other'"),
        ("--assign id --product tv", 1, "no product 'tv'"),
        ("--assign id --thresholds other", 1, "no study 'other'"),
        ("--assign id --cost fee", 1, "no cost or numeric column of people 'fee'"),
        ("--assign id --survey", 1, "only imported thresholds"),
        ("--assign id --budget 0.5", 2, "buys nobody"),
        ("--assign id --candidates networks", 1, "with a person_id column"),
        ("--assign id --candidates nowhere", 1, "nowhere"),
        ("--assign id --adopted people", 1, "Nobody in the network"),
        ("--model cascade --policy low_threshold", 2, "needs a study"),
        ("--assign id --probability 0.1", 2, "threshold model does not use --probability"),
        ("--model cascade --aware 0.5", 2, "cascade model does not use --aware"),
        ("--model cascade --steps 10", 2, "does not use --steps"),
        ("--model cascade --threshold 0.2", 2, "uses no thresholds"),
        ("--model cascade --probability weights", 2, "a number or the word weight"),
        ("--model cascade --probability weight", 1, "has no weight"),
        ("--threshold 0.2 --reliability 0.5", 2, "about imported thresholds"),
        ("--threshold 0.2 --accept 24", 2, "from 0 to 1"),
        ("--threshold 0.2 --accept keen", 1, "'keen'"),
        ("--threshold 0.2 --least 2", 2, "only with --pool"),
        ("--threshold 0.2 --pool --least 3 --count 2", 2, "takes a --count of 3"),
        ("--threshold 0.2 --horizon 30", 2, "only with --item"),
    ],
)
def test_mistakes_get_one_line_and_store_nothing(shell, arguments, code, message):
    load(shell)
    [line] = shell.fails("seed", *arguments.split(), code=code).splitlines()
    assert message in line
    assert shell.query("from runs") == []


@pytest.mark.real_data
def test_the_papers_finding_holds_on_real_schools(shell, shared):
    schools = [shared / f"data/networks/schools/school_{number}.csv" for number in ("04", "12", "13", "37", "38", "63")]
    shell("import", "edges", *schools)
    shell("import", "thresholds", shared / "data/thresholds/policy_support.csv")
    shell("seed", "--assign", "random", "--assignments", 2, "--policy", NINE)
    leaders = shell.query("select cost, arg_min(policy, mean_rank) as policy from latest.seed_policies group by cost")
    assert {row["cost"]: row["policy"] for row in leaders} == {
        "resistance": "susceptibility",
        "degree": "calibrated_cc",
    }
