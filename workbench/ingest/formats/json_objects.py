"""JSON objects, a line each or in one array. A key is a column, wherever in the file it first appears."""

import json
from pathlib import Path

import duckdb

from workbench.ingest import limits, rejects
from workbench.ingest.formats.delimited import check_width
from workbench.ingest.formats.text import read_csv
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import recognised
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal
from workbench.words import listed


def read_json(job: Job, path: Path, opening: list[str]) -> Table:
    """`opening` has the first lines of the plain copy at `path`, without the empty ones."""
    is_array = opening[0].startswith("[")
    if not is_array and (len(opening) == 1 or not opening[0].endswith("}")):
        is_array = _unwrap(job, path)
    if is_array:
        text = f"""SELECT json::VARCHAR AS text FROM read_json_objects({literal(str(path))}, format = 'array',
            compression = 'uncompressed', hive_partitioning = false)"""
        try:
            job.session.execute(f"SELECT count(text) FROM ({text})")
        except duckdb.InvalidInputException:
            raise job.error("the JSON array is malformed or cut short. Export it again.") from None
    else:
        # JSON cannot hold a control character, so each line is one cell.
        text = read_csv(path, {"text": "VARCHAR"}, "delim = '\x01', quote = '', escape = ''")
    lines = f"FROM (SELECT row_number() OVER () AS _row, trim(text) AS text FROM ({text})) WHERE text <> ''"
    is_object = "(prefix(text, '{') AND json_valid(text))"
    rejects.reject_rows(
        job, f"{lines} AND NOT {is_object}", f"is not a JSON object{'' if is_array else ' on one line'}"
    )
    objects = f"SELECT _row, CASE WHEN {is_object} THEN text END AS text FROM ({lines} AND {is_object})"
    keys = job.session.column(
        f"""SELECT key FROM (SELECT _row, unnest(keys) AS key, generate_subscripts(keys, 1) AS place
            FROM (SELECT min(_row) AS _row, json_keys(text) AS keys FROM ({objects}) GROUP BY keys))
        GROUP BY key ORDER BY min((_row, place)) LIMIT {limits.COLUMNS * 10}"""
    )
    if not keys:
        raise job.error("JSON is read as an array of objects, or as one object per line. Save it as either.")
    check_width(job, len(keys))
    pointers = ", ".join(literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys)
    cells = ", ".join(f"cells[{index + 1}] AS {cell(index)}" for index in range(len(keys)))
    source = (
        f"SELECT _row, {cells} FROM (SELECT _row, json_extract_string(text, [{pointers}]) AS cells FROM ({objects}))"
    )
    return Table(tuple(key.strip() for key in keys), source, is_numbered=True, unit="row" if is_array else "line")


def _unwrap(job: Job, path: Path) -> bool:
    """An API's answer is one object, with the rows in an array under some key. Leave just that array in the file."""
    if path.stat().st_size > limits.JSON_OBJECT_BYTES:
        raise job.error(
            f"one JSON object has a limit of {limits.JSON_OBJECT_BYTES / 1e6:g} MB. Save its rows as one per line."
        )
    try:
        whole = json.loads(path.read_text(encoding="utf-8"), parse_float=str)
    except (ValueError, RecursionError):
        return False
    keys = [key for key, rows in whole.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
    if not keys or recognised(job, [key for key in whole if key not in keys]) > 1:
        return False
    if len(keys) > 1:
        raise job.error(
            f"it has rows under {listed([shown(key) for key in keys])}. Save one array as a file of its own."
        )
    path.write_text(json.dumps(whole[keys[0]]), encoding="utf-8")
    job.note(f"Read the array under {shown(keys[0])}.")
    return True
