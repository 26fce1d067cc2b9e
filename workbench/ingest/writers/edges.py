"""Edges, and the networks and members that they imply."""

from workbench.errors import Fix
from workbench.ingest.history import retire
from workbench.ingest.job import STAGED, Job
from workbench.ingest.staging import ID_MAP
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.table import Facts
from workbench.ingest.values.meanings import person_id
from workbench.ingest.writers.keys import add_keys, join_keys
from workbench.store.quoting import literal
from workbench.words import counted


def write_edges(job: Job, staged: Staged) -> Changes:
    """Store the edges, and make any network and people that are new."""
    session, declared = job.session, _declared(job, staged.facts.members)
    changes = Changes(network_keys=frozenset(_network_key(job, name, staged.facts) for name in staged.subjects))
    keys = ", ".join(map(str, changes.network_keys))
    add_keys(job, staged, "people", "source_id", "target_id", declared=declared)
    keyed = f"""SELECT network_key, sources.person_key AS source_key,
            targets.person_key AS target_key, weight, formed_at
        FROM {STAGED} JOIN store.networks USING (network)
        {join_keys(job, "people", sources="source_id", targets="target_id")}"""
    own = f"FROM store.edges WHERE import_id = {job.import_id}"
    members = f"SELECT network_key, source_key {own} UNION ALL SELECT network_key, target_key {own}"
    if declared:
        members += (
            f" UNION ALL SELECT unnest([{keys}]), person_key FROM ({declared}) JOIN store.people ON person_id = id"
        )
    session.execute(
        f"""INSERT INTO store.edges SELECT {job.import_id}, * FROM ({keyed});
        INSERT INTO store.members SELECT DISTINCT {job.import_id}, * FROM ({members})"""
    )
    _describe(job, staged.facts)
    return changes


def _declared(job: Job, members: str | None) -> str | None:
    if not members:
        return None
    members = f"SELECT {person_id('id')} AS id FROM ({members})"
    if job.request.id_map:
        members = f"SELECT new AS id FROM ({members}) JOIN {ID_MAP} ON old = id"
    return f"SELECT {literal(job.request.id_prefix or '')} || id AS id FROM ({members})"


def _network_key(job: Job, name: str, facts: Facts) -> int:
    session, wanted = job.session, job.request.directed
    if wanted is None:
        wanted = facts.directions.get(name, facts.is_directed)
    stored = session.rows("SELECT network_key, is_directed FROM store.networks WHERE network = ?", [name])
    if not stored:
        key = session.bump("network_key")
        session.execute("INSERT INTO store.networks VALUES (?, ?, ?)", [key, name, bool(wanted)])
    else:
        [(key, is_directed)] = stored
        if wanted not in (None, is_directed):
            if session.value("SELECT 1 FROM store.members WHERE network_key = ? LIMIT 1", [key]):
                raise job.error(
                    f"the network {name} is {_direction(is_directed)}, and these edges are not. "
                    f"Give another --name, or --replace, or --{_direction(is_directed)}.",
                    fixes=[
                        Fix(f"These edges are {_direction(is_directed)} too", directed=is_directed),
                        Fix("Replace the stored network", replace=True),
                    ],
                )
            retire(job, "networks", f"network_key = {key}")
            session.execute("INSERT INTO store.networks VALUES (?, ?, ?)", [key, name, wanted])
    return int(key)


def _direction(is_directed: bool) -> str:
    return "directed" if is_directed else "undirected"


def _describe(job: Job, facts: Facts) -> None:
    # Not a join: DuckDB takes uncommitted edges for few, and would hash them all under one key, which cannot spill.
    directed = job.session.column("SELECT network_key FROM store.networks WHERE is_directed")
    keeps_order = f"network_key IN ({', '.join(map(str, [0, *directed]))})"
    rows = job.session.rows(
        f"""SELECT network, is_directed, ties, loops, repeats, unhelpful
        FROM (
            SELECT network_key, count(*) FILTER (one <> other) AS ties, sum(copies) FILTER (one = other) AS loops,
                sum(copies - 1) FILTER (one <> other) AS repeats, sum(unhelpful) AS unhelpful
            FROM (
                SELECT network_key, if({keeps_order}, source_key, least(source_key, target_key)) AS one,
                    if({keeps_order}, target_key, greatest(source_key, target_key)) AS other,
                    count(*) AS copies, count(CASE WHEN weight <= 0 THEN 1 END) AS unhelpful
                FROM store.edges WHERE import_id = {job.import_id} GROUP BY ALL)
            GROUP BY ALL)
        JOIN store.networks USING (network_key) ORDER BY network"""
    )
    for name, is_directed, ties, loops, repeats, unhelpful in rows[:20]:
        counts = f"{counted(ties, 'tie')}, {counted(loops or 0, 'loop')}, {counted(repeats or 0, 'repeat')}"
        job.note(f"{name} is {_direction(is_directed)}: {counts}.")
        if unhelpful:
            job.note(
                f"{counted(unhelpful, 'edge')} with a weight of 0 or less: stored, but nothing spreads along them."
            )
    if len(rows) == 1 and not rows[0][1] and job.request.directed is facts.is_directed is None:
        job.note("If a row means that its source names or follows its target, use --directed.")
