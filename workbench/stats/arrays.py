"""Names for array types, and the two rules that keep results the same from run to run."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Words = NDArray[np.uint64]


def random_stream(seed: int, *task: str | int) -> np.random.Generator:
    """A generator that belongs to one named task, whichever thread runs it and whatever else is run."""
    digest = blake2b(repr((seed, *map(str, task))).encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest))


def round_for_ranking(scores: Floats) -> Floats:
    """Round to about ten significant digits, so that the order of a parallel sum cannot decide a rank."""
    mantissa, exponent = np.frexp(scores)
    rounded: Floats = np.ldexp(np.round(mantissa * 2.0**33) / 2.0**33, exponent)
    return rounded
