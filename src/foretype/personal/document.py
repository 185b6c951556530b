"""The text at hand: a word that has been used lately is likely to be used again."""

import functools
from collections import Counter
from itertools import chain
from typing import cast

from foretype.layer import Candidate, Layer
from foretype.ngram.layer import NgramLayer
from foretype.personal.mixture import Mixture, Words
from foretype.text.memo import Memo
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import WORD, fold
from foretype.text.typed import NOWHERE, Context

WINDOW = 2000  # characters
# Of a window of n words, each use of a word adds SHARE / (n + HALF_WEIGHT) to its probability.
SHARE, HALF_WEIGHT = 0.1, 30
# Of n words that have followed the previous word, each adds PAIR_SHARE / (n + doubt), and
# TRIPLE times that if the word before matches too. What followed "to" says less than what
# followed "walrus", so doubt is 1 + DOUBT * the previous word's probability with no context.
PAIR_SHARE, TRIPLE, DOUBT = 0.15, 3, 500


class DocumentLayer(Mixture):
    source = "document"

    def __init__(
        self, below: Layer, ngram: NgramLayer, tokeniser: Tokeniser, weight: float
    ) -> None:
        """`weight` scales both shares."""
        super().__init__(below, ngram.model.vocabulary)
        self.weight = weight
        self._offensive, self._tokeniser = ngram.offensive, tokeniser
        self._words_in = Memo(self._read_chunk, 1 << 15, 32).__getitem__
        self.doubt = functools.lru_cache(1 << 12)(
            lambda word: 1 + DOUBT * ngram.score(NOWHERE, [word])[0].probability
        )
        self._clause = Memo(self._read_clause, 1 << 11, WINDOW // 4).__getitem__
        self._window = functools.lru_cache(32)(self._read_window)

    def shares(self, context: Context) -> "_Window | None":
        text, start, _, _ = context
        return self._window(text[start - WINDOW if start > WINDOW else 0 : start])

    def spelling(self, word: str, text: str) -> str:
        """How `text` last writes a word."""
        chunks = (chunk for chunk in reversed(text.split()) if word in fold(chunk))
        tokens = chain.from_iterable(map(self._tokeniser.chunk, chunks))
        return next((token.written for token in tokens if token.word == word), word)

    def _read_window(self, text: str) -> "_Window | None":
        # As the window slides, all its clauses but the first and the last stay the same.
        lines = text.replace(". ", "\n").replace(", ", "\n")
        clauses = lines.replace("。", "\n").replace("，", "\n").split("\n")
        if len(text) == WINDOW:  # it may begin with the end of a word
            clauses[0] = clauses[0].partition(" ")[2]
        words: list[str] = []
        for clause in map(self._clause, clauses):
            words += clause
        return _Window(self, text, words) if words else None

    def _read_clause(self, clause: str) -> list[str]:
        return [*chain.from_iterable(map(self._words_in, clause.split()))]

    def _read_chunk(self, chunk: str) -> tuple[str, ...]:
        """The words that may be offered again. A number may be a piece of a phone number."""
        return tuple(
            word
            for word, _, kind, digits in self._tokeniser.chunk(chunk)
            if kind == WORD and word and digits < min(2, len(word)) and word not in self._offensive
        )


class _Window:
    __slots__ = ("_layer", "_text", "_words", "keep", "unit", "weight")

    def __init__(self, layer: DocumentLayer, text: str, words: list[str]) -> None:
        self._layer, self._text = layer, text
        weights = cast(dict[str, float], Counter(words))
        self._words = Words(weights)
        self.weight = weights.get
        self.unit = layer.weight * SHARE / (len(words) + HALF_WEIGHT)
        self.keep = 1 - self.unit * len(words)
        at, last = 0, words[-1]
        if pairs := int(weights[last]) - 1:
            share = layer.weight * PAIR_SHARE / (pairs + layer.doubt(last))
            for _ in range(pairs):
                at = words.index(last, at) + 1
                extra = share * TRIPLE if at > 1 and words[at - 2] == words[-2] else share
                weights[words[at]] += extra / self.unit
                self.keep -= extra

    def words(self, prefixes: tuple[str, ...], k: int | None) -> list[str]:
        return self._words.beginning(prefixes)

    def written(self, candidate: Candidate) -> str:
        """The model's spelling, if it has one: capitals here may be a heading's or a sentence's."""
        if candidate.order:
            return candidate.written
        return self._layer.spelling(candidate.word, self._text)
