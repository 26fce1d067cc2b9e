import networkx as nx
import numpy as np
import pytest


def load_graph(shell, graph, name="net"):
    # A loop is how an edge list names someone with no ties.
    lines = [f"n{a},n{b}" for a, b in [*graph.edges, *((node, node) for node in nx.isolates(graph))]]
    shell.load("edges", name, "\n".join(["source,target", *lines]), *(["--directed"] * graph.is_directed()))


def measured(shell, measure):
    return {int(row["person_id"][1:]): row[measure] for row in shell.query("from latest.network_people")}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("is_directed", [False, True])
def test_measures_agree_with_networkx(shell, monkeypatch, is_directed, is_large):
    if is_large:
        monkeypatch.setattr("workbench.graph.measures._MATRIX_PEOPLE", 10)
    graph = nx.gnm_random_graph(60, 260, seed=3, directed=is_directed)
    graph.add_edge(60, 61)
    graph.add_node(62)
    load_graph(shell, graph)
    shell("network")
    plain = nx.Graph(graph)
    expected = {
        "degree": dict(graph.in_degree if is_directed else graph.degree),
        "betweenness": nx.betweenness_centrality(graph),
        "closeness": nx.closeness_centrality(graph),
        "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
        "eigenvector": nx.eigenvector_centrality(graph, tol=1e-13, max_iter=5000),
        "core_number": nx.core_number(plain),
    }
    for measure, values in expected.items():
        assert measured(shell, measure) == pytest.approx(values, abs=1e-8), measure
    [summary] = shell.query("from latest.network_summary")
    assert summary["transitivity"] == pytest.approx(nx.transitivity(plain))
    assert (summary["people"], summary["ties"], summary["components"]) == (63, 261, 3)


def test_collective_influence_of_a_path(shell):
    load_graph(shell, nx.path_graph(5))
    shell("network")
    assert measured(shell, "collective_influence") == {0: 0, 1: 1, 2: 2, 3: 1, 4: 0}


@pytest.mark.parametrize("is_directed", [False, True])
def test_sampled_pivots_are_close_and_announced(shell, is_directed):
    graph = nx.gnm_random_graph(300, 1200, seed=1, directed=is_directed)
    load_graph(shell, graph)
    assert "a sample of 200 people" in shell("network", "--pivots", 200).err
    for measure, exact in (
        ("betweenness", nx.betweenness_centrality(graph)),
        ("closeness", nx.closeness_centrality(graph)),
    ):
        estimates = measured(shell, measure)
        pairs = np.array([(estimates[node], exact[node]) for node in graph])
        assert np.corrcoef(pairs.T)[0, 1] > 0.95
        assert pairs[:, 0].mean() == pytest.approx(pairs[:, 1].mean(), rel=0.03)
    assert "a sample of" not in shell("network").err


def test_measures_are_kept_until_the_network_changes(shell):
    load_graph(shell, nx.path_graph(4))
    shell("network")
    with shell.database.write() as session:
        session.execute("UPDATE store.centralities SET value = 7 WHERE measure = 'betweenness'")
    shell("network")
    assert set(measured(shell, "betweenness").values()) == {7}

    shell.load("edges", "more", "source,target\nn3,n0", "--name", "net")
    assert shell.query("select bool_and(is_stale) as stale from runs") == [{"stale": True}]
    shell("network")
    assert list(measured(shell, "betweenness").values()) == pytest.approx([1 / 6] * 4)


@pytest.mark.parametrize(("edges", "people", "ties"), [("a,a", 1, 0), ("a,b", 2, 1)])
def test_tiny_networks(shell, edges, people, ties):
    shell.load("edges", "tiny", f"source,target\n{edges}\n")
    shell("network")
    assert shell.query("select people, ties from latest.network_summary") == [{"people": people, "ties": ties}]
    assert {row["closeness"] for row in shell.query("from latest.network_people")} == {ties}


def test_an_unknown_network_is_named_and_nothing_is_stored(sample):
    assert "no network 'twon'. Choose from 'town'" in sample.fails("network", "--network", "twon")
    assert sample.query("from runs") == []


@pytest.mark.parametrize("seed", range(3))
def test_transitivity_with_hubs_and_dense_corners_agrees_with_networkx(shell, seed):
    graph = nx.powerlaw_cluster_graph(200, 2 + 5 * seed, 0.7, seed=seed)
    graph.add_edges_from((200, other) for other in range(0, 200, 1 + seed))
    load_graph(shell, graph)
    shell("network", "--pivots", 2)
    assert shell.query("from latest.network_summary")[0]["transitivity"] == pytest.approx(nx.transitivity(graph))


@pytest.mark.parametrize("is_directed", [False, True])
def test_planted_communities_are_found_with_their_bridges(shell, is_directed):
    graph = nx.random_partition_graph([40, 30, 20], 0.4, 0.01, seed=1, directed=is_directed)
    graph.add_nodes_from([90, 91])
    load_graph(shell, graph)
    assert "3 communities of 20 to 40 people" in shell("network").err
    planted = dict(enumerate([1] * 40 + [2] * 30 + [3] * 20 + [4, 5]))
    assert measured(shell, "community") == planted
    plain = nx.Graph(graph)
    apart = {
        person: np.mean([planted[one] != planted[other] for one in plain[person] for other in plain[person]] or 0)
        for person in plain
    }
    assert measured(shell, "bridging") == pytest.approx(apart)
    [summary] = shell.query("from latest.network_summary")
    assert summary["modularity"] == pytest.approx(
        nx.community.modularity(plain, [*graph.graph["partition"], {90}, {91}])
    )
    assert summary["communities"] == 5
