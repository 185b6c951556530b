"""A source: one file, wherever it is kept, read as documents."""

import functools
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from foretype.corpus import streams
from foretype.corpus.kinds import HEAD, check_text
from foretype.corpus.streams import Advance, unwatched
from foretype.errors import Error

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
_BLANK = re.compile(r"[\0- ]*")


class Reading(NamedTuple):
    """The user's settings."""

    encoding: str = "utf-8"
    column: str | None = None
    join_lines: bool = False


@dataclass(frozen=True, kw_only=True)
class Source:
    """One with a `path` can be pickled and read many times. A pipe or an iterator is read once."""

    name: str  # short, and distinct among the sources found with it
    path: Path | None = None  # the file on disk that holds it
    size: int = 0  # stored bytes; 0 if unknown
    reading: Reading = Reading()  # noqa: RUF009

    def blocks(self, advance: Advance = unwatched) -> Iterator[bytes]:
        """UTF-8, about 2 MB at a time: whole documents, each ending in "\\n". Some may be blank."""
        raise NotImplementedError

    def documents(self) -> Iterator[str]:
        """Each document that isn't blank."""
        return itertools.filterfalse(_BLANK.fullmatch, streams.lines_of(self.blocks()))


@dataclass(frozen=True, kw_only=True)
class Texts(Source):
    texts: Iterable[object]

    def blocks(self, advance: Advance = unwatched) -> Iterator[bytes]:
        if not self.reading.join_lines:
            return streams.blocks_of(self._strings())
        ended = (text + "\n" for text in self._strings())
        return streams.paragraphs(streams.blocks_of(ended), self.name)

    def _strings(self) -> Iterator[str]:
        for number, text in enumerate(self.texts, 1):
            if not isinstance(text, str):
                raise Error(f"texts takes strings, but item {number} is {type(text).__name__}.")
            yield text


@dataclass(frozen=True, kw_only=True)
class File(Source):
    open: Opener
    kind: str  # as `kind_of` gives it
    scale: float = 1  # these two are for members of archives: see `streams.unpacked`
    allowance: float = 1

    def blocks(self, advance: Advance = unwatched) -> Iterator[bytes]:
        return self._blocks(advance, streams.BLOCK)

    def check(self) -> None:
        """Raise now what reading would raise at the start, before other files take their time."""
        if self.kind in ("text", "markdown"):
            return
        next(self._blocks(unwatched, HEAD), None)

    def _blocks(self, advance: Advance, size: int) -> Iterator[bytes]:
        name, (encoding, _, join_lines) = self.name, self.reading
        with streams.reading(name), self.open() as file:
            chunks = streams.unpacked(
                file, name, advance, scale=self.scale, allowance=self.allowance, size=size
            )
            first = next(chunks, b"")
            check_text(first[:HEAD], name, encoding, doubted=not self.kind)
            blocks = streams.decoded(itertools.chain([first], chunks), name, encoding)
            yield from streams.paragraphs(blocks, name) if join_lines else blocks


def archive(path: Path) -> zipfile.ZipFile:
    """The zip at `path`. Its members share it, as each opening reads the whole list of them."""
    status = path.stat()
    return _archive(path.resolve(), (status.st_ino, status.st_size, status.st_mtime_ns))


@functools.lru_cache(4)
def _archive(path: Path, version: object) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def open_member(path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive(path).open(member)
    except RuntimeError as error:  # also NotImplementedError, for a rare compression method
        why = "needs a password" if member.flag_bits & 1 else "is compressed in an unusual way"
        raise Error(f"Can't read {path}: it {why}. Unpack it first.") from error
