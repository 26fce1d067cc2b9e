"""Cascades and centralities beside CyNetDiff, NetworKit and igraph, and the size of a whole comparison."""

import csv
import heapq
import io
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import igraph
import networkit
import networkx as nx
import numpy as np
from cynetdiff.utils import networkx_to_ic_model, networkx_to_lt_model, set_activation_weighted_cascade

from benchmarks.harness import SHARED, WORKBENCH, Timing, arguments, compare, time_call, time_process
from workbench.graph.measures import Measures
from workbench.graph.ties import Rows, Ties
from workbench.spreading.cascade import needed_contacts
from workbench.spreading.clusters import clusters
from workbench.spreading.seed_sets import adopters, complex_centrality

NETWORKS = SHARED / "data/networks"
FACEBOOK, SCHOOL = NETWORKS / "facebook.csv", NETWORKS / "schools/school_48.csv"


def load(path: Path) -> tuple[np.ndarray, Ties]:
    ids, edges = np.unique(np.loadtxt(path, int, delimiter=",", skiprows=1), return_inverse=True)
    ends = np.concatenate([edges, edges[:, ::-1]])
    return edges, Ties.from_keys(np.arange(len(ids)), ends[:, 0], ends[:, 1], None, is_directed=False)


def as_networkx(edges: np.ndarray) -> nx.DiGraph:
    graph = nx.empty_graph(int(edges.max()) + 1)
    graph.add_edges_from(edges.tolist())
    return graph.to_directed()


def check_cascades(model, ties: Ties, sets: Rows, random: np.random.Generator) -> None:
    """On the same thresholds, cascades from random sets must have exactly the same sizes."""
    contacts = ties.contacts.lengths
    for _ in range(10):
        # Halfway between two shares, where CyNetDiff's single-precision sums cannot tip a tie.
        thresholds = (random.integers(contacts) + 0.5) / contacts
        ours = adopters(ties, needed_contacts(thresholds, contacts), sets)
        given = thresholds.astype(np.float32)
        for row in random.choice(len(ours), 50):
            [theirs] = model.compute_marginal_gains(sets.row(row).tolist(), [], 1, _node_thresholds=given)
            assert ours[row] == theirs, f"set {row} wins {ours[row]} adopters here, and {theirs:.0f} in CyNetDiff"
    print("  on the same thresholds, 500 cascades have the same sizes here and there")


def cascades(path: Path, draws: int, repeats: int) -> None:
    """Each person's cluster of 2.5%, under thresholds drawn uniformly, which is CyNetDiff's model."""
    edges, ties = load(path)
    random = np.random.default_rng(0)
    sets = clusters(ties, np.arange(ties.size), np.full(ties.size, round(0.025 * ties.size)), random)
    lists = [sets.row(row).tolist() for row in range(ties.size)]
    model, _ = networkx_to_lt_model(as_networkx(edges), rng=0)

    def ours() -> None:
        for _ in range(draws):
            adopters(ties, needed_contacts(random.random(ties.size), ties.contacts.lengths), sets)

    check_cascades(model, ties, sets, random)
    peer = time_call(lambda: [model.compute_marginal_gains(seeds, [], draws) for seeds in lists], 1)
    task = f"{draws * ties.size:,} threshold cascades on {path.stem}"
    compare(task, time_call(ours, repeats), "CyNetDiff", peer, 10)


def complex_paths(path: Path, count: int, repeats: int) -> None:
    edges, ties = load(path)
    graph = networkit.Graph(ties.size)
    for one, other in edges.tolist():
        graph.addEdge(one, other)
    needs, random = np.full(ties.size, count, np.int32), np.random.default_rng(0)

    def ours() -> None:
        complex_centrality(ties, needs, np.arange(ties.size), 1, random)

    ours()
    peer = time_call(lambda: networkit.centrality.ComplexPaths(graph, count).run(), 1)
    compare(f"complex centrality at {count} on {path.stem}", time_call(ours, repeats), "NetworKit", peer, 30)


def shortest_paths(path: Path, repeats: int) -> None:
    """Our time includes building the rustworkx graph, and igraph's does not include building its own."""
    edges, ties = load(path)
    graph, pairs = igraph.Graph(edges=edges.tolist()), (ties.size - 1) * (ties.size - 2) / 2
    for measure, scale, target in (("closeness", 1, 2), ("betweenness", pairs, 1 / 1.25)):
        ours, theirs = lambda name=measure: getattr(Measures(ties), name)(), getattr(graph, measure)
        assert np.allclose(ours() * scale, theirs())
        compare(f"{measure} on {path.stem}", time_call(ours, repeats), "igraph", time_call(theirs, repeats), target)


def celf(model, size: int, count: int, trials: int) -> list[int]:
    """Leskovec and others' lazy greedy search."""
    queue = [(-model.compute_marginal_gains([], [person], trials)[1], person, 0) for person in range(size)]
    heapq.heapify(queue)
    seeds = []
    while len(seeds) < count:
        _, person, seen_at = heapq.heappop(queue)
        if seen_at == len(seeds):
            seeds.append(person)
        else:
            heapq.heappush(queue, (-model.compute_marginal_gains(seeds, [person], trials)[1], person, len(seeds)))
    return seeds


def fifty_seeds(folder: Path, repeats: int, trials: int) -> None:
    database = ("--db", folder / "facebook.duckdb")
    time_process(*WORKBENCH, "import", "edges", FACEBOOK, *database, repeats=1)
    command = (*WORKBENCH, "seed", "--model", "cascade", "--count", "50", "--policy", "optimised", *database)
    plan = csv.DictReader(io.StringIO(subprocess.run(command, capture_output=True, text=True, check=True).stdout))
    ours = [int(row["person_id"]) for row in plan if row["role"] == "seed"]
    graph = as_networkx(load(FACEBOOK)[0])
    set_activation_weighted_cascade(graph)
    model, _ = networkx_to_ic_model(graph, rng=0)
    theirs = []
    peer = time_call(lambda: theirs.extend(celf(model, len(graph), 50, trials)), 1)
    spreads = [model.compute_marginal_gains(seeds, [], 10_000)[0] for seeds in (ours, theirs)]
    print(f"  spread over 10,000 CyNetDiff runs: {spreads[0]:.1f} here, {spreads[1]:.1f} there")
    assert spreads[0] >= 0.99 * spreads[1], "our seeds spread over 1% less than CELF's"
    compare("50 seeds on facebook", time_process(*command, repeats=repeats), f"CELF, {trials} runs a gain", peer, 10)


def whole_comparison(folder: Path) -> Timing:
    database = ("--db", folder / "schools.duckdb")
    time_process(*WORKBENCH, "import", "edges", *sorted(SCHOOL.parent.iterdir()), *database, repeats=1)
    time_process(*WORKBENCH, "import", "thresholds", SHARED / "data/thresholds/app_adoption.csv", *database, repeats=1)
    return time_process(*WORKBENCH, "seed", "--assign", "random", "--assignments", 5, *database, repeats=1)


def main() -> None:
    options = arguments(__doc__)
    for path, draws in ((SCHOOL, 8), (FACEBOOK, 2)):
        cascades(path, draws, options.repeats)
    for count in (2, 3):
        complex_paths(SCHOOL, count, options.repeats)
    shortest_paths(FACEBOOK, options.repeats)
    with TemporaryDirectory() as folder:
        fifty_seeds(Path(folder), options.repeats, max(round(200 * options.size), 1))
        print(f"18 schools × 36 products × 5 assignments: {whole_comparison(Path(folder))} (limit 1,000 MB)")


if __name__ == "__main__":
    main()
