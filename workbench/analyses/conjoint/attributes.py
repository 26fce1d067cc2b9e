"""Attributes and their levels, and the columns of the design that they become."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.ingest.levels import NOT_SHOWN
from workbench.stats.arrays import Floats, Integers

BLANK = "(blank)"
# The level's number for the none option, and where a partial profile leaves the attribute out.
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Attribute:
    """A column of the survey: a number with one partworth, or levels with one each."""

    name: str
    # As spelled in the study. In order of value if all are numbers, and otherwise of text.
    levels: tuple[str, ...]
    values: Floats | None
    is_linear: bool

    @property
    def parameters(self) -> list[str]:
        """Such as `price`, or `plan=basic` and `plan=pro`."""
        return [self.name] if self.is_linear else [f"{self.name}={level}" for level in self.levels]

    @property
    def is_flag(self) -> bool:
        """Whether it is 1 for a product that has a feature, and 0 for one that does not."""
        return self.values is not None and self.values.tolist() == [0, 1]

    @property
    def middle(self) -> float:
        """What an average product has in each column: the middle of a number's range, or none of the levels."""
        return float(self.values[0] + self.values[-1]) / 2 if self.is_linear and self.values is not None else 0.0

    def columns(self, codes: Integers) -> Floats:
        """The design's columns for levels given by number. An attribute that is not shown counts as average."""
        own = self.values[:, None] if self.is_linear and self.values is not None else np.eye(len(self.levels))
        return np.vstack([own, np.full(own.shape[1], self.middle)])[codes]

    def spelled(self, code: int) -> str:
        """A level given by number."""
        return NOT_SHOWN if code == ABSENT else self.levels[code]

    def code(self, text: str) -> int | None:
        """The number of a level, however a number is spelled."""
        if text in self.levels:
            return self.levels.index(text)
        if text == NOT_SHOWN:
            return ABSENT
        matches = np.flatnonzero(self.values == as_numbers(pl.Series([text]))[0])
        return int(matches[0]) if len(matches) else None


SIGNAL = Attribute("signal", ("0", "1"), np.array([0.0, 1.0]), is_linear=True)


def as_numbers(texts: pl.Series) -> Floats:
    """NaN for what is not a finite number."""
    numbers = texts.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def describe(name: str, texts: pl.Series, is_categorical: bool) -> tuple[Attribute, Integers]:
    """The attribute that takes these values, and the number of each one's level."""
    texts = texts.fill_null(BLANK)
    spellings = texts.unique().sort()
    # Beside a single level, not being shown is the other level.
    spellings = spellings.filter(spellings != NOT_SHOWN) if len(spellings) > 2 else spellings
    codes = texts.cast(pl.Enum(spellings), strict=False).to_physical().cast(pl.Int64).fill_null(ABSENT).to_numpy()
    numbers = as_numbers(spellings)
    if np.isnan(numbers).any():
        return Attribute(name, tuple(spellings), None, False), codes
    values, firsts, merged = np.unique(numbers, return_index=True, return_inverse=True)
    attribute = Attribute(name, tuple(spellings.gather(firsts)), values, not is_categorical)
    return attribute, np.append(merged, ABSENT)[codes]
