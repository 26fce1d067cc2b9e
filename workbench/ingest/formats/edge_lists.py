"""What sets edge lists apart: they may lack a header, and SNAP and KONECT describe them in comments."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from workbench.errors import Fix
from workbench.ingest.formats.header import Record, is_like_an_edge, records, shape
from workbench.ingest.formats.networks import numbered_run
from workbench.ingest.formats.text import table_of
from workbench.ingest.formats.wide import command
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import field_named, recognised
from workbench.ingest.table import Table
from workbench.ingest.values.numbers import PLAIN

_ROWS_JUDGED = 20_000
_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{4}-\d\d-\d\d.*")
_AN_EDGE = Fix("It is an edge", header=False)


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
    """Whether the first row names the columns. Stops if it could as well be an edge."""
    if job.request.header is not None:
        return job.request.header
    first, ends = rows[0].cells, {text.strip() for row in rows[1:] for text in row.cells[:2]}
    is_like_data = is_like_an_edge(rows[0], rows)
    if not all(first[:2]) or (not is_like_data and (recognised(job, first) > 1 or numbered_run(first))):
        return True
    if recognised(job, first) < 2:
        if any(text.strip() in ends for text in first[:2]) or any(is_numeric(text) for text in first):
            return False
        is_named_above_numbers = any(
            all(is_numeric(row.cells[at]) for row in rows[1:] if at < len(row.cells)) for at in range(len(first))
        )
        if rows[1:] and is_named_above_numbers:
            return True
        if is_like_data:
            return False
    fix = "Say which, with --header or --no-header."
    if len(first) > 2:
        fix = "If it is a header, name the two ends with --map source=COLUMN,target=COLUMN. If not, add --no-header."
    raise job.error(
        f"{shown(', '.join(first))} may be a header or an edge. {fix}",
        rows[0].line,
        fixes=[Fix("It is a header", header=True), _AN_EDGE],
    )


def may_be_nominations(job: Job, rows: list[Record]) -> bool:
    """Whether each row may be a person and then the several whom they name, and not an edge with its weight."""
    request, cells = job.request, [[text.strip() for text in row.cells if text.strip()] for row in rows]
    if request.layout or request.map or request.wide or request.header or len(cells) < 2:
        return False
    shapes = {shape(text) for row in cells for text in row[:2]}
    further = [text for row in cells for text in row[2:]]
    people = [[text for text in row if not is_zero(text)] for row in cells]
    return (
        any(not is_zero(text) for text in further)
        and len({row[0] for row in cells}) == len(cells)
        and all(len(set(row)) == len(row) for row in people)
        and sum(shape(text) in shapes and not re.fullmatch(r"\d{9,}", text) for text in further) * 2 > len(further)
    )


def refuse_misreadings(job: Job, path: Path, rows: list[Record]) -> None:
    """Stop where a list without a header may not be a plain edge list."""
    if may_be_nominations(job, rows):
        raise job.error(
            "a row may be a person and all whom they name, or one edge with its weight. For an edge list add "
            f"--layout list. For the other: {command(job, '--wide', 'column2..')}",
            fixes=[Fix("A row is one edge", layout="list"), Fix("A row names several people", wide="column2..")],
        )
    first = [int(text) for text in rows[0].cells if re.fullmatch(r"\s*[0-9]{1,12}\s*", text)]
    ids = {text.strip() for row in rows[1:] for text in row.cells[:2]}
    if job.request.header is None and len(first) == len(rows[0].cells) > 1 and first[0] >= len(ids) > 0:
        with path.open("rb") as file:
            below = sum(not line.isspace() for line in islice(file, rows[0].line, None))
        if below == first[-1]:
            raise job.error(
                f"{shown(' '.join(rows[0].cells))} may be an edge, or the numbers of people and of edges. If it is an "
                "edge, add --no-header. If not, remove the line.",
                rows[0].line,
                fixes=[_AN_EDGE],
            )


def refuse_other_ends(job: Job, path: Path, delimiter: str, rows: list[Record]) -> None:
    """Stop where the third column of a list without a header may be an end, as in `time i j` or `a likes b`.

    That is so if the first two share few ids, and the third shares many with one of them or the first holds times.
    """
    if len(rows[0].cells) < 3 or job.request.map or job.request.layout:
        return
    with path.open(encoding="utf-8") as text:
        sample = islice(records(job, text, delimiter), rows[0].number - 1, _ROWS_JUDGED)
        cells = [row.cells for row in sample if len(row.cells) > 2]
    first, second, third = ({row[at].strip() for row in cells} for at in range(3))
    if _jaccard(first, second) >= 0.1:
        return
    source = None
    if _jaccard(second, third) > 0.3 or (all(map(_TIME.fullmatch, first)) and not any(map(_TIME.fullmatch, second))):
        source = "column2"
    elif _jaccard(first, third) > 0.3 and len(second) <= len(third) and not any(map(is_numeric, second)):
        source = "column1"
    if source:
        raise job.error(
            "the first two columns share hardly any ids, so the ends may be others. Name them, as in --map "
            f"source={source},target=column3. If they are the first two, add --layout list.",
            fixes=[
                Fix(f"The ends are {source} and column3", map={"source_id": source, "target_id": "column3"}),
                Fix("The ends are the first two", layout="list"),
            ],
        )


def _jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def read_with_dicts(job: Job, path: Path, first: Record) -> Table:
    """An edge list as networkx writes it: `a b {'weight': 3}`."""

    def edges() -> Iterator[tuple[object, ...]]:
        with path.open(encoding="utf-8") as text:
            for row in records(job, text, " "):
                if row.number >= first.number and row.filled:
                    if not re.fullmatch(r"\{.*\}", attributes := " ".join(row.cells[2:])):
                        raise job.error("this is not two ids and a dict, as the lines above are. Correct it.", row.line)
                    weight = re.search(r"'weight': (?:np\.\w+\()?([^,)}]+)", attributes)
                    yield row.line, *row.cells[:2], weight and weight[1]

    return table_of(job, ("source", "target", "weight"), edges())


def is_numeric(text: str) -> bool:
    """Whether a cell is a plain number, with a decimal point or comma."""
    return bool(re.fullmatch(PLAIN, text.strip().replace(",", ".")))


def is_zero(text: str) -> bool:
    """Whether a cell is empty, or 0 in any spelling."""
    return bool(re.fullmatch(r"[-+]?0*[.,]?0*([eE][-+]?\d+)?", normalize("NFKC", text).strip()))


def fields_by_position(job: Job, rows: list[Record], has_header: bool) -> dict[str, int]:
    """Source, target and weight, in that order, where no names say otherwise."""
    width = len(rows[0].cells)
    if job.request.map and {"source_id", "target_id"} & {
        field_named(job, name, "--map").name for name in job.request.map
    }:
        return {}
    if job.request.wide or width < 2 or (has_header and (width > 2 or recognised(job, rows[0].cells))):
        return {}
    fields = {"source_id": 0, "target_id": 1}
    thirds = [row.cells[2] for row in rows if len(row.cells) > 2]
    # In SNAP's temporal networks the third column is a Unix time.
    if width > 2 and any(map(is_numeric, thirds)) and not all(re.fullmatch(r"\d{9,}", text) for text in thirds):
        fields["weight"] = 2
    return fields
