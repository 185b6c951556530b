"""A model's tokens. Ids are alphabetical, so the words with a prefix are a range of ids."""

import functools
import zlib
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from foretype.text.tokens import is_word
from foretype.text.wordlists import Offensive

_LAST = chr(0x10FFFF)


class Vocabulary:
    def __init__(self, words: list[str], spellings: list[str]) -> None:
        self.words = words  # folded tokens, marks and placeholders too, sorted by code point
        self.spellings = spellings  # how each is written in mid-sentence; "" if just as folded

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Vocabulary":
        words, spellings = zlib.decompress(stored).decode().split(" ")
        return cls(words.split("\n"), spellings.split("\n"))

    @functools.cached_property
    def stored(self) -> bytes:
        return zlib.compress(" ".join([self.lines, "\n".join(self.spellings)]).encode(), 4)

    def __len__(self) -> int:
        return len(self.words)

    def id(self, word: str) -> int:
        """The id of a folded token, or -1."""
        at = bisect_left(self.words, word)
        return at if at < len(self.words) and self.words[at] == word else -1

    def written(self, id: int) -> str:
        return self.spellings[id] or self.words[id]

    def span(self, prefix: str) -> tuple[int, int]:
        """The range of ids of the tokens that begin with `prefix`."""
        low = bisect_left(self.words, prefix)
        return low, bisect_left(self.words, prefix + _LAST, low)

    def begins(self, prefix: str) -> bool:
        """Whether some token begins with `prefix`."""
        at = bisect_left(self.words, prefix)
        return at < len(self.words) and self.words[at].startswith(prefix)

    def branches(self, prefix: str, least: str = "") -> Iterator[tuple[str, int, int]]:
        """Each character from `least` on that follows `prefix` ("" for none), and its range."""
        low = bisect_left(self.words, prefix + least)
        while low < len(self.words) and self.words[low].startswith(prefix):
            letter = self.words[low][len(prefix) : len(prefix) + 1]
            high = bisect_left(self.words, prefix + letter + _LAST, low) if letter else low + 1
            yield letter, low, high
            low = high

    def hidden(self, offensive: Offensive) -> NDArray[np.uint8]:
        """For each id, 1 if the token is never to be offered: it is no word, or it is offensive."""
        hidden = np.zeros(len(self), np.uint8)
        for letter, low, high in self.branches(""):
            if not letter.isalnum():
                hidden[low:high] = [
                    not is_word(word) or word in offensive for word in self.words[low:high]
                ]
        hidden[[id for id in map(self.id, offensive.among(self.lines)) if id >= 0]] = 1
        return hidden

    @property
    def lines(self) -> str:
        return "\n".join(self.words)
