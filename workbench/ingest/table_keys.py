"""What makes two rows of an analyst's own table the same row: the columns of --key, or else all of them."""

import re
import shlex

from workbench.errors import Fix, UsageError, describe_unknown
from workbench.ingest import history
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import column_named
from workbench.store.quoting import identifier
from workbench.words import counted, listed

_EVERY_COLUMN = "*"
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|key|code|no|number)$|[a-z]I[dD]$")
_LONGEST_KEY = 4


def _rows(job: Job) -> str:
    return f"FROM {history.home(job)[0].origin} WHERE _import_id <= {job.import_id}"


def _sql(names: list[str]) -> str:
    return ", ".join(map(identifier, names))


def _shared_columns(job: Job) -> list[str]:
    """The columns that both this import and the earlier ones fill."""
    names = [name for name in job.session.connection.sql(_rows(job)).columns if name != "_import_id"]
    sides = f"count(DISTINCT _import_id = {job.import_id})"
    filled = ", ".join(f"{sides} FILTER ({identifier(name)} IS NOT NULL) = 2" for name in names)
    [is_shared] = job.session.rows(f"SELECT {filled} {_rows(job)}")
    return [name for name, shared in zip(names, is_shared, strict=True) if shared]


def _declared(job: Job) -> tuple[list[str], list[str]]:
    """The columns of --key, and the others."""
    key, names = job.request.key, job.session.connection.sql(_rows(job)).columns
    if key in (None, _EVERY_COLUMN):
        return [], []
    picked = []
    for name in [key] if column_named(names, key) is not None else key.split(","):
        if (index := column_named(names, name.strip())) is None:
            raise UsageError(f"--key: {describe_unknown('column', name, names)}")
        picked.append(names[index])
    return picked, [name for name in names if name not in (*picked, "_import_id")]


def check_key(job: Job) -> None:
    """Stop unless --key tells the new rows apart."""
    if key := _declared(job)[0]:
        has_gap = " OR ".join(f"{identifier(name)} IS NULL" for name in key)
        faulty = f"""SELECT concat_ws(', ', {_sql(key)}) {_rows(job)} AND _import_id = {job.import_id}
            GROUP BY {_sql(key)} HAVING count(*) > 1 OR {has_gap} ORDER BY 1 LIMIT 1"""
        if (value := job.session.value(faulty)) is not None:
            raise job.error(
                f"--key {job.request.key} does not tell the rows apart: {shown(value)} is repeated or incomplete. "
                "Name more columns, with commas between."
            )


def key_and_values(job: Job) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """SQL for the columns that identify a row, and for those that a later file may change."""
    key, values = _declared(job)
    return tuple(map(identifier, key or _shared_columns(job) or ["_import_id"])), tuple(map(identifier, values))


def refuse_changed_rows(job: Job) -> None:
    """Stop where a new row may be a stored one with other values.

    That is so if they agree in columns that tell the rows of each import apart: an id, or the first few.
    """
    session, shared = job.session, _shared_columns(job)
    if len(shared) < 2:
        return

    def is_key(names: list[str]) -> bool:
        return bool(session.value(f"SELECT count(DISTINCT (_import_id, {_sql(names)})) = count(*) {_rows(job)}"))

    leading = (shared[:length] for length in range(1, min(len(shared), _LONGEST_KEY + 1)))
    keys = [[name] for name in shared if _ID_NAME.search(name) and is_key([name])]
    new, old = (f"SELECT {_sql(shared)} {_rows(job)} AND _import_id {side} {job.import_id}" for side in "=<")
    for key in filter(None, [*keys, next(filter(is_key, leading), None)]):
        if count := session.value(f"SELECT count(*) FROM ({new} EXCEPT {old}) SEMI JOIN ({old}) USING ({_sql(key)})"):
            option, choice = ",".join(key), job.request.on_overlap or "replace"
            raise job.error(
                f"{counted(count, 'row')} {'has' if count == 1 else 'have'} the {listed(key)} of a stored row, but "
                f"other values. Nothing was stored. For corrections add --key {shlex.quote(option)} --on-overlap "
                f"{choice}. If they are further rows, add --key '*'. For a newer version of the whole, add --replace.",
                fixes=[
                    Fix("They correct the stored rows", key=option, on_overlap=choice),
                    Fix("They are further rows", key=_EVERY_COLUMN),
                    Fix("The file is a newer version of the whole", replace=True),
                ],
            )
