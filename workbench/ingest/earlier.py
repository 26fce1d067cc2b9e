"""What earlier imports mean for a new one: their options, their content and their names."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.errors import DataError, Fix, UsageError
from workbench.ingest.history import ever_imported, of_same_kind
from workbench.ingest.job import Job
from workbench.ingest.kinds import KINDS
from workbench.ingest.request import ImportRequest
from workbench.store.session import Session

# These belong to one file, or remove rows, and must be asked for each time.
_NOT_REUSED = ("query", "as_of", "replace")
_LOOKUPS = ("id_map", "design")


def recorded(session: Session, import_id: int) -> tuple[str, str | None]:
    """An import's kind, and its options as JSON."""
    rows = session.rows(f"SELECT kind, options::VARCHAR FROM {ever_imported(session)} WHERE import_id = ?", [import_id])
    if not rows:
        raise DataError(f"There is no import {import_id}. `workbench imports list` shows those that there are.")
    return rows[0][0], rows[0][1]


def with_options_of_earlier(session: Session, request: ImportRequest) -> ImportRequest:
    """Apply --like. An option that is given again wins."""
    if request.like is None:
        return request
    kind, text = recorded(session, request.like)
    if kind != request.kind:
        raise UsageError(f"--like {request.like} is an import of {kind}, not of {request.kind}.")
    if text is None:
        raise DataError(f"The options of import {request.like} were erased. Give them again, without --like.")
    options = {option: value for option, value in json.loads(text).items() if option not in _NOT_REUSED}
    if not KINDS[kind].subject and not KINDS[kind].is_own_table:
        options.pop("name", None)
    if request.on_overlap not in (None, "period"):
        options.pop("covers", None)
    paths = session.value(
        f"SELECT lookup_paths::VARCHAR FROM {ever_imported(session)} WHERE import_id = ?", [request.like]
    )
    for option in _LOOKUPS:
        if (name := options.get(option)) and not getattr(request, option):
            options[option] = json.loads(paths or "{}").get(option)
            if not options[option] or not Path(options[option]).is_file():
                raise UsageError(
                    f"Import {request.like} read {options[option] or name}, which cannot be found. "
                    f"Name it with --{option.replace('_', '-')}."
                )
    earlier, given = ImportRequest.of(kind, ["-"], options), request.recorded_options()
    merged = {option: getattr(earlier, option) for option in options if option not in given}
    # A field that is given again, by either option, is no longer filled as before.
    for option in ("map", "set"):
        kept = {
            name: text for name, text in getattr(earlier, option).items() if name not in {*request.map, *request.set}
        }
        merged[option] = kept | dict(getattr(request, option))
    # Without `like`, the options are checked as a whole.
    return replace(replace(request, like=None, **merged), like=request.like)


def lookup_paths(request: ImportRequest) -> str | None:
    """Where the id map and the design are, as JSON for --like. Unlike the options, it leaves with no shared copy."""
    paths = {option: path for option in _LOOKUPS if (path := getattr(request, option)) and path.is_file()}
    return json.dumps({option: str(path.absolute()) for option, path in paths.items()}) if paths else None


def same_content(job: Job, content_hash: str) -> int | None:
    """The import that has stored this very content, if importing it again could change nothing."""
    request = job.request
    twin = f"content_hash = '{content_hash}' AND import_id >= {job.first_import_id if request.replace else 0}"
    twin += " AND coalesce(rows + skipped = rows_read, true)"
    twin += " AND skipped = 0" * (request.on_overlap in ("replace", "period"))
    if request.on_overlap == "period":
        twin += f""" AND on_overlap = 'period'
            AND first_import_id = (SELECT max(first_import_id) FROM store.imports WHERE {of_same_kind(job)})"""
    found: int | None = job.session.value(f"SELECT max(import_id) FROM store.imports WHERE {twin}")
    return found


def refuse_borrowed_name(job: Job, subjects: Sequence[str]) -> None:
    """Two files that merely share a stem must not become one network, table or series."""
    if job.request.name or not job.path or not (job.name in subjects or job.kind.is_own_table):
        return
    namesakes = job.session.rows(
        f"""SELECT import_id, path FROM store.imports WHERE {of_same_kind(job)} AND path IS NOT NULL
        AND (name = ? OR {job.kind.is_own_table}) AND import_id >= ? ORDER BY import_id""",
        [job.name, job.first_import_id if job.request.replace else 0],
    )
    if namesakes and all(Path(path).resolve() != job.path.resolve() for _, path in namesakes):
        (import_id, path), noun = namesakes[-1], job.kind.subject or "table"
        raise job.error(
            f"the {noun} {job.name} came from another file, {path} (import {import_id}). Nothing was stored. "
            f"Import this one alone, with a --name of its own, or with --name {job.name} if it is the same {noun}.",
            fixes=[Fix(f"It is the same {noun}", name=job.name)],
        )
