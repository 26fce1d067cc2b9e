"""Finds the files that ship beside the code."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`sql`, `queries` or `sample.duckdb`: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name
