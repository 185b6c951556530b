"""What a typist may have meant: beginnings of known words that are close to what was typed."""

import functools
import unicodedata
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype import jit
from foretype.ngram.vocabulary import Vocabulary
from foretype.personal.edits import LAST, SLIP, find_edits

_MOST_EDITS = 1000
_STROKES = str.maketrans("øłđħı", "oldhi")


class Edits(NamedTuple):
    """Ranges of word ids, a row each, that one wrong, missing, extra or swapped letter gives."""

    slips: NDArray[np.int64]  # see `edits.SLIP`
    words: NDArray[np.int64]  # the edit gives the whole word
    beginnings: NDArray[np.int64]  # it gives their beginning


class Speller:
    def __init__(self, vocabulary: Vocabulary, *, compile: bool = True) -> None:
        self.vocabulary = vocabulary
        self.accented = functools.lru_cache(1 << 14)(self._find_accented)
        self.edited = functools.lru_cache(1 << 12)(self._find_edited)
        self._accents = functools.lru_cache(1 << 12)(self._find_accents)
        self._find: Callable[..., int] = _compiled_search() if compile else find_edits

    def _find_accented(self, typed: str) -> tuple[str, ...]:
        """Beginnings that are `typed` with apostrophes or accents added."""
        if not typed:
            return ()
        begins, last, found = self.vocabulary.begins, typed[-1], []
        heads = [typed[:-1], *self.accented(typed[:-1])]
        for head in heads + [f"{head}'" for head in heads if head and begins(f"{head}'")]:
            if head + last != typed and begins(head + last):
                found.append(head + last)
            found += self._accents(head).get(last, ())
        return tuple(found)

    def _find_accents(self, head: str) -> dict[str, list[str]]:
        """`head` with each accented letter that follows it, by the letter without its accent."""
        found: dict[str, list[str]] = {}
        for letter, _, _ in self.vocabulary.branches(head, "\x80"):
            # Unicode does not decompose the letters with a stroke.
            if (base := unicodedata.normalize("NFD", letter)[0].translate(_STROKES)) != letter:
                found.setdefault(base, []).append(head + letter)
        return found

    def _find_edited(self, typed: str) -> Edits:
        found = np.empty((_MOST_EDITS, 4), np.int64)
        rows = found[: self._find(*self._words, _code_points(typed), found)].tolist()
        spans = (
            {(low, high) for low, high, _, kind in rows if kind == SLIP},
            {(low, low + 1) for low, _, whole, _ in rows if whole},
            {(low, high) for low, high, _, kind in rows if kind != LAST},
        )
        return Edits(*(np.fromiter(chain(*one), np.int64).reshape(-1, 2) for one in spans))

    @functools.cached_property
    def _words(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        letters = _code_points(f"\n{self.vocabulary.lines}\n")
        starts = np.flatnonzero(letters == ord("\n"))[: len(self.vocabulary)] + 1
        return letters, starts.astype(np.int32)


def _code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode("utf-32-le"), "<i4")


@functools.cache
def _compiled_search() -> Any:
    text, starts, found = _code_points(""), np.zeros(1, np.int32), np.zeros((1, 4), np.int64)
    return jit.specialised(find_edits, text, starts, text, found)
