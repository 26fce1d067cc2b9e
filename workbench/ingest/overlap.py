"""Rows that the file holds already, as when monthly exports overlap. They are settled once the new rows are stored."""

from dataclasses import dataclass, replace

from workbench.errors import Fix
from workbench.ingest import history, table_keys
from workbench.ingest.covering import Period, replace_period
from workbench.ingest.job import Job, some
from workbench.ingest.request import Overlap
from workbench.ingest.steps import Changes
from workbench.store import replaced
from workbench.words import counted

_PAIRS = "_import_pairs"
_GRAINS = ("microsecond", "second", "minute", "day")


@dataclass(frozen=True)
class Sameness:
    """What makes two rows of a table the same row. All entries are SQL on its columns."""

    key: tuple[str, ...]
    # What a later export may restate.
    values: tuple[str, ...] = ()
    # Whether `occurred_at` is part of the key.
    is_timed: bool = False
    # Whether a key stands for one thing, which cannot be there twice.
    is_unique: bool = False


_SAMENESS = {
    "transactions": Sameness(("person_key", "item_key", "is_return"), ("amount",), is_timed=True),
    "calls": Sameness(("caller_key", "callee_key"), ("antenna_id", "latitude", "longitude"), is_timed=True),
    "searches": Sameness(("query", "url", "item_id"), ("volume",), is_timed=True),
    "edges": Sameness(("network_key", "source_key", "target_key"), ("weight", "formed_at")),
    "choices": Sameness(("study", "respondent_id", "task"), ("alternative", "is_chosen"), is_unique=True),
    "thresholds": Sameness(("study", "person_id", "product"), ("threshold",), is_unique=True),
    "assignments": Sameness(("experiment", "person_id"), ("arm",), is_unique=True),
    "table": Sameness(()),
}


def applies(job: Job) -> bool:
    """Whether rows of this kind can overlap. In the other kinds, a later value updates an earlier one."""
    return job.request.kind in _SAMENESS


def settle(job: Job, choice: Overlap | None, period: Period | None, *, is_repeat: bool = False) -> Changes:
    """Apply --on-overlap to the import's stored rows. `is_repeat` is for one that was accepted once already."""
    if not applies(job):
        return Changes()
    rows, import_id = history.home(job)
    if not job.session.rows(f"SELECT 1 FROM {rows.origin} WHERE {import_id} < {job.import_id} LIMIT 1"):
        return Changes()
    sameness = _pair(job)
    if job.kind.is_own_table and not (job.request.key or choice == "append" or is_repeat):
        table_keys.refuse_changed_rows(job)
    if period:
        restated = f"rowid IN (SELECT id FROM {_PAIRS} WHERE is_paired AND NOT is_new)"
        changes = replace_period(job, period, restated, is_repeat=is_repeat)
    else:
        changes = _settle_pairs(job, sameness, choice)
    job.session.execute(f"DROP TABLE {_PAIRS}")
    return changes


