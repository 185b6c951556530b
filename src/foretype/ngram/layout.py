"""Where each field of a model lies in its file, and how it is read. See docs/formats.md.

A model is a trie of contexts, read backwards from the last word. At each depth (the context's
length) it has these bit-packed tables:

- contexts, sorted by parent and then by word, with a last row that closes the pointers;
- successors, sorted by context and then by word. Depth 0 has every word, so stores no ids;
- peaks: the highest score in each run of 16, 256, ... successors, so that a search can skip it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import helper

CONTEXT_WORD, BACKOFF, FIRST_SUCCESSOR, FIRST_CHILD, WORD, SCORE, COUNT, PEAK = range(8)
TIERS = 4  # of peaks; tier t (from 1) is field PEAK + t - 1
TIER_BITS = 4
CONTEXTS = (CONTEXT_WORD, BACKOFF, FIRST_SUCCESSOR, FIRST_CHILD)
SUCCESSORS = (WORD, SCORE, COUNT)

# A layout is indexed [depth, field, one of these]. SHIFT and BIAS turn a code into a float32.
START, STRIDE, WIDTH, ROWS, SHIFT, BIAS = range(6)
Layout = NDArray[np.int64]


class Precision(NamedTuple):
    """A score is stored as a float32 with no sign and fewer bits. Code 0 stands for 0."""

    exponent: int  # bits
    mantissa: int
    highest: int  # scores are below 2 ** highest

    @property
    def shift(self) -> int:
        return 23 - self.mantissa

    @property
    def bias(self) -> int:
        return (127 + self.highest - (1 << self.exponent)) << self.mantissa

    def encode(self, scores: NDArray[np.float32]) -> NDArray[np.int32]:
        bits = scores.view(np.int32)
        if self == EXACT:
            return bits
        rounded = ((bits + (1 << self.shift >> 1)) >> self.shift) - self.bias
        codes: NDArray[np.int32] = rounded.clip(1, 2 ** (self.exponent + self.mantissa) - 1)
        codes[bits == 0] = 0
        return codes


EXACT = Precision(8, 23, 129)


class Shape(NamedTuple):
    """All that decides a model's layout. The lists have an entry for each depth."""

    contexts: list[int]
    ngrams: list[int]  # ngrams[0] is the size of the vocabulary
    count_bits: list[int]  # 0: no counts
    precision: Precision
    has_backoffs: bool


def lay_out(shape: Shape) -> tuple[Layout, int]:
    """The layout, and the number of bytes that the tables take."""
    layout = np.zeros((len(shape.ngrams), PEAK + TIERS, 6), np.int64)
    layout[:, :, SHIFT], layout[:, :, BIAS] = shape.precision.shift, shape.precision.bias
    score = shape.precision.exponent + shape.precision.mantissa
    children, bit = [*shape.contexts[1:], 0], 0
    for depth, ngrams in enumerate(shape.ngrams):
        word = (shape.ngrams[0] - 1).bit_length() if depth else 0
        context = (
            word,
            score * shape.has_backoffs,
            ngrams.bit_length(),
            children[depth].bit_length(),
        )
        tables: list[tuple[tuple[int, ...], int, tuple[int, ...]]] = [
            (CONTEXTS, shape.contexts[depth] + 1, context),
            (SUCCESSORS, ngrams, (word, score, shape.count_bits[depth])),
        ]
        for tier in range(TIERS):
            tables.append(((PEAK + tier,), -(-ngrams >> TIER_BITS * (tier + 1)), (score,)))
        for fields, rows, widths in tables:
            for at, field in enumerate(fields):
                start = bit + sum(widths[:at])
                layout[depth, field, :SHIFT] = start, sum(widths), widths[at], rows
            bit += (rows * sum(widths) + 31) // 32 * 32
    return layout, bit // 8 + 32  # room for `read` to look one row, and one cell, past the end


@helper
def read(data: Any, layout: Any, depth: int, field: int, row: int) -> Any:
    """One field of one row. `data` is the tables as uint32. No row can lead outside them."""
    row = min(row, layout[depth, field, ROWS])
    bit = layout[depth, field, START] + row * layout[depth, field, STRIDE]
    cell = np.uint64(bit >> 5)
    pair = np.int64(data[cell]) | np.int64(data[cell + np.uint64(1)]) << 32
    return (pair >> (bit & 31)) & ((1 << layout[depth, field, WIDTH]) - 1)


@helper
def read_score(data: Any, layout: Any, depth: int, field: int, row: int) -> Any:
    """A score, a peak or a back-off weight."""
    code = read(data, layout, depth, field, row)
    if code == 0:
        return 0.0 if layout[depth, field, WIDTH] else 1.0
    bits = (code + layout[depth, field, BIAS]) << layout[depth, field, SHIFT]
    return np.float64(np.uint32(bits).view(np.float32))


@helper
def read_word(data: Any, layout: Any, depth: int, row: int) -> Any:
    """The word of a successor."""
    word = read(data, layout, depth, WORD, row) if depth else row
    return min(word, layout[0, WORD, ROWS] - 1)
