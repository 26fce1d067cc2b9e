"""`imports undo`: leaves the file as it would be had one import never been made.

What that import and the later ones of its kind set aside is put back, its own rows are deleted, and each later import
then settles its overlap again, as its options said.
"""

import json
from pathlib import Path

from workbench.errors import DataError
from workbench.ingest import history, overlap
from workbench.ingest.job import Job
from workbench.ingest.request import ImportRequest
from workbench.ingest.values import currencies
from workbench.store import replaced
from workbench.store.refresh import drop_unused, refresh
from workbench.store.session import Session
from workbench.words import counted

# A network's direction and a term's scale. Later imports were fitted to them, and cannot be settled again without.
_FOUNDATIONS = ("networks", "search_scales")


def undo(session: Session, import_id: int) -> str:
    """Take one import back, and say what went and what came back."""
    found = session.rows(
        "SELECT source, rows, replaced, first_import_id IS NULL FROM store.imports WHERE import_id = ?", [import_id]
    )
    if not found:
        raise DataError(f"There is no import {import_id}. `workbench imports list` shows those that there are.")
    [(source, rows, lost, is_final)], job = found, _job(session, import_id)
    network_keys = set(session.column(f"SELECT DISTINCT network_key FROM store.members WHERE import_id = {import_id}"))
    before, is_entangled = _standing(job), bool(_kept_since(job))
    _delete(job)
    _put_back(job)
    if is_entangled and (not job.kind.is_own_table or history.is_imported_table(session, job.name)):
        _settle_again(job)
    session.execute("DELETE FROM store.imports WHERE import_id = ?", [import_id])
    if clash := currencies.clash(session):
        raise DataError(f"Undoing import {import_id} would mix amounts: {clash}. Undo the later import first.")
    after = _standing(job)
    if job.kind.is_own_table and not any(after.values()) and history.is_imported_table(session, job.name):
        table = history.home(job)[0].origin
        if not session.value(f"SELECT count(*) FROM {table}"):
            session.execute(f"DROP TABLE {table}")

    lines = [f"Undid import {import_id}: {counted(rows, 'row')} of {job.request.kind} from {source}."]
    for other, count in after.items():
        if count > before.get(other, 0):
            lines.append(f"Brought back {counted(count - before.get(other, 0), 'row')} of import {other}.")
    replaced.remember_ids(session)
    if unused := [counted(count, *nouns) for nouns, count in drop_unused(session).items() if count]:
        lines.append(f"Removed what nothing refers to any more: {', '.join(unused)}.")
    if lost and is_final:
        lines.append(f"The {counted(lost, 'row')} that it replaced did not come back: import their file again.")
    lines += _gaps(job)
    refresh(session, [job.kind.table], network_keys)
    return "\n  ".join(lines)


def _job(session: Session, import_id: int) -> Job:
    """A recorded import, with the options that say what it does to other imports' rows."""
    [(kind, name, source, text, on_overlap, first_id)] = session.rows(
        f"""SELECT kind, name, source, options::VARCHAR, on_overlap, first_import_id
        FROM {history.ever_imported(session)} WHERE import_id = {import_id:d}"""
    )
    options = json.loads(text or "{}")
    request = ImportRequest(
        kind,
        (Path(source),),
        options.get("name"),
        on_overlap=on_overlap,
        replace=bool(options.get("replace")),
        key=options.get("key"),
    )
    return Job(session, request, session.scratch, source, name, import_id, first_id or 0)


def _standing(job: Job) -> dict[int, int]:
    rows = f"SELECT import_id, rows FROM store.imports WHERE {history.of_same_kind(job)} ORDER BY ALL"
    return dict(job.session.rows(rows))


def _kept_since(job: Job) -> list[replaced.Kept]:
    own = f"SELECT import_id FROM {history.ever_imported(job.session)} WHERE {history.of_same_kind(job)}"
    ids = job.session.column(f"{own} AND import_id >= {job.import_id}")
    return [kept for kept in replaced.kept_rows(job.session) if kept.import_id in ids]


