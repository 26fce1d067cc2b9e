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
    """Keep each sentence, the weightiest first, in the fullest wording that fits. The first one always stays."""
    kept: list[str] = []
    left_over, room = [], MOST_WORDS - len(advice.split())
    for sentence in filter(None, sentences):
        wordings = (sentence,) if isinstance(sentence, str) else sentence
        chosen = next((each for each in wordings if len(each.split()) <= room), "" if kept else wordings[-1])
        if chosen != wordings[0]:
            left_over.append(wordings[0])
        if chosen:
            kept.append(chosen)
            room -= len(chosen.split())
    return Verdict(" ".join(kept), advice, left_over)
