"""GraphML, read as a stream. People go by their nodes' ids, or by their names where igraph numbered the nodes.

networkx and rustworkx will not serve. networkx drops default weights and nested graphs, and refuses mixed directions;
rustworkx drops mixed directions and the edges of undeclared nodes, and refuses yEd's files. Both stop at an `NA` in
any numeric attribute.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.parsers import expat

from workbench.ingest.formats.graphs import labels_as_ids
from workbench.ingest.formats.text import table_of, unpacked
from workbench.ingest.job import Job, some
from workbench.ingest.table import Table

_NAMES = ("name", "id")


@dataclass
class _Reader:
    job: Job
    parser: Any
    # What has been read since it was last handed on: line, source, target, weight and direction. A node has no target.
    rows: list[list[Any]] = field(default_factory=list)
    edge: list[Any] | None = None
    key: str | None = None
    weight_keys: set[str] = field(default_factory=set)
    other_keys: list[str] = field(default_factory=list)
    # For each attribute that may hold a node's real id: its key, and its value for each node called n0, n1 and so on.
    name_keys: dict[str, str] = field(default_factory=dict)
    names: dict[str, dict[str, str]] = field(default_factory=lambda: {name: {} for name in _NAMES})
    numbered: list[str] = field(default_factory=list)
    nodes: int = 0
    node: str | None = None
    default_weight: str = ""
    text: list[str] | None = None
    is_directed: bool = True
    depth: int = 0
    graphs: int = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag, line = name.rpartition(" ")[2], self.parser.CurrentLineNumber
        if tag == "key":
            self.key, label = attributes.get("id", ""), attributes.get("attr.name", "")
            if label.casefold() == "weight" and attributes.get("for", "all") in ("edge", "all"):
                self.weight_keys.add(self.key)
            elif label in _NAMES and attributes.get("for") == "node":
                self.name_keys[self.key] = label
            elif label:
                self.other_keys.append(label)
        elif tag == "graph":
            self.graphs += self.depth == 0
            self.depth += 1
            self.is_directed = attributes.get("edgedefault") != "undirected"
        elif tag == "node":
            self.rows.append([line, attributes.get("id"), None, None, "node"])
            self.node = attributes.get("id") if attributes.get("id") == f"n{self.nodes}" else None
            self.numbered += [self.node] if self.node else []
            self.nodes += 1
        elif tag == "data" and self.node and attributes.get("key") in self.name_keys:
            self.key, self.text = attributes["key"], []
        elif tag == "edge":
            is_arc = attributes.get("directed", str(self.is_directed)).lower() in ("true", "1")
            ends = attributes.get("source"), attributes.get("target")
            self.edge = [line, *ends, self.default_weight, "arc" if is_arc else "edge"]
        elif (tag == "default" and self.key in self.weight_keys) or attributes.get("key") in self.weight_keys:
            self.text = []
        if tag == "hyperedge" or self.graphs > 1:
            raise self.job.error("only one graph of plain edges can be read. Save each in a file of its own.", line)

    def characters(self, text: str) -> None:
        if self.text is not None:
            self.text.append(text)

    def end(self, name: str) -> None:
        tag = name.rpartition(" ")[2]
        if self.text is not None and tag == "default":
            self.default_weight = "".join(self.text).strip()
        elif self.text is not None and self.edge:
            self.edge[3] = "".join(self.text).strip()
        elif self.text is not None and self.node and self.key in self.name_keys:
            self.names[self.name_keys[self.key]][self.node] = "".join(self.text).strip()
        elif tag == "node":
            self.node = None
        elif tag == "edge" and self.edge:
            self.rows.append(self.edge)
            self.edge = None
        self.depth -= tag == "graph"
        self.text = None


def _renamed(job: Job, table: Table, names: Mapping[str, str | None]) -> Table:
    pairs = table_of(job, ("id", "name"), ((0, *pair) for pair in names.items())).source
    source = f"""SELECT rows._row, coalesce(one._c1, rows._c0) AS _c0, coalesce(other._c1, rows._c1) AS _c1, _c2, _c3
        FROM ({table.source}) AS rows
        LEFT JOIN ({pairs}) AS one ON one._c0 = rows._c0 LEFT JOIN ({pairs}) AS other ON other._c0 = rows._c1"""
    return replace(table, source=source) if names else table


def read_graphml(job: Job, path: Path) -> Table:
    """One graph's edges, with its direction, weights and members."""
    parser = expat.ParserCreate(namespace_separator=" ")
    reader, digest = _Reader(job, parser), hashlib.sha256()
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.characters

    def rows() -> Iterator[list[Any]]:
        with unpacked(job, path) as (content, _):
            while True:
                digest.update(block := content.read(1 << 20))
                try:
                    parser.Parse(block, not block)
                except expat.ExpatError as error:
                    cause = expat.ErrorString(error.code)
                    raise job.error(f"this is not well-formed XML ({cause}). Export it again.", error.lineno) from None
                yield from reader.rows
                reader.rows.clear()
                if not block:
                    return

    table = table_of(job, ("source", "target", "weight", "kind"), rows())
    if not reader.graphs:
        raise job.error("this XML file holds no GraphML graph. Export it as GraphML or as an edge list.")
    if reader.other_keys:
        job.note(f"Attributes left out: {some(reader.other_keys)}.")
    attribute = next((name for name in _NAMES if reader.names[name]), None)
    if attribute and len(reader.numbered) == reader.nodes:
        names = labels_as_ids(job, {node: reader.names[attribute].get(node) for node in reader.numbered}, attribute)
        table = _renamed(job, table, names)
    members = f"SELECT {table.text(0)} AS id FROM ({table.source}) WHERE _c3 = 'node' AND _c0 IS NOT NULL"
    is_directed = job.session.value(f"SELECT bool_or(_c3 = 'arc') FROM ({table.source})")
    source = f"FROM ({table.source}) WHERE _c3 <> 'node'"
    if is_directed:
        source += f" UNION ALL SELECT _row, _c1, _c0, _c2, _c3 FROM ({table.source}) WHERE _c3 = 'edge' AND _c0 <> _c1"
    table = table.stating(content_hash=digest.hexdigest(), members=members, is_directed=is_directed)
    return replace(table, source=source, columns=table.columns[:3])
