"""Which n-grams a model keeps: those that the recipe allows, and of those the most useful."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import kernel
from foretype.ngram.count import Ints, Level
from foretype.ngram.methods import Floats

Mask = NDArray[np.bool_]
Merits = NDArray[np.int16]  # 0 for what the recipe drops; otherwise, higher is more useful
MERITS = 1 << 14
_TINY = np.float32(1e-30)


class Cut(NamedTuple):
    """Keep n-grams seen more often than `times`, and `quota` of the `ties` seen just so often."""

    times: int = 0
    quota: int = 0
    ties: int = 1
    earlier: int = 0  # ties in the shards before this one

    def keeps(self, seen: Ints, allowed: Mask) -> Mask:
        kept = allowed & (seen > self.times)
        if self.quota:  # spread evenly, so that no part of the alphabet is favoured
            tied = np.flatnonzero(allowed & (seen == self.times))
            steps = (self.earlier + np.arange(len(tied) + 1)) * self.quota // self.ties
            kept[tied] = np.diff(steps) > 0
        return kept


def cut_for(frequencies: Counter[int], least: int, occurrences: float) -> Cut:
    """The commonest n-grams that make up `occurrences`, if they are seen `least` times.

    `frequencies[c]` is the number of n-grams that are seen c times.
    """
    for count in sorted((count for count in frequencies if count >= least), reverse=True):
        if count * frequencies[count] >= occurrences:
            return Cut(count, int(np.ceil(occurrences / count - 1e-9)), frequencies[count])
        occurrences -= count * frequencies[count]
    return Cut(least - 1)


def lifts(level: Level, scores: Floats, backoffs: Floats, below: Floats) -> Floats:
    """The log of how far each n-gram's probability is from what backing off would give."""
    backed_off = np.repeat(backoffs, np.diff(level.first)) * below
    distance: Floats = np.abs(np.log(scores / (backed_off + _TINY)))
    return distance


def merits(level: Level, lift: Floats) -> Merits:
    """What each n-gram adds to the text's likelihood, on a logarithmic scale.

    This is the weighted difference of Seymore and Rosenfeld (1996), with one occurrence left
    out. It uses raw counts, so it does not hurt Kneser-Ney as entropy pruning does. N-grams seen
    once come last, those of varied contexts first: they are the likeliest to be typed again.
    """
    successors = np.diff(level.first)
    once = np.repeat(successors.astype(np.float32) * np.float32(1e-9), successors)
    gain = np.maximum((level.seen - 1).astype(np.float32), once) * lift
    # A float32's leading bits are a logarithm, in steps of about 1%.
    scale: Merits = (np.maximum(gain, _TINY).view(np.int32) >> 17).astype(np.int16)
    return scale


def context_merits(levels: list[Level], ngram_merits: list[Merits]) -> list[Merits]:
    """A context is worth as much as its best successor, or its best longer context."""
    found: list[Merits] = []
    for depth in reversed(range(len(levels))):
        own = _best_successors(levels[depth].first, ngram_merits[depth])
        if found:
            np.maximum.at(own, levels[depth + 1].parent, found[0])
        found.insert(0, own)
    return found


@kernel
def _best_successors(first: Any, merits: Any) -> Merits:
    best = np.zeros(len(first) - 1, np.int16)
    for context in range(len(best)):
        for at in range(np.uint32(first[context]), np.uint32(first[context + 1])):
            best[context] = max(best[context], merits[at])
    return best
