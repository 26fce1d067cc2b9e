"""Reads the table that --products names."""

from pathlib import Path

import polars as pl


def read_product_file(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)
