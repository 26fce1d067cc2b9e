"""What the user asked to import."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ImportRequest:
    kind: str
    files: tuple[Path, ...]
    name: str | None = None
    directed: bool = False
    is_synthetic: bool = False
