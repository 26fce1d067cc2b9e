"""Hubs, mobility and profiles."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from math import log, pi

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import stats

from tests.discover.conftest import DATES, random_log


def diversity(counts):
    return stats.entropy(counts) / log(sum(counts)) if len(counts) > 1 else 0


def members(table, signal):
    return {row["person_id"]: row["score"] for row in table("groups") if row["signal"] == signal}


def antenna(place):
    """Four on the equator, a hundredth of a degree apart, astride the date line. Any other is unknown."""
    return (f"a{place}", 0.0, (179.985 + place / 100 + 180) % 360 - 180) if place < 4 else (None, None, None)


def test_measures_from_calls_are_monthly_means_over_the_training_period(discover, shell):
    table, random = discover(random_log(1)), np.random.default_rng(0)
    calls = [
        (str(one), str(other), datetime(2020, 2, 1) + timedelta(int(day)), *antenna(place), *antenna(other_place))
        for one, other, day, place, other_place in random.integers([25, 25, 330, 4, 6], size=(900, 5))
    ]
    places = ["antenna_id", "latitude", "longitude"]
    names = ["caller_id", "callee_id", "occurred_at", *places, *(f"callee_{name}" for name in places)]
    calls = [call for call in calls if call[0] != call[1]]
    shell.load("calls", "calls", pl.DataFrame(calls, names, orient="row").write_csv())
    shell("discover", *DATES, "--group-percent", 100)
    monthly = defaultdict(lambda: defaultdict(list))
    for month in range(3, 11):
        own = [call for call in calls if (call[2].year, call[2].month) == (2020, month)]
        graph = nx.MultiGraph(call[:2] for call in own)
        for person, others in graph.adjacency():
            monthly["hubs_by_degree"][person].append(len(others))
            monthly["hubs_by_influence"][person].append((len(others) - 1) * sum(len(graph[j]) - 1 for j in others))
            monthly["hubs_by_diversity"][person].append(diversity([len(each) for each in others.values()]))
            used = [call[3] if call[0] == person else call[6] for call in own if person in call[:2]]
            if places := [int(name[1]) for name in used if name]:
                monthly["explorers_by_mobility"][person].append(diversity(list(Counter(places).values())))
                monthly["explorers_by_radius"][person].append(np.std(places) / 100 * 6371.0088 * pi / 180)
    for signal, values in monthly.items():
        expected = {person: np.mean(each) for person, each in values.items() if any(each)}
        assert members(table, signal) == pytest.approx(expected, abs=2e-6)
    traits = shell.query("from call_traits('2020-03-01', '2020-11-01')")
    assert {row["person_id"]: row["degree"] for row in traits} == pytest.approx(members(table, "hubs_by_degree"))


def test_hubs_of_a_directed_network_are_those_whom_most_follow(discover, shell):
    table, graph = discover(random_log(1)), nx.gnm_random_graph(30, 200, seed=1, directed=True)
    edges = "source,target\n" + "\n".join(f"{a},{b}" for a, b in graph.edges)
    shell.load("edges", "follows", edges, "--directed")
    assert "undated ties" in shell("discover", *DATES, "--group-percent", 100).err
    assert members(table, "hubs_by_degree") == {str(node): k for node, k in graph.in_degree if k}
    onward = {node: max(k - 1, 0) for node, k in graph.in_degree}
    influence = {str(node): k * sum(onward[j] for j in graph.predecessors(node)) for node, k in onward.items() if k}
    assert members(table, "hubs_by_influence") == influence
    assert not members(table, "hubs_by_diversity")

    shell.load("edges", "talks", "source,target,weight\n1,2,3\n1,3,1")
    assert "none was named" in shell("discover", *DATES).err
    assert not members(table, "hubs_by_degree")
    shell("discover", *DATES, "--network", "talks")
    assert members(table, "hubs_by_diversity") == pytest.approx({"1": diversity([3, 1])})


def test_profiles_and_overlap_agree_with_scipy(sample):
    sample("discover", "--group-percent", 3)
    people = pl.DataFrame(sample.query("from latest.discover_people join people using (person_id)"))
    group, rest = people.filter("is_discoverer"), people.filter(~pl.col("is_discoverer"))
    rows = {
        (r["trait"], r["level"]): r for r in sample.query("from latest.discover_profiles where signal = 'discoverers'")
    }
    for trait in ("age", "visited"):
        row = rows[trait, None]
        assert (row["in_group"], row["in_population"]) == (group[trait].median(), people[trait].median())
        assert row["p_value"] == pytest.approx(stats.median_test(group[trait], rest[trait]).pvalue)
    women, share = (group["gender"] == "female").sum(), (people["gender"] == "female").mean()
    tails = [stats.binomtest(women, group.height, share, side).pvalue for side in ("less", "greater")]
    assert rows["gender", "female"]["p_value"] == pytest.approx(min(1, 2 * min(tails)))
    explorers = set(people.sort(-pl.col("visited"), "person_id")["person_id"][: group.height])
    [row] = sample.query("from latest.discover_overlap where signal = 'discoverers' and other_signal = 'explorers'")
    assert row["jaccard"] == len(explorers & {*group["person_id"]}) / len(explorers | {*group["person_id"]}) > 0


def test_a_reduced_log_is_refused_or_gives_the_raw_logs_results(discover, shell):
    table = discover(random_log(14, items=300), "--without", "high_spenders")
    raw = table("signals"), table("watchlist")
    shell("reduce", "transactions", "log.csv", "--output", "small")
    shell.path.unlink()
    shell("import", "transactions", "small/first_transactions.parquet")
    assert "--without high_spenders" in shell.fails("discover", *DATES)
    shell("discover", *DATES, "--without", "high_spenders")
    assert (table("signals"), table("watchlist")) == raw

    (shell.folder / "calls.csv").write_text("caller,callee,time\n1,2,2020-04-01\n2,1,2020-04-02\n")
    shell("reduce", "calls", "calls.csv", "--output", "small")
    shell("import", "edges", "small/mutual_calls.parquet")
    assert "--network mutual_calls" in shell.fails("discover", *DATES, "--without", "high_spenders")
    shell("discover", *DATES, "--without", "high_spenders", "--network", "mutual_calls")
