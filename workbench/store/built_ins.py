"""The views and macros in sql/views, which every file carries a copy of."""

from functools import cache
from pathlib import Path
from zlib import crc32

from workbench.resources import bundled, declaration_files
from workbench.store.definitions import Definition, in_dependency_order
from workbench.store.session import Session
from workbench.version import VERSION


@cache
def files() -> dict[str, Path]:
    """The file that defines each built-in view or macro."""
    return {path.stem: path for path in sorted((bundled("sql") / "views").glob("*.sql"))}


@cache
def fingerprint() -> str:
    """Differs from the file's own when its copies, or its result tables, are out of date."""
    scripts = [*sorted((bundled("sql") / "schema").glob("*.sql")), *files().values(), *declaration_files()]
    return f"{VERSION} {crc32(b''.join(path.read_bytes() for path in scripts)):08x}"


def install(session: Session, *names: str) -> None:
    """Create the named built-ins, or all of them."""
    for definition in in_dependency_order([Definition.from_file(files()[name]) for name in names or files()]):
        definition.create(session)
