"""The learned text in memory, indexed as LZ77 indexes its window.

Each place in the text links to the previous place that has the same context. So learning only
appends, and a look-up walks back from the latest use, as far as it cares to: its time does not
grow with the years.
"""

import itertools
import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import helper, kernel
from foretype.ngram.vocabulary import Vocabulary
from foretype.personal.passages import parse
from foretype.text.tokens import LINE_START, fold, is_word

DEPTH = 3  # the longest context
LATEST = 400  # uses of a context that are looked at
HALF_LIFE = 100_000  # tokens, after which a use counts half
DISCOUNT = 0.8
# For each length of context:
HALF_RANK = (40.0, 6.0, 4.0)  # later uses of the context, after which a use counts half
STRENGTH = (1.5, 0.5, 0.2)  # of the shorter contexts, in uses
_SLOTS = 1 << 20


class _Chains(NamedTuple):
    tokens: NDArray[np.int32]  # the text, as word ids, after DEPTH line starts
    links: NDArray[np.int32]  # [place, length - 1]: the previous place in the same slot, or 0
    heads: NDArray[np.int32]  # [slot, length - 1]: the latest place whose context hashes there


class Memory:
    def __init__(self) -> None:
        self.ids = {LINE_START: 0}  # folded token to id; the next six are by id
        self.words = [LINE_START]
        self.is_word = np.zeros(1, np.bool_)
        self.counts = np.zeros(1, np.int64)
        self.occasions = np.zeros(1, np.int64)
        self.weights = np.zeros(1)  # uses, each weighted by `weight_at` its place
        self.size = DEPTH
        self.added: dict[str, str] = {}
        self.revision = 0
        self.sorted = Vocabulary([], [])  # the words, for prefixes
        self._pieces = defaultdict[str, int](itertools.count().__next__)  # as passages write them
        self._piece_words: list[int] = []
        self._piece_uses = np.zeros(0, np.int64)
        self._spellings = defaultdict[int, list[tuple[int, str, bool]]](list)  # by word id
        self._chains = _Chains(
            np.zeros(DEPTH, np.int32),
            np.zeros((DEPTH, DEPTH), np.int32),
            np.zeros((_SLOTS, DEPTH), np.int32),
        )

    def extend(self, passages: list[str], added: dict[str, str]) -> None:
        """Take in new passages, and all the words that the user has added."""
        known = len(self.words)
        split = itertools.chain.from_iterable(map(str.split, passages, itertools.repeat(" ")))
        pieces = np.fromiter(map(self._pieces.__getitem__, split), np.int32)
        fresh = len(self._pieces) - len(self._piece_words)
        for piece in reversed([*itertools.islice(reversed(self._pieces), fresh)]):
            written, opens = parse(piece)
            id = self._id(fold(written))
            self._spellings[id].append((len(self._piece_words), written, opens))
            self._piece_words.append(id)
        self.added = added
        for word in added:
            self._id(word)
        self._grow(self.words[known:], len(pieces))

        self._piece_uses = _padded(self._piece_uses, len(self._piece_words))
        np.add.at(self._piece_uses, pieces, 1)
        if passages:
            ids = np.array(self._piece_words, np.int32)[pieces]
            ends = np.cumsum([passage.count(" ") + 1 for passage in passages])
            _index(self._chains, self.size, ids, ends, self.counts, self.occasions, self.weights)
            self.size += len(ids)
        self.revision += 1

    def successors(
        self, context: tuple[str, ...], offered: NDArray[np.bool_], trust: tuple[float, ...]
    ) -> tuple[float, dict[str, float]]:
        """What is left for shorter contexts, and each following word's probability, best first.

        `trust[length]` scales what contexts of that length give.
        """
        ids = np.array([self.ids.get(word, -1) for word in context[: -DEPTH - 1 : -1]], np.int32)
        keep, found, shares = _successors(self._chains, self.size, ids, offered, trust)
        best = np.argsort(-shares, kind="stable")
        found, shares = found[best], shares[best]
        words = map(self.words.__getitem__, found.tolist())
        return keep, dict(zip(words, shares.tolist(), strict=True))

    def spelling(self, id: int, default: str | None = None) -> str:
        """How the user writes a word in mid-sentence; `default` if they never have."""
        if written := self.added.get(self.words[id]):
            return written
        uses = self._piece_uses
        _, written, opens = max(
            self._spellings[id], key=lambda one: (not one[2], uses[one[0]], one[0])
        )
        return default or written if opens else written

    def _id(self, word: str) -> int:
        id = self.ids.setdefault(word, len(self.words))
        if id == len(self.words):
            self.words.append(word)
        return id

    def _grow(self, new: list[str], tokens: int) -> None:
        self.is_word = np.append(self.is_word, np.fromiter(map(is_word, new), np.bool_))
        self.counts, self.occasions, self.weights = (
            _padded(one, len(self.words)) for one in (self.counts, self.occasions, self.weights)
        )
        if self.size + tokens > len(self._chains.tokens):
            room = (self.size + tokens) * 5 // 4
            tokens_, links, heads = self._chains
            self._chains = _Chains(_padded(tokens_, room), _padded(links, room), heads)
        if new:
            self.sorted = Vocabulary(sorted([*self.sorted.words, *filter(is_word, new)]), [])


