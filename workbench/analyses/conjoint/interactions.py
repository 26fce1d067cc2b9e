"""Interactions: a partworth for each pair of two attributes' levels, or for an attribute's levels with the signal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analyses.conjoint.attributes import SIGNAL, Attribute
from workbench.errors import UsageError, describe_unknown
from workbench.stats.arrays import Floats


@dataclass(frozen=True)
class Interaction:
    """The products of two attributes' columns. A number counts from the middle of its range, and the signal from 0.

    So each attribute's own partworths stay what it is worth on average over the other's levels.
    """

    first: Attribute
    second: Attribute

    @property
    def name(self) -> str:
        """As --interactions spells it."""
        return f"{self.first.name}:{self.second.name}"

    @property
    def parameters(self) -> list[str]:
        """Such as `brand=a:price`."""
        return [f"{one}:{other}" for one in self.first.parameters for other in self.second.parameters]

    def columns(self, first: Floats, second: Floats) -> Floats:
        """From the two attributes' own columns."""
        first, second = first - self.first.middle, second - (0 if self.second is SIGNAL else self.second.middle)
        products: Floats = np.einsum("ri,rj->rij", first, second).reshape(len(first), -1)
        return products


def parse_interactions(texts: Sequence[str], attributes: Sequence[Attribute], has_signal: bool) -> list[Interaction]:
    """From pairs such as `brand:price`. The signal comes second."""
    known = {each.name: each for each in [*attributes, *[SIGNAL] * has_signal]}
    found: dict[frozenset[str], Interaction] = {}
    for text in texts:
        # A name may itself hold the mark.
        splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark in ":*"]
        if not splits:
            raise UsageError(f"--interactions takes pairs, as in brand:price or plan:signal, not {text!r}.")
        pair = max(splits, key=lambda names: sum(name in known for name in names))
        for name in pair:
            if name not in known:
                raise UsageError(f"--interactions {text!r}: {describe_unknown('attribute', name, known)}")
        if pair[0] == pair[1]:
            raise UsageError(f"--interactions {text!r} needs two attributes. For a curve, use --categorical.")
        first, second = sorted((known[name] for name in pair), key=lambda each: each is SIGNAL)
        found.setdefault(frozenset(pair), Interaction(first, second))
    return list(found.values())
