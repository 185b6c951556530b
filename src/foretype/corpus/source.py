"""A source: one file, wherever it is kept, read as documents."""

import functools
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from foretype.corpus import streams
from foretype.corpus.delimited import has_column, table_texts
from foretype.corpus.kinds import HEAD, check_text
from foretype.corpus.records import looks_like_records, record_texts
from foretype.corpus.streams import Advance, unwatched
from foretype.errors import Error

Opener = Callable[[], AbstractContextManager[Any]]  # gives a buffered binary file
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
        with self._opened(advance, streams.BLOCK) as (kind, blocks):
            if (texts := self._texts(kind, blocks)) is not None:
                yield from streams.blocks_of(texts)
            elif self.reading.join_lines:
                yield from streams.paragraphs(blocks, self.name)
            else:
                yield from blocks

    def check(self) -> None:
        """Raise now if this isn't text after all, or if its text column is in doubt."""
        if self.kind not in ("text", "markdown"):
            with self._opened(unwatched, HEAD) as (kind, blocks):
                next(self._texts(kind, blocks) or iter(()), None)

    @contextmanager
    def _opened(self, advance: Advance, size: int) -> Iterator[tuple[str, Iterator[bytes]]]:
        name, encoding = self.name, self.reading.encoding
        with streams.reading(name), self.open() as file:
            chunks = streams.unpacked(
                file, name, advance, scale=self.scale, allowance=self.allowance, size=size
            )
            first = next(chunks, b"")
            check_text(first[:HEAD], name, encoding, doubted=not self.kind)
            kind = self._format(first[:HEAD].decode(encoding, "replace"))
            yield kind, streams.decoded(itertools.chain([first], chunks), name, encoding)

    def _format(self, head: str) -> str:
        """Standard input has no extension, and Excel saves tables as .txt too."""
        column = self.reading.column
        if self.kind in ("", "text") and looks_like_records(head):
            return "json"
        if column is not None and (
            not self.kind or (self.kind == "text" and has_column(head, column))
        ):
            return "csv"
        return self.kind

    def _texts(self, kind: str, blocks: Iterator[bytes]) -> Iterator[str] | None:
        """The documents of any format but plain text."""
        lines, name, column = streams.lines_of(blocks), self.name, self.reading.column
        if kind == "markdown":
            from foretype.corpus.markdown import markdown_texts  # slow to import

            return markdown_texts(lines, name)
        if kind == "json":
            return map(_one_line, record_texts(lines, name, column))
        if kind in ("csv", "tsv"):
            return map(_one_line, table_texts(lines, name, column, tabs=kind == "tsv"))
        return None


def _one_line(text: str) -> str:
    return text.replace("\r\n", " ").replace("\r", " ").replace("\n", " ")


def archive(path: Path) -> zipfile.ZipFile:
    """The zip at `path`. Its members share it, as each opening reads the whole list of them."""
    status = path.stat()
    return _archive(path.resolve(), (status.st_ino, status.st_size, status.st_mtime_ns))


@functools.lru_cache(4)
def _archive(path: Path, version: object) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (ValueError, NotImplementedError) as error:  # what garbled names and versions raise
        raise zipfile.BadZipFile(error) from error


def open_member(path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive(path).open(member)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error
    except RuntimeError as error:  # also NotImplementedError, for a rare compression method
        why = "needs a password" if member.flag_bits & 1 else "is compressed in an unusual way"
        raise Error(f"Can't read {path}: it {why}. Unpack it first.") from error
