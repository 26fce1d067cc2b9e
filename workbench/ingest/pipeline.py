"""The one path that every kind takes: find the fields, convert, check, write."""

from workbench import progress
from workbench.ingest import rejects, removal
from workbench.ingest.expressions import apply_options
from workbench.ingest.formats.series import arrange_series
from workbench.ingest.formats.surveys import arrange_survey
from workbench.ingest.job import STAGED, Job, shown, some
from workbench.ingest.matching import describe_fields, find_fields, other_columns, require_fields
from workbench.ingest.staging import stage
from workbench.ingest.table import Table, cell
from workbench.ingest.values.inference import Typed, infer, note_oddities
from workbench.ingest.writers import dispatch
from workbench.store.traits import TRAIT_TYPES


def import_table(job: Job, file: Table) -> None:
    session, kind = job.session, job.request.kind
    with progress.task(f"Checking {job.label}"):
        table = apply_options(job, file)
        if kind in ("searches", "outcomes"):
            table = arrange_series(job, table)
        elif kind == "choices":
            table = arrange_survey(job, table)
        found = find_fields(job, table)
        require_fields(job, table, found)
        typed = own_columns(job, table, found) if job.kind.keeps_others else {}
        _describe(job, table, found, typed)
        stage(job, table, found, {index: each.text for index, each in typed.items()})
        columns = [(f"_other{index}", table.name(index), each.type) for index, each in typed.items()]
        dispatch.check(job, columns)
        rejects.settle(job, file)
    job.rows = session.value(f"SELECT count(*) FROM {STAGED}")
    if not job.rows and not job.network.members:
        cause = "Every row is bad: drop --skip-bad to see why." if job.rejected else "Check the file and the options."
        raise job.error(" ".join(["there are no rows to import.", *(n for n in job.notes if "eft out " in n), cause]))
    if subject := job.kind.subject:
        named = session.column(f"SELECT DISTINCT {subject} FROM {STAGED} ORDER BY ALL") if subject in found else []
        job.subjects = named or [job.name]
    with progress.task(f"Storing {job.label}"):
        if job.request.replace and kind != "table":
            removal.replace_older(job)
        dispatch.write(job, found, columns)
        if job.replaced:
            removal.recount(job)
    job.changed.add(job.kind.table)


def own_columns(job: Job, table: Table, found: dict[str, int]) -> dict[int, Typed]:
    """The user's own columns, each with its type."""
    indexes = other_columns(job, table, found)
    if job.request.kind == "choices" and not job.request.columns:
        indexes = [index for index in indexes if index not in table.used]
    if job.request.kind == "table":
        if not indexes:
            raise job.error(
                f"no column has a name. {job.fix('If there is no header, add --no-header.', 'Add a header.')}"
            )
        native = {index: Typed(table.types[index], cell(index)) for index in indexes if index in table.types}
    else:
        native = {i: Typed(table.types[i], table.text(i)) for i in indexes if table.types.get(i) in TRAIT_TYPES}
    typed = native | infer(job, table, [index for index in indexes if index not in native])
    for index, each in typed.items():
        # A level such as `unlimited` is shown often. A rare one is a slip, and would turn an amount into labels.
        if job.request.kind == "choices" and each.oddity and (each.odd_share < 0.03 or each.oddity.startswith("#")):
            raise job.error(
                f"the attribute {table.name(index)} holds numbers, but also {shown(each.oddity)}. "
                "Correct it, or drop those tasks with --where."
            )
    note_oddities(job, table, typed)
    # An empty column has no type, and must not turn a stored trait into text.
    is_dropped = job.request.kind in ("people", "items")
    return {index: typed[index] for index in indexes if not (typed[index].is_empty and is_dropped)}


def _describe(job: Job, table: Table, found: dict[str, int], typed: dict[int, Typed]) -> None:
    # A network format has no columns that its user would know.
    lines = [describe_fields(job, table, found)] if found and not job.network.members else []
    taken = {*found.values(), *typed, *table.computed, *table.used}
    if left_out := [table.name(index) for index in range(len(table.columns)) if index not in taken]:
        lines.append(f"Columns left out: {some(left_out)}.")
    job.notes[:0] = lines
