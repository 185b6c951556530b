"""Dealing a corpus's records out to shards, and getting a shard's records back."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.encode import BLOCK, LEAD, Block
from foretype.jit import kernel
from foretype.ngram.count import Ints
from foretype.progress import Progress
from foretype.text.tokens import LINE_END, LINE_START
from foretype.training.words import Words
from foretype.work.crew import Crew
from foretype.work.shelf import Shelf

SHARD = 1 << 17  # records: the work on so many stays in the processor's cache
_MOST_SHARDS = 1000  # about; each is read in one piece from each pile


class Shard(NamedTuple):
    name: str
    records: int
    parts: list[tuple[str, int, int]]  # a pile on the shelf, and the range of its records

    def gather(self, shelf: Shelf, order: int) -> Ints:
        records, size = np.empty(self.records * order, np.int32), 0
        for pile, start, stop in self.parts:
            part = shelf.get(pile, np.int32, start * order, stop * order)
            records[size : size + len(part)] = part
            size += len(part)
        return records.reshape(-1, order)


def deal(
    blocks: list[Block], words: Words, order: int, crew: Crew, progress: Progress
) -> list[Shard]:
    """Shards in the order of their words. How the words are cut up does not change the model."""
    markers = words.vocabulary.id(LINE_START), words.vocabulary.id(LINE_END)
    before = words.counts.copy()  # how many records have each word as the previous token
    before[list(markers)] = words.lines, 0
    size = max(SHARD, int(before.sum()) // _MOST_SHARDS)
    # A word that is too common to share starts a shard, and so does the word after it.
    starts = np.diff((np.cumsum(before) - before) // size, prepend=0).astype(bool) | (before > size)
    shard_of = np.cumsum(starts, dtype=np.int32)
    tables = crew.name("ids"), crew.name("shards")
    crew.shelf.put(tables[0], words.ids)
    crew.shelf.put(tables[1], shard_of)

    batches = [(crew.name("pile"), batch) for batch in _batches(blocks)]
    task = functools.partial(_pile, crew.shelf, tables, markers, order)
    parts: list[list[tuple[str, int, int]]] = [[] for _ in range(shard_of[-1] + 1)]
    for done, edges in enumerate(crew.map(task, batches, lambda _: BLOCK * 8 * (order + 3))):
        for shard in np.flatnonzero(np.diff(edges)).tolist():
            parts[shard].append((batches[done][0], int(edges[shard]), int(edges[shard + 1])))
        progress("Sorting", (done + 1) / len(batches))
    for table in tables:
        crew.shelf.drop(table)
    return [
        Shard(crew.name("shard"), sum(stop - start for _, start, stop in own), own)
        for own in parts
        if own
    ]


def _batches(blocks: list[Block]) -> Iterator[list[Block]]:
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        if (size := size + block.size) >= BLOCK:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _pile(
    shelf: Shelf,
    tables: tuple[str, str],
    markers: tuple[int, int],
    order: int,
    batch: tuple[str, list[Block]],
) -> NDArray[np.int64]:
    """Shelve a batch's records, grouped by shard; return where each group starts."""
    (name, blocks), (ids, shard_of) = batch, map(shelf.get, tables)
    tokens = [ids.take(block.codes(shelf) >> 1) for block in blocks]
    shards = [shard_of.take(one[LEAD - 1 : -1]) for one in tokens]
    sizes = np.bincount(np.concatenate(shards), minlength=shard_of[-1] + 1)
    edges = np.append(0, np.cumsum(sizes))
    records, cursors = np.empty((edges[-1], order), np.int32), edges.copy()
    for one, shard in zip(tokens, shards, strict=True):
        _scatter(one, shard, markers, cursors, records)
    shelf.put(name, records)
    return edges


@kernel
def _scatter(
    tokens: Any, shards: Any, markers: tuple[int, int], cursors: Any, records: Any
) -> None:
    """A line break is LINE_START as context, and LINE_END as the token that is predicted."""
    line_start, line_end = markers
    for at in range(len(shards)):
        shard = np.uint32(shards[at])
        row = np.uint64(cursors[shard])
        cursors[shard] += 1
        token = tokens[at + LEAD]
        records[row, 0] = line_end if token == line_start else token
        for back in range(1, records.shape[1]):
            records[row, back] = tokens[np.uint64(at + LEAD - back)]
