"""Plain, slow versions of the methods, on sets and fractions."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np

from workbench.graph.ties import Ties


def contact_sets(size, edges, is_directed):
    contacts = {person: set() for person in range(size)}
    for source, target in edges:
        if source != target:
            contacts[source].add(target)
            if not is_directed:
                contacts[target].add(source)
    return contacts


def as_ties(contacts, is_directed):
    pairs = np.array([(person, other) for person in contacts for other in contacts[person]], int).reshape(-1, 2)
    return Ties.from_keys(np.arange(len(contacts)), pairs[:, 0], pairs[:, 1], None, is_directed=is_directed)


def cascade(contacts, thresholds, seeds):
    """Each adopter's step. Thresholds are decimal text or fractions, so that ties are exact."""
    steps = dict.fromkeys(seeds, 0)
    for step in range(1, len(contacts) + 1):
        new = [
            person
            for person, others in contacts.items()
            if person not in steps
            and len(others & steps.keys()) >= max(1, math.ceil(Fraction(thresholds[person]) * len(others)))
        ]
        if not new:
            break
        steps |= dict.fromkeys(new, step)
    return steps


def distance_sum(contacts, adopters, focal):
    graph = nx.DiGraph(
        (other, person) for person in contacts for other in contacts[person] if {person, other} & set(adopters)
    )
    graph.add_node(focal)
    return sum(nx.single_source_shortest_path_length(graph, focal).values())
