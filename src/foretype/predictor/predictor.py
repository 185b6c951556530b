"""The predictor: reads typed text, asks its top layer, and writes the answer as text to insert."""

import copy
import functools
import numbers
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from foretype.errors import Error
from foretype.layer import Candidate, Layer
from foretype.ngram.model import Model
from foretype.predictor.wishes import shown
from foretype.recipe import MAX_K
from foretype.text.case import capitalise
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import fold, spell
from foretype.text.typed import Context, Reader

if TYPE_CHECKING:
    from foretype.personal.store import Store

MAX_CANDIDATES = 100_000


class Suggestion(NamedTuple):
    word: str  # the text to insert, with the right capitals
    start: int  # text[:start] + word is the text once the offer is accepted
    probability: float  # of this word after the words before it; a score, for some methods
    source: str  # what contributed most: ngram, neural, personal or document
    order: int  # length of the longest n-gram that matched
    count: int | None  # type: ignore[assignment]  # how often training saw that n-gram


class Predictor:
    """Made by `foretype.load`. Threads may share one."""

    def __init__(
        self, model: Model, tokeniser: Tokeniser, top: Layer, personal: "Store | None"
    ) -> None:
        self.personal = personal
        self.model = model
        self.recipe = model.recipe
        self.tokeniser = tokeniser
        self.top = top
        self._read = Reader(tokeniser).read
        self._opener = None if model.recipe.lowercase else capitalise
        self._best: Callable[[Context, tuple[str, ...], int], list[Candidate]] = top.best

    def adjusted(self, *, min_probability: float = 0, repeat: bool = True) -> "Predictor":
        """A predictor with the same layers, and these two settings of `load`."""
        if not (isinstance(min_probability, numbers.Real) and 0 <= min_probability <= 1):
            raise Error(f"min_probability must be from 0 to 1, not {min_probability!r}.")
        other = copy.copy(self)
        other._best = self.top.best
        if min_probability or not repeat:
            other._best = functools.partial(shown, self.top, least=min_probability, repeat=repeat)
        return other

    def suggest(self, text: str, k: int | None = None) -> list[Suggestion]:
        """As someone types: finish the word that is begun, or else offer the next."""
        context, begun = self._read(_checked(text))
        found = self._best(context, begun.prefixes, self._count(k))
        return _written(found, context.start, begun.style if begun.typed else self._style(context))

    def predict(self, text: str, k: int | None = None) -> list[Suggestion]:
        """The word after a finished phrase, whether or not a space ends it."""
        context = self.context_after(text)
        found = self._best(context, ("",), self._count(k))
        return _written(found, len(text), self._style(context))

    def rank(self, text: str, candidates: Iterable[str]) -> list[Suggestion]:
        """The given words, as they were given, with the likeliest to follow `text` first."""
        several = isinstance(candidates, Iterable) and not isinstance(candidates, str)
        words = list(candidates) if several else []
        if not several or not all(isinstance(word, str) for word in words):
            raise Error("candidates must be a list of words.")
        if len(words) > MAX_CANDIDATES:
            raise Error(f"rank takes up to {MAX_CANDIDATES:,} candidates, not {len(words):,}.")
        scored = self.top.score(self.context_after(text), [fold(word.strip()) for word in words])
        found = [one._replace(written=word) for one, word in zip(scored, words, strict=True)]
        by_order = self.recipe.method == "longest-match"
        found.sort(key=lambda one: (-one.order * by_order, -one.probability))
        return _written(found, len(text), None)

    def next_letters(self, text: str) -> dict[str, float]:
        """The chance of each next letter, in lower case, likeliest first. " " ends the word."""
        context, begun = self._read(_checked(text))
        if not begun.prefixes:
            return {}
        (prefix,), vocabulary = begun.prefixes, self.model.vocabulary
        known, others = self.top.distribution(context)
        mass: defaultdict[str, float] = defaultdict(float)
        for letter, low, high in vocabulary.branches(prefix):
            mass[letter or " "] += float(known[low:high].sum(dtype=float))
        for word, probability in others.items():
            if word.startswith(prefix):
                mass[word[len(prefix) : len(prefix) + 1] or " "] += probability
        total = sum(mass.values())
        ranked = sorted(mass.items(), key=lambda item: -item[1])
        return {letter: share / total for letter, share in ranked if share}

    def phrase(self, text: str) -> Suggestion | None:
        """The next several words, if the model is confident of them all."""
        from foretype.predictor.phrase import phrase

        return phrase(self, _checked(text))

    def learn(self, text: str) -> None:
        """Learn from finished text, as one occasion. It is on disk when this returns."""
        self._store().learn([text])

    def forget(self, word: str) -> None:
        """Erase all that was learned of a word."""
        self._store().forget(word)

    def block(self, word: str) -> None:
        """Never offer a word, until `predictor.personal.unblock(word)`."""
        self._store().block(word)

    def matched(self, text: str, suggestion: Suggestion) -> str:
        """The n-gram behind a suggestion. For one from `predict` or `rank`, pass `text + " "`."""
        words = self._read(text)[0].words
        context = words[max(len(words) + 1 - suggestion.order, 0) :]
        return spell([*context, fold(suggestion.word)]) if suggestion.order else ""

    def context_after(self, text: str) -> Context:
        """What layers are asked about the word that follows a finished phrase."""
        return self._read(text if _checked(text)[-1:].isspace() or not text else text + " ")[0]

    def _store(self) -> "Store":
        if self.personal is None:
            raise Error("This predictor has no personal store. Load it with personal=PATH.")
        return self.personal

    def _style(self, context: Context) -> Callable[[str], str] | None:
        return self._opener if context.opens else None

    def _count(self, k: int | None) -> int:
        if type(k) is int and 1 <= k <= MAX_K:
            return k
        if k is None:
            return self.recipe.k
        if not hasattr(k, "__index__") or isinstance(k, bool) or not 1 <= k <= MAX_K:
            raise Error(f"k must be a whole number from 1 to {MAX_K:,}, not {k!r}.")
        return operator.index(k)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise Error(f"text must be a string, not {type(text).__name__}.")
    return text


def _written(
    found: list[Candidate], start: int, style: Callable[[str], str] | None
) -> list[Suggestion]:
    new = tuple.__new__  # a third of the time that Suggestion(...) takes
    return [
        new(Suggestion, (style(word) if style else word, start, probability, source, order, count))
        for probability, _, word, source, order, count in found
    ]
