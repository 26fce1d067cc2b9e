"""The shape of a finished cascade."""

import numpy as np
import rustworkx as rx

from workbench.graph.measures import fill_graph
from workbench.graph.ties import Ties
from workbench.spreading.cascade import NEVER
from workbench.stats.arrays import Integers


def depth_and_breadth(ties: Ties, steps: Integers) -> tuple[int, int]:
    """The longest chain and the widest generation, where each adopter follows their contacts who adopted earlier."""
    has_adopted = steps != NEVER
    number = np.cumsum(has_adopted) - 1
    listeners, contacts = ties.contacts.owners, ties.contacts.others
    passes = has_adopted[contacts] & (steps[contacts] < steps[listeners])
    graph: rx.PyDiGraph[None, None] = rx.PyDiGraph()
    fill_graph(graph, int(has_adopted.sum()), number[contacts[passes]], number[listeners[passes]])
    generations = rx.topological_generations(graph)
    return max(len(generations) - 1, 0), max(map(len, generations), default=0)
