"""Where to draw the nodes of a small graph. rustworkx finds the shape, which is then spread over a unit square."""

import numpy as np
import rustworkx as rx

from workbench.stats.arrays import Floats, Integers

# The distance to aim for between two groups without a tie. The most closely tied pair aims for 1.
_FARTHEST = 3.5


def group_positions(sizes: Integers, between: Integers) -> Floats:
    """x and y for each group, from a symmetric matrix of the ties between them. Closely tied groups lie together.

    Uses Kamada and Kawai, "An algorithm for drawing general undirected graphs".
    """
    one, other = np.triu_indices(len(sizes), 1)
    closeness = between[one, other] / np.sqrt(sizes[one].astype(float) * sizes[other])
    distances = _FARTHEST - (_FARTHEST - 1) * np.sqrt(closeness / (closeness.max(initial=0) or 1))
    graph: rx.PyGraph[None, float] = rx.PyGraph()
    graph.add_nodes_from([None] * len(sizes))
    graph.add_edges_from(list(zip(one.tolist(), other.tolist(), distances.tolist(), strict=True)))
    return _spread_out(rx.kamada_kawai_layout(graph, weight_fn=float), evenness=0.7)


def people_positions(size: int, one: Integers, other: Integers) -> Floats:
    """x and y for each of a few hundred people, from the ends of their ties.

    Uses Fruchterman and Reingold, "Graph drawing by force-directed placement".
    """
    graph: rx.PyGraph[None, None] = rx.PyGraph()
    graph.add_nodes_from([None] * size)
    graph.add_edges_from_no_data(list(zip(one.tolist(), other.tolist(), strict=True)))
    return _spread_out(rx.spring_layout(graph, num_iter=120, seed=0), evenness=0.7)


def ring_positions(contacts: int) -> Floats:
    """One person in the middle, and then their contacts clockwise from the top."""
    angles = np.arange(contacts) / max(contacts, 1) * 2 * np.pi
    return np.vstack([[0.5, 0.5], 0.5 + np.column_stack([np.sin(angles), -np.cos(angles)]) / 2])


def _spread_out(layout: rx.Pos2DMapping, evenness: float) -> Floats:
    """With the long axis level, as screens are wide, and each coordinate drawn towards its rank, to use the room."""
    points = np.array([layout[node] for node in range(len(layout))])
    if len(points) < 2:
        return np.full((len(points), 2), 0.5)
    points -= points.mean(axis=0)
    (xx, xy), (_, yy) = points.T @ points
    turn = np.arctan2(2 * xy, xx - yy) / 2
    points = (points @ [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]).round(6)
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / (len(points) - 1)
    spans = np.ptp(points, axis=0)
    even = evenness * ranks + (1 - evenness) * (points - points.min(axis=0)) / np.where(spans > 0, spans, 1)
    positions: Floats = np.where(spans > 0, even, 0.5).round(4)
    return positions
