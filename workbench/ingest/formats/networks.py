"""What a table of ties says beyond source and target: nominations, ids that each ego numbers, and a direction."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.errors import Fix
from workbench.ingest.formats import wide
from workbench.ingest.formats.qualifiers import refuse_mixed_rows
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import column_matching, find_fields
from workbench.ingest.table import Table
from workbench.ingest.values.meanings import NO_ID, unless
from workbench.store.quoting import identifier

_ENDS = ("source_id", "target_id")
# Network Canvas numbers each ego's alters from 1, and gives their true ids beside.
_CANVAS = ("networkcanvassourceuuid", "networkcanvastargetuuid")
_TIME = "time|date|timestamp|datetime|createdat|since"
_DIRECTIONS = {"directed": True, "undirected": False, "mutual": False}


def arrange_network(job: Job, table: Table) -> Table:
    """The table with a row per edge, between ids that mean one person each."""
    names = [plain_name(name) for name in table.columns]
    if set(_CANVAS) <= set(names):
        table = replace(table, fields=dict(zip(_ENDS, map(names.index, _CANVAS), strict=True)) | dict(table.fields))
    if job.request.wide:
        return _from_nominations(job, table)
    found = find_fields(job, table)
    if "target_id" not in found and (indexes := numbered_run(table.columns)):
        raise wide.stop(
            job,
            "each row names several people. To read each as an edge from the row's own person",
            wide.span_of(table, indexes),
        )
    if found.keys() >= set(_ENDS):
        _refuse_ids_per_ego(job, table, found)
        refuse_mixed_rows(job, table, found)
        if "formed_at" not in found and (time := column_matching(table, _TIME)) is not None:
            column = table.name(time)
            raise job.error(
                f"{shown(column)} may be when each tie began, and tests on the past must not see later ties. If it is, "
                f"add --map 'formed_at={column}'. If the ties were always there, add --map formed_at=NULL.",
                fixes=[
                    Fix("It is when each tie began", map={"formed_at": column}),
                    Fix("The ties were always there", map={"formed_at": "NULL"}),
                ],
            )
        if re.match("follower|truster", plain_name(table.name(found["source_id"]))) and table.facts.is_directed is None:
            table = table.stating(is_directed=True)
    return _with_direction(job, table)


def numbered_run(names: Sequence[str]) -> list[int]:
    """The first set of columns after the first that differ only in a number, such as friend1, friend2."""
    runs = defaultdict(list)
    for index, name in enumerate(names):
        if found := re.fullmatch(r"([^\W\d]\D*)\d+(\D*)", name.strip()):
            runs[found.groups()].append(index)
    return next((indexes for indexes in runs.values() if len(indexes) > 1 and indexes[0] > 0), [])


def _from_nominations(job: Job, table: Table) -> Table:
    if len(table.columns) < 3:
        raise job.error("--wide takes every column, and leaves none for the person who names the others.")
    fields = {"source_id": 0} | find_fields(job, table)
    source, target = (unless(table.text(fields[end]), NO_ID) for end in _ENDS)
    job.note(f"Each is an edge from {table.name(fields['source_id'])}.")
    # Those who name nobody are in the network too.
    members = f"SELECT DISTINCT {source} AS id FROM ({table.sql()}) WHERE {source} IS NOT NULL"
    return replace(table.then(where=f"{target} IS NOT NULL"), fields=fields).stating(
        members=members, is_directed=table.facts.is_directed is not False
    )


def _refuse_ids_per_ego(job: Job, table: Table, found: Mapping[str, int]) -> None:
    egos = [index for index, name in enumerate(table.columns) if re.fullmatch("ego(id|uuid)?", plain_name(name))]
    if not egos or egos[0] in {*found.values(), *table.used} or found["source_id"] in table.computed:
        return
    ego, (source, target) = table.text(egos[0]), (table.text(found[end]) for end in _ENDS)
    ends = f"SELECT {ego} AS ego, unnest([{source}, {target}]) AS id FROM ({table.sql()})"
    if id_ := job.session.value(
        f"SELECT min(id) FROM (SELECT id FROM ({ends}) GROUP BY id HAVING min(ego) <> max(ego))"
    ):
        name, column = table.name(egos[0]), table.name(found["source_id"])
        ids = {end: identifier(table.name(found[end])) for end in _ENDS}
        joined = {end: f"concat({identifier(name)}, '-', {sql})" for end, sql in ids.items()}
        raise job.error(
            f"{shown(id_)} is an id under more than one {name}, and may be another person each time. If so, join the "
            f'two at both ends, as in --map \'source=concat("{name}", chr(45), "{column}")\'. If it is one person, '
            f"say so with --map 'source=concat(\"{column}\")'.",
            fixes=[
                Fix("It is another person each time", map=joined),
                Fix("It is one person", map={"source_id": f"concat({ids['source_id']})"}),
            ],
        )


def _with_direction(job: Job, table: Table) -> Table:
    """Gephi gives each edge's direction in a column `Type`."""
    index = next((at for at, name in enumerate(table.columns) if plain_name(name) in ("type", "edgetype")), None)
    if index is None or job.request.directed is not None:
        return table
    words = job.session.column(f"SELECT DISTINCT lower({table.text(index)}) FROM ({table.sql()}) LIMIT 5")
    if not words or not set(words) - {None} <= _DIRECTIONS.keys() or words == [None]:
        return table
    if len(directions := {_DIRECTIONS[word] for word in words if word}) > 1:
        raise job.error(
            f"the column {table.name(index)} has both directed and undirected edges, and a network is one or the "
            "other. Import each with --where under its own --name, or add --directed or --undirected.",
            fixes=[Fix("All are directed", directed=True), Fix("All are undirected", directed=False)],
        )
    return replace(table, used=table.used | {index}).stating(is_directed=directions.pop())