def _pair(job: Job) -> Sameness:
    """List the rows that share their key with one on the other side, new or old.

    They pair one for one, since a second purchase on the same day is no repeat. Those with equal values pair first.
    """
    rows, import_id = history.home(job)
    is_new, scope = f"({import_id} = {job.import_id})", f"FROM {rows.origin} WHERE {import_id} <= {job.import_id}"
    sameness = _SAMENESS[job.request.kind]
    if sameness.is_timed:
        scope += f" AND {_in_own_days(job)}"
        sameness = replace(sameness, key=(*sameness.key, f"date_trunc('{_grain(job, scope)}', occurred_at)"))
    elif job.kind.is_network:
        sameness = replace(sameness, key=_ends(job))
        scope += f" AND network_key IN (SELECT network_key FROM store.members WHERE import_id = {job.import_id})"
    elif job.kind.is_own_table:
        sameness = Sameness(*table_keys.key_and_values(job))
    key = ", ".join(sameness.key)
    content = ", ".join([key, *sameness.values])
    order = ", ".join([*sameness.values, *["occurred_at"] * sameness.is_timed, "_id"])

    def has_partner(columns: str, ranking: str) -> str:
        new, old = (f"count(*) FILTER ({side}_is_new) OVER (PARTITION BY {columns})" for side in ("", "NOT "))
        return f"row_number() OVER (PARTITION BY {columns}, _is_new ORDER BY {ranking}) <= least({new}, {old})"

    is_paired = "true" if sameness.is_unique else has_partner(key, f"_is_same DESC, {order}")
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {_PAIRS} AS
        SELECT _id AS id, _is_new AS is_new, _is_same AS is_same, {is_paired} AS is_paired
        FROM (SELECT *, {has_partner(content, order)} AS _is_same FROM (
            SELECT rowid AS _id, {is_new} AS _is_new, * {scope} AND hash({key}) IN (
                SELECT hash({key}) {scope} AND {is_new} INTERSECT SELECT hash({key}) {scope} AND NOT {is_new})
            QUALIFY count(DISTINCT {is_new}) OVER (PARTITION BY {key}) = 2))"""
    )
    return sameness


def _in_own_days(job: Job) -> str:
    own = f"FROM store.{job.kind.table} WHERE import_id = {job.import_id}"
    [(first, last)] = job.session.rows(f"SELECT min(occurred_at)::DATE, max(occurred_at)::DATE {own}")
    return f"occurred_at >= DATE '{first}' AND occurred_at < DATE '{last}' + 1" if first else "false"


def _grain(job: Job, scope: str) -> str:
    """Times are compared as coarsely as the coarsest import has them: a spreadsheet drops their seconds."""
    fits = " + ".join(f"bool_and(occurred_at = date_trunc('{grain}', occurred_at))::INTEGER" for grain in _GRAINS[1:])
    near = f"FROM store.{job.kind.table} WHERE import_id IN (SELECT import_id {scope})"
    return _GRAINS[job.session.value(f"SELECT max(fit) FROM (SELECT {fits} AS fit {near} GROUP BY import_id)") or 0]


def _ends(job: Job) -> tuple[str, ...]:
    """In an undirected network, an edge and its reverse are one."""
    directed = job.session.column("SELECT network_key FROM store.networks WHERE is_directed")
    keeps_order = f"list_contains({directed}::INTEGER[], network_key)"
    ends = (("source_key", "least"), ("target_key", "greatest"))
    return ("network_key", *(f"if({keeps_order}, {end}, {pick}(source_key, target_key))" for end, pick in ends))


def _settle_pairs(job: Job, sameness: Sameness, choice: Overlap | None) -> Changes:
    session, (rows, import_id) = job.session, history.home(job)
    [(count, differing)] = session.rows(
        f"SELECT count(*), count(*) FILTER (is_paired AND NOT is_same) FROM {_PAIRS} WHERE is_new"
    )
    if not count:
        return Changes()
    weighted = f"SELECT count(weight) FROM store.edges WHERE rowid IN (SELECT id FROM {_PAIRS})"
    if choice is None and job.kind.is_network and not session.value(weighted):
        # Without weights, a repeated edge changes no tie.
        choice = "append"
    total = session.value(f"SELECT count(*) FROM {rows.origin} WHERE {import_id} = {job.import_id}")
    repeats = f"{counted(count, 'row')} of {total:,} {'is' if count == 1 else 'are'} in the file already"
    if choice is None or (choice == "append" and sameness.is_unique):
        raise job.error(f"{repeats}. Nothing was stored. {_choices(job, sameness)}", fixes=_fixes(job, sameness))
    if choice == "append":
        job.note(f"{repeats}, and {'was' if count == 1 else 'were'} added again.")
        return Changes()
    losers = f"SELECT id FROM {_PAIRS} WHERE is_paired AND is_new = {choice == 'skip'}"
    gone = replaced.set_aside(session, rows, f"rowid IN ({losers})")
    if choice == "replace":
        job.note(f"Replaced {counted(gone, 'stored row')}, {differing:,} with other values.")
        return Changes(replaced=gone)
    job.note(f"Skipped {counted(gone, 'row')} that the file held already.")
    if differing:
        columns = [value.strip('"') for value in sameness.values]
        job.note(
            f"{differing:,} of them {'differs' if differing == 1 else 'differ'} in {some(columns)}. "
            "The stored values stay, unless you import the file again with --on-overlap replace."
        )
    return Changes(skipped=gone)


def _choices(job: Job, sameness: Sameness) -> str:
    text = "Add --on-overlap skip to keep the stored rows, or replace to take the new ones"
    if sameness.is_unique:
        return f"{text}. For another {job.kind.subject}, give --name."
    text += ", or append to keep both."
    if job.request.kind in ("transactions", "calls"):
        return f"{text} With period, the file replaces all that is stored for its dates."
    return text + " If this file is a newer version of the whole, add --replace." * (not sameness.is_timed)


def _fixes(job: Job, sameness: Sameness) -> list[Fix]:
    fixes = [Fix("Keep the stored rows", on_overlap="skip"), Fix("Take the new rows", on_overlap="replace")]
    if not sameness.is_unique:
        fixes.append(Fix("Keep both", on_overlap="append"))
    if job.request.kind in ("transactions", "calls"):
        fixes.append(Fix("Replace all that is stored for the file's dates", on_overlap="period"))
    elif not sameness.is_timed and not sameness.is_unique:
        fixes.append(Fix("The file is a newer version of the whole", replace=True))
    return fixes
