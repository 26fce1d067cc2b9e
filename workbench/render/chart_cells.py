"""What a terminal's bars and curves share."""

import math
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

# A piece of text, and the number of the series that colours it.
Span = tuple[str, int | None]
Line = list[Span]
GREY = -1


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    is_log: bool

    def share(self, value: float) -> float:
        low, high, value = (math.log(each) if self.is_log else each for each in (self.low, self.high, value))
        return (value - low) / (high - low) if high > low else 0.5

    def at(self, share: float) -> float:
        return self.low * (self.high / self.low) ** share if self.is_log else self.low + share * (self.high - self.low)


def fitted(text: str, width: int) -> str:
    """Padded or cut to `width` cells of the terminal."""
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
