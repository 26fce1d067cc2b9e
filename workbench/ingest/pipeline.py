"""The one path that every kind takes: find the fields, convert, check, write."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from workbench import progress
from workbench.ingest import earlier, erased, history, overlap, rejects
from workbench.ingest.covering import Period, covered_period
from workbench.ingest.expressions import apply_options
from workbench.ingest.formats.networks import arrange_network
from workbench.ingest.formats.qualifiers import arrange_calls
from workbench.ingest.formats.sales import arrange_sales, refuse_other_currency
from workbench.ingest.formats.series import arrange_series
from workbench.ingest.formats.surveys import arrange_survey
from workbench.ingest.formats.wide import lengthened
from workbench.ingest.job import STAGED, Job, shown, some
from workbench.ingest.matching import describe_fields, find_fields, other_columns, require_fields
from workbench.ingest.staging import stage
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.table import Facts, Table, cell
from workbench.ingest.values.inference import Typed, infer, note_oddities
from workbench.ingest.values.periods import join_parts, settle_time_column
from workbench.ingest.writers.assignments import check_assignments, write_assignments
from workbench.ingest.writers.choices import check_choices, write_choices
from workbench.ingest.writers.edges import write_edges
from workbench.ingest.writers.events import write_calls, write_transactions
from workbench.ingest.writers.outcomes import check_outcomes, write_outcomes
from workbench.ingest.writers.searches import check_searches, write_searches
from workbench.ingest.writers.thresholds import check_thresholds, write_thresholds
from workbench.ingest.writers.traits import check_items, check_people, write_items, write_people, write_table
from workbench.store.traits import TRAIT_TYPES


@dataclass(frozen=True)
class Steps:
    """What is particular to a kind: bringing a layout into rows, checking across rows, and storing them."""

    write: Callable[[Job, Staged], Changes]
    check: Callable[[Job, Staged], None] = lambda job, staged: None
    arrange: Callable[[Job, Table], Table] = lambda job, table: table


STEPS = {
    "people": Steps(write_people, check_people),
    "items": Steps(write_items, check_items),
    "edges": Steps(write_edges, arrange=arrange_network),
    "calls": Steps(write_calls, arrange=arrange_calls),
    "transactions": Steps(write_transactions, arrange=arrange_sales),
    "choices": Steps(write_choices, check_choices, arrange_survey),
    "thresholds": Steps(write_thresholds, check_thresholds),
    "assignments": Steps(write_assignments, check_assignments),
    "searches": Steps(write_searches, check_searches, arrange_series),
    "outcomes": Steps(write_outcomes, check_outcomes, arrange_series),
    "table": Steps(write_table),
}


@dataclass(frozen=True)
class Imported:
    """What one file added."""

    rows: int
    rejected: int
    subjects: list[str]
    changes: Changes
    currency: str | None
    # What it restates, with --on-overlap period.
    period: Period | None


def arrangements(job: Job, file: Table) -> Iterator[Table]:
    """The table after each step that brings the file's layout into rows of its kind."""
    for step in (lengthened, apply_options, join_parts, STEPS[job.request.kind].arrange, settle_time_column):
        yield (file := step(job, file))


def import_table(job: Job, file: Table, table: Table | None = None) -> Imported:
    """Store a file's rows, or stop at the first bad one. `table` is its last arrangement, if that is known."""
    steps = STEPS[job.request.kind]
    with progress.task(f"Checking {job.label}"):
        table = table or [*arrangements(job, file)][-1]
        job = _with_dating(job, table.facts)
        staged = _stage(job, table)
        erased.declare_person_ids(job, staged)
        staged = erased.leave_out_erased(job, staged)
        steps.check(job, staged)
        rejected = rejects.settle(job, file)
        erased.drop_erased_rejects(job)

    rows = job.session.value(f"SELECT count(*) FROM {STAGED}")
    if not rows and not staged.facts.members:
        cause = "Every row is bad: drop --skip-bad to see why." if rejected else "Check the file and the options."
        raise job.error(" ".join(["there are no rows to import.", *(n for n in job.notes if "eft out " in n), cause]))
    subjects = _subjects(job, staged)
    earlier.refuse_borrowed_name(job, subjects)
    with progress.task(f"Storing {job.label}"):
        changes = history.replace_older(job, subjects) if job.request.replace else Changes()
        changes += steps.write(job, replace(staged, subjects=subjects))
        changes = replace(changes, on_overlap=job.request.on_overlap or changes.on_overlap)
        period = covered_period(job, staged.facts) if changes.on_overlap == "period" else None
        changes += overlap.settle(job, changes.on_overlap, period)
        if changes.replaced:
            history.recount(job)
        if staged.facts.currency:
            refuse_other_currency(job, staged.facts.currency)
    return Imported(rows - changes.skipped, rejected, subjects, changes, staged.facts.currency, period)


def _with_dating(job: Job, facts: Facts) -> Job:
    """What the file says of its weeks' dates serves where --dated is not given."""
    if facts.is_dated_by_end and not job.request.dated and job.request.kind in ("outcomes", "searches"):
        job = replace(job, request=replace(job.request, dated="end"))
    return replace(job, weeks_start_on=facts.weeks_start_on)


def _stage(job: Job, table: Table) -> Staged:
    found = find_fields(job, table)
    require_fields(job, table, found)
    typed = own_columns(job, table, found) if job.kind.keeps_others else {}
    _describe(job, table, found, typed)
    read = {table.name(index) for index in (*found.values(), *typed, *table.used)}
    for name in table.facts.uncomputed:
        if name in read or name not in table.columns:
            raise job.error(
                f"{name} has formulas with no stored value. Open the workbook in a spreadsheet, and save it."
            )
    stage(job, table, found, {index: each.text for index, each in typed.items()})
    columns = [(f"_other{at}", table.name(at), each.type) for at, each in typed.items()]
    names = {name: table.name(index) for name, index in found.items()}
    return Staged(names, columns, table.facts, calculated=[name for name, at in found.items() if at in table.computed])


def _subjects(job: Job, staged: Staged) -> list[str]:
    if (subject := job.kind.subject) is None:
        return []
    if subject not in staged.fields:
        return [job.name]
    return job.session.column(f"SELECT DISTINCT {subject} FROM {STAGED} ORDER BY ALL") or [job.name]


def own_columns(job: Job, table: Table, found: dict[str, int]) -> dict[int, Typed]:
    """The user's own columns, each with its type."""
    indexes = other_columns(job, table, found)
    if job.kind.is_survey and not job.request.columns:
        indexes = [index for index in indexes if index not in table.used]
    if job.kind.is_own_table:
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
        if job.kind.is_survey and each.oddity and (each.odd_share < 0.03 or each.oddity.startswith("#")):
            raise job.error(
                f"the attribute {table.name(index)} holds numbers, but also {shown(each.oddity)}. "
                "Correct it, or drop those tasks with --where."
            )
    note_oddities(job, table, typed)
    # An empty column has no type, and must not turn a stored trait into text.
    is_dropped = "traits" in job.kind.stored_in
    return {index: typed[index] for index in indexes if not (typed[index].is_empty and is_dropped)}


def _describe(job: Job, table: Table, found: dict[str, int], typed: dict[int, Typed]) -> None:
    # A network format has no columns that its user would know.
    lines = [describe_fields(job, table, found)] if found and not table.facts.members else []
    taken = {*found.values(), *typed, *table.computed, *table.used}
    if left_out := [table.name(index) for index in range(len(table.columns)) if index not in taken]:
        lines.append(f"Columns left out: {some(left_out)}.")
    job.notes[:0] = lines
