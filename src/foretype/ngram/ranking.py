"""Sorting rows of word ids: `np.unique(axis=0)`, at a small fraction of its cost."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import kernel
from foretype.ngram.writer import Ints


class Ranking(NamedTuple):
    distinct: Ints  # the distinct rows, sorted by their first column, then their second, ...
    ranks: Ints  # where each given row is among them


def rank_rows(rows: Ints) -> Ranking:
    """A radix sort, last columns first. Each pass packs as many columns as fit, with a row's
    place so far, into a key for `np.sort`: it is vectorised, and far faster than `argsort`."""
    rows = np.ascontiguousarray(rows, np.int32)
    place_bits, id_bits = len(rows).bit_length(), int(rows.max(initial=1)).bit_length()
    step = (64 - place_bits) // id_bits
    order, keys = np.arange(len(rows), dtype=np.uint32), np.empty(len(rows), np.uint64)
    for end in range(rows.shape[1], 0, -step):
        _pack(rows, order, max(end - step, 0), end, id_bits, place_bits, keys)
        keys.sort()
        order = _reorder(order, keys, place_bits)
    del keys
    distinct, ranks = rows.take(order, axis=0), np.empty(len(rows), np.int32)
    return Ranking(distinct[: _drop_repeats(distinct, order, ranks)], ranks)


@kernel
def _pack(rows: Any, order: Any, start: int, end: int, bits: int, shift: int, keys: Any) -> None:
    for place in range(len(order)):
        key = 0
        for column in range(start, end):
            key = key << bits | rows[order[place], np.uint64(column)]
        keys[place] = key << shift | place


@kernel
def _reorder(order: Any, keys: Any, place_bits: int) -> NDArray[np.uint32]:
    result, mask = np.empty(len(order), np.uint32), np.uint64((1 << place_bits) - 1)
    for at in range(len(order)):
        result[at] = order[keys[at] & mask]
    return result


@kernel
def _drop_repeats(rows: Any, order: Any, ranks: Any) -> int:
    """Move the distinct of the sorted `rows` to their front, fill `ranks`, and count them."""
    last = 0
    for at in range(len(rows)):
        differs = False
        for column in range(rows.shape[1]):
            differs |= rows[at, column] != rows[last, column]
        last += differs
        for column in range(rows.shape[1]):
            rows[last, column] = rows[at, column]
        ranks[order[at]] = last
    return min(last + 1, len(rows))
