"""Finds the delimiter and the header in the opening lines of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import Fix, UsageError
from workbench.ingest import limits
from workbench.ingest.job import Job
from workbench.ingest.matching import recognised

_OPENING_LINES = 300
_TITLE_RECORDS = 40
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Record:
    """One of a file's first rows."""

    # Counted from 1, with empty lines. A quoted line break makes later lines run ahead of the numbers.
    number: int
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """How many of its cells are not blank."""
        return sum(bool(text.strip()) for text in self.cells)


def records(job: Job, lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """The lines, split into cells."""
    csv.field_size_limit(4 * limits.LINE_CHARACTERS)
    quote = None if job.request.quotes is False else '"'
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=quote), 1
    try:
        for number, cells in enumerate(reader, 1):
            yield Record(number, line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise job.error("a quote opens here and is never closed. Correct the line.", line) from None


def opening_lines(path: Path) -> list[str]:
    """The first lines, by which the layout is judged."""
    with path.open(encoding="utf-8") as text:
        return text.readlines(limits.LINE_CHARACTERS * 2)[:_OPENING_LINES]


def find_delimiter(job: Job, lines: list[str]) -> str:
    """The one that shows known names, or else that splits most lines alike."""
    if asked := job.request.delimiter:
        if len(asked := _DELIMITER_NAMES.get(asked, asked)) != 1 or asked in '"\r\n' or not asked.isascii():
            raise UsageError("--delimiter takes one character, or the word tab or space.")
        return asked
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?[,;]*\s*', lines[0])):
        return declared[1]

    def merit(delimiter: str, rivals: str = "") -> tuple[int, float]:
        split = [" ".join(line.split()) for line in lines] if delimiter == " " else lines
        rows = [record.cells for record in records(job, split, delimiter) if record.filled]
        data = [cells for cells in rows if not _COMMENT.match(cells[0])] or rows
        width = _usual_width(data)
        headers = [cells for cells in rows[:_TITLE_RECORDS] if set(rivals).isdisjoint("".join(cells))]
        names = max((recognised(job, cells) for cells in headers if len(cells) == width > 1), default=0)
        share = sum(len(cells) == width for cells in data) / len(data) if width > 1 else 0
        if delimiter == " ":
            # Spaces also occur inside cells. Where another mark splits the lines, only a header without it counts.
            is_likely = names > 1 or (not rivals and (job.kind.is_network or (job.kind.is_own_table and share == 1)))
            return (names if names > 1 else 0, share - 0.4) if is_likely else (0, -1)
        return names, share if share > 0.5 else 0

    # Among equals a comma comes last, for it may be a decimal mark.
    data = [line.strip() for line in lines if line.strip() and not _COMMENT.match(line)]
    # networkx ends each edge with a dict, which may hold commas.
    if job.kind.is_network and data and all(re.fullmatch(r"[^\s,;|]+ [^\s,;|]+ \{.*\}", line) for line in data):
        return " "
    merits = {delimiter: merit(delimiter) for delimiter in "\t;,|"}
    merits[" "] = merit(" ", "".join(mark for mark, (_, share) in merits.items() if share))
    if job.kind.is_network and data and all(re.fullmatch(r"[^\s,]+ +[^\s,]+ +-?\d+,\d+", line) for line in data):
        raise job.error(
            "its cells may be parted by spaces or by commas. Say which, with --delimiter space or ','.",
            fixes=[Fix("Spaces part them", delimiter="space"), Fix("Commas part them", delimiter=",")],
        )
    best = max(merits, key=merits.__getitem__)
    if merits[best] > (0, 0):
        return best
    return next((mark for mark in "\t;," if mark in "".join(data[:1])), " " if job.kind.is_network else ",")


_COMMENT = re.compile(r"[#%]+(\s|$)")


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def from_header(job: Job, opening: list[Record]) -> list[Record]:
    """The records from the header on, or from the first row where there is none. Titles and comments go."""
    rows = [record for record in opening if record.filled and not record.cells[0].startswith("sep=")]
    if not rows:
        raise job.error("the file is empty.")
    data = [record for record in rows if not _COMMENT.match(record.cells[0])] or rows
    width = _usual_width([record.cells for record in data])
    data = [record for record in data if record.cells[0][:1] not in ("#", "%") or len(record.cells) == width] or data
    least = min(2, max(record.filled for record in data) if width > 1 else 1)
    first = next(record for record in data if record.filled >= least)
    if job.request.header is False:
        return [record for record in data if record.number >= first.number]
    # A header may be commented out, as in SNAP's files, or hold a name such as `% share`.
    candidates = [_uncommented(record, width) for record in rows[:_TITLE_RECORDS]]
    candidates = [record for record in candidates if record.filled >= least]
    if job.kind.is_network:
        candidates = [record for record in candidates if record == first or not is_like_an_edge(record, rows)]
    named = max(
        candidates, key=lambda record: (recognised(job, record.cells), len(record.cells) == width), default=first
    )
    names = recognised(job, named.cells)
    is_commented = named.number not in {record.number for record in data}
    if names >= (2 if job.kind.is_network else 1) and not (is_commented and len(named.cells) != width):
        first = named
    elif not job.kind.is_network:
        first = _unnamed_header([record for record in data if record.number >= first.number], opening, width)
    return [first, *(record for record in rows if record.number > first.number)]


def shape(text: str) -> str:
    """An id without its numbers."""
    return re.sub(r"\d+", "0", text.strip())


def is_like_an_edge(record: Record, rows: list[Record]) -> bool:
    """Whether its first two cells are ids like those below it, as `user1, user2` are above `user7, user3`."""
    below = [row for row in rows if row.number > record.number and row.cells != record.cells]
    shapes = {shape(text) for row in below for text in row.cells[:2]}
    return all(shape(text) in shapes for text in record.cells[:2])


def _uncommented(record: Record, width: int) -> Record:
    if record.cells[0] in ("#", "%") and len(record.cells) == width + 1:
        return Record(record.number, record.line, record.cells[1:])
    return record


def _unnamed_header(data: list[Record], opening: list[Record], width: int) -> Record:
    """The first record, unless it belongs to narrower blocks of titles, each of which an empty line ends."""
    gaps = [
        record.number for record in opening[:_TITLE_RECORDS] if record.number > data[0].number and not record.filled
    ]
    for gap in gaps:
        titles, rest = [each for each in data if each.number < gap], [each for each in data if each.number > gap]
        if len(titles) <= 10 and rest and all(each.filled < rest[0].filled <= width for each in titles):
            return rest[0]
    return data[0]
