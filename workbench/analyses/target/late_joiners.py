"""Finds people who seem to be known at a cut-off only because the file was exported after they joined.

An import of people has no dates, and a network may have none. Those in it who had not bought yet are either prospects,
or customers of the future. A model that learns from the second kind takes having no history for a good sign.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench import words
from workbench.data.targeting import DATED, LISTED, MEMBER
from workbench.stats.intervals import wilson

_SOURCES = {LISTED: "an import of people", MEMBER: "the network"}
# Fewer people than this could all buy by chance, and fewer repeat buyers would give no rate to compare with.
_FEWEST = 20


@dataclass(frozen=True)
class LateJoiners:
    """Those who were known in one undated way, and why they are left out."""

    way: int
    note: str


def find_late_joiners(counts: Mapping[int, tuple[int, int, int]]) -> list[LateJoiners]:
    """Real prospects do not all buy in the end, nor buy more than customers do. `counts` are from `later_buyers`."""
    customers, repeaters, _ = counts.get(DATED, (0, 0, 0))
    if repeaters < _FEWEST:
        return []
    found = []
    for way, source in _SOURCES.items():
        people, soon, ever = counts.get(way, (0, 0, 0))
        if people < _FEWEST:
            continue
        if wilson(soon, people)[0] > wilson(repeaters, customers)[1]:
            sign = f"{words.share(soon / people)} then bought, against {words.share(repeaters / customers)} of the rest"
        elif ever == people:
            sign = "every one of them bought later"
        else:
            continue
        note = (
            f"{words.people(people)} known only from {source} had probably not joined by the split: {sign}. "
            "The models and the list take such people from their first purchase. --population people keeps them."
        )
        found.append(LateJoiners(way, note))
    return found
