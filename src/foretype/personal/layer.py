"""The personal layer: a small 4-gram model of the user's text, backing off into the layer below."""

import functools

import numpy as np
from numpy.typing import NDArray

from foretype.layer import Candidate, Layer
from foretype.ngram.layer import NgramLayer
from foretype.ngram.vocabulary import Vocabulary
from foretype.personal import passages
from foretype.personal.memory import Memory, weight_at
from foretype.personal.mixture import Mixture, Words
from foretype.personal.store import Store
from foretype.personal.typos import Speller
from foretype.text.typed import REACH, Context, Reader

# With n tokens learned, single words get WORD_SHARE * n / (n + HALF_WEIGHT) of what contexts leave.
WORD_SHARE, HALF_WEIGHT = 0.2, 2000
ADDED = 2e-4  # the least probability of a word that the user added: that of an everyday word

# How much of its share a context of each length, from 0, gets. A neural model knows more than
# the user's short contexts do, so over one, only long matches count for much.
Trust = tuple[float, ...]
OVER_NGRAMS, OVER_NEURAL = (1.0, 1.0, 1.0, 1.0), (0.1, 0.05, 0.15, 0.4)


class PersonalLayer(Mixture):
    """Call `refresh` before each question."""

    source = "personal"

    def __init__(self, below: Layer, ngram: NgramLayer, store: Store, trust: Trust) -> None:
        super().__init__(below, ngram.model.vocabulary)
        self._ngram, self._store, self._trust = ngram, store, trust
        self._view = _View(store, store.memory(), ngram, trust, None)

    def refresh(self) -> tuple[frozenset[str], dict[str, str]]:
        """Take in what any process has changed. Returns the blocked words and the shortcuts."""
        with self._store.lock:
            memory, view = self._store.memory(), self._view
            if memory is not view.memory or memory.revision != view.revision:
                self._view = _View(self._store, memory, self._ngram, self._trust, view)
            return self._view.wishes

    def speller(self) -> Speller:
        return self._view.speller

    def shares(self, context: Context) -> "_Shares":
        text, start, _, _ = context
        return self._view.after(text[start - REACH if start > REACH else 0 : start])


class _View:
    """One revision of the store, as one model sees it."""

    def __init__(
        self, store: Store, memory: Memory, ngram: NgramLayer, trust: Trust, old: "_View | None"
    ) -> None:
        self.memory, self.revision, self.lock = memory, memory.revision, store.lock
        blocked = frozenset(form for word in store.blocked() for form in (word, f"{word}'s"))
        self.wishes = blocked, store.shortcuts()
        self.sorted, self._trust = memory.sorted, trust
        self._reader: Reader = old._reader if old else Reader(passages.tokeniser())
        # By word id, the occasions that it waits for. Only new words have to be looked up.
        waits = old.waits if old and old.memory is memory else np.zeros(0)
        new = [
            np.inf if word in ngram.offensive else 1 if ngram.model.vocabulary.id(word) >= 0 else 2
            for word in memory.words[len(waits) :]
        ]
        self.waits: NDArray[np.float64] = np.append(waits, new)
        added = [memory.ids[word] for word in memory.added]
        self.offered = memory.is_word & (memory.occasions >= self.waits)
        self.offered[added] = True  # adding a word is asking for it, whatever it is

        self.unigrams = memory.weights * self.offered
        share = trust[0] * WORD_SHARE * memory.size / (memory.size + HALF_WEIGHT)
        self.unigrams *= share / max(memory.weights.sum(), weight_at(0))
        self.unigrams[added] = self.unigrams[added].clip(min(ADDED, 0.1 / max(len(added), 1)))
        self.keep = 1 - float(self.unigrams.sum())
        self.after = functools.lru_cache(64)(self._after)
        self.commonest = functools.lru_cache(1 << 12)(self._commonest)

    def _after(self, text: str) -> "_Shares":
        context = self._reader.read(text)[0].words
        with self.lock:
            offered = self.offered
            if len(offered) < len(self.memory.words):  # another thread has learned since
                offered = np.append(offered, np.zeros(len(self.memory.words) - len(offered), bool))
            return _Shares(self, *self.memory.successors(context, offered, self._trust))

    def _commonest(self, prefix: str, k: int | None) -> list[str]:
        low, high = self.sorted.span(prefix)
        shares = self._by_letter[low:high]
        best = np.flatnonzero(shares)
        if k is not None and len(best) > k:
            best = np.argpartition(shares, -k)[-k:]
        return [self.sorted.words[low + at] for at in best.tolist()]

    @functools.cached_property
    def speller(self) -> Speller:
        """For the words that may be offered, and that the model's own speller can't find."""
        words = map(self.memory.words.__getitem__, np.flatnonzero(self.offered & (self.waits > 1)))
        return Speller(Vocabulary(sorted(words), []))

    @functools.cached_property
    def _by_letter(self) -> NDArray[np.float64]:
        return self.unigrams[[*map(self.memory.ids.__getitem__, self.sorted.words)]]

    @functools.cached_property
    def unigram(self) -> dict[str, float]:
        return dict(zip(self.memory.words, self.unigrams.tolist(), strict=False))


class _Shares:
    unit = 1.0

    def __init__(self, view: _View, left: float, successors: dict[str, float]) -> None:
        self._view, self._left, self._successors = view, left, successors
        self._words = Words(successors)
        self._unigram = view.unigram.get
        self.keep = left * view.keep

    def weight(self, word: str, default: float, /) -> float:
        return self._successors.get(word, 0) + self._left * self._unigram(word, 0) or default

    def words(self, prefixes: tuple[str, ...], k: int | None) -> list[str]:
        most = k and k + 1
        found = []
        for prefix in prefixes:
            found += self._words.beginning((prefix,))[:most]
            found += self._view.commonest(prefix, most)
        return [*dict.fromkeys(found)]

    def written(self, candidate: Candidate) -> str:
        memory = self._view.memory
        with self._view.lock:
            return memory.spelling(
                memory.ids[candidate.word], candidate.written if candidate.order else None
            )
