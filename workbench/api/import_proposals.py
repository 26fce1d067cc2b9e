"""What a front end offers before an import: the files in a folder, and the kind that a file's columns fit."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.api.importing import preview_import
from workbench.ingest.kinds import KINDS, plain_name
from workbench.ingest.preview import Preview

MOST_LISTED = 500
_DATA_ENDINGS = (
    *("csv", "tsv", "txt", "parquet", "json", "jsonl", "xlsx", "xls", "ods", "gz", "bz2", "xz", "zip"),
    *("dta", "sav", "sas7bdat", "xpt", "rds", "rda", "rdata", "graphml", "gexf", "gml", "net", "mtx", "edges", "cho"),
)


@dataclass(frozen=True)
class Folder:
    """Each list is in order of name, and holds at most `MOST_LISTED`."""

    data: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    # A format is told from the content, so these may be data too.
    others: list[Path] = field(default_factory=list)


def list_folder(path: Path) -> Folder:
    """Without hidden files, workbench files and what lies beside those."""
    found = Folder()
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name.casefold()):
        name = entry.name.lower()
        if not name.startswith(".") and ".duckdb" not in name and (entry.is_dir() or entry.is_file()):
            is_data = name.rpartition(".")[2] in _DATA_ENDINGS
            group = found.folders if entry.is_dir() else found.data if is_data else found.others
            group += [Path(entry.path)] * (len(group) < MOST_LISTED)
    return found


def fitting_kind(columns: Sequence[str]) -> str | None:
    """The kind with the most required fields among the columns, unless it lacks one or another kind fits as well."""
    names, fits = set(map(plain_name, columns)), {}
    for name, kind in KINDS.items():
        named = {each.name for each in kind.fields if not names.isdisjoint([*each.names, *each.fallbacks.split()])}
        required = {each.name for each in kind.fields if each.is_required} | set(kind.needs_one_of[:1])
        fits[name] = len(required & named), bool(required) and required <= named
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 and fits[best[0]][1] else None


def propose(kind: str | None, file: Path, options: Mapping[str, object], *, check: bool) -> tuple[str | None, Preview]:
    """The preview under `kind`, or else under the kind that fits. If none does, it is of the file as a plain table."""
    if kind is None:
        table = preview_import("table", file, options, check=False)
        kind = fitting_kind(table.columns)
        # The formats of networks open as nothing else.
        if not table.columns and preview_import("edges", file, options, check=False).columns:
            kind = "edges"
        if kind is None:
            return None, table
    return kind, preview_import(kind, file, options, check=check)
