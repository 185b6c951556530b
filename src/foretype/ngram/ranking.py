"""Sorting rows of word ids: `np.unique(axis=0)`, at a small fraction of its cost."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.jit import kernel
from foretype.ngram.writer import Ints
from foretype.work.crew import cores

_BUCKET = 1 << 17  # rows that sort within the processor's cache
_BIN_BITS = 16


class Ranking(NamedTuple):
    distinct: Ints  # the distinct rows, sorted by their first column, then their second, ...
    ranks: Ints  # where each given row is among them


def rank_rows(*lists: Ints) -> Ranking:
    """Rank the rows of `lists`, taken end to end. They are dealt into buckets by first column."""
    highest = max(int(rows[:, 0].max(initial=0)) for rows in lists)
    shift = max(highest.bit_length() - _BIN_BITS, 0)
    sizes = np.zeros((highest >> shift) + 1, np.int64)
    for rows in lists:
        _count(rows[:, 0], shift, sizes)
    before = np.cumsum(sizes) - sizes
    _, first_bins, buckets = np.unique(before // _BUCKET, return_index=True, return_inverse=True)
    bounds = np.append(before[first_bins], sizes.sum())
    dealt = np.empty((bounds[-1], lists[0].shape[1]), np.int32)
    origins, ranks = np.empty(len(dealt), np.int32), np.empty(len(dealt), np.int32)
    places, done = bounds.copy(), 0
    for rows in lists:
        _deal(rows, done, shift, buckets, places, dealt, origins)
        done += len(rows)
    count, spans = 0, [slice(*span) for span in itertools.pairwise(bounds)]
    with ThreadPoolExecutor(cores()) as pool:
        for span, part in zip(spans, pool.map(_rank, [dealt[s] for s in spans]), strict=True):
            dealt[count : count + len(part.distinct)] = part.distinct
            ranks[origins[span]] = part.ranks + count
            count += len(part.distinct)
    return Ranking(dealt[:count], ranks)


def _rank(rows: Ints) -> Ranking:
    """A radix sort, last columns first, which uses up `rows`. Each pass packs as many columns as
    fit, with a row's place so far, into a key for `np.sort`, which is far faster than `argsort`."""
    lowest = rows[:, 0].min(initial=2**31 - 1)
    rows[:, 0] -= lowest
    place_bits, id_bits = len(rows).bit_length(), int(rows.max(initial=1)).bit_length()
    step = (64 - place_bits) // id_bits
    order, keys = np.arange(len(rows), dtype=np.uint32), np.empty(len(rows), np.uint64)
    for end in range(rows.shape[1], 0, -step):
        _pack(rows, order, max(end - step, 0), end, id_bits, place_bits, keys)
        keys.sort()
        order = _reorder(order, keys, place_bits)
    distinct, ranks = rows.take(order, axis=0), np.empty(len(rows), np.int32)
    distinct[:, 0] += lowest
    return Ranking(distinct[: _drop_repeats(distinct, order, ranks)], ranks)


@kernel
def _count(column: Any, shift: int, sizes: Any) -> None:
    for value in column:
        sizes[value >> shift] += 1


@kernel
def _deal(
    rows: Any, first: int, shift: int, buckets: Any, places: Any, dealt: Any, origins: Any
) -> None:
    for row in range(len(rows)):
        bucket = buckets[rows[row, 0] >> shift]
        place = np.uint64(places[bucket])
        places[bucket] += 1
        origins[place] = first + row
        for column in range(rows.shape[1]):
            dealt[place, column] = rows[row, column]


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
