"""The top of the stack: what the user has said that they do and don't want to see."""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING

from foretype.layer import Candidate, Distribution, Layer
from foretype.ngram.vocabulary import Vocabulary
from foretype.text.tokens import fold
from foretype.text.typed import Context

if TYPE_CHECKING:
    from foretype.personal.layer import PersonalLayer


class Controls:
    """Applies a personal store's blocks and shortcuts, over every other layer."""

    def __init__(self, below: Layer, personal: "PersonalLayer", vocabulary: Vocabulary) -> None:
        self._below, self._personal, self._vocabulary = below, personal, vocabulary

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        blocked, shortcuts = self._personal.refresh()
        found = best_without(self._below, context, prefixes, k, blocked)
        if len(prefixes) == 1 and (text := shortcuts.get(prefixes[0])):
            word = fold(text)
            if blocked.isdisjoint(word.split()):
                others = [candidate for candidate in found if candidate.word != word]
                return [Candidate(1.0, word, text, "personal", 0, None), *others][:k]
        return found

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        self._personal.refresh()
        return self._below.score(context, words)

    def distribution(self, context: Context) -> Distribution:
        blocked, _ = self._personal.refresh()
        known, others = self._below.distribution(context)
        known = known.copy()
        known[[id for id in map(self._vocabulary.id, blocked) if id >= 0]] = 0
        return Distribution(known, {word: p for word, p in others.items() if word not in blocked})


def best_without(
    layer: Layer, context: Context, prefixes: tuple[str, ...], k: int, unwanted: Set[str]
) -> list[Candidate]:
    asked = k
    while True:
        found = layer.best(context, prefixes, asked)
        wanted = [candidate for candidate in found if candidate.word not in unwanted]
        if len(wanted) >= k or len(found) < asked:
            return wanted[:k]
        asked *= 2


def shown(
    layer: Layer, context: Context, prefixes: tuple[str, ...], k: int, least: float, repeat: bool
) -> list[Candidate]:
    """The best that reach the probability `least`; unless `repeat`, those not yet shown.

    What was shown is worked out again from the shorter prefixes, so nothing is remembered.
    """
    if not prefixes:
        return []
    (typed,), passed = prefixes, set[str]()
    for length in range(len(typed) if repeat else 0, len(typed) + 1):
        found = best_without(layer, context, (typed[:length],), k, passed)
        found = [candidate for candidate in found if candidate.probability >= least]
        passed.update(candidate.word for candidate in found)
    return found
