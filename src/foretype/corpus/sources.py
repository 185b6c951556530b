"""The one reader: finds the sources in files, folders, zip archives and standard input."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import NamedTuple

from foretype.corpus.kinds import ARCHIVE, NOT_TEXT, NoText, kind_of
from foretype.corpus.source import File, Reading, Source, Texts, archive, open_member
from foretype.corpus.streams import check_encoding, check_unpacking, reading
from foretype.errors import Error
from foretype.files import PathLike

__all__ = ["Source", "Sources", "find_sources"]

_CLUTTER = ("__macosx", "__pycache__", "node_modules", "thumbs.db", "desktop.ini")
_NAMES_SHOWN = 10


class Sources(NamedTuple):
    found: list[Source]
    skipped: list[str]  # one for each reason: "a.png, b.png (not plain text)"


def find_sources(
    inputs: PathLike | Iterable[PathLike] = (),
    texts: Iterable[str] | None = None,
    *,
    encoding: str = "utf-8",
    column: str | int | None = None,
    include: str | Iterable[str] = (),
    join_lines: bool = False,
) -> Sources:
    """The sources in `inputs` ("-" is standard input), in that order, and then `texts`."""
    settings = Reading(
        check_encoding(encoding), None if column is None else str(column), join_lines
    )
    search = _Search(settings, _several(include, "include takes globs"))
    for given in _several(inputs, "Inputs are paths; give text itself as texts="):
        search.add_input(given)
    if texts is not None:
        texts = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else texts
        search.found.append(Texts(name="texts", texts=texts, reading=settings))
    skipped = [f"{_listed(names)} ({why})" for why, names in search.skipped.items()]
    if not search.found:
        why = f"Skipped {'; '.join(skipped)}." if skipped else "Give files or folders of text."
        raise Error(f"There is no text to read. {why}")
    names = _short_names([source.name for source in search.found])
    found = [replace(one, name=name) for one, name in zip(search.found, names, strict=True)]
    return Sources(found, skipped)


def _several(given: PathLike | Iterable[PathLike], rule: str) -> list[str]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(item, str | os.PathLike) and "\0" not in str(item) for item in items):
        raise Error(f"{rule}.")
    return [os.fspath(item) for item in items]


class _Search:
    """A file is `inside` a folder or archive at that relative path; at "" if the user named it."""

    def __init__(self, settings: Reading, include: list[str]) -> None:
        self.settings = settings
        self.include = [glob.replace("\\", "/").lower().removeprefix("./") for glob in include]
        self.found: list[Source] = []
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.seen: set[str] = set()

    def add_input(self, given: str) -> None:
        path, name = Path(given), _printable(given)
        if given == "-":
            if sys.stdin is None:
                raise Error("Can't read standard input: it is closed.")
            stdin = partial(nullcontext, sys.stdin.buffer)
            self.found.append(File(name="stdin", open=stdin, kind="", reading=self.settings))
        elif not (given and os.path.exists(given)):  # noqa: PTH110 (Path's raises on long names)
            raise Error(f"There is no file or folder {name}.")
        elif path.is_file() or path.is_dir():
            self.add_path(path, "")
        else:  # a pipe
            pipe = partial(open, path, "rb")
            self.found.append(File(name=name, open=pipe, kind=kind_of(name), reading=self.settings))

    def add_path(self, path: Path, inside: str) -> None:
        name, real = _printable(path.as_posix()), os.path.realpath(path)
        with reading(name):
            if real in self.seen:
                self.skipped["already read"].append(inside or name)
            elif path.is_dir():
                self.seen.add(real)
                for child in sorted(path.iterdir(), key=lambda child: child.name):
                    if not self.hidden(below := f"{inside}/{child.name}".lstrip("/")):
                        self.add_path(child, below)
            elif not path.is_file():
                self.skipped["not a file"].append(inside)
            elif path.suffix.lower() == ".zip":
                self.seen.add(real)
                self.add_archive(path, name, inside)
            else:
                file = File(
                    name=name,
                    path=path,
                    size=path.stat().st_size,
                    open=partial(open, real, "rb"),
                    kind=kind_of(name),
                    reading=self.settings,
                )
                if self.add_file(file, inside):
                    self.seen.add(real)

    def add_archive(self, path: Path, name: str, inside: str) -> None:
        members = sorted(archive(path).infolist(), key=lambda member: member.filename.split("/"))
        size = path.stat().st_size
        check_unpacking(name, sum(member.file_size for member in members), size)
        for member in members:
            own = member.filename.replace("\\", "/").removeprefix("./")
            below = f"{inside}/{own}".lstrip("/")
            if not own or own.endswith("/") or self.hidden(below):
                continue
            file = File(
                name=_printable(f"{name}/{own}"),
                path=path,
                size=member.compress_size if member.file_size else 0,
                open=partial(open_member, path.resolve(), member),
                kind=kind_of(own),
                reading=self.settings,
                scale=member.compress_size / max(member.file_size, 1),
                allowance=member.compress_size / size,
            )
            self.add_file(file, below)

    def add_file(self, file: File, inside: str) -> bool:
        try:
            if inside and self.include and not self.included(inside):
                raise NoText(file.name, "not matched by --include")
            if inside and file.kind == "code" and not self.include:
                raise NoText(file.name, "code or markup")
            if file.kind == "binary":
                raise NoText(file.name, NOT_TEXT, "Save its text as a .txt or .csv file.")
            if file.kind == "zip":
                raise NoText(file.name, ARCHIVE)
            if inside and not file.size:
                raise NoText(file.name, "empty")
            file.check()
        except NoText as error:
            if not inside:
                raise
            self.skipped[error.why].append(inside)
            return False
        self.found.append(file)
        return True

    def hidden(self, inside: str) -> bool:
        """Whether `inside` is hidden, or in a hidden folder, which is then noted once."""
        parts = inside.split("/")
        for depth, part in enumerate(parts, 1):
            if (part.startswith((".", "~$")) and part != "..") or part.lower() in _CLUTTER:
                self.skipped["hidden"].append("/".join(parts[:depth]))
                return True
        return False

    def included(self, inside: str) -> bool:
        """A glob may match the file's name, or any part of its path from one slash to another."""
        return any(
            fnmatchcase(f"/{inside.lower()}/", f"*/{glob.replace('**/', '*').strip('/')}/*")
            for glob in self.include
        )


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return _printable(", ".join(names[:_NAMES_SHOWN]) + more)


def _printable(name: str) -> str:
    """Names go into messages, and a terminal would obey their control characters."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in name)


def _short_names(paths: list[str]) -> list[str]:
    """The shortest ending of each path that no other has."""
    split = [path.split("/") for path in paths]
    endings = [["/".join(parts[at:]) for at in reversed(range(len(parts)))] for parts in split]
    uses = Counter(ending for own in endings for ending in own)
    names, taken = [], Counter[str]()
    for own in endings:
        name = next((ending for ending in own if uses[ending] == 1), own[-1])
        taken[name] += 1
        names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
    return names
