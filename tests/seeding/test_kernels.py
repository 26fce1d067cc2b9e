import csv
from itertools import combinations, groupby

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.seeding import reference
from workbench.graph.ties import Rows
from workbench.spreading import seed_sets
from workbench.spreading.cascade import NEVER, Bass, Contagion, needed_contacts
from workbench.spreading.clusters import clusters
from workbench.spreading.goal import Goal
from workbench.spreading.moves import singles
from workbench.spreading.objectives import ThresholdObjective
from workbench.spreading.search import THOROUGH, Search

THRESHOLDS = ["-1", "0", "0.1", "0.2", "0.25", "0.3", "0.5", "0.6", "0.75", "1", "1.01", "7"]
NOBODY = np.zeros(0, np.int32)


@st.composite
def cases(draw):
    size = draw(st.integers(1, 14))
    person = st.integers(0, size - 1)
    is_directed = draw(st.booleans())
    contacts = reference.contact_sets(size, draw(st.lists(st.tuples(person, person), max_size=60)), is_directed)
    thresholds = draw(st.lists(st.sampled_from(THRESHOLDS), min_size=size, max_size=size))
    sets = draw(st.lists(st.lists(person, min_size=1, max_size=4, unique=True), min_size=1, max_size=4))
    ties = reference.as_ties(contacts, is_directed)
    return contacts, thresholds, sets, ties, needed_contacts(np.array(thresholds, float), ties.contacts.lengths)


def as_rows(sets):
    return Rows(np.cumsum([0, *map(len, sets)]), np.concatenate(sets).astype(np.int32))


@given(cases())
def test_single_cascades_match_the_set_version(case):
    contacts, thresholds, [seeds, *_], ties, needs = case
    process = Contagion(ties, needs)
    steps = {person: step for person, step in enumerate(process.steps(np.array(seeds))) if step != NEVER}
    assert steps == reference.cascade(contacts, thresholds, seeds)
    totals = [len(reference.cascade(contacts, thresholds, seeds[:count])) for count in range(1, len(seeds) + 1)]
    assert process.running_totals(np.array(seeds[:1]), np.array(seeds[1:], int)).tolist() == totals


@given(cases())
def test_cascades_in_lanes_match_the_set_version(case):
    contacts, thresholds, sets, ties, needs = case
    reached = [reference.cascade(contacts, thresholds, seeds) for seeds in sets]
    distances = [reference.distance_sum(contacts, each, seeds[0]) for each, seeds in zip(reached, sets, strict=True)]
    # Repeated, to fill more than one word.
    assert seed_sets.adopters(ties, needs, as_rows(sets * 33)).tolist() == [len(each) for each in reached] * 33
    assert seed_sets.distance_sums(ties, needs, as_rows(sets * 33)).tolist() == distances * 33


@given(cases())
def test_gains_over_worlds_match_the_set_version(case):
    contacts, thresholds, [seeds, *_], ties, needs = case
    worlds = [thresholds, thresholds[::-1]]
    other_needs = needed_contacts(np.array(worlds[1], float), ties.contacts.lengths)
    objective = ThresholdObjective(ties, np.stack([needs, other_needs]), NOBODY)

    def mean_adopters(chosen):
        return np.mean([len(reference.cascade(contacts, world, chosen)) for world in worlds])

    assert objective.add(np.array(seeds))[0] == mean_adopters(seeds)
    gains = [mean_adopters([*seeds, person]) - mean_adopters(seeds) for person in contacts]
    assert objective.gains(singles(np.arange(ties.size)), 10**6).tolist() == gains


@given(cases(), st.integers(0, 99))
def test_many_plans_at_once_and_seed_by_seed_match_single_runs(case, key):
    _, _, sets, ties, needs = case
    random, ones = np.random.default_rng(key), np.ones(ties.size, np.int32)
    for process in (
        Contagion(ties, np.where(random.random(ties.size) < 0.1, 0, needs)),
        Contagion(ties, ones, random.random(len(ties.contacts.others), np.float32), key),
        Bass(ties, random.uniform(-0.2, 0.1, ties.size), random.random(ties.size), 3, key),
    ):
        given, seeds = np.array(sets[-1][:1]), np.array(sets[0])
        plans = [*map(np.array, sets), *(seeds[:count] for count in range(len(seeds) + 1))]
        singly = [np.count_nonzero(process.steps(np.concatenate([given, plan])) != NEVER) for plan in plans]
        assert process.totals(given, plans * 25).tolist() == singly * 25
        assert process.running_totals(given, seeds).tolist() == singly[len(sets) :]


