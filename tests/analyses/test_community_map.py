"""The map of communities that `network` stores, and how it is drawn."""

import json
import random
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest
from rich.cells import cell_len

from tests.analyses.test_network import load_graph, measured
from workbench.analyses.charts import Chart, Graph, Node
from workbench.render.chart_svg import chart_svg
from workbench.render.network_discs import discs
from workbench.render.network_text import draw


def stored_map(shell):
    [row] = shell.query("SELECT charts::VARCHAR AS charts FROM store.runs")
    return row["charts"], Chart.from_json(json.loads(row["charts"])[0])


@pytest.mark.parametrize("is_directed", [False, True])
def test_discs_and_links_count_the_communities_and_name_nobody(shell, is_directed):
    graph = nx.random_partition_graph([30, 20, 12, 8], 0.6, 0.02, seed=1, directed=is_directed)
    load_graph(shell, graph)
    shell("network")
    text, chart = stored_map(shell)
    community = measured(shell, "community")
    between = Counter(
        tuple(sorted((community[a], community[b]))) for a, b in graph.edges if community[a] != community[b]
    )
    assert {int(node.label): node.people for node in chart.graph.nodes} == Counter(community.values())
    assert {(one + 1, other + 1): ties for one, other, ties in chart.graph.links} == between
    stored = shell.query("FROM latest.network_community_ties")
    assert {(row["community"], row["other_community"]): row["ties"] for row in stored} == between
    assert f"{1 - between.total() / len(graph.edges):.0%} of its ties" in chart.title
    assert not any(f"n{person}" in text for person in graph)
    circles = ElementTree.fromstring(chart_svg(chart)).findall("{*}circle")
    areas = [float(circle.get("r")) ** 2 for circle in circles]
    assert [area / areas[0] * 30 for area in areas] == pytest.approx([30, 20, 12, 8], rel=0.02)


def test_many_communities_share_discs_with_those_that_they_are_tied_to(shell):
    """Twenty-seven pairs of cliques, each pair joined by one tie, and three people alone."""
    graph = nx.disjoint_union_all([nx.barbell_graph(6, 0)] * 27 + [nx.empty_graph(3)])
    load_graph(shell, graph)
    shell("network")
    nodes = stored_map(shell)[1].graph.nodes
    assert [node.people for node in nodes] == [12] * 27 + [3]
    assert nodes[-1].label == "rest"


def test_a_graph_of_people_cannot_be_stored():
    with pytest.raises(ValueError, match="never names a person"):
        Chart("", "network", "", "", (), graph=Graph((Node("ann", 0, 0),), (), is_of_people=True)).to_json()


@pytest.mark.parametrize("seed", range(12))
def test_any_graph_fills_its_frame_exactly(seed):
    chance = random.Random(seed)
    is_of_people, width, height = seed % 2, chance.randint(8, 90), chance.randint(3, 24)
    sizes = [1 if is_of_people else chance.choice([1, 40, 10**5]) for _ in range(chance.randint(1, 28))]
    labels = ["7", "12+", "名前が長い人です", "a\x1b[2J", "e\u0301"] if is_of_people else ["7", "12+", "rest"]
    nodes = tuple(
        Node(chance.choice(labels), chance.random(), chance.random(), size, (size // 2, size % 2), chance.randint(0, 1))
        for size in sizes
    )
    links = tuple((*pair, chance.randint(1, 9)) for pair in combinations(range(len(nodes)), 2) if chance.random() < 0.2)
    graph = Graph(nodes, links, is_of_people, ("a", "b"), chance.choice(["categories", "ordered", "adoption"]))
    lines = [
        "".join(text for text, _ in line) for line in draw(graph, width, height, in_colour=seed % 4 < 2, chosen=0).lines
    ]
    assert [cell_len(line) for line in lines] == [width] * height
    assert "\x1b" not in "".join(lines)
    for one, other in combinations(discs(graph, 156, 72, least=3, gap=7), 2):
        assert abs(complex(*one[:2]) - complex(*other[:2])) >= one.radius + other.radius
