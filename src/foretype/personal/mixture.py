"""A layer that moves some probability from the layer under it to words of its own."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Protocol

import numpy as np

from foretype.layer import Candidate, Distribution, Layer
from foretype.ngram.vocabulary import Vocabulary
from foretype.text.typed import Context

_FEW = 3  # with more words of its own, it is quicker to ask for so many extra than to score all
_word = itemgetter(1)


class Shares(Protocol):
    """For one context: p(word) = keep * p_below(word) + unit * weight(word)."""

    keep: float
    unit: float

    def weight(self, word: str, default: float, /) -> float:
        """As `dict.get`."""

    def words(self, prefixes: tuple[str, ...], k: int | None) -> list[str]:
        """Words with a weight that may be offered: those that could be in the top `k`, or all."""

    def written(self, candidate: Candidate) -> str:
        """How to write a word that has a weight."""


class Words:
    """A few hundred words, searched by prefix: too short-lived to be worth sorting."""

    __slots__ = ("_by_letter", "_words")

    def __init__(self, words: Collection[str]) -> None:
        self._words = words
        self._by_letter: dict[str, list[str]] = {}

    def beginning(self, prefixes: tuple[str, ...]) -> list[str]:
        """Those that begin with each prefix in turn, in their own order."""
        found: list[str] = []
        for prefix in prefixes:
            if not prefix:
                return [*self._words]
            if (near := self._by_letter.get(letter := prefix[0])) is None:
                near = self._by_letter[letter] = [w for w in self._words if w[0] == letter]
            if near:
                found += near if prefix == letter else [w for w in near if w.startswith(prefix)]
        return found


class Mixture(ABC):
    source: str

    def __init__(self, below: Layer, vocabulary: Vocabulary) -> None:
        self.below = below
        self.vocabulary = vocabulary

    @abstractmethod
    def shares(self, context: Context) -> Shares | None:
        """None if the layer has nothing to add."""

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        shares = self.shares(context)
        if shares is None:
            return self.below.best(context, prefixes, k)
        own = shares.words(prefixes, k)
        asked = k if len(own) <= _FEW else k + _FEW
        found = self.below.best(context, prefixes, asked)
        if not own:
            return self._mixed(found, shares)
        keep, unit, weight = shares.keep, shares.unit, shares.weight

        def mixed(candidate: Candidate) -> float:
            return keep * candidate[0] + unit * weight(candidate[1], 0)

        ranked = sorted(found, key=mixed, reverse=True)[:k]
        if len(found) == asked:
            # No other word scores more below than the last one found, so most can't get in.
            gap = (mixed(ranked[-1]) - keep * found[-1][0]) / unit
            own = [word for word in own if weight(word, 0) >= gap]
        if own:
            seen = {*map(_word, found)}
            if own := [word for word in own if word not in seen]:
                ranked += self.below.score(context, own)
                ranked.sort(key=mixed, reverse=True)
        return self._mixed(ranked[:k], shares)

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        shares, found = self.shares(context), self.below.score(context, words)
        return found if shares is None else self._mixed(found, shares)

    def distribution(self, context: Context) -> Distribution:
        shares, below = self.shares(context), self.below.distribution(context)
        if shares is None:
            return below
        known = below.known * np.float32(shares.keep)
        others = {word: shares.keep * share for word, share in below.others.items()}
        for word in shares.words(("",), None):
            if (id := self.vocabulary.id(word)) >= 0:
                known[id] += shares.unit * shares.weight(word, 0)
            else:
                others[word] = others.get(word, 0) + shares.unit * shares.weight(word, 0)
        return Distribution(known, others)

    def _mixed(self, found: list[Candidate], shares: Shares) -> list[Candidate]:
        keep, unit, weight = shares.keep, shares.unit, shares.weight
        new, mixed = tuple.__new__, []
        for candidate in found:
            probability, word, written, source, order, count = candidate
            probability *= keep
            if extra := weight(word, 0):
                extra *= unit
                written = shares.written(candidate)
                source = self.source if extra > probability else source
                probability += extra
            mixed.append(new(Candidate, (probability, word, written, source, order, count)))
        return mixed
