"""Imports each file of a request, and records it."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from workbench import progress
from workbench.errors import DataError, Fix, UsageError
from workbench.ingest import earlier, rejects
from workbench.ingest.formats.opening import default_name, open_file
from workbench.ingest.formats.typed import read_query
from workbench.ingest.job import STAGED, Job, some
from workbench.ingest.kinds import KINDS
from workbench.ingest.lookups import load_lookups
from workbench.ingest.pipeline import import_table
from workbench.ingest.request import STDIN, ImportRequest
from workbench.ingest.sources import label_of
from workbench.ingest.steps import Changes
from workbench.ingest.values.zones import likely_place
from workbench.store import replaced
from workbench.store.refresh import drop_unused, refresh
from workbench.store.session import Session
from workbench.version import VERSION
from workbench.words import counted

_PLURALS = {"network": "networks", "study": "studies", "series": "series", "experiment": "experiments"}
# These say what to do with the content, not how to read it.
_NOT_CONTENT = ("on_overlap", "replace", "skip_bad", "query", "encoding", "id_map", "design")


def load(session: Session, request: ImportRequest, copies: dict[Path, Path] | None = None) -> list[str]:
    """Import the request's files in the session's transaction, and return a summary of each.

    `copies` gives the file to read in place of standard input or a pipe.
    """
    request = earlier.with_options_of_earlier(session, request)
    require_known_timezone(session, request)
    summaries, first_id = [], session.counter("import_id") + 1
    changes = Changes()
    for path in request.files or (None,):
        label, name = names_of(request, path)
        with TemporaryDirectory(dir=session.scratch) as scratch:
            readable = (copies or {}).get(path, path) if path else None
            place = path.absolute() if path and path == readable and not request.is_synthetic else None
            import_id = session.counter("import_id") + 1
            job = Job(session, request, Path(scratch), label, name, import_id, first_id, path=place)
            try:
                summary, own_changes = _import(job, readable)
            except (duckdb.ConversionException, duckdb.InvalidInputException) as error:
                raise DataError(f"{label}: {str(error).splitlines()[0]}") from error
            rejects.forget(job)
            session.execute(f"DROP TABLE IF EXISTS temp.{STAGED}")
        summaries.append(summary)
        changes += own_changes
    if changes.replaced or changes.skipped:
        replaced.remember_ids(session)
    if changes.replaced:
        drop_unused(session)
    if session.counter("import_id") >= first_id:
        with progress.task("Updating the file"):
            refresh(session, [KINDS[request.kind].table], changes.network_keys)
    return summaries


def require_known_timezone(session: Session, request: ImportRequest) -> None:
    """Refuse an unknown --timezone, or an abbreviation: DuckDB takes BST for Bangladesh, and EST has no summer."""
    if (zone := request.timezone or "").isupper() and zone.isalpha() and len(zone) > 2 and zone not in ("UTC", "GMT"):
        example = likely_place(zone)
        raise UsageError(
            f"--timezone {zone} can mean several offsets. Name the place, such as {example}.",
            fixes=[Fix(f"The times are those of {example}", timezone=example)],
        )
    if request.timezone and not session.rows("FROM pg_timezone_names() WHERE name = ?", [request.timezone]):
        raise UsageError(f"--timezone {request.timezone!r} is not a zone such as Europe/Paris.")


def names_of(request: ImportRequest, path: Path | None) -> tuple[str, str]:
    """What messages call the source, and the name of its network, study or series."""
    if path is None:
        view = (request.query or "").strip()
        return "the query", request.name or (view if view.isidentifier() else "query")
    return label_of(path), request.name or ("stdin" if path == STDIN else default_name(path))


def _import(job: Job, readable: Path | None) -> tuple[str, Changes]:
    session, request = job.session, job.request
    lookups_hash = load_lookups(job)
    table = open_file(job, readable) if readable else read_query(job, (request.query or "").strip())
    is_named = bool(job.kind.subject) or job.kind.is_own_table
    reading = {option: value for option, value in request.options().items() if option not in _NOT_CONTENT}
    facts = [table.facts.content_hash, lookups_hash, request.kind, job.name if is_named else request.name, reading]
    content_hash = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
    if twin := earlier.same_content(job, content_hash):
        return f"{job.label}: the same content as import {twin}, so nothing was added.", Changes()
    imported = import_table(job, table)
    subjects, changes = imported.subjects, imported.changes
    record = {
        "import_id": session.bump("import_id"),
        "kind": request.kind,
        "name": subjects[0] if len(subjects) == 1 else job.name,
        "source": job.label,
        "path": str(job.path) if job.path else None,
        "content_hash": content_hash,
        "options": json.dumps(request.recorded_options()),
        "rows": imported.rows,
        "rejected": imported.rejected,
        "is_synthetic": request.is_synthetic,
        "version": VERSION,
        "skipped": changes.skipped,
        "replaced": changes.replaced,
        "is_reduced": table.facts.is_reduced,
        "rows_read": imported.rows + changes.skipped,
        "on_overlap": changes.on_overlap,
        "first_import_id": job.first_import_id,
        "currency": imported.currency,
        "period": imported.period,
        "lookup_paths": earlier.lookup_paths(request),
    }
    values = ", ".join(f"${column} AS {column}" for column in record)
    session.execute(f"INSERT INTO store.imports BY NAME SELECT now() AS imported_at, {values}", record)
    if request.like is not None:
        reused = [f"--{option.replace('_', '-')}" for option in request.recorded_options()]
        job.note(f"Read like import {request.like}, with {some(reused) or 'no options'}.")
    if changes.replaced and not request.dry_run:
        job.note(f"`workbench imports undo {job.import_id}` brings back what it replaced.")
    noun = _PLURALS.get(job.kind.subject or "") if len(subjects) > 1 else job.kind.subject
    place = f"the {noun} {some(subjects)}" if subjects else job.kind.table
    place = f"the table {job.name}" if job.kind.is_own_table else place
    outcome = f"would go into {place}" if request.dry_run else f"into {place}, as import {job.import_id}"
    return "\n  ".join([f"{job.label}: {counted(imported.rows, 'row')} {outcome}.", *job.notes]), changes
