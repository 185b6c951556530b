"""From stored bytes to blocks: unpack, decode, and cut at line ends.

A block is valid UTF-8 with no byte-order mark: whole lines, each ending in "\\n", and no "\\r".
"""

import codecs
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

import xopen

from foretype.errors import Error

BLOCK = 2 << 20
LONGEST_LINE = 10**9  # bytes
# Prose packs to a third of its size, and the dullest logs to a fiftieth.
UNPACK_RATIO, UNPACK_ALLOWANCE = 200, 250 * 10**6
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")

Advance = Callable[[int], None]
"""Called with the number of stored bytes read since the last call."""

_PACKED = re.compile(rb"\x1f\x8b|BZh[1-9](?:1AY&SY|\x17rE8)|(\xfd7zXZ\0)|\x28\xb5\x2f\xfd")
_UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_UNPACKERS = ("isal", "zlib_ng", "igzip", "zstd")  # xopen picks among these; each has its own error


def unwatched(stored: int) -> None:
    """The `Advance` of a caller who isn't watching."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn the failures of disks and decompressors into an `Error` about `name`."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, _UNREADABLE) and not any(
            library in repr(type(error)).lower() for library in _UNPACKERS
        ):
            raise
        why = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise Error(f"Can't read {name}: {why}.") from error


class _Tally:
    """A binary file that counts the bytes read from it."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.count = 0
        self.least = 0  # a read may give this much, if asked for less

    def read(self, size: int) -> bytes:
        data: bytes = self.file.read(max(size, self.least))
        self.count += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return False

    def peek(self, size: int) -> bytes:
        return cast(bytes, self.file.peek(size))


def unpacked(
    file: Any,
    name: str,
    advance: Advance = unwatched,
    *,
    size: int,
    scale: float = 1,
    allowance: float = 1,
) -> Iterator[bytes]:
    """The content of a buffered binary `file`, compressed or not, in chunks of `size`.

    A member of an archive takes `scale` stored bytes for each of its own, and has a share,
    `allowance`, of what the archive may unpack to.
    """
    tally = _Tally(file)
    stream = cast(BinaryIO, tally)
    if packed := _PACKED.match(file.peek(10)):
        # lzma asks for 8 kB at a time but takes more, and waits for the GIL after each helping.
        tally.least = size // 4 if packed[1] else 0
        stream = xopen.xopen(stream, "rb", threads=0)
    total = reported = 0
    while True:
        chunk = stream.read(size)
        stored = round(tally.count * scale)
        advance(stored - reported)
        total, reported = total + len(chunk), stored
        check_unpacking(name, total, stored, allowance)
        if not chunk:
            return
        yield chunk


def check_unpacking(name: object, size: int, stored: int, allowance: float = 1) -> None:
    if size > UNPACK_RATIO * stored + UNPACK_ALLOWANCE * allowance:
        raise Error(
            f"{name} unpacks to more than {UNPACK_RATIO} times its size, as no real text does. "
            "If you trust it, unpack it yourself and give the result."
        )


def check_encoding(encoding: str) -> str:
    """Python's own name for `encoding`."""
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, ValueError, TypeError):
        raise Error(
            f"There is no encoding {encoding!r}. Common ones are utf-8, cp1252 and utf-16."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def decoded(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """The blocks of text that is stored in `encoding`."""
    return whole_lines(_as_utf8(chunks, name, encoding), name)


def _as_utf8(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held = 1, b""  # a "\r" is held back until we know whether "\n" follows
    try:
        for chunk in chunks:
            begun = decoder.getstate()[0]
            text = decoder.decode(chunk)
            if encoding == "utf-8" and "\ufeff" not in text:  # spare encoding it again
                data = (begun + chunk)[: -len(decoder.getstate()[0]) or None]
            else:
                data = text.replace("\ufeff", "").encode("utf-8", "ignore")
            data = held + data
            held = b"\r" if data.endswith(b"\r") else b""
            data = _newlines(data.removesuffix(held))
            line += data.count(b"\n")
            yield data
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            before = error.object[: error.start].decode(encoding, "replace")
            line += _newlines(held + before.encode("utf-8", "ignore")).count(b"\n")
        raise wrong_encoding(name, line, encoding) from error


def wrong_encoding(name: str, line: int, encoding: str, other: str = "") -> Error:
    usual = {"utf-8": "cp1252 (Windows) or latin-1", "utf-16": "utf-16-le or utf-8"}
    return Error(
        f"{name}, line {line}: this is not {encoding.upper()} text. Name its encoding: "
        f"try --encoding {other or usual.get(encoding, 'utf-8 or latin-1')}."
    )


def _newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """`chunks`, cut at line ends instead."""
    begun: list[bytes | memoryview] = []
    length = 0
    for chunk in chunks:
        if cut := chunk.rfind(b"\n") + 1:
            begun.append(memoryview(chunk)[:cut])
            block, begun, length = b"".join(begun), [], 0
            yield block
        begun.append(chunk[cut:])
        length += len(chunk) - cut
        if length > LONGEST_LINE:
            raise Error(f"{name} has a line of over {LONGEST_LINE:,} bytes. Break it into lines.")
    if length:
        block, begun = b"".join([*begun, b"\n"]), []
        yield block


def blocks_of(texts: Iterable[str]) -> Iterator[bytes]:
    """The blocks of `texts`, each of which is one line or several."""
    batch, length = [], 0
    for text in texts:
        batch.append(text)
        length += len(text) + 1
        if length >= BLOCK:
            yield _block(batch)
            batch, length = [], 0
    if batch:
        yield _block(batch)


def _block(texts: list[str]) -> bytes:
    # What can't be encoded is half of an emoji, left by a program that cut a message short.
    return _newlines("\n".join([*texts, ""]).replace("\ufeff", "").encode("utf-8", "ignore"))


def lines_of(blocks: Iterable[bytes]) -> Iterator[str]:
    """Every line, without its end."""
    for block in blocks:
        yield from block.decode().split("\n")[:-1]


def read_whole(lines: Iterable[str], name: str, limit: int, remedy: str) -> str:
    """All of `lines`, for a format that can't be read piece by piece."""
    whole = io.StringIO()
    for line in lines:
        if whole.tell() + len(line) > limit:
            raise Error(f"{name} has over {limit:,} characters, the most for its format. {remedy}")
        whole.write(line + "\n")
    return whole.getvalue()


def paragraphs(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The blocks with each run of lines joined into one line."""
    chunks = (
        b"".join(line + b" " if line else b"\n" for line in map(bytes.strip, block.splitlines()))
        for block in blocks
    )
    return (block.replace(b" \n", b"\n") for block in whole_lines(chunks, name))
