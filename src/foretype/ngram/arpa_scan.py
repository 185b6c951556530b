"""The kernels that read an ARPA file's n-gram lines.

Text ends in a line feed, which stops every scan. As in KenLM, a word is known by a 64-bit hash.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.jit import helper, kernel

_TOLERANCE = 1e-3  # some toolkits round a probability of 1 to a positive logarithm
_SPACE, _TAB, _CR, _LF = b" \t\r\n"
_MINUS, _PLUS, _POINT, _ZERO, _E, _I, _N, _F = b"-+.0einf"
_LOWER = 32  # the bit that makes a letter lower case
_POWERS = 10.0 ** np.arange(-200, 201)


@helper
def _byte(text: Any, at: int) -> Any:
    return np.int64(text[np.uint64(at)])  # an unsigned index needs no test for being negative


@helper
def _is_gap(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _CR)


@helper
def _ends_field(byte: int) -> bool:
    return byte <= _SPACE and (byte == _LF or _is_gap(byte))


@helper
def _skip_gap(text: Any, at: int) -> int:
    while _is_gap(_byte(text, at)):
        at += 1
    return at


@helper
def _sign(text: Any, at: int) -> tuple[int, int]:
    byte = _byte(text, at)
    return -1 if byte == _MINUS else 1, at + ((byte == _MINUS) | (byte == _PLUS))


@helper
def _digits(text: Any, at: int, value: float) -> tuple[float, int]:
    while 0 <= _byte(text, at) - _ZERO <= 9:
        value = value * 10 + (_byte(text, at) - _ZERO)
        at += 1
    return value, at


@helper
def _number(text: Any, at: int) -> tuple[float, int]:
    """The decimal number at `at`, or NaN if there is none, and where the next field starts."""
    sign, start = _sign(text, at)
    value, at = _digits(text, start, 0.0)
    length, power = at - start, 0
    if _byte(text, at) == _POINT:
        value, end = _digits(text, at + 1, value)
        length, power, at = end - start - 1, at + 1 - end, end
    if _byte(text, at) | _LOWER == _E:
        direction, start = _sign(text, at + 1)
        exponent, at = _digits(text, start, 0.0)
        length, power = length * (at > start), power + direction * int(min(exponent, 999))
    elif (
        at == start
        and sign < 0
        and _byte(text, at) | _LOWER == _I
        and _byte(text, at + 1) | _LOWER == _N
        and _byte(text, at + 2) | _LOWER == _F
    ):
        value, length, at = np.inf, 1, at + 3
    if not (0 < length < 100 and _ends_field(_byte(text, at))):
        return np.nan, at
    return sign * value * _POWERS[min(max(power, -200), 200) + 200], _skip_gap(text, at)


@kernel
def scan(text: Any, order: int) -> tuple[Any, Any, Any, int, int]:
    """Read up to the first line that is neither blank nor an n-gram of `order`.

    Gives a row for each n-gram in three arrays: its words' hashes, its two logarithms and its
    line's number. Then the number of lines and of bytes that were read.
    """
    most = len(text) // (2 * order) + 1
    hashes, logs = np.empty((most, order), np.uint64), np.empty((most, 2), np.float64)
    numbers = np.empty(most, np.int32)
    rows = lines = start = 0
    while start < len(text):
        at = _skip_gap(text, start)
        if _byte(text, at) != _LF:
            score, at = _number(text, at)
            whole = score <= _TOLERANCE
            for column in range(order):
                whole &= _byte(text, at) != _LF
                state = np.uint64(0xCBF29CE484222325)  # FNV-1a
                while not _ends_field(_byte(text, at)):
                    state = (state ^ np.uint64(_byte(text, at))) * np.uint64(0x100000001B3)
                    at += 1
                hashes[rows, column], at = state, _skip_gap(text, at)
            backoff = 0.0
            if _byte(text, at) != _LF:
                backoff, at = _number(text, at)
            if not whole or np.isnan(backoff) or _byte(text, at) != _LF:
                break
            logs[rows, 0], logs[rows, 1], numbers[rows] = score, backoff, lines + 1
            rows += 1
        lines, start = lines + 1, at + 1
    return hashes[:rows], logs[:rows], numbers[:rows], lines, start


def hash_of(word: str) -> NDArray[np.uint64]:
    hashes: NDArray[np.uint64] = scan(np.frombuffer(f"0 {word}\n".encode(), np.uint8), 1)[0][0]
    return hashes


def hash_table(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Open addressing: a row holds a hash and its word's id plus 1, or two zeros."""
    table = np.zeros((2 << len(hashes).bit_length(), 2), np.uint64)
    _fill(table, hashes)
    return table


@helper
def _slot(table: Any, key: Any) -> Any:
    mask = np.uint64(len(table) - 1)
    slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & mask
    while table[slot, 0] != key and table[slot, 1]:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _fill(table: Any, hashes: Any) -> None:
    for word in range(len(hashes) - 1, -1, -1):  # so that the first of two alike stands
        slot = _slot(table, hashes[word])
        table[slot, 0], table[slot, 1] = hashes[word], word + 1


@kernel
def look_up(table: Any, hashes: Any) -> NDArray[np.int32]:
    """The id for each hash, or -1. Apart from `scan`, so that its cache misses overlap."""
    ids = np.empty(len(hashes), np.int32)
    for at in range(len(hashes)):
        ids[at] = np.int64(table[_slot(table, hashes[at]), 1]) - 1
    return ids
