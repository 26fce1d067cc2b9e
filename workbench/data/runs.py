"""Reads other runs and the analyst's own views, and records them as what the run in hand builds on."""

from datetime import date

from workbench.data.span import transaction_span
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.store.runs import Run, find_run, label_revision, newest_run
from workbench.store.session import Session

_DATED = {"calls": "occurred_at", "query_logs": "occurred_at", "outcomes": "period"}


def newest_parent(session: Session, analysis: str, subject: str | None = None) -> Run | None:
    """The newest run of an analysis, on one subject if given. A newer one makes the run in hand stale."""
    run = newest_run(session, analysis, subject)
    return run and _adopted(session, run)


def named_parent(session: Session, flag: str, reference: str, analysis: str) -> Run:
    """The run with this id or label. A newer run with the label makes the run in hand stale."""
    run = find_run(session, reference)
    if run.analysis != analysis:
        raise UsageError(f"Run {run.run_id} is of {run.command}, and {flag} takes a {analysis} run.")
    if reference == run.label:
        session.depend_on(label_revision(run.run_id))
    return _adopted(session, run)


def _adopted(session: Session, run: Run) -> Run:
    name = f"{run.command} run {run.run_id}"
    session.inputs.parents.add(run.run_id)
    if run.is_stale:
        session.inputs.warnings.append(f"This builds on {name}, which is stale. Run `workbench runs rerun --stale`.")
    session.inputs.warnings += [f"From {name}: {warning}" for warning in run.warnings]
    return run


def own_source(session: Session, flag: str, name: str, *, is_macro: bool = False) -> str:
    """The view, table or table macro that an option names, quoted for SQL.

    The run in hand is stale once it changes, or anything that it reads. Runs that it reads become parents.
    """
    # Loaded late, since few runs need them.
    from workbench.store.edits import checksum
    from workbench.store.lineage import Lineage, analyses_among, objects_behind, own_revision, revisions_behind

    lineage, kinds = Lineage(session), ("table macro",) if is_macro else ("view", "table")
    known = {each.key: each for each in lineage.objects if each.kind in kinds and each.schema != "store"}
    if (source := known.get(name.lower().removeprefix("main."))) is None:
        raise DataError(f"{flag}: {describe_unknown(' or '.join(kinds), name, known, shown=3)}")
    behind = objects_behind(lineage, source)
    session.depend_on(*revisions_behind(lineage, source))
    session.inputs.checksums |= {
        own_revision(each.key): checksum(session, each) for each in behind if not each.is_built_in
    }
    for analysis in sorted(analyses_among([each for each in behind if each.schema == "latest"])):
        newest_parent(session, analysis)
    return source.quoted


def has_rows(session: Session, table: str) -> bool:
    """Whether anything was imported into a built-in table. A network may have people and no edge."""
    return bool(session.rows(f"SELECT 1 FROM store.{'members' if table == 'edges' else table} LIMIT 1"))


def reduced_source(session: Session, kind: str) -> str | None:
    """The name of an import of this kind that came from `workbench reduce`, and so lacks some of the raw log."""
    source: str | None = session.value("SELECT source FROM store.imports WHERE kind = ? AND is_reduced", [kind])
    return source


def data_cut_off(session: Session) -> date | None:
    """The day after the newest dated data that the run in hand has read, itself or through its parents."""
    read = session.inputs.revisions.keys()
    ends = [find_run(session, parent).cut_off for parent in session.inputs.parents]
    if read & {"transactions", "data"} and (span := transaction_span(session)):
        ends.append(span.end)
    for table, moment in _DATED.items():
        if read & {table, "data"}:
            ends.append(
                session.value(f"SELECT max({moment})::DATE + 1 FROM store.{table} WHERE {moment} < '9000-01-01'")
            )
    cut_off = max(filter(None, ends), default=None)
    return cut_off and min(cut_off, session.inputs.dates.get("as_of", cut_off))
