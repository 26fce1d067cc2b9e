"""Bad rows: the first stops the import, unless --skip-bad keeps them all, with their reasons."""

from workbench.errors import DataError, Fix
from workbench.ingest import limits
from workbench.ingest.job import STAGED, Job, shown
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal
from workbench.words import counted

_BAD = "_import_bad"
# Where DuckDB's reader leaves the records that it could not split into the header's columns.
UNSPLIT = "_import_unsplit"
SCANS = "_import_scans"


def reject(job: Job, condition: str, reason: str, *, column: str = "NULL", value: str = "NULL") -> None:
    """Take out the staged rows that meet `condition`, which may use windows. All arguments are SQL."""
    rows = f"""SELECT _row, place, value, reason FROM (
        SELECT _row, rowid AS id, ({column})::VARCHAR AS place, ({value})::VARCHAR AS value, {reason} AS reason,
            {condition} AS is_bad FROM {STAGED}) WHERE is_bad"""
    _start(job)
    if job.session.value(f"INSERT INTO {_BAD} {rows}"):
        job.session.execute(
            f"DELETE FROM {STAGED} WHERE rowid IN ({rows.replace('_row, place, value, reason', 'id', 1)})"
        )


def reject_rows(job: Job, rows: str, reason: str) -> None:
    """Note bad rows that were never staged. `rows` is a query for their `_row` and their `text`."""
    _start(job)
    job.session.execute(f"INSERT INTO {_BAD} SELECT _row, NULL, text, {literal(reason)} FROM ({rows})")


def _start(job: Job) -> None:
    job.session.execute(
        f"CREATE TEMP TABLE IF NOT EXISTS {_BAD} (_row BIGINT, place VARCHAR, value VARCHAR, reason VARCHAR)"
    )


def settle(job: Job, file: Table) -> int:
    """Stop at the first bad row of `file`, or store them all and return their count."""
    session = job.session
    unsplit = _unsplit_records(job) if file.find_lines else []
    broken = [record for record, is_blank in unsplit if not is_blank]
    _start(job)
    count = session.value(f"SELECT count(DISTINCT _row) FROM {_BAD}") + len(broken)
    if not count:
        return 0
    if job.request.skip_bad and count > limits.BAD_ROWS:
        raise job.error(f"over {limits.BAD_ROWS:,} rows are bad, too many to skip. Drop --skip-bad to see the first.")
    limit = limits.BAD_ROWS if job.request.skip_bad else 1
    rows = session.column(f"SELECT DISTINCT _row FROM {_BAD} ORDER BY _row LIMIT {limit}")
    records = [record for record, _ in unsplit]
    row_lines, record_lines = file.find_lines(rows, records) if file.find_lines else (rows, [])
    cells = ", ".join(f"{cell(index)}::VARCHAR" for index in range(len(file.columns)))
    content = f"SELECT _row, to_json([{cells}])::VARCHAR AS content FROM ({file.sql(numbered=True)})"
    if not job.request.skip_bad:
        content = "SELECT 0 AS _row, '' AS content"
    found = f"""SELECT line, place, value, reason, content FROM {_BAD}
        JOIN ({_pairs(rows, row_lines)}) ON _row = number LEFT JOIN ({content}) USING (_row)"""
    if broken:
        if_literal = job.fix(" (if quotes are plain text in this file, add --no-quotes)", "")
        found += f""" UNION ALL SELECT lines.line, NULL, text, any_value(CASE error_type
                WHEN 'MISSING COLUMNS' THEN 'has fewer cells than the {len(file.columns)} columns'
                WHEN 'TOO MANY COLUMNS' THEN 'has more cells than the {len(file.columns)} columns'
                WHEN 'UNQUOTED VALUE' THEN 'has a quote that is not closed, or text after a closing quote{if_literal}'
                ELSE 'cannot be split into cells' END ORDER BY error_type), text
            FROM (SELECT *, trim(csv_line, chr(10)) AS text FROM {UNSPLIT}) AS unsplit
            JOIN ({_pairs(records, record_lines)}) AS lines ON unsplit.line = number
            WHERE NOT {_IS_BLANK} GROUP BY lines.line, text"""
    if not job.request.skip_bad:
        [(line, column, value, reason, _)] = session.rows(f"{found} ORDER BY ALL LIMIT 1")
        place = f"{job.label}, {file.unit} {line:,}" + (f", column {column}" if column else "")
        problem = f"{shown(value)} {reason}" if value is not None else f"it {reason}" if column else reason
        total = f" {count:,} rows are bad in all." if count > 1 else ""
        fix = job.fix("Nothing was stored. Correct the file, or add --skip-bad.", "Correct the file.")
        fixes = [Fix("Go on, and keep the bad rows in rejected_rows", skip_bad=True)]
        if "--no-quotes" in reason:
            fixes.insert(0, Fix("Quotes are plain text", quotes=False))
        raise DataError(f"{place}: {problem}.{total} {fix}", fixes=fixes if job.has_options else ())
    session.execute(f"INSERT INTO store.rejected_rows SELECT {job.import_id}, * FROM ({found}) ORDER BY ALL")
    job.note(f"Set aside {counted(count, 'bad row')}. See: FROM rejected_rows WHERE import_id = {job.import_id}")
    return int(count)


_IS_BLANK = r"regexp_full_match(csv_line, '[\s,;|]*')"


def _unsplit_records(job: Job) -> list[tuple[int, bool]]:
    return job.session.rows(
        f"SELECT line, bool_and({_IS_BLANK}) FROM {UNSPLIT} GROUP BY line ORDER BY line LIMIT {limits.BAD_ROWS + 1}"
    )


def _pairs(numbers: list[int], lines: list[int]) -> str:
    return f"SELECT unnest('{numbers}'::BIGINT[]) AS number, unnest('{lines}'::BIGINT[]) AS line"


def forget(job: Job) -> None:
    """Clear the records of one file before the next is read."""
    job.session.execute("; ".join(f"DROP TABLE IF EXISTS temp.{name}" for name in (_BAD, UNSPLIT, SCANS)))
