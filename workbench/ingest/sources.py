"""The files that a user names, which may be pipes."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from workbench.errors import DataError, UsageError
from workbench.ingest.request import STDIN
from workbench.scratch import private_folder


def label_of(path: Path) -> str:
    """What messages call a file."""
    return "standard input" if path == STDIN else path.name


@contextmanager
def readable(paths: Iterable[Path]) -> Iterator[dict[Path, Path]]:
    """For each path, a file that can be read more than once: itself, or a private copy of a pipe."""
    files = {path: path for path in paths}
    for path in files:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name what to read in it, as in {path / '*.csv'}.")
        if path != STDIN and not path.exists():
            raise DataError(f"There is no file {path}.")
    with private_folder() as folder:
        for place, path in enumerate(files):
            if path == STDIN or not path.is_file():
                files[path] = _drained(path, folder / str(place))
        yield files


def _drained(pipe: Path, copy: Path) -> Path:
    if pipe == STDIN and sys.stdin.isatty():
        raise UsageError("- reads standard input, and nothing is piped in. Pipe a file, or name one.")
    with nullcontext(sys.stdin.buffer) if pipe == STDIN else pipe.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy
