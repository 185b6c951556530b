"""The bottom layer: answers from a model file."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype import jit
from foretype.layer import Candidate, Distribution
from foretype.ngram import search
from foretype.ngram.model import Model
from foretype.ngram.search import HIT, PATH
from foretype.text.tokens import GLUE, UNKNOWN
from foretype.text.typed import Context
from foretype.text.wordlists import Offensive


class NgramLayer:
    def __init__(self, model: Model, offensive: Offensive, *, compile: bool = True) -> None:
        self.model = model
        self.offensive = offensive
        self.compiled = compile
        self.hidden = model.vocabulary.hidden(offensive)  # by word id: 1 if never offered
        recipe = model.recipe
        factor = recipe.backoff_factor if recipe.method == "stupid-backoff" else 1.0
        orders = range(1, recipe.order + 1)
        self._penalties = np.array([factor if recipe.keeps(order) else 1.0 for order in orders])
        self._alone = recipe.method == "longest-match"
        self._unknown = model.vocabulary.id(UNKNOWN)

        # Letter after letter asks about the same context, and the same few prefixes recur.
        self.id = functools.lru_cache(1 << 15)(model.vocabulary.id)
        self._path = functools.lru_cache(256)(self._find_path)
        self._spans = functools.lru_cache(1 << 13)(self._find_spans)

        self._follow, self._top, self._look_up = search.follow, search.top, search.look_up
        if compile:
            self._compile()

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        return self.best_in(context, self._spans(prefixes), k)

    def best_in(self, context: Context, spans: NDArray[np.int64], k: int) -> list[Candidate]:
        """The best words in ranges of ids, a row each. One that is in two ranges comes twice."""
        model, hits, path = self.model, np.empty(k, HIT), self._path(context.words)
        found = self._top(model.data, model.layout, self.hidden, path, spans, hits, self._alone)
        words, spellings, new = model.vocabulary.words, model.vocabulary.spellings, tuple.__new__
        return [
            new(
                Candidate, (score, words[id], spellings[id] or words[id], "ngram", n, count or None)
            )
            for score, id, n, count in hits.tolist()[:found]
        ]

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        model, hits = self.model, np.zeros(len(words), HIT)
        ids = np.fromiter(map(self.id, words), np.int64, len(words))
        self._look_up(model.data, model.layout, self._path(context.words), ids, hits)
        spellings, new = model.vocabulary.spellings, tuple.__new__
        return [
            new(Candidate, (score, word, (n and spellings[id]) or word, "ngram", n, count or None))
            for word, (score, id, n, count) in zip(words, hits.tolist(), strict=True)
        ]

    def distribution(self, context: Context) -> Distribution:
        scores = self.probabilities(context)
        scores[self._hidden_ids] = 0
        return Distribution(scores, {})

    def probabilities(self, context: Context) -> NDArray[np.float32]:
        """A new array of every token's probability (or score), marks and line ends included."""
        path = self._path(context.words)
        scores: NDArray[np.float32] = self._unigrams * np.float32(path[0]["weight"])
        self._overlay(path, scores, 1, len(path))
        return scores

    @functools.cached_property
    def _unigrams(self) -> NDArray[np.float32]:
        scores = np.zeros(len(self.hidden), np.float32)
        self._overlay(self._path(()), scores, 0, 1)
        return scores

    @functools.cached_property
    def _hidden_ids(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.hidden)

    @functools.cached_property
    def _overlay(self) -> Callable[..., None]:
        return functools.partial(jit.compiled(search.overlay), self.model.data, self.model.layout)

    def _find_path(self, words: tuple[str, ...]) -> NDArray[Any]:
        ids = [*map(self.id, reversed(words))]
        if -1 in ids:
            ids = [*map(self._stand_in, reversed(words))]
        model, path = self.model, np.zeros(len(self._penalties), PATH)
        self._follow(model.data, model.layout, self._penalties, path, np.array(ids, np.int64))
        return path

    def _stand_in(self, word: str) -> int:
        """An id for any context word. An imported model knows no glued marks, only plain ones."""
        if (id := self.id(word)) < 0 and word.endswith(GLUE):
            id = self.id(word[:-1])
        return self._unknown if id < 0 else id

    def _find_spans(self, prefixes: tuple[str, ...]) -> NDArray[np.int64]:
        return np.array([*map(self.model.vocabulary.span, prefixes)], np.int64).reshape(-1, 2)

    def _compile(self) -> None:
        tables = self.model.data, self.model.layout
        path, hits, ids = np.zeros(1, PATH), np.zeros(1, HIT), np.zeros(1, np.int64)
        spans = self._spans(("",))
        self._follow = jit.specialised(search.follow, *tables, self._penalties, path, ids)
        self._top = jit.specialised(search.top, *tables, self.hidden, path, spans, hits, True)
        self._look_up = jit.specialised(search.look_up, *tables, path, ids, hits)
