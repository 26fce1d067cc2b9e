"""Numbers such as -99, which stand for a missing value."""

import re

from workbench.errors import Fix
from workbench.ingest.job import STAGED, Job, some
from workbench.ingest.steps import Staged
from workbench.words import counted


def suspected_code(job: Job, number: str) -> str | None:
    """A value such as -99 or -999.9 of a staged column, if it is far below all the others."""
    lowest = job.session.column(f"SELECT DISTINCT {number} AS value FROM {STAGED} ORDER BY value NULLS LAST LIMIT 2")
    if len(lowest) < 2 or lowest[1] is None or lowest[1] <= lowest[0] / 2:
        return None
    code = f"{lowest[0]:.10g}"
    return code if re.fullmatch(r"-99+(\.9+)?", code) else None


def settle_trait_codes(job: Job, staged: Staged) -> None:
    """Blank the codes that --missing names, and stop at any further one unless its list ends in `none`."""
    entries = [entry.strip() for entry in (job.request.missing or "").split(",") if entry]
    codes = [entry for entry in entries if entry != "none"]
    numbers = {column: name for column, name, type_ in staged.columns if type_ in ("BIGINT", "DOUBLE")}
    for column, name, _ in staged.columns if codes else ():
        type_ = "DOUBLE" if column in numbers else "VARCHAR"
        blanking = f"UPDATE {STAGED} SET {column} = NULL WHERE list_contains({codes}::{type_}[], {column}::{type_})"
        if count := job.session.value(blanking):
            job.note(f"{name}: {counted(count, 'value')} taken as missing.")
    if "none" not in entries:
        _refuse_codes(job, numbers, codes)


def _refuse_codes(job: Job, numbers: dict[str, str], declared: list[str]) -> None:
    found = {name: code for column, name in numbers.items() if (code := suspected_code(job, f"{column}::DOUBLE"))}
    if found:
        codes, no_more = ",".join(dict.fromkeys([*declared, *found.values()])), ",".join([*declared, "none"])
        places = some([f"{code} in {name}" for name, code in found.items()])
        raise job.error(
            f"{places} may stand for a missing value. If so, give --missing {codes}. If not, --missing {no_more}.",
            fixes=[Fix("It means no value", missing=codes), Fix("It is a value", missing=no_more)],
        )
