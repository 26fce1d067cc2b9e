"""What sets edge lists apart: they may lack a header, and SNAP and KONECT describe them in comments."""

import re
from unicodedata import normalize

from workbench.ingest.formats.header import Record
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import field_named, recognised
from workbench.ingest.values.numbers import PLAIN


def stated_direction(job: Job, lines: list[str]) -> bool | None:
    """Whether the comments above the edges call them directed. None if they do not say."""
    is_directed = None
    for line in lines:
        if re.match(r"%\s*bip\b", line):
            raise job.error(
                "this KONECT network is bipartite: its two columns number different things. Import it as "
                "transactions, with --no-header --map person=column1 --map item=column2 --map time=column4."
            )
        if found := re.match(r"(?i)%\s*(a?sym)\b|#\s*((?:un)?directed) graph", line):
            is_directed = (found[1] or found[2]).lower() in ("asym", "directed")
    return is_directed


def has_header(job: Job, rows: list[Record]) -> bool:
    if job.request.header is not None:
        return job.request.header
    first, ends = rows[0].cells, {text.strip() for row in rows[1:] for text in row.cells[:2]}
    if recognised(job, first) > 1 or not all(first[:2]):
        return True
    if any(text.strip() in ends for text in first[:2]) or any(is_numeric(text) for text in first):
        return False
    is_named_above_numbers = any(
        all(is_numeric(row.cells[place]) for row in rows[1:] if place < len(row.cells)) for place in range(len(first))
    )
    if recognised(job, first) or (rows[1:] and is_named_above_numbers):
        return True
    if all(re.search(r"\d", text) and _shape(text) in map(_shape, ends) for text in first[:2]):
        return False
    raise job.error(
        f"{shown(', '.join(first))} may be a header or an edge. Say which, with --header or --no-header.", rows[0].line
    )


def is_numeric(text: str) -> bool:
    return bool(re.fullmatch(PLAIN, text.strip().replace(",", ".")))


def is_zero(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?0*[.,]?0*([eE][-+]?\d+)?", normalize("NFKC", text).strip()))


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.strip())


def fields_by_position(job: Job, rows: list[Record], has_header: bool) -> dict[str, int]:
    """Source, target and weight, in that order, where no names say otherwise."""
    width = len(rows[0].cells)
    if job.request.map and {"source_id", "target_id"} & {
        field_named(job, name, "--map").name for name in job.request.map
    }:
        return {}
    if width < 2 or (has_header and (width > 2 or recognised(job, rows[0].cells))):
        return {}
    fields = {"source_id": 0, "target_id": 1}
    thirds = [row.cells[2] for row in rows if len(row.cells) > 2]
    # In SNAP's temporal networks the third column is a Unix time.
    if width > 2 and any(map(is_numeric, thirds)) and not all(re.fullmatch(r"\d{9,}", text) for text in thirds):
        fields["weight"] = 2
    return fields
