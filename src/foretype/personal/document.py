"""The text at hand: a word that has been used lately is likely to be used again."""

import functools
from bisect import bisect_left
from collections import Counter
from itertools import chain

from foretype.layer import Candidate, Layer
from foretype.ngram.layer import NgramLayer
from foretype.personal.mixture import Mixture
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import WORD
from foretype.text.typed import Context

WINDOW = 2000  # characters
# Of a window of n words, each use of a word adds SHARE / (n + HALF_WEIGHT) to its probability.
SHARE, HALF_WEIGHT = 0.1, 30
# Of n words that have followed the previous word, each adds PAIR_SHARE / (n + PAIR_HALF_WEIGHT).
PAIR_SHARE, PAIR_HALF_WEIGHT = 0.15, 2


class DocumentLayer(Mixture):
    source = "document"

    def __init__(
        self, below: Layer, ngram: NgramLayer, tokeniser: Tokeniser, weight: float
    ) -> None:
        """`weight` scales both shares."""
        super().__init__(below, ngram.model.vocabulary)
        self.weight = weight
        self._offensive, self._tokeniser = ngram.offensive, tokeniser
        self._words_in = functools.lru_cache(1 << 14)(self._read_chunk)
        self._window = functools.lru_cache(32)(self._read_window)

    def shares(self, context: Context) -> "_Window | None":
        text, start, _, _ = context
        return self._window(text[start - WINDOW if start > WINDOW else 0 : start])

    def spelling(self, word: str, chunks: list[str]) -> str:
        """How the latest of `chunks` to hold a word writes it."""
        chunk = next(chunk for chunk in reversed(chunks) if word in self._words_in(chunk))
        return next(token.written for token in self._tokeniser.chunk(chunk) if token.word == word)

    def _read_window(self, text: str) -> "_Window | None":
        chunks = text.split()
        if len(text) == WINDOW and len(chunks) > 1:
            del chunks[0]  # it may be the end of a word
        words = [*chain.from_iterable(map(self._words_in, chunks))]
        return _Window(self, chunks, words) if words else None

    def _read_chunk(self, chunk: str) -> tuple[str, ...]:
        """The words that may be offered again. A number may be a piece of a phone number."""
        return tuple(
            word
            for word, _, kind, digits in self._tokeniser.chunk(chunk)
            if kind == WORD and word and digits < min(2, len(word)) and word not in self._offensive
        )


class _Window:
    __slots__ = ("_chunks", "_layer", "_sorted", "extra", "keep")

    def __init__(self, layer: DocumentLayer, chunks: list[str], words: list[str]) -> None:
        self._layer, self._chunks = layer, chunks
        unit = layer.weight * SHARE / (len(words) + HALF_WEIGHT)
        extras = {word: unit * uses for word, uses in Counter(words).items()}
        self.keep = 1 - unit * len(words)
        at, last = 0, words[-1]
        if pairs := words.count(last) - 1:
            unit = layer.weight * PAIR_SHARE / (pairs + PAIR_HALF_WEIGHT)
            self.keep -= unit * pairs
            for _ in range(pairs):
                at = words.index(last, at) + 1
                extras[words[at]] += unit
        self.extra = extras.get
        self._sorted = sorted(extras)

    def words(self, prefixes: tuple[str, ...], k: int | None) -> list[str]:
        words, found = self._sorted, []
        for prefix in prefixes:
            low = bisect_left(words, prefix)
            found += words[low : bisect_left(words, prefix + "\U0010ffff", low)]
        return found

    def written(self, candidate: Candidate) -> str:
        """The model's spelling, if it has one: capitals here may be a heading's or a sentence's."""
        if candidate.order:
            return candidate.written
        return self._layer.spelling(candidate.word, self._chunks)
