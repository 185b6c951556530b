"""Every distinct piece of a corpus, numbered as it is met, and the text as those numbers."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.chunks import LINE_BREAK, ChunkTable
from foretype.errors import Error
from foretype.jit import kernel
from foretype.recipe import Recipe
from foretype.text import tokens as t
from foretype.text.tokeniser import Tokeniser

MAX_PIECES = 16_000_000
BREAK, NUMBER = 0, 1  # the piece ids of a line break and of a masked number
_SLICE = 1 << 21
_SPACE = re.compile(rb"[\x00-\x20]")


class _Growing:
    """An int32 array that can be appended to."""

    def __init__(self, *values: int) -> None:
        self._array, self._size = np.array(values, np.int32), len(values)

    def extend(self, values: Any) -> None:
        end = self._size + len(values)
        if end > len(self._array):
            self._array = np.concatenate([self.array, np.empty(end, np.int32)])
        self._array[self._size : end] = values
        self._size = end

    @property
    def array(self) -> NDArray[np.int32]:
        return self._array[: self._size]


class Lexicon:
    """Piece ids depend on the order of reading; the vocabulary's final ids do not."""

    def __init__(self, recipe: Recipe) -> None:
        self.tokeniser = Tokeniser(recipe)
        number = self.tokeniser.number
        self.words = [t.LINE_END, number.word]  # by piece id: folded; "" if cleaning drops it
        self.written = list(self.words)
        self._kinds, self._digits = _Growing(t.ENDER, number.kind), _Growing(0, 0)
        self._kept = _Growing(True, bool(number.word))
        self.ids = defaultdict(itertools.count(2).__next__, {"\n": BREAK, "": NUMBER})

    @property
    def kinds(self) -> NDArray[np.int32]:
        return self._kinds.array

    def number(self, pieces: list[str]) -> NDArray[np.int32]:
        """The ids of `pieces`, which are added if they are new."""
        ids = np.fromiter(map(self.ids.__getitem__, pieces), np.int32, len(pieces))
        if len(self.ids) > MAX_PIECES:
            raise Error(
                f"The text has over {MAX_PIECES:,} distinct words, which is the limit. "
                "Check that it is prose, or take part of it with --sample."
            )
        new = [*itertools.islice(reversed(self.ids), len(self.ids) - len(self.words))]
        if new:
            # Flat, because holding so many tuples at once would keep the garbage collector busy.
            fields: list[Any] = [
                *itertools.chain.from_iterable(map(self.tokeniser.token, reversed(new)))
            ]
            words, written, kinds, digits = (fields[at::4] for at in range(4))
            self.words += words
            self.written += written
            self._kinds.extend(kinds)
            self._digits.extend(digits)
            self._kept.extend([*map(bool, words)])
        return ids

    def traits(self) -> "_Traits":
        return _Traits(self.kinds, self._digits.array, self._kept.array)


class _Traits(NamedTuple):
    """By piece id."""

    kinds: NDArray[np.int32]
    digits: NDArray[np.int32]
    kept: NDArray[np.int32]  # whether cleaning keeps it


class Encoder:
    """Turns blocks of text into codes: twice the piece id, plus 1 where a sentence opens."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._chunks = ChunkTable()
        # Chunk c is the piece ids _pieces[_starts[c] : _starts[c + 1]].
        self._starts, self._pieces = _Growing(LINE_BREAK, 1), _Growing(BREAK)

    def encode(self, block: bytes) -> NDArray[np.int32]:
        """The codes of whole lines. Each line with a token ends in one 0; the others vanish."""
        pieces = np.concatenate([self._split(text) for text in _slices(block)])
        restarts = self.lexicon.tokeniser.recipe.split_sentences
        return _clean(pieces, self.lexicon.traits(), restarts)

    def _split(self, text: NDArray[np.uint8]) -> NDArray[np.int32]:
        chunks, new = self._chunks.intern(text)
        ids = self.lexicon.number(self.lexicon.tokeniser.split(new))
        ends = np.flatnonzero(ids == BREAK)
        self._starts.extend(len(self._pieces.array) + ends - np.arange(len(ends)))
        self._pieces.extend(ids[ids != BREAK])
        return _expand(chunks, self._starts.array, self._pieces.array, len(text))


def _slices(block: bytes) -> Iterator[NDArray[np.uint8]]:
    """A block, cut after spaces: one very long line then needs no more working memory."""
    start = 0
    while start < len(block):
        space = _SPACE.search(block, start + _SLICE)
        end = space.end() if space else len(block)
        yield np.frombuffer(block, np.uint8, end - start, start)
        start = end


@kernel
def _expand(chunks: Any, starts: Any, pieces: Any, most: int) -> NDArray[np.int32]:
    ids, size = np.empty(most, np.int32), 0
    for chunk in chunks:
        for at in range(
            np.uint32(starts[np.uint32(chunk)]), np.uint32(starts[np.uint32(chunk + 1)])
        ):
            ids[np.uint32(size)] = pieces[at]
            size += 1
    return ids[:size].copy()


@kernel
def _clean(pieces: Any, traits: _Traits, restarts: bool) -> NDArray[np.int32]:
    """Mask long numbers, drop what cleaning drops, and mark where sentences open."""
    kinds, digits, kept = traits
    codes = np.empty(len(pieces) * (1 + restarts), np.int32)
    size, at, opens = 0, 0, True
    while at < len(pieces):
        piece, end = pieces[at], at
        if digits[piece]:
            end = t.long_number_end(pieces, at, len(pieces), kinds, digits)
            piece = NUMBER if end > at else piece
        at = max(end, at + 1)
        if piece != BREAK and kept[piece]:
            codes[size] = 2 * piece + opens
            size += 1
        ends_line = piece == BREAK or (restarts and kinds[piece] == t.ENDER)
        if ends_line and size and codes[size - 1] != BREAK:
            codes[size] = BREAK
            size += 1
        opens = t.opens_after(opens, kinds[piece])
    return codes[:size]
