import io
from datetime import datetime

import networkx as nx
import pytest

FEBRUARY = datetime(2024, 2, 1)


def pajek(graph):
    return "\n".join(nx.generate_pajek(graph))


def graphml(graph):
    nx.write_graphml(graph, content := io.BytesIO())
    return content.getvalue()


def matrix(graph):
    return nx.to_pandas_adjacency(graph).to_csv()


@pytest.mark.parametrize("write", [pajek, graphml, matrix])
def test_random_graphs_come_back_as_networkx_wrote_them(load, write):
    for seed in range(4):
        graph = nx.gnm_random_graph(6 + 5 * seed, 4 + 9 * seed, seed=seed, directed=bool(seed % 2))
        graph = nx.relabel_nodes(graph, lambda node: f"né {node}")
        nx.set_edge_attributes(graph, {edge: place / 4 for place, edge in enumerate(graph.edges, 1)}, "weight")
        load("edges", write(graph), "--replace")
        assert load.column("SELECT is_directed FROM networks") == [graph.is_directed()]
        assert set(load.column("SELECT person_id FROM people")) == set(graph)
        assert set(load.column("SELECT person_id FROM members")) == set(graph)
        ties = load.rows("SELECT person_id, contact_id, weight FROM contacts")
        assert sorted(ties) == sorted(graph.to_directed().edges(data="weight"))


def test_networkxs_own_edge_list_keeps_its_weights(load):
    graph = nx.Graph([("a", "b", {"weight": 2.5, "kind": "old friend"}), ("b", "c", {"kind": "kin", "weight": 1})])
    load("edges", "\n".join(nx.generate_edgelist(graph)))
    assert load.rows("SELECT source_id, target_id, weight FROM edges ORDER BY 1") == list(graph.edges(data="weight"))


def test_snap_and_konect_say_their_direction(load):
    load("edges", "# Directed graph: x\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", name="snap.txt")
    summary = load("edges", "% sym weighted\n% 4 3 3\n1  2 .5 99\n2 1 1 99\n% note\n3 3 1 99 \n", name="out.konect")
    assert "1 tie, 1 loop, 1 repeat" in summary
    assert load.rows("FROM networks ORDER BY 1") == [("konect", False), ("snap", True)]
    assert load.column("SELECT weight FROM edges WHERE network = 'konect' ORDER BY 1") == [0.5, 1, 1]
    assert "is directed, and these edges are not" in load.fails("edges", "7 8", "--name", "snap", "--undirected")
    assert "bipartite" in load.fails("edges", "% bip unweighted\n1 1\n")


def test_pajek_relations_lists_and_mixed_directions(load):
    load("edges", '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcslist :1 "likes"\n1 2 3\n*Edges :1\n2 3\n*Edges :2 "kin"\n1 3')
    assert load.rows("SELECT network, person_id || contact_id FROM contacts ORDER BY ALL") == [
        *[("data_kin", pair) for pair in ("ac", "ca")],
        *[("data_likes", pair) for pair in ("ab", "ac", "bc", "cb")],
    ]
    assert "line 3: '9' is not" in load.fails("edges", "*Vertices 2\n*Arcs\n1 9\n")


def test_a_bare_matrix_numbers_its_people(load):
    load("edges", "0 1 0\n1 0 0\n0 0 0\n")
    assert load.rows("SELECT source_id, target_id, weight FROM edges") == [("1", "2", None)]
    assert load.column("SELECT count(*) FROM members") == [3]
    load("edges", ",a,b,\na,0E+00,2.5,\nb,2.50,0,\n", "--replace")
    assert load.rows("SELECT source_id, target_id, weight FROM edges") == [("a", "b", 2.5)]
    assert "--layout list" in load.fails("edges", "1 2 3 4 5\n2 3 4 5 6\n")


def test_calls_give_mutual_contacts(load, shell):
    load("calls", "from,to,date\nb,a,2024-01-01\na,b,2024-02-01\na,b,2024-02-02\na,c,2024-01-01\nc,c,2024-01-01\n")
    assert load.rows("FROM mutual_calls_between('2024-01-01', '2024-02-01')") == []
    assert load.rows("FROM mutual_calls_between('2024-01-01', '2024-02-02')") == [("a", "b", 2, FEBRUARY)]
    shell("import", "edges", "--query", "mutual_calls")
    assert load.rows("FROM edges") == [("mutual_calls", "a", "b", 3, FEBRUARY)]
    assert "one SELECT" in shell.fails("import", "edges", "--query", "DELETE FROM store.calls", code=2)


def test_a_full_width_zero_in_a_matrix_is_no_tie(load):
    assert "undirected: 1 tie," in load("edges", ",a,b,c\na,0,１,０\nb,1,0,0\nc,0,0,0\n")
