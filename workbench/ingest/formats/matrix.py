"""Adjacency matrices, with or without labels. A row names the people in its columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from workbench.ingest import limits
from workbench.ingest.formats.edge_lists import is_numeric, is_zero, may_be_nominations
from workbench.ingest.formats.header import Record, records
from workbench.ingest.formats.networks import numbered_run
from workbench.ingest.formats.text import table_of
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import recognised
from workbench.ingest.table import Table

_NO_TIE = frozenset({"0", "", "0.0", "NA", "NaN", "nan", "-", "FALSE"})
_WIDEST_EDGE_LIST = 4


def is_matrix(job: Job, rows: list[Record]) -> bool:
    """Whether the opening rows are those of a matrix, and not of an edge list."""
    if job.request.layout or job.request.map or job.request.wide:
        return job.request.layout == "matrix"
    first, body = rows[0].cells, rows[1:]
    if len(first) < 3 or recognised(job, first) > 1:
        return False
    if not first[0].strip() and body and body[0].cells[0].strip() in {text.strip() for text in first[1:]}:
        return True
    if not all(is_numeric(text) or text in _NO_TIE for row in body[:3] for text in row.cells[1:]):
        return False
    if _has_row_labels(rows):
        return True
    if len(first) > _WIDEST_EDGE_LIST:
        return not numbered_run(first) and not may_be_nominations(job, rows)
    square = body if len(body) == len(first) else rows
    return len(square) == len(first) and all(row.cells[n : n + 1] == ["0"] for n, row in enumerate(square))


def _has_row_labels(rows: list[Record]) -> bool:
    first, body = rows[0].cells, rows[1:]
    if not body or not first[0].strip() or len(body[0].cells) == len(first) + 1:
        return bool(body) and any(text not in _NO_TIE and text != "1" for text in first[1:])
    labels = [row.cells[0] for row in body]
    return (
        not is_numeric(first[0])
        and len(labels) > 1
        and len(set(labels)) == len(labels)
        and set(labels) <= set(first[1:])
    )


def _without(row: Record, spare: int) -> Record:
    return replace(row, cells=row.cells[:-spare]) if spare and not "".join(row.cells[-spare:]).strip() else row


def read_matrix(job: Job, path: Path, delimiter: str, rows: list[Record]) -> Table:
    """An edge for each cell that is not 0. A symmetric matrix is undirected."""
    # A delimiter may end every line.
    spare = min(next(n for n, text in enumerate(reversed(row.cells)) if text.strip()) for row in rows)
    rows = [_without(row, spare) for row in rows]
    first = rows[0]
    labelled = _has_row_labels(rows)
    size = len(rows[1].cells) - 1 if labelled else len(first.cells)
    if size > limits.MATRIX_PEOPLE:
        raise job.error(
            f"the matrix has {size:,} columns, over the limit of {limits.MATRIX_PEOPLE:,}. Use an edge list."
        )

    def body() -> Iterator[Record]:
        with path.open(encoding="utf-8") as text:
            for row in records(job, text, delimiter):
                if row.number >= first.number and any(map(str.strip, row.cells)):
                    yield _without(row, spare)

    has_header = job.request.header
    if has_header is None:
        is_named = not all(is_numeric(text) or text in _NO_TIE for text in first.cells)
        has_header = labelled or is_named or (len(set(first.cells)) == size and sum(1 for _ in body()) == size + 1)
    ids = [text.strip() for text in first.cells[-size:]]
    # R names unnamed columns V1, V2 and so on.
    if not has_header or all(re.fullmatch(f"[VX]{place}", text) for place, text in enumerate(ids, 1)):
        ids = [str(place) for place in range(1, size + 1)]
    if len(set(ids) - {""}) < size:
        raise job.error("the matrix's columns need a different label each.", first.line)

    def edges() -> Iterator[tuple[int, str, str, str]]:
        unseen, lines = dict.fromkeys(ids), body()
        if has_header:
            next(lines)
        for row in lines:
            source = row.cells[0].strip() if labelled else next(iter(unseen), "")
            if len(row.cells) != size + labelled or not unseen:
                raise job.error(f"a matrix of {size:,} people is square. {_IF_A_LIST}", row.line)
            if source not in unseen:
                raise job.error(f"the row {shown(source)} is repeated, or has no column. Label both alike.", row.line)
            del unseen[source]
            for target, text in zip(ids, row.cells[labelled:], strict=True):
                if text not in _NO_TIE and not is_zero(text):
                    yield row.line, source, target, "1" if text == "TRUE" else normalize("NFKC", text).strip()
        if unseen:
            raise job.error(f"the matrix has {size:,} columns but {size - len(unseen):,} rows. {_IF_A_LIST}")

    table = table_of(job, ("row", "column", "cell"), edges())
    members = f"SELECT _c0 AS id FROM ({table_of(job, ['id'], enumerate(ids)).source})"
    [(is_symmetric, is_binary)] = job.session.rows(
        f"""WITH cells AS (
            SELECT _c0, _c1, coalesce(try_cast(_c2 AS DOUBLE)::VARCHAR, _c2) AS _c2 FROM ({table.source})) SELECT
        NOT EXISTS (SELECT _c0, _c1, _c2 FROM cells EXCEPT SELECT _c1, _c0, _c2 FROM cells),
        NOT EXISTS (FROM cells WHERE try_cast(_c2 AS DOUBLE) IS DISTINCT FROM 1)"""
    )
    table = table.stating(members=members, is_directed=not is_symmetric)
    job.note(f"Read as {'a symmetric' if is_symmetric else 'an asymmetric'} matrix of {size:,} people.")
    if is_symmetric and not job.request.directed:
        table = table.then(where="(length(_c0), _c0) <= (length(_c1), _c1)")
    fields = {"source_id": 0, "target_id": 1} | ({} if is_binary else {"weight": 2})
    return replace(table, fields=fields, delimiter=delimiter, used=frozenset({2}))


_IF_A_LIST = "If this is an edge list, add --layout list. If each row names people, add --wide column2.. instead."
