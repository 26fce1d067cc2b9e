"""Small pieces of wording that verdicts and messages share."""

import re
from collections.abc import Sequence

# C0 and C1 controls drive terminals; the others reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_NAME_WORDS = 7


def printable(text: str, *, keep: str = "") -> str:
    """Spell out control characters, other than those in `keep`, so that text cannot drive a terminal."""
    return _CONTROLS.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """`1 network`, `2,000 people`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def unit(value: float, singular: str) -> str:
    """What follows a figure that is shown whole: ` adopter` after 1, and otherwise ` adopters`."""
    return f" {singular}{'s' * (abs(round(value)) != 1)}"


def named(name: str) -> str:
    """A name as a sentence can hold it: in quotes if it has several words, and cut short if it has many."""
    parts = name.split()
    if len(parts) < 2:
        return name
    return f"“{' '.join(parts[:_MOST_NAME_WORDS]).rstrip(',')}{'…' * (len(parts) > _MOST_NAME_WORDS)}”"


def people(count: int) -> str:
    """`1 person`, `2,000 people`."""
    return counted(count, "person", "people")


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def p_value(p: float) -> str:
    """`p = 0.03`, and no figure below 0.001."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def share(fraction: float) -> str:
    """A whole percentage that never rounds to none or all."""
    return "under 1%" if 0 < fraction < 0.01 else "over 99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def percent(fraction: float, extra: int = 0) -> str:
    """To three significant digits."""
    return f"{fraction * 100:.{3 + extra}g}%"


def with_minus(number: str) -> str:
    """A spelled number, with a real minus sign."""
    return re.sub("(?<!e)-", "−", number)


def amount(value: float, extra: int = 0) -> str:
    """Whole from 100 up, and otherwise to three significant digits."""
    return with_minus(f"{value:,.0f}" if abs(value) >= 99.95 else f"{round(value, 7) + 0.0:.{3 + extra}g}")


def whole(value: float, extra: int = 0) -> str:
    """`1,250`."""
    return f"{round(value, extra) + 0.0:,.{extra:d}f}"


def multiple(value: float, extra: int = 0) -> str:
    """`1.52`, and from 10 up as an amount."""
    return f"{value:.{2 + extra}f}" if abs(value) < 10 else amount(value)


def whole_percent(fraction: float, extra: int = 0) -> str:
    """`42%`."""
    return f"{fraction:.{extra:d}%}"


def change(ratio: float, more: str = "more", less: str = "fewer") -> str:
    """`12% more` for 1.12, and `3.4% fewer` for 0.966. Only a ratio of 1 is `0% more`."""
    size = round(abs(ratio - 1), 6)
    figure = percent(size, -1 if size >= 0.01 else -2) if size < 0.095 else f"{size:,.0%}"
    return f"{figure} {less if size and ratio < 1 else more}"
