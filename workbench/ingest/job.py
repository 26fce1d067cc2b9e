"""The import of one file: what it needs, and what it has to tell."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import DataError, Fix
from workbench.ingest.kinds import KINDS, Kind
from workbench.ingest.request import ImportRequest
from workbench.store.quoting import identifier
from workbench.store.session import Session

# The temporary table of converted rows. Analysts' views, which --query may read, must not see it by accident.
STAGED = "_import_rows"


@dataclass(frozen=True)
class Job:
    """What every step of one file's import needs. Steps return what they find, and add only to the notes."""

    session: Session
    request: ImportRequest
    # A private folder that SQL may read.
    scratch: Path
    label: str
    name: str = "rows"
    import_id: int = 0
    # The first import of this command. --replace removes only what is older.
    first_import_id: int = 0
    # Whether the user can give this file the options of `import`.
    has_options: bool = True
    # Where the file is, unless it came through a pipe or from a query.
    path: Path | None = None
    # The weekdays on which the file's format says that a week's date is its first day.
    weeks_start_on: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        """The kind that is being imported."""
        return KINDS[self.request.kind]

    def note(self, message: str) -> None:
        """Add a line to the summary, once."""
        if message not in self.notes:
            self.notes.append(message)

    def fix(self, by_option: str, by_editing: str) -> str:
        """The advice that this file's user can follow."""
        return by_option if self.has_options else by_editing

    def error(self, message: str, line: int | None = None, *, fixes: Iterable[Fix] = ()) -> DataError:
        """An error that names the file, and perhaps the line."""
        place = f"{self.label}, line {line:,}" if line else self.label
        return DataError(f"{place}: {message}", fixes=fixes if self.has_options else ())


def shown(text: str, width: int = 60) -> str:
    """A user's value in quotes, short enough for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def in_shell(name: str) -> str:
    """A column's name in SQL that stands in a shell's double quotes."""
    return name if name.isidentifier() else identifier(name).replace('"', '\\"')


def some(names: list[str], most: int = 12) -> str:
    """`a, b, c and 20 more`."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name if len(name) <= 60 else name[:59] + "…" for name in names[:most]) + rest
