"""Finds the files that ship beside the code."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`sql`, `queries` or `sample.duckdb`: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name


def declaration_files() -> list[Path]:
    """The source that declares the result tables. Reading it is far quicker than importing it."""
    folders = sorted((Path(__file__).parent / "analyses").iterdir())
    return [path for folder in folders for name in ("declaration.py", "tables.py") if (path := folder / name).is_file()]
