"""Graph formats that libraries read: GEXF and GML by networkx, and Matrix Market by scipy."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from workbench.ingest import limits
from workbench.ingest.formats.text import table_of, unpacked_copy
from workbench.ingest.job import Job, some
from workbench.ingest.table import Table


def labels_as_ids(job: Job, labels: Mapping[str, str | None], attribute: str) -> Mapping[str, str | None]:
    """The labels of nodes whose ids are mere positions, if they can serve as ids. Otherwise none."""
    if not any(labels.values()):
        return {}
    if not all(labels.values()) or len(set(labels.values())) < len(labels):
        job.note(f"Some nodes' {attribute}s repeat or are missing, so people go by their nodes' ids.")
        return {}
    job.note(f"People go by their nodes' {attribute}s.")
    return labels


def read_gexf(job: Job, path: Path) -> Table:
    """People go by their labels where the nodes are merely numbered from 0."""
    import networkx as nx

    copy, content_hash = unpacked_copy(job, path, limits.GRAPH_BYTES, "an edge list")
    try:
        graph = nx.read_gexf(copy)
    except (nx.NetworkXError, ParseError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise job.error(f"this GEXF file cannot be read: {error}. Export it again, or as an edge list.") from None
    is_numbered = set(graph) == set(map(str, range(len(graph))))
    return _from_networkx(job, graph, "label" if is_numbered else None, ("weight",)).stating(content_hash=content_hash)


def read_gml(job: Job, path: Path) -> Table:
    """People go by their labels, or else their names, as igraph writes them. `path` is a plain copy."""
    import networkx as nx

    if path.stat().st_size > limits.GRAPH_BYTES:
        raise job.error(f"it is over the limit of {limits.GRAPH_BYTES / 1e6:g} MB for GML. Save it as an edge list.")
    text = path.read_text(encoding="utf-8")
    if not re.search(r"\bmultigraph\s+1", text):
        # The library refuses a repeated edge unless the file announces it.
        text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    try:
        graph = nx.parse_gml(text, label="id")
    except (nx.NetworkXError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise job.error(f"this GML file cannot be read: {error}. Export it again, or as an edge list.") from None
    label = "label" if any("label" in own for _, own in graph.nodes(data=True)) else "name"
    return _from_networkx(job, graph, label, ("weight", "value"))


def _from_networkx(job: Job, graph: Any, label: str | None, weights: Sequence[str]) -> Table:
    labels = {str(node): None if text is None else str(text) for node, text in graph.nodes(data=label or "")}
    names = labels_as_ids(job, labels, label) if label else {}
    attributes = {name for *_, own in graph.edges(data=True) for name in own}
    weight = next((name for name in weights if name in attributes), None)
    if others := sorted(attributes - {weight, "id", "networkx_key"}):
        job.note(f"Attributes of edges left out: {some(others)}.")
    # GEXF's edges weigh 1 unless they say otherwise.
    edges = (
        (names.get(str(source), source), names.get(str(target), target), own.get(weight, 1 if weight else None))
        for source, target, own in graph.edges(data=True)
    )
    return _network(job, edges, (names.get(node, node) for node in labels), is_directed=graph.is_directed())


def read_matrix_market(job: Job, path: Path) -> Table:
    """People are numbered from 1, and a row names its columns. `path` is a plain copy."""
    from scipy import io, sparse

    try:
        # By name: given an open file, the library can abort the process.
        rows, columns, entries, _, field, symmetry = io.mminfo(str(path))
        if rows != columns or field == "complex":
            raise job.error(f"a network's matrix is square and real, and this is {rows:,} by {columns:,}, {field}.")
        if max(entries, rows) > limits.MATRIX_ENTRIES:
            raise job.error(f"it is over the limit of {limits.MATRIX_ENTRIES:,} entries or rows. Use an edge list.")
        matrix = sparse.coo_array(io.mmread(str(path), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise job.error(f"this Matrix Market file cannot be read: {error} Export it again.") from None
    is_directed = symmetry != "symmetric" or bool(job.request.directed)
    kept = (matrix.data != 0) & (is_directed | (matrix.row >= matrix.col))
    weights = [None] * int(kept.sum()) if field == "pattern" else matrix.data[kept]
    edges = zip(matrix.row[kept] + 1, matrix.col[kept] + 1, weights, strict=True)
    return _network(job, edges, range(1, rows + 1), is_directed=is_directed)


def _network(job: Job, edges: Iterable[Sequence[object]], people: Iterable[object], *, is_directed: bool) -> Table:
    table = table_of(job, ("source", "target", "weight"), ((place, *edge) for place, edge in enumerate(edges, 1)))
    listed = table_of(job, ["id"], enumerate(people))
    members = f"SELECT {listed.text(0)} AS id FROM ({listed.source}) WHERE id IS NOT NULL"
    return replace(table, unit="edge").stating(members=members, is_directed=is_directed)
