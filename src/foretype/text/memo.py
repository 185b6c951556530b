"""Remembering what short pieces of text mean."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Memo(dict[str, T]):
    """`memo[text]` is `function(text)`. Quicker than `lru_cache`, and long texts don't fill it."""

    def __init__(self, function: Callable[[str], T], size: int, longest: int) -> None:
        self._function, self._size, self._longest = function, size, longest

    def __missing__(self, text: str) -> T:
        value = self._function(text)
        if len(text) <= self._longest:
            if len(self) >= self._size:
                self.clear()
            self[text] = value
        return value
