"""Asks where to save rows, a report or a view, and saves them in the background."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from workbench.browse.paging import Source
from workbench.store.runs import Run
from workbench.tui.dialogs import Confirm, Prompt
from workbench.tui.running import start_job
from workbench.tui.working import Bench
from workbench.words import counted


def export_rows(bench: Bench, source: Source) -> None:
    """Write all the rows, in the format of the name that is given."""
    from workbench.querying.query import Query, export_query

    def export(path: Path) -> None:
        work = partial(export_query, bench.writable, Query(source.sql, source.bindings), path)
        start_job(bench, "export", work, lambda rows: bench.tell(f"Wrote {counted(rows, 'row')} to {path}."))

    hint = "All rows, as filtered and sorted. End the name in .csv, .tsv, .json, .jsonl, .md, .parquet or .xlsx."
    _ask_for_file(bench, Prompt("Export rows", hint, "rows.csv"), export)


def export_report(bench: Bench, runs: Sequence[Run]) -> None:
    """Write a report of one run, or a comparison of two."""
    from workbench.report.writing import write_report

    def export(path: Path) -> None:
        work = partial(write_report, bench.writable, path, runs=[run.run_id for run in runs])
        start_job(bench, "report", work, lambda _: bench.tell(f"Wrote the report to {path}."))

    name = "-".join([runs[0].analysis, *(str(run.run_id) for run in runs)])
    hint = "End the name in .html, .md or .xlsx. The report names no person."
    _ask_for_file(bench, Prompt("Export a report", hint, f"{name}.html"), export)


def save_view(bench: Bench, sql: str) -> None:
    """Store a query in the file, under the name that is given."""
    from workbench.querying.views import add_view

    def save(name: str | None) -> None:
        if name and name.strip():
            work = partial(add_view, bench.writable, name.strip(), sql)
            start_job(bench, "view", work, lambda added: bench.tell(f"Saved the view {added.name}. It is under Data."))

    bench.push_screen(Prompt("Save as view", "Its name. The view is stored in the file, for any client to use."), save)


def _ask_for_file(bench: Bench, prompt: Prompt, then: Callable[[Path], None]) -> None:
    def named(text: str | None) -> None:
        if not text or not text.strip():
            return
        path = Path(os.path.expanduser(text.strip()))  # noqa: PTH111 (Path's own fails on an unknown user)
        if os.path.lexists(path):
            bench.push_screen(
                Confirm("Replace", f"{path} exists. Replace it?"), lambda yes: then(path) if yes else None
            )
        else:
            then(path)

    bench.push_screen(prompt, named)
