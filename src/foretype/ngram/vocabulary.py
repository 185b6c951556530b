"""A model's tokens. Ids are alphabetical, so the words with a prefix are a range of ids."""

from bisect import bisect_left
from collections.abc import Iterator

_LAST = chr(0x10FFFF)


class Vocabulary:
    def __init__(self, words: list[str], spellings: list[str]) -> None:
        self.words = words  # folded tokens, marks and placeholders too, sorted by code point
        self.spellings = spellings  # how each is written in mid-sentence; "" if just as folded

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

    def branches(self, prefix: str) -> Iterator[tuple[str, int, int]]:
        """Each character that follows `prefix` in some token ("" for none), and its range."""
        low, end = self.span(prefix)
        while low < end:
            letter = self.words[low][len(prefix) : len(prefix) + 1]
            high = bisect_left(self.words, prefix + letter + _LAST, low) if letter else low + 1
            yield letter, low, high
            low = high
