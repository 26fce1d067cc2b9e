"""The whole screen in plain ASCII, cell for cell, for a terminal whose locale is not UTF-8."""

import locale
import os
import sys
import unicodedata
from functools import cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_LOOKALIKES = {
    "-": "─┄╌╴╶−–—┈▔",
    "=": "━═≈",
    "|": "│┃║╎┆╵╷▌▐▍▎▏▕",
    "#": "█▉▊▋■▇▆⣿",
    "%": "▓▅▄▀",
    ":": "▒▃",
    ".": "░·…",
    "_": "▂▁",
    "@": "●",
    "o": "○°",
    "c": "◐",
    "*": "★•✓",
    "+": "◆±",
    "x": "×✗",
    "~": "∅",
    ">": "→▸›▶≥»❯",
    "<": "←◂‹◀≤«",
    "^": "↑▴▲",
    "v": "↓▾▼",
    "A": "△",
    "O": "□",
    "n": "▪",
    "&": "◇",
    "b": "β",
    "u": "µ",
    '"': "“”",
    "'": "‘’",
}
_PLAIN = {fancy: plain for plain, every in _LOOKALIKES.items() for fancy in every}
# The dots of a Braille cell's upper half.
_UPPER_DOTS = 0b00011011
# Keys that Textual would show as symbols.
KEY_NAMES = {"⏎": "enter", "←": "left", "→": "right", "↑": "up", "↓": "down", "⌫": "backspace"}


def is_utf8_locale() -> bool:
    """Python turns the locale C into C.UTF-8 by itself (PEP 538), and then LANG tells what the user has."""
    is_coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8" and not os.environ.get("LC_ALL")
    return "utf" in (os.environ.get("LANG", "") if is_coerced else locale.getencoding()).lower()


class PlainAscii(LineFilter):
    """Only what is drawn changes. Copies, exports and queries keep the true text."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """Each line keeps its width."""
        return [each if each.text.isascii() else each._replace(text=_in_ascii(each.text)) for each in segments]


def _in_ascii(text: str) -> str:
    # Several characters may share a cell, as in an emoji.
    width = cell_len(text)
    return "".join(map(_lookalike, text))[:width].ljust(width)


@cache
def _lookalike(character: str) -> str:
    code = ord(character)
    if character in _PLAIN:
        return _PLAIN[character]
    if 0x2800 <= code <= 0x28FF:
        return " '.:"[bool(code & _UPPER_DOTS) + 2 * bool(code & 0xFF & ~_UPPER_DOTS)]
    if 0x2500 <= code < 0x2580:
        # The corners and junctions of boxes.
        return "+"
    letter = unicodedata.normalize("NFKD", character)[0]
    return (letter if letter.isascii() else "?") * cell_len(character)
