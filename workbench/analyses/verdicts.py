"""Fits an answer and its advice into the length that a reader takes in at a glance."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_WORDS = 50
# One sentence, or its wordings from the fullest to the briefest. An empty one is skipped.
Sentence = str | tuple[str, ...]


@dataclass(frozen=True)
class Verdict:
    """The answer, the sentence that says what to do, and what they had no room for, which opens the notes."""

    answer: str
    advice: str
    left_over: list[str]


def within_limit(sentences: Sequence[Sentence | None], advice: str) -> Verdict:
    """Keep each sentence, the weightiest first, in the fullest wording that leaves room for the later ones.

    A sentence that does not fit at its briefest is left over whole, unless it is the first.
    """
    room, kept = MOST_WORDS - _length(advice), []
    all_wordings = [(each,) if isinstance(each, str) else each for each in sentences if each]
    for place, wordings in enumerate(all_wordings):
        is_kept = place == 0 or _length(wordings[-1]) <= room
        kept.append(wordings[-1] if is_kept else "")
        room -= _length(kept[-1])
    for place, wordings in enumerate(all_wordings):
        if brief := kept[place]:
            kept[place] = next((each for each in wordings if _length(each) <= room + _length(brief)), brief)
            room -= _length(kept[place]) - _length(brief)
    left_over = [wordings[0] for wordings, chosen in zip(all_wordings, kept, strict=True) if chosen != wordings[0]]
    return Verdict(" ".join(filter(None, kept)), advice, left_over)


def _length(text: str) -> int:
    return len(text.split())