def _padded(array: NDArray[Any], length: int) -> NDArray[Any]:
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]), array.dtype)])


@helper
def weight_at(place: int) -> float:
    return math.exp2(place / HALF_LIFE)


@helper
def _slot(state: int, token: int) -> int:
    """The slot of a context, from that of the context without its earliest token."""
    return ((state + token + 1) * 0x9E3779B1 + state * 0x85EBCA77 >> 12) & (_SLOTS - 1)


@kernel
def _index(
    chains: _Chains, size: int, ids: Any, ends: Any, counts: Any, occasions: Any, weights: Any
) -> None:
    tokens, links, heads = chains
    latest, passage = np.full(len(counts), -1, np.int32), 0
    for at in range(len(ids)):
        passage += at == ends[passage]
        place, id, slot = size + at, ids[at], 0
        tokens[place] = id
        counts[id] += 1
        weights[id] += weight_at(place)
        occasions[id] += latest[id] != passage
        latest[id] = passage
        for back in range(DEPTH):
            slot = _slot(slot, tokens[place - 1 - back])
            links[place, back], heads[slot, back] = heads[slot, back], place


@kernel
def _successors(
    chains: _Chains, size: int, context: Any, offered: Any, trust: Any
) -> tuple[float, Any, Any]:
    """Absolute discounting, interpolated from the longest context down, with recent uses first."""
    tokens, links, heads = chains
    ids, shares = np.full(4 * LATEST + 1, -1, np.int32), np.zeros(4 * LATEST + 1)  # a hash table
    counts, weights = np.zeros(len(ids)), np.zeros(len(ids))
    keep = 1.0
    for length in range(len(context), 0, -1):
        slot = 0
        for back in range(length):
            slot = _slot(slot, context[back])
        place, uses, total = heads[slot, length - 1], 0, 0.0
        for _ in range(LATEST):
            if place == 0:
                break
            same = True
            for back in range(length):
                same &= tokens[place - 1 - back] == context[back]
            if same:
                cell = tokens[place] * 7919 % len(ids)
                while ids[cell] >= 0 and ids[cell] != tokens[place]:
                    cell = (cell + 1) % len(ids)
                weight = weight_at(place - size) / (1 + uses / HALF_RANK[length - 1])
                ids[cell] = tokens[place]
                counts[cell] += 1
                weights[cell] += weight
                total += weight
                uses += 1
            place = links[place, length - 1]
        given = 0.0
        for cell in range(len(ids) if uses else 0):
            if counts[cell] and offered[ids[cell]]:
                share = (1 - DISCOUNT / counts[cell]) * weights[cell] / total
                share *= trust[length] * keep * uses / (uses + STRENGTH[length - 1])
                shares[cell] += share
                given += share
            counts[cell] = weights[cell] = 0
        keep -= given
    found = np.flatnonzero(shares)
    return keep, ids[found], shares[found]
