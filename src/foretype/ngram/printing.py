"""Writing millions of lines of n-grams and numbers, for ARPA files and CSV tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xopen
from numpy.typing import NDArray

from foretype.corpus.streams import COMPRESSED
from foretype.files import PathLike, replacing
from foretype.jit import helper
from foretype.ngram.writer import Ints

_BATCH = 1 << 16  # lines
_NUMBERS = 64  # bytes that a line may take beside its words
_MINUS, _POINT, _ZERO = b"-.0"


class Texts(NamedTuple):
    """What to print for each word id: `text[starts[id] : starts[id + 1]]`."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, words: list[str]) -> "Texts":
        encoded = [word.encode() for word in words]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))


@contextmanager
def writing(path: PathLike) -> Iterator[Any]:
    """A binary file that takes the place of `path` when whole, compressed as its name says."""
    suffix = Path(path).suffix.lower()
    packing = suffix[1:] if suffix in COMPRESSED else None
    with (
        replacing(path) as draft,
        xopen.xopen(draft, "wb", compresslevel=2, threads=0, format=packing) as file,
    ):
        yield file


def printed(
    print_rows: Callable[..., int], texts: Texts, words: Ints, *columns: NDArray[Any]
) -> Iterator[memoryview]:
    """Batches of the lines that a kernel prints for `words` and the columns beside them."""
    sizes = np.diff(texts.starts)
    for start in range(0, len(words), _BATCH):
        batch = [array[start : start + _BATCH] for array in (words, *columns)]
        out = np.empty(sizes.take(batch[0]).sum() + _NUMBERS * len(batch[0]), np.uint8)
        yield out[: print_rows(out, *texts, *batch)].data


# Each of these writes into `out` at `at`, and gives the place after what it wrote.


@helper
def put_byte(out: Any, at: int, byte: int) -> int:
    out[at] = byte
    return at + 1


@helper
def put_words(out: Any, at: int, text: Any, starts: Any, words: Any) -> int:
    for word in words:
        for place in range(starts[word], starts[word + 1]):
            out[np.uint64(at)] = text[np.uint64(place)]
            at += 1
    return at


@helper
def put_integer(out: Any, at: int, value: int, digits: int) -> int:
    """`value`, which is not negative, with zeros before it to make at least `digits` digits."""
    while value >= 10**digits:
        digits += 1
    for place in range(at + digits - 1, at - 1, -1):
        out[place] = _ZERO + value % 10
        value //= 10
    return at + digits


@helper
def put_decimal(out: Any, at: int, value: float) -> int:
    """`value` to six decimal places."""
    millionths = int(abs(value) * 1e6 + 0.5)
    if value < 0 and millionths:
        at = put_byte(out, at, _MINUS)
    at = put_byte(out, put_integer(out, at, millionths // 10**6, 1), _POINT)
    return put_integer(out, at, millionths % 10**6, 6)
