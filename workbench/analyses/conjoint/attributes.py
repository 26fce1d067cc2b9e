"""Attributes and their levels, and the columns of the design that they become."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.stats.arrays import Floats, Integers

BLANK = "(blank)"


@dataclass(frozen=True)
class Attribute:
    name: str
    # As spelled in the study. In order of value if all are numbers, and otherwise of text.
    levels: tuple[str, ...]
    values: Floats | None
    is_linear: bool

    @property
    def parameters(self) -> list[str]:
        return [self.name] if self.is_linear else [f"{self.name}={level}" for level in self.levels]

    def columns(self, codes: Integers) -> Floats:
        """The design's columns for levels given by number."""
        if self.is_linear and self.values is not None:
            return self.values[codes, None]
        return np.eye(len(self.levels))[codes]

    def code(self, text: str) -> int | None:
        """The number of a level, however a number is spelled."""
        if text in self.levels:
            return self.levels.index(text)
        matches = np.flatnonzero(self.values == as_numbers(pl.Series([text]))[0])
        return int(matches[0]) if len(matches) else None


def as_numbers(texts: pl.Series) -> Floats:
    """NaN for what is not a finite number."""
    numbers = texts.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def describe(name: str, texts: pl.Series, is_categorical: bool) -> tuple[Attribute, Integers]:
    """The attribute that takes these values, and the number of each one's level."""
    texts = texts.fill_null(BLANK)
    spellings = texts.unique().sort()
    codes = texts.cast(pl.Enum(spellings)).to_physical().to_numpy().astype(np.int64)
    numbers = as_numbers(spellings)
    if np.isnan(numbers).any():
        return Attribute(name, tuple(spellings), None, False), codes
    values, firsts, merged = np.unique(numbers, return_index=True, return_inverse=True)
    return Attribute(name, tuple(spellings.gather(firsts)), values, not is_categorical), merged[codes]
