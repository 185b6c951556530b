"""Forgiving completion: words that the typed letters nearly begin join those that they do."""

from collections.abc import Callable, Iterable, Sequence

from foretype.layer import Candidate, Distribution, Layer
from foretype.ngram.layer import NgramLayer
from foretype.personal.typos import Speller
from foretype.text.typed import Context

# A correction is ranked as if it were this much less likely. Its probability stays its own.
ACCENT = 0.1  # only apostrophes or accents were left out
SLIP = 0.02  # two letters were swapped, or one was doubled or not doubled
WHOLE_WORD = 0.002  # any other edit, which gives the whole word
BEGINNING = 0.0001  # any other edit, which gives its beginning
WEAK = 3e-5  # edits are sought only where no exact match is as likely as this
SHORTEST = 3  # letters, for edits


class ForgivingLayer:
    def __init__(
        self, below: Layer, ngram: NgramLayer, learned: Callable[[], Speller] | None = None
    ) -> None:
        """`learned` gives the speller of the user's own words, as they stand."""
        self._below, self._ngram, self._learned = below, ngram, learned
        self._speller = Speller(ngram.model.vocabulary)

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        exact = self._below.best(context, prefixes, k)
        if len(prefixes) != 1 or len(typed := prefixes[0]) < 2:
            return exact
        accented = self._speller.accented(typed)
        if self._learned:
            accented += self._learned().accented(typed)
        if len(typed) < SHORTEST and exact:  # "im" may be "I'm", but two letters say too little
            accented = tuple(one for one in accented if "'" in one)
        weak = len(typed) >= SHORTEST and (not exact or exact[0][0] < WEAK)
        if not (accented or weak):
            return exact

        ranked = [(candidate[0], candidate) for candidate in exact]
        if accented:
            found = self._below.best(context, _disjoint(accented), k)
            ranked += [(ACCENT * candidate[0], candidate) for candidate in found]
        if weak:
            ranked += self._edited(context, typed, k + len(exact))
        ranked.sort(key=lambda pair: -pair[0])
        return [*{candidate[1]: candidate for _, candidate in ranked}.values()][:k]

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        return self._below.score(context, words)

    def distribution(self, context: Context) -> Distribution:
        return self._below.distribution(context)

    def _edited(self, context: Context, typed: str, k: int) -> list[tuple[float, Candidate]]:
        edits, ngram = self._speller.edited(typed), self._ngram
        whole = sorted(one for one in edits if (id := ngram.id(one)) >= 0 and not ngram.hidden[id])
        if self._learned:
            edits += self._learned().edited(typed)
        found = self._below.best(context, _disjoint(edits), k) if edits else []
        slips = self._speller.slipped(typed)
        found += self._below.score(context, whole) if whole else []

        def penalty(word: str) -> float:
            return SLIP if word.startswith(slips) else WHOLE_WORD if word in edits else BEGINNING

        return [(penalty(one.word) * one.probability, one) for one in found if one.probability]


def _disjoint(prefixes: Iterable[str]) -> tuple[str, ...]:
    """`prefixes`, without those that another one begins."""
    kept: list[str] = []
    for prefix in sorted(prefixes):
        if not (kept and prefix.startswith(kept[-1])):
            kept.append(prefix)
    return tuple(kept)
