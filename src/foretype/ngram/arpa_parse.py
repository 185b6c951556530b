"""Parsing an ARPA file into arrays, with its words as the file spells them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from foretype.corpus.lexicon import MAX_PIECES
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
MOST_NGRAMS = 700_000_000  # `rank_rows` numbers up to three rows for each, in 31 bits
_BYTES_EACH = 80  # of memory, at the peak of an import
_AHEAD = 8  # blocks that may be scanned before their words are looked up
_COUNT = re.compile(rb"ngram\s+(\d)\s*=\s*(\d{1,12})", re.IGNORECASE)
_UNIGRAM = re.compile(rb"^[ \t\r]*[^ \t\r\n]+[ \t\r]+([^ \t\r\n]+)", re.MULTILINE)


class Arpa(NamedTuple):
    notes: list[str]  # what follows NOTE in the preamble
    words: list[str]  # by id
    ngrams: list[Ngrams]  # for each order
    contexts: list[Contexts]  # for each order; weights of 1 are left out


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
        return Error(f"{self.name}, line {self.number}: {problem}, and found {found!r}.")


def parse_arpa(blocks: Iterator[bytes], name: str, encoding: str) -> Arpa:
    cursor = _Cursor(blocks, name)
    arpa = Arpa(_preamble(cursor), [], [], [])
    counts, line = _counts(cursor)
    table = None
    for order, count in enumerate(counts, 1):
        section = _Section(order)
        if line.lower() == b"\\%d-grams:" % order:
            if table is None:
                table = _unigrams(cursor, encoding, arpa.words, section)
            else:
                _ngrams(cursor, table, section)
            line = cursor.line()
        elif count:
            raise cursor.fault(f"expected \\{order}-grams:", line)
        ngrams, contexts = section.tables()
        if (found := len(ngrams.words)) != count:
            problem = f"read {found:,} {order}-grams of the {count:,} that the header promises"
            raise cursor.fault(problem, line)
        arpa.ngrams.append(ngrams)
        arpa.contexts.append(contexts)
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


def _counts(cursor: _Cursor) -> tuple[list[int], bytes]:
    """The header's count for each order, and the line after them."""
    counts: list[int] = []
    while (match := _COUNT.fullmatch(line := cursor.line())) and int(match[1]) == len(counts) + 1:
        counts.append(int(match[2]))
    if not counts or not counts[0]:
        raise cursor.fault('expected "ngram 1=" and a count above 0', line)
    fitting = min(MOST_NGRAMS, psutil.virtual_memory().total // _BYTES_EACH)
    for found, what, most in [
        (len(counts), "orders", MAX_ORDER),
        (counts[0], "words", MAX_PIECES),
        (sum(counts), "n-grams", fitting),
    ]:
        if found > most:
            raise Error(f"{cursor.name} has {found:,} {what}. Up to {most:,} can be imported here.")
    return counts, line


class _Part(NamedTuple):
    """Consecutive n-grams of one order."""

    hashes: NDArray[np.uint64]  # a row for each, with a column for each word
    logs: NDArray[np.float64]  # a row for each: probability and back-off weight
    lines: Ints  # the number of each one's line, less `above`
    above: int
    text: memoryview


class _Section:
    """The n-grams of one order, gathered in buffers that grow without being copied."""

    def __init__(self, order: int) -> None:
        self.order = order
        self._buffers = [bytearray() for _ in range(4)]

    def add(self, words: Ints, logs: NDArray[np.float64]) -> None:
        given = np.flatnonzero(logs[:, 1])
        score = logs[:, 0].clip(NEVER, 0)  # which comes to 0 in a float32
        backoff = logs[given, 1].clip(_LEAST_BACKOFF, -_LEAST_BACKOFF)
        arrays = words, words.take(given, axis=0), _linear(score), _linear(backoff)
        for buffer, array in zip(self._buffers, arrays, strict=True):
            buffer += array.ravel().data

    def tables(self) -> tuple[Ngrams, Contexts]:
        ids = [np.frombuffer(one, np.int32).reshape(-1, self.order) for one in self._buffers[:2]]
        score, backoff = (np.frombuffer(one, np.float32) for one in self._buffers[2:])
        return Ngrams(ids[0], score), Contexts(ids[1], backoff)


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


def _unigrams(cursor: _Cursor, encoding: str, words: list[str], section: _Section) -> Any:
    """Fills `words` and `section`, and gives the table that finds a word's id by its hash."""
    hashes = []
    for part in _parts(cursor, 1):
        first = len(words)
        try:
            words.extend(word.decode(encoding) for word in _UNIGRAM.findall(part.text))
        except UnicodeError as error:
            line = part.above + int(part.lines[len(words) - first])
            raise wrong_encoding(cursor.name, line, encoding) from error
        hashes.append(part.hashes[:, 0])
        section.add(np.arange(first, len(words), dtype=np.int32)[:, None], part.logs)
    for word in (LINE_START, LINE_END, UNKNOWN):  # longer n-grams may use them unannounced
        hashes.append(hash_of(word))
        words.append(word)
    return hash_table(np.concatenate(hashes))


def _ngrams(cursor: _Cursor, table: Any, section: _Section) -> None:
    order = section.order

    def finish(part: _Part) -> None:
        ids = look_up(table, part.hashes.ravel()).reshape(-1, order)
        if ids.min(initial=0) < 0:
            row, column = np.argwhere(ids < 0)[0]
            raise Error(
                f"{cursor.name}, line {part.above + part.lines[row]}: word {column + 1} of this "
                f"{order}-gram is not among the 1-grams."
            )
        section.add(ids, part.logs)

    with ThreadPoolExecutor(1) as aside:
        futures = []
        for part in _parts(cursor, order):
            futures.append(aside.submit(finish, part))
            if len(futures) > _AHEAD:
                futures[-_AHEAD].result()
        for future in futures:
            future.result()


def _linear(logs: NDArray[np.float64]) -> NDArray[np.float32]:
    logs *= np.log(10)
    return np.exp(logs, out=logs).astype(np.float32)
