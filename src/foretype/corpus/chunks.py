"""Numbering the distinct chunks between spaces, so that Python sees each of them only once.

A chunk is known by a 64-bit hash. Those of up to eight bytes can't collide; among ten million
longer ones, the chance that any two do is three in a million.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.jit import helper, kernel

LINE_BREAK = 0  # the id of the chunk "\n"
_SPACE, _NEWLINE = 32, 10  # control bytes, NUL and Ctrl-Z among them, count as spaces


class ChunkTable:
    def __init__(self) -> None:
        self.size = 1
        # Open addressing; a row is (hash, id), and id 0 marks a free one.
        self._slots = np.zeros((1 << 10, 2), np.int64)

    def intern(self, text: NDArray[np.uint8]) -> tuple[NDArray[np.int32], str]:
        """The id of each chunk of `text`, and the chunks that are new, a line each, in id order."""
        hashes, starts = _hash_chunks(text)
        while 4 * (self.size + len(hashes)) > 3 * len(self._slots):
            self._slots = _grown(self._slots)
        ids, new = _probe(self._slots, self.size, hashes)
        self.size += len(new)
        return ids, _copy_chunks(text, starts[new]).tobytes().decode()


@helper
def _mix(state: Any) -> Any:
    """A bijection (MurmurHash3's finaliser, cut short) that keeps 0 as 0."""
    state = np.uint64(state) * np.uint64(0xFF51AFD7ED558CCD)
    state = (state ^ (state >> np.uint64(32))) * np.uint64(0xC4CEB9FE1A85EC53)
    return np.int64(state ^ (state >> np.uint64(32)))


@kernel
def _hash_chunks(text: Any) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Each chunk's hash, or 0 for a line break, and where it starts. `text` ends in a space."""
    edges, count, inside = np.empty(len(text) + 1, np.int32), 0, False
    for at in range(len(text)):  # without a branch: where chunks end can't be predicted
        edges[np.uint64(count)] = at
        letter = text[at] > _SPACE
        count += (letter and not inside) or text[at] == _NEWLINE
        inside = letter
    hashes = np.empty(count, np.int64)
    for chunk in range(count):
        byte, state, pending, bits = np.uint64(edges[chunk]), 0, np.int64(0), 0
        while text[byte] > _SPACE:
            if bits == 64:
                state, pending, bits = _mix(state ^ pending), np.int64(0), 0
            pending |= np.int64(text[byte]) << bits
            bits += 8
            byte += np.uint64(1)
        hashes[chunk] = _mix(state ^ pending)
    return hashes, edges[:count]


@helper
def _slot(slots: Any, hash: int) -> int:
    slot = hash & (len(slots) - 1)
    while slots[slot, 1] and slots[slot, 0] != hash:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _probe(slots: Any, size: int, hashes: Any) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each hash's id, and the places of those that were added."""
    ids, new, added = np.zeros(len(hashes), np.int32), np.empty(len(hashes), np.int32), 0
    for at in range(len(hashes)):  # first probes, apart, so that their cache misses overlap
        home = np.uint64(hashes[at] & (len(slots) - 1))
        ids[at] = slots[home, 1] * (slots[home, 0] == hashes[at])
    for at in range(len(hashes)):
        if ids[at] == 0 and hashes[at]:
            slot = _slot(slots, hashes[at])
            if not slots[slot, 1]:
                slots[slot, 0], slots[slot, 1] = hashes[at], size + added
                new[added] = at
                added += 1
            ids[at] = slots[slot, 1]
    return ids, new[:added]


@kernel
def _grown(slots: Any) -> NDArray[np.int64]:
    larger = np.zeros((2 * len(slots), 2), np.int64)
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = _slot(larger, slots[old, 0])
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]
    return larger


@kernel
def _copy_chunks(text: Any, starts: Any) -> NDArray[np.uint8]:
    lines, size = np.empty(len(text), np.uint8), 0
    for at in starts:
        while text[at] > _SPACE:
            lines[size] = text[at]
            size += 1
            at += 1
        lines[size] = _NEWLINE
        size += 1
    return lines[:size]
