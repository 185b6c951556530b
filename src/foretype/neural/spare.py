"""Words that the network can predict although the n-gram model has never seen them."""

import numpy as np

from foretype.neural.checkpoint import Floats
from foretype.neural.lexicon import Lexicon
from foretype.neural.pieces import Pieces
from foretype.ngram.layer import NgramLayer
from foretype.ngram.model import BUILT_IN, Model
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import WORD
from foretype.text.typed import NOWHERE

_ENGLISH = 0.1  # an English word's weight, as a share of its frequency
_TOKEN = 1e-7  # the weight of a word that is known only as a token: that of a very rare word


def spare_words(ngram: NgramLayer, tokeniser: Tokeniser, pieces: Pieces) -> tuple[Lexicon, Floats]:
    """Built-in English's words and the network's own, with their weights.

    Many of the network's tokens only begin a word ("recomm"). One counts as a word if no known
    word carries it on.
    """
    known, english = ngram.model.vocabulary, NgramLayer(Model(BUILT_IN), ngram.offensive)
    frequencies = english.distribution(NOWHERE).known
    listed = english.model.vocabulary
    found = {
        word: (listed.written(id), _ENGLISH * frequencies[id])
        for id, word in enumerate(listed.words)
        if frequencies[id] and known.id(word) < 0 and tokeniser.token(word).word
    }
    for text in map(pieces.text, range(pieces.count)):
        if text[:1] == " " and text[1:].isalpha():
            word, written, kind, _ = tokeniser.token(text[1:])
            begins = known.begins(word) or listed.begins(word)
            if kind == WORD and not begins and word not in ngram.offensive:
                found.setdefault(word, (written, _TOKEN))
    lexicon = Lexicon.of({word: written for word, (written, _) in found.items()}, pieces.first)
    return lexicon, np.array([found[word][1] for word in lexicon.vocabulary.words], np.float32)
