"""Writing a model file, a run of contexts at a time, so that it never has to fit in memory."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.files import PathLike, replacing
from foretype.jit import kernel
from foretype.ngram import layout as at
from foretype.ngram import model
from foretype.ngram.layout import Layout, Shape, lay_out
from foretype.ngram.vocabulary import Vocabulary
from foretype.recipe import Recipe

Ints = NDArray[np.int32]
_RUN = 1 << at.TIER_BITS


class Rows(NamedTuple):
    """Consecutive contexts of one depth, and their successors, in the order of the file."""

    context_word: Ints  # the context's earliest word
    backoff: NDArray[np.float32]
    successors: Ints  # how many each context has
    children: Ints  # how many contexts, one word longer, end in it
    word: Ints  # the rest have one entry for each successor
    score: NDArray[np.float32]
    counts: Ints


class Header(NamedTuple):
    recipe: Recipe
    vocabulary: Vocabulary
    shape: Shape
    facts: dict[str, Any]  # vocabulary (words), unigrams; lines and words of the text, if known

    def text(self) -> bytes:
        parts = {
            "recipe": self.recipe.to_dict(),
            "shape": self.shape._asdict(),
            "facts": self.facts,
        }
        return json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()

    def start(self) -> int:
        return model.tables_start(len(self.text()), len(self.vocabulary.stored))

    def file_size(self) -> int:
        return self.start() + lay_out(self.shape)[1]


def write_model(path: PathLike, header: Header, runs: Iterable[tuple[int, Rows]]) -> None:
    """Write a model from (depth, rows) pairs, atomically. Each depth's rows come in order."""
    text, vocabulary = header.text(), header.vocabulary.stored
    layout, _ = lay_out(header.shape)

    def preamble(checksum: int) -> bytes:
        return model.PREAMBLE.pack(model.MAGIC, model.VERSION, checksum, len(text), len(vocabulary))

    with replacing(path) as draft, draft.open("rb+") as file:
        file.write(preamble(0) + text + vocabulary)
        file.truncate(header.file_size())
        depths = [_Depth(file, header, fields) for fields in layout]
        for depth, rows in runs:
            depths[depth].append(rows)
        for one in depths:
            one.close()
        file.flush()
        file.seek(0)
        file.write(preamble(model.checksum(draft)))


class _Table:
    """Appends bit-packed rows to one table of the file."""

    def __init__(self, file: BinaryIO, start: int, fields: Layout) -> None:
        self._file = file
        self._offset = start + int(fields[0, at.START]) // 8
        self._widths = np.ascontiguousarray(fields[:, at.WIDTH])
        self._missing = int(fields[0, at.ROWS])
        self._rest, self._rest_bits = 0, 0  # the last cell, while it is not yet full

    def append(self, columns: Sequence[NDArray[Any]]) -> None:
        """Columns of 32-bit integers, one for each field."""
        rows = len(columns[0])
        bits = self._rest_bits + rows * int(self._widths.sum())
        cells = np.empty(bits // 32 + 1, np.uint32)
        unsigned = tuple(np.ascontiguousarray(column).view(np.uint32) for column in columns)
        _pack(unsigned, self._widths, self._rest, self._rest_bits, cells)
        self._missing -= rows
        if self._missing < 0:
            raise AssertionError("more rows than the header says")
        self._file.seek(self._offset)
        self._file.write(cells[: (bits + 31) // 32].data)
        self._offset += bits // 32 * 4
        self._rest, self._rest_bits = int(cells[-1]), bits % 32

    def close(self) -> None:
        if self._missing:
            raise AssertionError("fewer rows than the header says")


class _Depth:
    """The tables of one depth."""

    def __init__(self, file: BinaryIO, header: Header, fields: Layout) -> None:
        start, peaks = header.start(), range(at.PEAK, at.PEAK + at.TIERS)
        self._encode = header.shape.precision.encode
        self._contexts = _Table(file, start, fields[list(at.CONTEXTS)])
        self._successors = _Table(file, start, fields[list(at.SUCCESSORS)])
        self._peaks = [_Table(file, start, fields[[field]]) for field in peaks]
        self._unpeaked = [np.empty(0, np.int32)] * at.TIERS  # scores of a run that is not yet whole
        self._pointers = [0, 0]  # the next context's first successor and first child

    def append(self, rows: Rows) -> None:
        pointers = []
        for which, sizes in enumerate((rows.successors, rows.children)):
            starts, self._pointers[which] = _starts(sizes, self._pointers[which])
            pointers.append(starts)
        self._contexts.append([rows.context_word, self._encode(rows.backoff), *pointers])
        codes = self._encode(rows.score)
        self._successors.append([rows.word, codes, rows.counts])
        self._peak(codes, last=False)

    def close(self) -> None:
        self._contexts.append([np.array([value], np.uint32) for value in (0, 0, *self._pointers)])
        self._peak(np.empty(0, np.int32), last=True)
        for table in (self._contexts, self._successors, *self._peaks):
            table.close()

    def _peak(self, codes: Ints, last: bool) -> None:
        for tier, table in enumerate(self._peaks):
            codes = np.concatenate([self._unpeaked[tier], codes])
            whole = len(codes) if last else len(codes) // _RUN * _RUN
            self._unpeaked[tier] = codes[whole:].copy()
            codes = _maxima(codes[:whole])
            table.append([codes])


@kernel
def _pack(columns: Any, widths: Any, rest: int, bits: int, cells: Any) -> None:
    """Pack rows after the `bits` bits of `rest`, lowest bit first."""
    cell = np.uint64(0)
    for row in range(len(columns[0])):
        for field in range(len(columns)):
            rest |= (np.int64(columns[field][row]) & ((1 << widths[field]) - 1)) << bits
            bits += widths[field]
            cells[cell] = rest  # stored whether or not it is full: a branch would be mispredicted
            cell += np.uint64(bits >> 5)
            rest >>= bits & 32
            bits &= 31
    cells[cell] = rest


@kernel
def _starts(sizes: Any, start: int) -> tuple[NDArray[np.uint32], int]:
    starts = np.empty(len(sizes), np.uint32)
    for row in range(len(sizes)):
        starts[row] = start
        start += sizes[row]
    return starts, start


@kernel
def _maxima(codes: Any) -> Ints:
    peaks = np.empty((len(codes) + _RUN - 1) // _RUN, np.int32)
    for run in range(len(peaks)):
        peak = 0
        for code in codes[run * _RUN : (run + 1) * _RUN]:
            peak = max(peak, code)
        peaks[run] = peak
    return peaks
