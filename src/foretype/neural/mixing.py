"""Mixes the network's forecast with the n-gram model's into a probability for every word."""

import functools
import re
from typing import NamedTuple

import numpy as np

from foretype.neural.checkpoint import Floats
from foretype.neural.language import LanguageModel
from foretype.neural.lexicon import Lexicon, claim, pay
from foretype.neural.pieces import Pieces
from foretype.neural.spare import spare_words
from foretype.ngram.layer import NgramLayer
from foretype.ngram.model import BUILT_IN
from foretype.text.case import uncapitalise
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import WORD
from foretype.text.typed import NOWHERE, Context

OTHER_CASE = 0.1  # in mid-sentence, a word's weight in the case that it isn't usually written in
_IN_TEXT = 3e-4  # added to the weight of a word that the text has used
_NEAR = 1200  # characters in which such words are sought: about the network's window
_CUT = re.compile(r"\A\S*[\W\d]*")
_LEAST = 1e-12  # added to every weight, since some methods give most words no score
_SHORT_TEXT = 16  # how many times more the n-gram counts when the network has no text to go on


class Mixture(NamedTuple):
    # Probabilities by word id: the n-gram model's words, the spare words, and the text's others.
    parts: list[tuple[Lexicon, Floats]]
    ngram_rate: float  # the n-gram's part of a word's probability, for each unit of its score
    rates: Floats  # by token: the network's part, for each unit of a word's weight
    spaced: int  # 1 if a word's first token carries a space


class Mixer:
    def __init__(self, ngram: NgramLayer, tokeniser: Tokeniser, language: LanguageModel) -> None:
        self._ngram, self._tokeniser, self._language = ngram, tokeniser, language
        self._known = Lexicon(ngram.model.vocabulary, ngram.hidden, language.pieces.first)
        self._spare, self._spare_weights = spare_words(ngram, tokeniser, language.pieces)
        self._first = functools.lru_cache(1 << 12)(language.pieces.first)
        self._odds = _ngram_odds(ngram, language.pieces)

    def mix(self, text: str, words: tuple[str, ...], opens: bool) -> Mixture:
        """For the word after `text`; `words` and `opens` are as in a `Context`."""
        forecast = self._language.forecast(text)
        known = self._ngram.probabilities(Context(text, len(text), words, opens))
        scale = 1 / max(float(known.sum()), _LEAST)
        known *= scale
        known += _LEAST
        parts = self._favour(text, known)

        odds = self._odds * (1 + _SHORT_TEXT / (1 + forecast.seen))
        share = odds / (1 + odds)
        spaced, other_case = int(forecast.spaced), 1.0 if opens else OTHER_CASE
        claims = np.full_like(forecast.probabilities, _LEAST)
        for lexicon, weights in parts:
            claim(lexicon.tokens[spaced], weights, other_case, claims)
        rates = forecast.probabilities * np.float32(1 - share) / claims
        base = share / float(known.sum())
        for lexicon, weights in parts:
            pay(lexicon.tokens[spaced], weights, other_case, rates, base * (weights is known))
        return Mixture(parts, base * scale, rates, spaced)

    def _favour(self, text: str, known: Floats) -> list[tuple[Lexicon, Floats]]:
        """Every word's weight, with more for those of `text`. `known` is changed in place.

        When the network predicts a name's first token, it most likely means the name just used.
        """
        spare, unknown = self._spare_weights.copy(), {}
        ids = []
        for word, written in self._used(text).items():
            if (id := self._ngram.id(word)) >= 0:
                ids.append(id)
            elif (id := self._spare.vocabulary.id(word)) >= 0:
                spare[id] += _IN_TEXT
            elif not (word in self._ngram.offensive or word[0].isdigit()):  # it may be private
                unknown[word] = written
        known[ids] += _IN_TEXT
        others = Lexicon.of(unknown, self._first), np.full(len(unknown), _IN_TEXT, np.float32)
        return [(self._known, known), (self._spare, spare), others]

    def _used(self, text: str) -> dict[str, str]:
        """The folded words near the end of `text`, and how each is written in mid-sentence."""
        if len(text) > _NEAR:  # without the piece of a word, a link or a number that is cut
            text = _CUT.sub("", text[-_NEAR:])
        return {
            token.word: uncapitalise(token.written) if opens else token.written
            for line in text.splitlines()
            for token, opens in self._tokeniser.words(line)
            if token.kind == WORD
        }


def _ngram_odds(ngram: NgramLayer, pieces: Pieces) -> float:
    """The n-gram model's weight in the mix, against 1 for the network.

    A network that spells most of a model's words out of several tokens hardly knows its language,
    and a first token says little about such words. The share of them is 0.25 for English, 0.75
    for German and 0.9 for Finnish.
    """
    if (
        ngram.model.path == BUILT_IN
    ):  # it knows nothing of the user's writing that the network lacks
        return 0.02
    mass = np.cumsum(ngram.distribution(NOWHERE).known, dtype=float)
    sample = np.searchsorted(mass, np.linspace(0, mass[-1], 1000, endpoint=False)[1:]).tolist()
    written = map(ngram.model.vocabulary.written, sample)
    split = np.mean([len(pieces.encode(" " + word)) > 1 for word in written])
    return max(0.12, 2 * float(split) ** 2)
