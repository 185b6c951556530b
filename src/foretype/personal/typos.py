"""What a typist may have meant: beginnings of known words that are close to what was typed."""

import functools
import heapq
import unicodedata
from bisect import bisect_left

from foretype.ngram.vocabulary import Vocabulary

_LETTERS = 48  # tried at each place, the commonest first: a large vocabulary has stray scripts


class Speller:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._branches = functools.lru_cache(1 << 13)(self._find_branches)
        self.accented = functools.lru_cache(1 << 14)(self._find_accented)
        self.edited = functools.lru_cache(1 << 12)(self._find_edited)

    def _find_accented(self, typed: str) -> tuple[str, ...]:
        """Beginnings that are `typed` with apostrophes or accents added."""
        if not typed:
            return ()
        begins, last, found = self._vocabulary.begins, typed[-1], []
        heads = [typed[:-1], *self.accented(typed[:-1])]
        for head in heads + [f"{head}'" for head in heads if head and begins(f"{head}'")]:
            if head + last != typed and begins(head + last):
                found.append(head + last)
            found += [head + one for one in self._accents(head) if _base(one) == last != one]
        return tuple(found)

    def _accents(self, head: str) -> list[str]:
        if len(head) < 2:  # many, and asked for often
            return [letter for letter, _, _ in self._branches(head)]
        return [letter for letter, _, _ in self._vocabulary.branches(head, "\x80")]

    def slipped(self, typed: str) -> tuple[str, ...]:
        """Those of `edited` that the commonest slips explain: a swap, or a doubled letter."""
        tries = set()
        for at in range(1, len(typed)):
            head, one, two, tail = typed[: at - 1], typed[at - 1], typed[at], typed[at + 1 :]
            tries.add(head + one + tail if one == two else head + two + one + tail)
            tries.add(head + one + one + two + tail)
        return tuple(one for one in self.edited(typed) if one in tries and one != typed[:-1])

    def _find_edited(self, typed: str) -> tuple[str, ...]:
        """Beginnings one wrong, missing, extra or swapped letter away from `typed`."""
        vocabulary, words, found = self._vocabulary, self._vocabulary.words, []
        for at in range(len(typed)):
            head, rest, after = typed[:at], typed[at:], typed[at + 1 :]
            tries = head + after, head + after[:1] + rest[0] + after[1:]
            found += [one for one in tries if vocabulary.begins(one)]
            branches = self._branches(head)
            if not branches:
                break
            for letter, low, high in branches:
                for one in (head + letter + rest, head + letter + after):
                    if words[bisect_left(words, one, low, high - 1)].startswith(one):
                        found.append(one)
        return tuple(set(found) - {typed})

    def _find_branches(self, head: str) -> list[tuple[str, int, int]]:
        branches = self._vocabulary.branches(head, "'" if head else "A")
        return heapq.nlargest(_LETTERS, branches, key=lambda branch: branch[2] - branch[1])


@functools.lru_cache(1 << 12)
def _base(letter: str) -> str:
    """`letter` without its accent. Unicode does not decompose those with a stroke."""
    return unicodedata.normalize("NFD", letter)[0].translate(_STROKES)


_STROKES = str.maketrans("øłđħı", "oldhi")