def test_every_exact_tie_adopts():
    contacts = np.arange(1, 400)
    for hundredths in range(1, 101):
        expected = -(-hundredths * contacts // 100)
        assert (needed_contacts(np.full(len(contacts), hundredths / 100), contacts) == expected).all()


@given(cases(), st.integers(1, 14), st.integers(0, 99))
def test_clusters_fill_the_nearest_rings_first(case, size, seed):
    contacts, _, [[focal, *_], *_], ties, _ = case
    graph = nx.DiGraph((other, person) for person in contacts for other in contacts[person])
    graph.add_node(focal)
    hops = nx.single_source_shortest_path_length(graph, focal)
    members = clusters(ties, np.array([focal]), np.array([size]), np.random.default_rng(seed)).others.tolist()
    assert len(set(members)) == len(members)
    assert [hops[member] for member in members] == sorted(hops.values())[:size]


def test_a_ring_is_sampled_evenly():
    star = reference.as_ties(reference.contact_sets(6, [(0, leaf) for leaf in range(1, 6)], False), False)
    members = clusters(star, np.zeros(5000), np.full(5000, 3), np.random.default_rng(0)).others
    assert np.bincount(members)[1:] / 5000 == pytest.approx([0.4] * 5, abs=0.03)


def test_plans_average_98_percent_of_the_optimum():
    random, shares = np.random.default_rng(5), []
    for seed in range(40):
        graph = nx.gnm_random_graph(24, int(random.integers(35, 80)), seed=seed, directed=seed % 4 == 0)
        ties = reference.as_ties(reference.contact_sets(24, graph.edges, graph.is_directed()), graph.is_directed())
        needs = needed_contacts(random.uniform(0.2, 1.1, 24), ties.contacts.lengths)
        count = int(random.integers(2, 5))
        optimum = seed_sets.adopters(ties, needs, as_rows(list(combinations(range(24), count)))).max()
        search = Search(ties, ThresholdObjective(ties, needs[None], NOBODY), np.arange(24), THOROUGH)
        seeds = search.best(Goal(count, np.ones(24)), random)
        assert len(set(seeds)) == count
        shares.append(np.count_nonzero(Contagion(ties, needs).steps(seeds) != NEVER) / optimum)
    print(f"{np.mean(shares):.2%} of the optimum")
    assert np.mean(shares) >= 0.98


@pytest.mark.real_data
def test_complex_centrality_matches_guilbeault_and_centola(shared):
    with (shared / "expected/complex_centrality.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert len(expected) == 853
    for (network, count), group in groupby(expected, lambda row: (row["network"], int(row["threshold_count"]))):
        rows = list(group)
        edges = np.loadtxt(shared / f"data/networks/schools/{network}.csv", int, delimiter=",", skiprows=1)
        number = {person: place for place, person in enumerate(np.unique(edges))}
        contacts = reference.contact_sets(len(number), [(number[a], number[b]) for a, b in edges], False)
        ties = reference.as_ties(contacts, False)
        sets = as_rows(
            [[number[int(each)] for each in dict.fromkeys([row["person_id"], *row["seeds"].split()])] for row in rows]
        )
        needs = np.full(ties.size, count, np.int32)
        assert seed_sets.adopters(ties, needs, sets).tolist() == [int(row["adopters"]) for row in rows]
        sums = seed_sets.distance_sums(ties, needs, sets)
        assert sums.tolist() == [int(row["distance_sum"]) for row in rows]
        assert sums / ties.size == pytest.approx([float(row["complex_centrality"]) for row in rows])


def test_complex_centrality_where_no_draw_can_differ():
    contacts = reference.contact_sets(7, [*nx.cycle_graph(5).edges, (0, 5)], False)
    ties = reference.as_ties(contacts, False)
    # A count above every degree seeds each whole neighbourhood, and spreads no further.
    scores = seed_sets.complex_centrality(ties, np.full(7, 9, np.int32), np.arange(7), 3, np.random.default_rng(0))
    expected = [reference.distance_sum(contacts, contacts[person] | {person}, person) / 7 for person in range(7)]
    assert scores == pytest.approx(expected)
