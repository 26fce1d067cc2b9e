"""Sawtooth's .cho files: a stream of whole numbers, respondent after respondent."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from workbench.ingest.formats.delimited import check_width
from workbench.ingest.formats.text import table_of
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table

_FIELDS = ("respondent_id", "task", "alternative", "is_chosen", "is_none", "would_buy")


def read_cho(job: Job, path: Path) -> Table:
    """A row per concept, and for none. With dual response, a task ends in four numbers and not two."""
    with path.open(encoding="utf-8") as text:
        width = int(next(line for line in text if line.strip()).split()[2][:9])
        check_width(job, width)
        text.seek(0)
        tokens = ((number, token) for number, line in enumerate(text, 1) for token in line.split())
        names = [*_FIELDS, *(f"attribute{place}" for place in range(1, width + 1))]
        table = table_of(job, names, _rows(job, tokens, width))
    table = table.stating(has_level_codes=True)
    job.note("Read as a Sawtooth .cho file.")
    return replace(table, fields={name: index for index, name in enumerate(_FIELDS)})


def _rows(job: Job, tokens: Iterator[tuple[int, str]], width: int) -> Iterator[list[object]]:
    line = 0

    def take() -> str:
        nonlocal line
        line, token = next(tokens, (line, ""))
        if not token:
            raise job.error("the .cho file ends in the middle of a respondent. Export it again.", line)
        return token

    def number(meaning: str, least: int = 0, most: int = 100_000) -> int:
        token = take()
        if not (token.isdecimal() and len(token) < 10 and least <= int(token) <= most):
            raise job.error(f"{shown(token)} is not {meaning}, from {least} to {most:,}. Export it again.", line)
        return int(token)

    for _, respondent in tokens:
        extras = number("a count of extra variables")
        number("the file's count of attributes", width, width)
        tasks, none_mark = number("a count of tasks"), number("the mark for a none option", 0, 2)
        has_none, is_dual = none_mark == 1, none_mark == 2
        for _ in range(extras):
            take()
        for task in range(1, tasks + 1):
            count = number("a count of concepts", 1)
            number("the depth of a single choice", 1, 1)
            concepts = [([number("a level") for _ in range(width)], line) for _ in range(count)]
            choice = number("a choice", 0, count + has_none)
            take()
            would_buy = None
            if is_dual:
                would_buy = {1: "yes", 2: "no"}.get(number("the answer to whether they would buy", 0, 2))
                take()
            for place, (levels, where) in enumerate([*concepts, *[([], line)] * has_none], 1):
                is_chosen = int(place == choice) if choice else None
                yield [
                    where,
                    respondent,
                    task,
                    place,
                    is_chosen,
                    int(place > count),
                    would_buy,
                    *levels,
                    *[None] * (width - len(levels)),
                ]