def _delete(job: Job) -> None:
    """Delete the import's rows, those that are set aside too."""
    session, (rows, column) = job.session, history.home(job)
    for table in (*job.kind.tables, "rejected_rows"):
        session.execute(f"DELETE FROM store.{table} WHERE import_id = {job.import_id}")
    if job.kind.is_own_table and history.is_imported_table(session, job.name):
        session.execute(f"DELETE FROM {rows.origin} WHERE {column} = {job.import_id}")
    for kept in _kept_since(job):
        if (kept.schema, kept.table) != ("store", "networks"):
            own = column if kept.schema == "main" else "import_id"
            session.execute(f"DELETE FROM {kept.sql} WHERE {own} = {job.import_id}")
            if not session.value(f"SELECT count(*) FROM {kept.sql}"):
                session.execute(f"DROP TABLE {kept.sql}")


def _put_back(job: Job) -> None:
    """Return to their tables the rows that this and later imports set aside."""
    session, kept_rows, newest = job.session, _kept_since(job), max(_standing(job))
    # An export of Trends chooses the rows that it replaces by their scale, which is no overlap to settle again.
    scaled = session.column(
        f"""SELECT import_id FROM store.imports SEMI JOIN store.search_scales USING (import_id)
        WHERE replaced > 0 AND import_id > {job.import_id}"""
    )
    if newest > job.import_id and any(
        kept.schema == "store" and (kept.table in _FOUNDATIONS or kept.import_id in scaled) for kept in kept_rows
    ):
        raise DataError(
            f"Import {newest} rests on a direction or a scale that was changed, so import {job.import_id} cannot be "
            f"undone alone. Undo import {newest} first, or make the change final with `workbench imports purge`."
        )
    replaced.recall_ids(session)
    for kept in kept_rows:
        if kept.schema == "main":
            history.add_to_own_table(session, job.name, f"FROM {kept.sql}")
        else:
            if kept.table == "networks":
                session.execute(f"DELETE FROM store.networks WHERE network_key IN (SELECT network_key FROM {kept.sql})")
            session.execute(f"INSERT INTO {kept.origin} BY NAME FROM {kept.sql}")
        session.execute(f"DROP TABLE {kept.sql}")


def _settle_again(undone: Job) -> None:
    session = undone.session
    later = f"{history.of_same_kind(undone)} AND import_id > {undone.import_id} AND first_import_id IS NOT NULL"
    session.execute(f"DELETE FROM store.imports WHERE import_id = {undone.import_id}")
    for import_id in session.column(f"SELECT import_id FROM store.imports WHERE {later} ORDER BY ALL"):
        job = _job(session, import_id)
        removed = history.replace_older(job, _subjects(job)).replaced if job.request.replace else 0
        period = session.value("SELECT period FROM store.imports WHERE import_id = ?", [import_id])
        try:
            changes = overlap.settle(job, job.request.on_overlap, period and tuple(period), is_repeat=True)
        except DataError:
            raise DataError(
                f"Undoing import {undone.import_id} would bring back rows that import {import_id} holds too. "
                f"Undo import {import_id} first."
            ) from None
        if overlap.applies(job):
            session.execute("UPDATE store.imports SET skipped = ? WHERE import_id = ?", [changes.skipped, import_id])
        session.execute(
            "UPDATE store.imports SET replaced = ? WHERE import_id = ?", [removed + changes.replaced, import_id]
        )
        if removed or changes.replaced:
            history.recount(job)
    # Nothing is older than the first import, so this count makes none leave the list.
    history.recount(Job(session, undone.request, undone.scratch, undone.label, undone.name))


def _subjects(job: Job) -> list[str]:
    if not job.kind.subject:
        return []
    rows = "store.members JOIN store.networks USING (network_key)" if job.kind.is_network else f"store.{job.kind.table}"
    return job.session.column(f"SELECT DISTINCT {job.kind.subject} FROM {rows} WHERE import_id = {job.import_id}")


def _gaps(job: Job) -> list[str]:
    """Name the later imports whose skipped rows were not kept, and let their files in again."""
    later = f"{history.of_same_kind(job)} AND skipped > 0 AND import_id > {job.import_id}"
    later += " AND first_import_id IS NULL" * overlap.applies(job)
    job.session.execute(f"UPDATE store.imports SET content_hash = NULL WHERE {later}")
    return [
        f"Import {other} skipped rows that may now be gone. To fill the gap, import {file} again."
        for other, file in job.session.rows(f"SELECT import_id, source FROM store.imports WHERE {later} ORDER BY ALL")
    ]
