"""The import of one file: what it needs, and what it has to tell."""

from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import DataError
from workbench.ingest.kinds import KINDS, Kind
from workbench.ingest.request import ImportRequest
from workbench.store.session import Session

# The temporary table of converted rows. Analysts' views, which --query may read, must not see it by accident.
STAGED = "_import_rows"


@dataclass
class NetworkFacts:
    """What a network file says beyond its edges."""

    is_directed: bool | None = None
    # For a file that holds several networks.
    directions: dict[str, bool] = field(default_factory=dict)
    # SQL for the column `id` of everyone declared, with or without edges.
    members: str | None = None


@dataclass
class Job:
    session: Session
    request: ImportRequest
    # A private folder that SQL may read.
    scratch: Path
    label: str
    name: str = "rows"
    import_id: int = 0
    # The first import of this command. --replace removes only what is older.
    first_import_id: int = 0
    # The public tables and the networks that the command has changed so far.
    changed: set[str] = field(default_factory=set)
    network_keys: set[int] = field(default_factory=set)
    # Whether the user can give this file the options of `import`.
    has_options: bool = True
    content_hash: str = ""
    side_hash: str = ""
    notes: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    network: NetworkFacts = field(default_factory=NetworkFacts)
    # The terms of a wide table, with the region that Google Trends names for each.
    terms: dict[str, str | None] = field(default_factory=dict)
    # Whether a survey's levels are numbered, and so are labels, not amounts.
    has_level_codes: bool = False
    # Whether an answer is the chosen alternative's number, not a mark on its row.
    has_numbered_choices: bool = False
    # The attributes in the file of --design.
    design: tuple[str, ...] = ()
    is_reduced: bool = False
    has_bad_rows: bool = False
    rows: int = 0
    rejected: int = 0
    # Rows that were stored already, and stored rows that made way.
    skipped: int = 0
    replaced: int = 0

    @property
    def kind(self) -> Kind:
        return KINDS[self.request.kind]

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def fix(self, by_option: str, by_editing: str) -> str:
        return by_option if self.has_options else by_editing

    def error(self, message: str, line: int | None = None) -> DataError:
        return DataError(f"{self.label}{f', line {line:,}' if line else ''}: {message}")


def shown(text: str, width: int = 60) -> str:
    """A user's value in quotes, short enough for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def some(names: list[str], most: int = 12) -> str:
    """`a, b, c and 20 more`."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name if len(name) <= 60 else name[:59] + "…" for name in names[:most]) + rest
