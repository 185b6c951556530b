"""A simulated typist, who types held-out lines and takes each right suggestion when it shows."""

import functools
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from time import perf_counter
from typing import NamedTuple

import regex

from foretype.analysis.coverage import known_words
from foretype.predictor.predictor import Predictor, Suggestion
from foretype.text.tokens import fold
from foretype.text.typed import Reader

# Not the tokeniser's idea of a word, which differs by recipe: all models must sit the same test.
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}]+)*")
SHOWN = 5
_WORD_OF = attrgetter("word")
_REACH = 1 << 16  # characters; no layer looks so far back, and copying more would be quadratic


class Tally(NamedTuple):
    """Sums over the words of a line. Every score is a ratio of two of them."""

    words: int
    top1: int
    top3: int
    topk: int
    reciprocal_ranks: float
    keys: int  # pressed with suggestions
    unaided: int  # pressed without
    unknown: int
    scored: int  # known words that have a probability
    surprise: float  # minus the natural logarithms of those probabilities


class Answers:
    """What a typist saw, by the order of the first suggestion (0 if no n-gram gave it)."""

    def __init__(self) -> None:
        self.asked: Counter[int] = Counter()  # before a word's first letter
        self.right: Counter[int] = Counter()
        self.seconds: defaultdict[int, array[float]] = defaultdict(_doubles)  # of all calls

    @classmethod
    def merged(cls, parts: Iterable["Answers"]) -> "Answers":
        whole = cls()
        for part in parts:
            whole.asked += part.asked
            whole.right += part.right
            for order, seconds in part.seconds.items():
                whole.seconds[order] += seconds
        return whole


class Typist:
    def __init__(self, predictor: Predictor, k: int) -> None:
        self._predictor, self._k = predictor, k
        self._read = Reader(predictor.tokeniser).read
        find, known = predictor.model.vocabulary.id, known_words(predictor.model)
        self._knows = functools.lru_cache(1 << 16)(
            lambda word: (id := find(fold(word))) >= 0 and known[id]
        )

    def type(self, line: str, answers: Answers) -> Tally:
        suggest, seconds = self._predictor.suggest, answers.seconds
        has_probabilities = self._predictor.recipe.has_probabilities
        ranks, keys, unaided, unknown, probabilities = [], 0, 0, 0, []
        for match in WORD.finditer(line):
            (start, end), target = match.span(), _same(match[0])
            origin = (start // _REACH - 1) * _REACH if start > _REACH else 0
            for cursor in range(start, end):
                text = line[origin:cursor]
                began = perf_counter()
                found = suggest(text, SHOWN)
                spent = perf_counter() - began
                order = found[0].order if found else 0
                seconds[order].append(spent)
                rank = _rank(target, found)
                if cursor == start:
                    answers.asked[order] += 1
                    answers.right[order] += rank == 1
                    deeper = not rank and self._k > SHOWN
                    ranks.append(_rank(target, suggest(text, self._k)) if deeper else rank)
                if rank:
                    break
            keys += (cursor if rank else end) - start + 1
            unaided += end - start + 1
            if not self._knows(match[0]):
                unknown += 1
            elif has_probabilities:
                # A probability does not depend on the typed prefix, so most come at no cost.
                taken = found[rank - 1].probability if rank else None
                probabilities.append(taken or self._probability(line[origin:start], match[0]))
        hits = [rank for rank in ranks if 0 < rank <= self._k]
        logs = [math.log(probability) for probability in probabilities if probability > 0]
        return Tally(
            words=len(ranks),
            top1=ranks.count(1),
            top3=sum(0 < rank <= 3 for rank in ranks),
            topk=len(hits),
            reciprocal_ranks=sum(1 / rank for rank in hits),
            keys=keys,
            unaided=unaided,
            unknown=unknown,
            scored=len(logs),
            surprise=-sum(logs),
        )

    def _probability(self, before: str, word: str) -> float:
        return self._predictor.top.score(self._read(before)[0], [fold(word)])[0].probability


def _doubles() -> "array[float]":
    return array("d")


def _same(text: str) -> str:
    return text.lower().replace("’", "'")


def _rank(target: str, found: list[Suggestion]) -> int:
    """From 1; 0 if `target` is not among them. Folding them as one string is twice as quick."""
    words = _same("\n".join(map(_WORD_OF, found))).split("\n")
    return words.index(target) + 1 if target in words else 0
