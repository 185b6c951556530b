"""Parsing an ARPA file into arrays, with its words as the file spells them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.streams import wrong_encoding
from foretype.errors import Error
from foretype.ngram.arpa_scan import hash_of, hash_table, look_up, scan
from foretype.ngram.tables import Contexts, Ngrams
from foretype.ngram.writer import Ints
from foretype.recipe import MAX_ORDER
from foretype.text.tokens import LINE_END, LINE_START, UNKNOWN

NOTE = "# foretype "  # begins the lines that we write above \data\
NEVER = -99  # the format's logarithm of 0
_LEAST_BACKOFF = -30  # so that a context that leaves nothing over still ranks the other words
_COUNT = re.compile(rb"ngram\s+(\d)\s*=\s*(\d{1,12})", re.IGNORECASE)
_UNIGRAM = re.compile(rb"^[ \t\r]*[^ \t\r\n]+[ \t\r]+([^ \t\r\n]+)", re.MULTILINE)


class Arpa(NamedTuple):
    notes: list[str]  # what follows NOTE in the preamble
    words: list[str]  # by id
    ngrams: list[Ngrams]  # for each order
    contexts: list[Contexts]  # for each order but the highest; weights of 1 are left out


class _Cursor:
    """A place in a file, which comes as blocks of whole lines."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self._blocks, self.name = blocks, name
        self.block, self.at = b"", 0
        self.number = 0  # of the line that ends at `at`

    def more(self) -> bool:
        if self.at == len(self.block):
            self.block, self.at = next(self._blocks, b""), 0
        return bool(self.block)

    def line(self) -> bytes:
        """The next line that isn't blank, or b"" at the end."""
        while self.more():
            start, self.at = self.at, self.block.index(b"\n", self.at) + 1
            self.number += 1
            if line := self.block[start : self.at].removeprefix(b"\xef\xbb\xbf").strip():
                return line
        return b""

    def fault(self, problem: str, line: bytes) -> Error:
        if not line:
            return Error(f"{self.name} is cut short: it ends at line {self.number}. Copy it again.")
        found = line[:80].decode(errors="replace")
        return Error(f"{self.name}, line {self.number}: {problem}, but found {found!r}.")


def parse_arpa(blocks: Iterator[bytes], name: str, encoding: str) -> Arpa:
    cursor = _Cursor(blocks, name)
    arpa = Arpa(_preamble(cursor), [], [], [])
    counts: list[int] = []
    while (match := _COUNT.fullmatch(line := cursor.line())) and int(match[1]) == len(counts) + 1:
        counts.append(int(match[2]))
    if len(counts) > MAX_ORDER:
        raise Error(
            f"{name} has order {len(counts)}. The highest that a model takes is {MAX_ORDER}."
        )
    if not counts or not counts[0]:
        raise cursor.fault('expected "ngram 1=" and a count above 0', line)
    table = None
    for order, count in enumerate(counts, 1):
        if line.lower() != b"\\%d-grams:" % order:
            if count:
                raise cursor.fault(f"expected \\{order}-grams:", line)
            parts = []
        elif table is None:
            parts, table = _unigrams(cursor, encoding, arpa.words)
        else:
            parts = list(_ngrams(cursor, order, table))
        line = cursor.line() if parts else line
        found = sum(len(part.words) for part in parts)
        if found != count:
            raise cursor.fault(
                f"expected {count:,} {order}-grams, as the header says, and read {found:,}", line
            )
        _add(arpa, order, parts, last=order == len(counts))
    if line.lower() != b"\\end\\":
        raise cursor.fault("expected \\end\\", line)
    cursor.line()  # to the end, where a compressed file keeps its checksum
    return arpa


def _preamble(cursor: _Cursor) -> list[str]:
    notes = []
    while (line := cursor.line()).lower() != b"\\data\\":
        if not line or line.startswith(b"mmap lm "):
            raise Error(
                f"{cursor.name} is not an ARPA file: it has no \\data\\ line. "
                "For a binary model, give the ARPA file that it was built from."
            )
        if line.startswith(NOTE.encode()):
            notes.append(line[len(NOTE) :].decode(errors="replace"))
    return notes


class _Part(NamedTuple):
    """Consecutive n-grams of one order."""

    words: NDArray[Any]  # a row for each: the words' hashes, and then their ids
    logs: NDArray[np.float64]  # a row for each: probability and back-off weight
    lines: Ints  # the number of each one's line, less `above`
    above: int
    text: memoryview


def _parts(cursor: _Cursor, order: int) -> Iterator[_Part]:
    """The lines up to the next heading."""
    while cursor.more():
        text = memoryview(cursor.block)[cursor.at :]
        hashes, logs, numbers, lines, size = scan(np.frombuffer(text, np.uint8), order)
        yield _Part(hashes, logs, numbers, cursor.number, text[:size])
        cursor.at, cursor.number = cursor.at + size, cursor.number + lines
        if size < len(text):
            if bytes(text[size : size + 80]).lstrip().startswith(b"\\"):
                return
            words = f"{order} word{'s' * (order > 1)}"
            wanted = f"a log probability (0 or less), {words} and perhaps a back-off weight"
            raise cursor.fault(f"expected {wanted}", cursor.line())


def _unigrams(cursor: _Cursor, encoding: str, words: list[str]) -> tuple[list[_Part], Any]:
    """Fills `words`, and gives also the table that finds a word's id by its hash."""
    parts, hashes = [], []
    for part in _parts(cursor, 1):
        first = len(words)
        try:
            words.extend(word.decode(encoding) for word in _UNIGRAM.findall(part.text))
        except UnicodeError as error:
            line = part.above + int(part.lines[len(words) - first])
            raise wrong_encoding(cursor.name, line, encoding) from error
        hashes.append(part.words[:, 0])
        parts.append(part._replace(words=np.arange(first, len(words), dtype=np.int32)[:, None]))
    for word in (LINE_START, LINE_END, UNKNOWN):  # longer n-grams may use them unannounced
        hashes.append(hash_of(word))
        words.append(word)
    return parts, hash_table(np.concatenate(hashes))


def _ngrams(cursor: _Cursor, order: int, table: Any) -> Iterator[_Part]:
    for part in _parts(cursor, order):
        ids = look_up(table, part.words.ravel()).reshape(-1, order)
        if ids.min(initial=0) < 0:
            row, column = np.argwhere(ids < 0)[0]
            raise Error(
                f"{cursor.name}, line {part.above + part.lines[row]}: word {column + 1} of this "
                f"{order}-gram is not among the 1-grams."
            )
        yield _Part(ids, part.logs.copy(), part.lines[:0].copy(), 0, memoryview(b""))


def _add(arpa: Arpa, order: int, parts: list[_Part], last: bool) -> None:
    words = np.concatenate([np.empty((0, order), np.int32), *(part.words for part in parts)])
    score, backoff = np.concatenate([np.empty((0, 2)), *(part.logs for part in parts)]).T
    arpa.ngrams.append(Ngrams(words, _linear(score.clip(NEVER, 0))))  # a float32 makes 0 of NEVER
    if not last:
        given = np.flatnonzero(backoff)
        weights = _linear(backoff[given].clip(_LEAST_BACKOFF, -_LEAST_BACKOFF))
        arpa.contexts.append(Contexts(words.take(given, axis=0), weights))


def _linear(logs: NDArray[np.float64]) -> NDArray[np.float32]:
    logs *= np.log(10)
    return np.exp(logs, out=logs).astype(np.float32)
