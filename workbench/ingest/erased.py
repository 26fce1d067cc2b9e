"""Keeps people whom `forget` erased out of later imports, and records the columns that an import declares."""

from dataclasses import replace

from workbench.errors import describe_unknown
from workbench.ingest.job import STAGED, Job
from workbench.ingest.staging import ID_MAP
from workbench.ingest.steps import Staged
from workbench.store.erasures import Erasures
from workbench.store.quoting import literal
from workbench.store.roles import Role, Roles, declare, id_text
from workbench.words import counted


def declare_person_ids(job: Job, staged: Staged) -> None:
    """Record the columns that --person-ids names."""
    names = {name.lower(): name for _, name, _ in staged.columns}
    for name in job.request.person_ids:
        if name.lower() not in names:
            raise job.error(f"--person-ids: {describe_unknown('column', name, names.values())}")
    declare(job.session, {f"{_table(job)}.{name}": Role.PERSON_IDS for name in job.request.person_ids})


def leave_out_erased(job: Job, staged: Staged) -> Staged:
    """Take erased people out of the staged rows and a network's members, and count what went."""
    session, erasures = job.session, Erasures(job.session)
    if erasures.is_empty:
        return staged
    roles = Roles(session)
    own = {sql: roles.of_column(_table(job), name) for sql, name, _ in staged.columns}
    subjects = {field.name: erasures.has_id for field in job.kind.fields if field.meaning == "person"}
    if job.kind.is_own_table:
        subjects = {sql: erasures.has_id for sql, role in own.items() if role is Role.PERSON_IDS}
        subjects = subjects or {sql: erasures.has_detail for sql, role in own.items() if role is Role.DETAILS}
    rows = cells = 0
    for column, is_erased in subjects.items():
        values = f"SELECT value FROM (SELECT DISTINCT {column} AS value FROM {STAGED})"
        rows += session.value(f"DELETE FROM {STAGED} WHERE {column} IN ({values} WHERE {is_erased(id_text('value'))})")
    for column, role in own.items():
        if role in (Role.PERSON_IDS, Role.MENTIONS) and column not in subjects:
            condition = f"{erasures.has_id(id_text(column))} OR {erasures.has_detail(id_text(column))}"
            cells += session.value(f"UPDATE {STAGED} SET {column} = NULL WHERE {condition}")
    if rows:
        job.note(f"Left out {counted(rows, 'row')} of people who were erased. `workbench forget --lift` lets them in.")
    if cells:
        job.note(f"Left out {counted(cells, 'value')} naming people who were erased.")
    if members := staged.facts.members:
        members = f"FROM ({members}) WHERE NOT {erasures.has_id(_stored_id(job, 'id'))}"
    return replace(staged, facts=replace(staged.facts, members=members))


def drop_erased_rejects(job: Job) -> None:
    """Rows that --skip-bad set aside are raw text, so any of their cells may be the id."""
    erasures = Erasures(job.session)
    if erasures.is_empty or not job.request.skip_bad:
        return
    cells = rf"""SELECT rowid AS place, unnest(
            regexp_split_to_array(concat_ws(',', value, content), '[",;|\t\[\]]')
            || coalesce(try_cast(content AS VARCHAR[]), [])) AS cell
        FROM store.rejected_rows WHERE import_id = {job.import_id}"""
    is_erased = f"{erasures.has_id(_stored_id(job, 'cell'))} OR {erasures.has_detail('trim(cell)')}"
    doomed = f"SELECT place FROM ({cells}) WHERE {is_erased}"
    if count := job.session.value(f"DELETE FROM store.rejected_rows WHERE rowid IN ({doomed})"):
        job.note(f"Left out {counted(count, 'bad row')} naming people who were erased.")


def _table(job: Job) -> str:
    return job.name if job.kind.is_own_table else job.kind.table


def _stored_id(job: Job, text: str) -> str:
    stored = id_text(text)
    if job.request.id_map:
        stored = f"(SELECT any_value(new) FROM {ID_MAP} WHERE old = {stored})"
    return f"{literal(job.request.id_prefix or '')} || {stored}"
