"""Pajek's .net files, as a network per relation.

networkx will not serve: it reads edges beside arcs as one-way, only the first of a list's targets, and a second
relation's heading as an arc.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from workbench.ingest import limits
from workbench.ingest.formats.edge_lists import is_numeric, is_zero
from workbench.ingest.formats.text import table_of
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read_pajek(job: Job, path: Path) -> Table:
    """Each relation's ties, with the vertices as members. `path` is a plain copy."""
    size, labels = _vertices(job, path)
    if len(set(labels.values())) < len(labels) or any(
        label.isdecimal() and 0 < int(label) <= size and int(label) not in labels for label in labels.values()
    ):
        job.note("Labels repeat, so people go by their numbers.")
        labels = {}
    # An empty section is no evidence: Pajek writes `*Arcs` above `*Edges` in undirected networks too.
    sections = {(network, is_arc) for _, network, is_arc, *_ in _ties(job, path, size)}
    directions = {network: (network, True) in sections for network, _ in sections}

    def rows() -> Iterator[tuple[object, ...]]:
        for line, network, is_arc, one, other, weight in _ties(job, path, size):
            source, target = labels.get(one, one), labels.get(other, other)
            yield line, source, target, weight, network
            if directions[network] and not is_arc and one != other:
                yield line, target, source, weight, network

    table = table_of(job, ("from", "to", "value", "relation"), rows())
    people = table_of(job, ["id"], ((0, labels.get(number, number)) for number in range(1, size + 1)))
    table = table.stating(directions=directions, members=f"SELECT _c0 AS id FROM ({people.source})")
    return replace(table, fields={"source_id": 0, "target_id": 1, "weight": 2, "network": 3})


def _lines(path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, section and tokens."""
    section = ""
    with path.open(encoding="utf-8") as text:
        for number, line in enumerate(text, 1):
            tokens = [quoted or bare for quoted, bare in _TOKEN.findall(line)]
            if tokens and not tokens[0].startswith("%"):
                section = tokens[0].lower() if tokens[0].startswith("*") else section
                yield number, section, tokens


def _vertices(job: Job, path: Path) -> tuple[int, dict[int, str]]:
    size, labels = 0, {}
    for line, section, tokens in _lines(path):
        if section in _TIES:
            break
        if tokens[0].lower() == "*vertices":
            if len(tokens) != 2 or not tokens[1].isdecimal():
                raise job.error("*Vertices takes one number. A two-mode network is no network of people.", line)
            if (size := int(tokens[1][:18])) > limits.DECLARED_PEOPLE:
                raise job.error(f"there are more vertices than the limit of {limits.DECLARED_PEOPLE:,}.", line)
        elif section == "*vertices":
            number = _vertex(job, tokens[0], size, line)
            if tokens[1:] and tokens[1].strip():
                labels[number] = tokens[1].strip()
    return size, labels


def _vertex(job: Job, token: str, size: int, line: int) -> int:
    if not (token.isdecimal() and len(token) < 19 and 1 <= int(token) <= size):
        raise job.error(f"{shown(token)} is not the number of one of the {size:,} vertices. Correct the line.", line)
    return int(token)


def _ties(job: Job, path: Path, size: int) -> Iterator[tuple[int, str, bool, int, int, str | None]]:
    """Each tie's line, network, whether it is directed, its ends and its weight."""
    network, row, has_begun = job.name, 0, False
    relations: dict[str, str] = {}
    for line, section, tokens in _lines(path):
        if section not in _TIES:
            if section == "*network" and has_begun:
                raise job.error("a second network begins here. Save each in a file of its own.", line)
            continue
        has_begun = True
        if tokens[0].startswith("*"):
            network, row = job.name, 0
            if relation := re.fullmatch(r": ?(\d+) ?(.*)", " ".join(tokens[1:])):
                network = relations.setdefault(relation[1], f"{job.name}_{relation[2] or relation[1]}")
        elif section == "*matrix":
            row += 1
            if len(tokens) != size or row > size:
                raise job.error(f"the matrix must have {size:,} rows of {size:,} values.", line)
            for column, weight in enumerate(tokens, 1):
                if not is_zero(weight):
                    yield line, network, True, row, column, weight
        else:
            own = network
            if tokens[0].endswith(":") and tokens[1:]:
                number = tokens.pop(0)[:-1]
                own = relations.setdefault(number, f"{job.name}_{number}")
            is_list, source = section.endswith("list"), _vertex(job, tokens[0], size, line)
            # Drawing options, which are words, may stand where the weight would.
            has_weight = not is_list and len(tokens) > 2 and (is_numeric(tokens[2]) or len(tokens) == 3)
            for token in tokens[1:] if is_list else [*tokens, ""][1:2]:
                target = _vertex(job, token, size, line)
                yield line, own, section.startswith("*arcs"), source, target, tokens[2] if has_weight else None
