"""Arithmetic on 64-bit words, for use inside kernels."""

import numpy as np

from workbench.stats.arrays import Integers, Words
from workbench.stats.kernel import kernel

NONE, ONE, ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


def draw_key(random: np.random.Generator) -> int:
    """The key of a stream for `uniform`."""
    return int(random.integers(2**62))


@kernel
def uniform(key: int, index: int) -> float:
    """The `index`th number in [0, 1) of a stream, by SplitMix64, so that draws can be made in any order."""
    word = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def count_bits(word: np.uint64) -> np.int64:
    """How many bits of the word are set."""
    # The compiler knows this idiom, and emits one instruction.
    word = word - ((word >> ONE) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def lane_totals(words: Words) -> Integers:
    """For each of the 64 bits, how many of `words` have it set."""
    totals = np.zeros(64, np.int64)
    for word in words:
        for lane in range(64):
            totals[lane] += np.int64((word >> np.uint64(lane)) & ONE)
    return totals
