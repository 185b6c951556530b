"""Counting the n-grams of one shard.

A record is a token and the tokens before it, latest first. A shard has all the records of a range
of previous tokens. So it holds every context that ends in one of those, with all its successors,
and all that is needed to weigh them bar the discounts and the unigrams.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import helper, kernel

Ints = NDArray[np.int32]


class Level(NamedTuple):
    """A shard's contexts of one length, sorted as in a model file, and their n-grams."""

    context_word: Ints  # the context's earliest word
    parent: Ints  # the context without that word, as an index into the level above
    first: Ints  # context c has the n-grams first[c] : first[c + 1]
    lower: Ints  # the n-gram without its earliest word, likewise; for a bigram, the word id
    seen: Ints  # how often the n-gram occurs

    def packed(self) -> Ints:
        return np.concatenate([np.array([len(self.parent), len(self.seen)], np.int32), *self])

    @classmethod
    def unpack(cls, packed: Ints) -> "Level":
        contexts, ngrams = packed[:2].tolist()
        edges = np.cumsum([2, contexts, contexts, contexts + 1, ngrams, ngrams]).tolist()
        return cls(*(packed[edges[at] : edges[at + 1]] for at in range(5)))


class _Runs(NamedTuple):
    """Records sorted by context, then by token."""

    row: Ints  # which record
    ngram: Ints  # its n-gram, as an index into the level
    bounds: Ints  # context c has the places bounds[c] : bounds[c + 1]


def count_levels(records: Ints, line_start: int) -> Iterator[Level]:
    """The level of each context length from 1. No context reaches back past `line_start`."""
    keys = np.sort(records[:, 0].astype(np.int64) << 32 | np.arange(len(records)))
    bounds = np.array([0, len(records)], np.int32)
    runs = _Runs(keys.astype(np.int32), (keys >> 32).astype(np.int32), bounds)
    context_word = np.full(1, -1, np.int32)
    for length in range(1, records.shape[1]):
        unsorted = _sort_keys(records, length, runs, context_word, line_start, keys)
        keys[:unsorted].sort()
        level, runs = _split(records, length, runs, context_word, line_start, keys)
        context_word = level.context_word
        yield level


def continuations(level: Level, longer: Level | None) -> Ints:
    """Kneser-Ney's counts: how many distinct words come before each n-gram.

    Those that have none, at the top order or at a line's start, keep their raw count.
    """
    return level.seen if longer is None else _count_extensions(level.seen, longer.lower)


# Each context's records are to be sorted by the next word back, keeping their order otherwise.
# One np.sort, which is vectorised, does it for all contexts together: a context of 2 ** bits
# records or fewer owns 2 ** (bits + 24) keys, of which each is (word << bits) + place.
_WORD_BITS = 24


@helper
def _place_bits(size: int) -> int:
    bits = 0
    while 1 << bits < size:
        bits += 1
    return bits


@kernel
def _sort_keys(records: Any, back: int, runs: _Runs, words: Any, start: int, keys: Any) -> int:
    """Fill in keys for the contexts that have several records; return how many."""
    row, _, bounds = runs
    count, base = 0, 0
    for context in range(len(words)):
        first, size = bounds[context], bounds[context + 1] - bounds[context]
        if size > 1 and words[context] != start:
            bits = _place_bits(size)
            for place in range(size):
                word = np.int64(records[np.uint32(row[np.uint32(first + place)]), back])
                keys[np.uint32(count + place)] = base + (word << bits) + place
            count += size
            base += 1 << bits + _WORD_BITS
    return count


@kernel
def _split(
    records: Any, back: int, runs: _Runs, words: Any, start: int, keys: Any
) -> tuple[Level, _Runs]:
    """Read the next level off the sorted keys."""
    old_row, old_ngram, old_bounds = runs
    n = len(old_row) + 1
    context_word, parent = np.empty(n, np.int32), np.empty(n, np.int32)
    first, bounds = np.empty(n, np.int32), np.empty(n, np.int32)
    lower, starts = np.empty(n, np.int32), np.empty(n, np.int32)
    row, ngram = np.empty(n, np.int32), np.empty(n, np.int32)
    contexts = ngrams = placed = used = base = 0
    for old in range(len(words)):
        if words[old] == start:
            continue
        begin, size = old_bounds[old], old_bounds[old + 1] - old_bounds[old]
        bits, last_word, last_lower = _place_bits(size), -1, -1
        for place in range(size):
            if size > 1:
                key = keys[np.uint32(used + place)] - base
                word, at = key >> bits, np.uint32(begin + (key & ((1 << bits) - 1)))
            else:
                word, at = records[np.uint32(old_row[begin]), back], np.uint32(begin)
            # Write as though a context and an n-gram began here, and step on only if they do.
            c, g, p = np.uint32(contexts), np.uint32(ngrams), np.uint32(placed)
            context_word[c], parent[c], first[c], bounds[c] = word, old, ngrams, placed
            lower[g], starts[g] = old_ngram[at], placed
            contexts += word != last_word
            ngrams += (word != last_word) | (old_ngram[at] != last_lower)
            last_word, last_lower = word, old_ngram[at]
            row[p], ngram[p] = old_row[at], ngrams - 1
            placed += 1
        if size > 1:
            used += size
            base += 1 << bits + _WORD_BITS
    first[contexts], bounds[contexts], starts[ngrams] = ngrams, placed, placed
    for each in range(ngrams):  # from where each n-gram starts to how often it is seen
        starts[each] = starts[each + 1] - starts[each]
    level = Level(
        context_word[:contexts],
        parent[:contexts],
        first[: contexts + 1],
        lower[:ngrams],
        starts[:ngrams],
    )
    return level, _Runs(row[:placed], ngram[:placed], bounds[: contexts + 1])


@kernel
def _count_extensions(seen: Any, lower: Any) -> Ints:
    counts = np.zeros(len(seen), np.int32)
    for ngram in lower:
        counts[np.uint32(ngram)] += 1
    for ngram in range(len(seen)):
        counts[ngram] = counts[ngram] if counts[ngram] else seen[ngram]
    return counts
