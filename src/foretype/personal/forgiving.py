"""Forgiving completion: words that the typed letters nearly begin join those that they do."""

import functools
from collections.abc import Callable, Iterable, Sequence

from foretype.layer import Candidate, Distribution, Layer
from foretype.ngram.layer import NgramLayer
from foretype.personal.typos import Speller
from foretype.text.typed import NOWHERE, Context

# A correction is ranked as if it were this much less likely. Its probability stays its own.
ACCENT = 0.1  # only apostrophes or accents were left out
SLIP = 0.02  # two letters were swapped, or one was doubled or not doubled
WHOLE_WORD = 0.002  # any other edit, which gives the whole word
BEGINNING = 0.0001  # any other edit, which gives its beginning
WEAK = 1e-5  # edits are sought only where no exact match is as likely as this
SHORTEST = 3  # letters, for edits
_PENALTIES = SLIP, WHOLE_WORD, BEGINNING  # in the order of `Edits`
_LIFT = 100  # a context seldom makes a word more than this many times likelier


class ForgivingLayer:
    def __init__(
        self, below: Layer, ngram: NgramLayer, learned: Callable[[], Speller] | None = None
    ) -> None:
        """`learned` gives the speller of the words that the user has taught it."""
        self._below, self._ngram, self._learned = below, ngram, learned
        self._speller = Speller(ngram.model.vocabulary, compile=ngram.compiled)
        self._accented = functools.lru_cache(1 << 14)(self._find_accented)

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        exact = self._below.best(context, prefixes, k)
        if len(prefixes) != 1 or len(typed := prefixes[0]) < 2:
            return exact
        accented, bound = self._accented(typed)
        if len(exact) == k and bound < exact[-1][0]:
            accented = ()
        if self._learned:
            accented = _disjoint(accented + _plausible(typed, self._learned()))
        weak = len(typed) >= SHORTEST and (not exact or exact[0][0] < WEAK)
        if not (accented or weak):
            return exact

        ranked = [(candidate[0], candidate) for candidate in exact]
        if accented:
            found = self._below.best(context, accented, k)
            ranked += [(ACCENT * candidate[0], candidate) for candidate in found]
        if weak:
            ranked += self._edited(context, typed, k, len(exact))
        ranked.sort(key=lambda pair: -pair[0])
        return [*{candidate[1]: candidate for _, candidate in ranked}.values()][:k]

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        return self._below.score(context, words)

    def distribution(self, context: Context) -> Distribution:
        return self._below.distribution(context)

    def _find_accented(self, typed: str) -> tuple[tuple[str, ...], float]:
        """The accented beginnings, and the highest that a word of theirs is expected to rank."""
        beginnings = _disjoint(_plausible(typed, self._speller))
        best = self._ngram.best(NOWHERE, beginnings, 1) if beginnings else []
        return beginnings, ACCENT * _LIFT * best[0].probability if best else 0

    def _edited(
        self, context: Context, typed: str, k: int, exact: int
    ) -> list[tuple[float, Candidate]]:
        """The n-gram model proposes, which is quick, and all the layers judge."""
        penalties: dict[str, float] = {}
        for penalty, spans in zip(_PENALTIES, self._speller.edited(typed), strict=True):
            if len(spans):
                # Leaving out the last letter gives beginnings that take in the exact matches too.
                asked = k + exact if penalty == BEGINNING else k
                for candidate in self._ngram.best_in(context, spans, asked):
                    if not candidate[1].startswith(typed):
                        penalties.setdefault(candidate[1], penalty)
        if self._learned:
            speller = self._learned()
            for penalty, spans in zip(_PENALTIES, speller.edited(typed), strict=True):
                for low, high in spans.tolist():
                    for word in speller.vocabulary.words[low : min(high, low + k)]:
                        penalties.setdefault(word, penalty)
        found = self._below.score(context, [*penalties])
        return [(penalties[candidate[1]] * candidate[0], candidate) for candidate in found]


def _plausible(typed: str, speller: Speller) -> tuple[str, ...]:
    """Two letters say too little to guess at accents, but "im" may be "I'm"."""
    return tuple(one for one in speller.accented(typed) if len(typed) >= SHORTEST or "'" in one)


def _disjoint(prefixes: Iterable[str]) -> tuple[str, ...]:
    """`prefixes`, without those that another one begins."""
    kept: list[str] = []
    for prefix in sorted(prefixes):
        if not (kept and prefix.startswith(kept[-1])):
            kept.append(prefix)
    return tuple(kept)
