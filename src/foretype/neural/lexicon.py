"""Words as the network sees them: by their first token.

One pass gives the probability of each first token. The words that begin with a token divide that
in proportion to their weights, which are mostly their n-gram probabilities.
"""

import functools
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from foretype.jit import kernel
from foretype.neural.checkpoint import Floats
from foretype.ngram.vocabulary import Vocabulary
from foretype.text.case import capitalise

Ids = NDArray[np.int32]
Flags = NDArray[np.uint8]


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, hidden: Flags, first: Callable[[str], int]) -> None:
        self.vocabulary = vocabulary
        self.hidden = hidden  # by word id: 1 if never offered
        spellings = (
            first(space + spelling)
            for space in ("", " ")
            for written in map(vocabulary.written, range(len(vocabulary)))
            for spelling in (written, capitalise(written) if written.islower() else written.lower())
        )
        # First tokens: without a space or with one; by word id; as written or in the other case.
        self.tokens: Ids = np.fromiter(spellings, np.int32).reshape(2, -1, 2)
        self._spans = functools.lru_cache(1 << 12)(self._find_spans)

    @classmethod
    def of(cls, written: Mapping[str, str], first: Callable[[str], int]) -> "Lexicon":
        """From folded words that may all be offered, and how each is written."""
        words = sorted(written)
        vocabulary = Vocabulary(words, [written[word] for word in words])
        return cls(vocabulary, np.zeros(len(words), np.uint8), first)

    def best(self, scores: Floats, prefixes: tuple[str, ...], k: int) -> list[int]:
        """Ids of up to `k` words with one of `prefixes`, best first."""
        spans = self._spans(prefixes)
        return _top(scores, self.hidden, spans, k).tolist() if len(spans) else []

    def _find_spans(self, prefixes: tuple[str, ...]) -> NDArray[np.int64]:
        spans = sorted(span for span in map(self.vocabulary.span, prefixes) if span[0] < span[1])
        return np.array(spans, np.int64).reshape(-1, 2)


@kernel
def claim(tokens: Ids, weights: Floats, other_case: float, claims: Floats) -> None:
    """Add each word's weight to the `claims` on its two first tokens."""
    for word in range(len(weights)):
        claims[np.uint32(tokens[word, 0])] += weights[word]
        claims[np.uint32(tokens[word, 1])] += weights[word] * np.float32(other_case)


@kernel
def pay(tokens: Ids, weights: Floats, other_case: float, rates: Floats, base: float) -> None:
    """Turn each weight into a probability: at its tokens' `rates`, and at `base` besides."""
    for word in range(len(weights)):
        usual, other = rates[np.uint32(tokens[word, 0])], rates[np.uint32(tokens[word, 1])]
        weights[word] *= usual + other * np.float32(other_case) + np.float32(base)


@kernel
def _top(scores: Floats, hidden: Flags, spans: NDArray[np.int64], k: int) -> Ids:
    ids, found, least = np.empty(k, np.int32), 0, np.float32(0)
    for low, high in spans:
        for word in range(np.uint32(low), np.uint32(high)):
            if scores[word] > least and not hidden[word]:
                at = min(found, k - 1)
                while at and scores[ids[at - 1]] < scores[word]:
                    ids[at] = ids[at - 1]
                    at -= 1
                ids[at], found = word, min(found + 1, k)
                if found == k:
                    least = scores[ids[k - 1]]
    return ids[:found]
