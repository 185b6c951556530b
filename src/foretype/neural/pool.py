"""Key-value caches that follow the texts being typed, so that only new tokens are read.

The network works on one cache, which always begins with the prompt. When another text needs it,
what it held is set aside, and the longest match among those set aside takes its place.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.neural.checkpoint import Floats
from foretype.neural.network import Network, Saved

# All in tokens.
WINDOW = 256  # a text up to this long is read whole
CAPACITY = WINDOW + 32  # it slides only here, so a phrase's look-ahead never slides a whole text
KEPT = 192  # what a longer text's window slides back to, or starts from
LEAST = 96  # what deleting may shrink it to, before it is read afresh
SOUGHT = CAPACITY + 64  # the end of a text, in which its window's start is looked for
POOLED = 7 * CAPACITY  # in all the caches that are set aside
_SLIGHT = 16  # an end that isn't worth setting aside: a deleted word, a phrase's look-ahead
_MOST_CACHES = 11

Tokens = NDArray[np.int64]


class _Cache(NamedTuple):
    tokens: Tokens  # those after the prompt
    slid: bool  # whether its entries were made with earlier tokens in view
    entries: Saved | None  # None if they are in the network's own cache


class _Match(NamedTuple):
    start: int  # where in the text the cache's tokens begin
    length: int  # how many of them the text shares


_EMPTY = _Cache(np.zeros(0, np.int64), False, None)


class Pool:
    """Threads may share one."""

    def __init__(self, network: Network, prompt: Sequence[int]) -> None:
        self._network, self._base = network, len(prompt)
        self._after_prompt = network.read(prompt, 0)
        self._active = _EMPTY
        self._aside: list[_Cache] = []  # the last is the first to go
        self._lock = threading.Lock()

    def logits(self, tokens: Sequence[int]) -> Floats:
        """The logits after a text, of which the last `SOUGHT` tokens are enough."""
        if not tokens:
            return self._after_prompt
        text = np.array(tokens[-SOUGHT:], np.int64)
        with self._lock:
            start, length, slid = self._recall(text)
            self._active = _EMPTY  # should the rest be interrupted
            if len(text) - start > CAPACITY:
                if start == 0 and not slid:  # a deletion may bring the text back inside the window
                    self._set_aside(_Cache(text[:length], False, None), len(self._aside))
                dropped = len(text) - KEPT - start
                self._network.move_back(self._base + dropped, self._base + length, dropped)
                start, length, slid = start + dropped, length - dropped, True
            logits = self._network.read(text[start + length :].tolist(), self._base + length)
            self._active = _Cache(text[start:], slid, None)
        return logits

    def _recall(self, text: Tokens) -> tuple[int, int, bool]:
        """Fill the network's cache from the one that reaches furthest into `text`."""
        active = self._active
        best, cache = _Match(0 if len(text) <= WINDOW else len(text) - KEPT, 0), _EMPTY
        for other in (active, *self._aside):
            for match in _matches(other, text):
                if sum(match) > sum(best):
                    best, cache = match, other
        # The last token is always read, since its logits were not kept.
        start, length = best.start, min(best.length, len(text) - 1 - best.start)

        if len(cache.tokens) - length <= _SLIGHT:  # the text carries it on
            self._aside = [other for other in self._aside if other is not cache]
        lost = len(active.tokens) - (length + _SLIGHT if cache is active else 0)
        if lost > 0:
            self._set_aside(active, 0)
        if cache.entries is not None:
            self._active = _EMPTY
            self._network.restore(cache.entries, self._base, length)
        return start, length, cache.slid

    def _set_aside(self, cache: _Cache, rank: int) -> None:
        entries = self._network.save(self._base, self._base + len(cache.tokens))
        self._aside.insert(rank, cache._replace(entries=entries))
        del self._aside[_MOST_CACHES:]
        while sum(len(other.tokens) for other in self._aside) > POOLED:
            self._aside.pop()


def _matches(cache: _Cache, text: Tokens) -> list[_Match]:
    """Each place where `cache` could be the window of `text`."""
    if len(text) <= WINDOW:  # the answer must be that of a cold start
        starts = [] if cache.slid else [0]
    else:  # found by content, since what a caller sends may begin anywhere
        starts = np.flatnonzero(np.isin(text[: 1 - LEAST], cache.tokens[:1])).tolist()
    return [_Match(start, n) for start in starts if (n := _shared(cache.tokens, text[start:]))]


def _shared(one: Tokens, other: Tokens) -> int:
    length = min(len(one), len(other))
    differences = np.flatnonzero(one[:length] != other[:length])
    return int(differences[0]) if len(differences) else length
