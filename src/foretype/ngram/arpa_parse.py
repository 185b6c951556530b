"""Parsing an ARPA file into arrays, with its words as the file spells them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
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
    counts: list[int] = []
    while (match := _COUNT.fullmatch(line := cursor.line())) and int(match[1]) == len(counts) + 1:
        counts.append(int(match[2]))
    if len(counts) > MAX_ORDER:
        raise Error(
            f"{name} has order {len(counts)}. The highest that a model takes is {MAX_ORDER}."
        )
    if not counts or not counts[0]:
        raise cursor.fault('expected "ngram 1=" and a count above 0', line)
    if counts[0] > MAX_PIECES:
        raise Error(
            f"{name} has {counts[0]:,} words. The most that a model takes is {MAX_PIECES:,}."
        )
    table = None
    for order, count in enumerate(counts, 1):
        pieces = [_piece(np.empty((0, order), np.int32), np.empty((0, 2)))]
        if line.lower() == b"\\%d-grams:" % order:
            if table is None:
                table = _unigrams(cursor, encoding, arpa.words, pieces)
            else:
                pieces += _ngrams(cursor, order, table)
            line = cursor.line()
        elif count:
            raise cursor.fault(f"expected \\{order}-grams:", line)
        words, score, contexts, backoff = map(np.concatenate, zip(*pieces, strict=True))
        if len(words) != count:
            problem = f"read {len(words):,} {order}-grams of the {count:,} that the header promises"
            raise cursor.fault(problem, line)
        arpa.ngrams.append(Ngrams(words, score))
        arpa.contexts.append(Contexts(contexts, backoff))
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

    hashes: NDArray[np.uint64]  # a row for each, with a column for each word
    logs: NDArray[np.float64]  # a row for each: probability and back-off weight
    lines: Ints  # the number of each one's line, less `above`
    above: int
    text: memoryview


_Piece = tuple[Ints, NDArray[np.float32], Ints, NDArray[np.float32]]  # of Ngrams and of Contexts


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


def _unigrams(cursor: _Cursor, encoding: str, words: list[str], pieces: list[_Piece]) -> Any:
    """Fills `words` and `pieces`, and gives the table that finds a word's id by its hash."""
    hashes = []
    for part in _parts(cursor, 1):
        first = len(words)
        try:
            words.extend(word.decode(encoding) for word in _UNIGRAM.findall(part.text))
        except UnicodeError as error:
            line = part.above + int(part.lines[len(words) - first])
            raise wrong_encoding(cursor.name, line, encoding) from error
        hashes.append(part.hashes[:, 0])
        pieces.append(_piece(np.arange(first, len(words), dtype=np.int32)[:, None], part.logs))
    for word in (LINE_START, LINE_END, UNKNOWN):  # longer n-grams may use them unannounced
        hashes.append(hash_of(word))
        words.append(word)
    return hash_table(np.concatenate(hashes))


def _ngrams(cursor: _Cursor, order: int, table: Any) -> list[_Piece]:
    def finish(part: _Part) -> _Piece:
        ids = look_up(table, part.hashes.ravel()).reshape(-1, order)
        if ids.min(initial=0) < 0:
            row, column = np.argwhere(ids < 0)[0]
            raise Error(
                f"{cursor.name}, line {part.above + part.lines[row]}: word {column + 1} of this "
                f"{order}-gram is not among the 1-grams."
            )
        return _piece(ids, part.logs)

    with ThreadPoolExecutor(1) as aside:
        futures = []
        for part in _parts(cursor, order):
            futures.append(aside.submit(finish, part))
            if len(futures) > _AHEAD:
                futures[-_AHEAD].result()
        return [future.result() for future in futures]


def _piece(words: Ints, logs: NDArray[np.float64]) -> _Piece:
    given = np.flatnonzero(logs[:, 1])
    score = logs[:, 0].clip(NEVER, 0)  # which comes to 0 in a float32
    backoff = logs[given, 1].clip(_LEAST_BACKOFF, -_LEAST_BACKOFF)
    return words, _linear(score), words.take(given, axis=0), _linear(backoff)


def _linear(logs: NDArray[np.float64]) -> NDArray[np.float32]:
    logs *= np.log(10)
    return np.exp(logs, out=logs).astype(np.float32)
