"""Which of a source's lines to train on, and which to hold out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.source import Source
from foretype.corpus.streams import Advance, lines_of, unwatched
from foretype.jit import kernel
from foretype.recipe import Recipe


class _Lines(NamedTuple):
    """The lines of a block that aren't blank. Each array has one entry a line."""

    block: bytes
    lengths: NDArray[np.int64]  # in bytes, with the line's end and the blank lines before it
    hashes: NDArray[np.float64]  # uniform in [0, 1); the same for each repeat of a line
    draws: NDArray[np.uint64]  # at random; those with the lowest make up the sample

    def where(self, chosen: NDArray[np.bool_]) -> "_Lines":
        offsets = np.concatenate([[0], np.cumsum(self.lengths)])
        runs = offsets[np.flatnonzero(np.diff(chosen, prepend=False, append=False))]
        block = b"".join([self.block[start:end] for start, end in runs.reshape(-1, 2).tolist()])
        return _Lines(block, self.lengths[chosen], self.hashes[chosen], self.draws[chosen])


def select(
    source: Source, recipe: Recipe, held_out: list[str], advance: Advance = unwatched
) -> Iterator[bytes]:
    """The blocks of the recipe's sample of `source`, less the lines appended to `held_out`.

    With one seed, a smaller sample is part of a larger one.
    """
    sample, holdout = recipe.sample, recipe.holdout
    if sample is None and holdout is None:
        yield from source.blocks(advance)
        return
    parts = _drawn(source.blocks(advance), recipe.seed)
    if isinstance(sample, float):
        parts = (part.where(part.draws / 2.0**64 <= sample) for part in parts)
    elif sample is not None:
        parts = _lowest(parts, sample)
    for part in parts:
        if holdout is not None:
            aside = part.hashes < holdout
            lines = lines_of([part.where(aside).block])
            held_out.extend([line for line in lines if max(line, default=" ") > " "])
            part = part.where(~aside)
        if part.block:
            yield part.block


def _drawn(blocks: Iterable[bytes], seed: int) -> Iterator[_Lines]:
    # One draw a line, so the stream doesn't depend on where blocks end. NumPy keeps it stable.
    random = np.random.PCG64(seed)
    salt = np.uint64(random.random_raw())
    for block in blocks:
        lengths, hashes = _measure_lines(np.frombuffer(block, np.uint8), salt)
        yield _Lines(block, lengths, hashes, random.random_raw(len(lengths)))


def _lowest(parts: Iterable[_Lines], count: int) -> Iterator[_Lines]:
    """The `count` lines with the lowest draws, in their order, holding about twice that many."""
    kept: list[_Lines] = []
    held, bar = 0, np.uint64(2**64 - 1)
    for part in parts:
        kept.append(part.where(part.draws <= bar))
        held += len(kept[-1].draws)
        if held > 2 * count:
            bar, held = _trim(kept, count), count
    if held > count:
        _trim(kept, count)
    yield from kept


def _trim(parts: list[_Lines], count: int) -> np.uint64:
    """Leave `count` lines in `parts`, and give the highest draw among them."""
    draws = np.concatenate([part.draws for part in parts])
    bar: np.uint64 = np.partition(draws, count - 1)[count - 1]
    parts[:] = [part.where(part.draws <= bar) for part in parts if len(part.draws)]
    return bar


@kernel
def _measure_lines(
    text: NDArray[np.uint8], salt: np.uint64
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """`_Lines.lengths` and `hashes`. A hash (FNV-1a) ignores spaces and ASCII letter case."""
    most = 0
    for byte in text:
        most += byte == 10
    lengths, hashes = np.empty(most, np.int64), np.empty(most, np.float64)
    count, start, state, blank = 0, 0, salt, True
    for at in range(len(text)):
        byte = text[at]
        mixed = (state ^ np.uint64(byte | 32)) * np.uint64(0x100000001B3)
        state = mixed if byte > 32 else state
        blank &= byte <= 32
        if byte == 10 and not blank:
            for _ in range(2):  # so that the last bytes reach the top bits
                state = (state ^ (state >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            lengths[count], hashes[count] = at + 1 - start, (state >> np.uint64(11)) / 2.0**53
            count, start, state, blank = count + 1, at + 1, salt, True
    return lengths[:count], hashes[:count]
