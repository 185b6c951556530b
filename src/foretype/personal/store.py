"""The personal store: what a user has taught Foretype, and their control over it."""

import heapq
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from foretype.errors import Error
from foretype.files import PathLike
from foretype.personal import passages
from foretype.personal.database import Database
from foretype.personal.memory import Memory
from foretype.text.tokens import WORD, Token, fold

MAX_TOKENS = 20_000_000
MAX_EXPANSION = 2000  # characters
ADDED, BLOCKED, SHORTCUT = "add", "block", "shortcut"  # the kinds of entry


class Word(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    occasions: int


class Entry(NamedTuple):
    kind: str
    word: str  # folded
    text: str  # the word as written, or what a shortcut expands to

    @classmethod
    def checked(cls, kind: str, word: str, expansion: str = "") -> "Entry":
        token = _one_word(word)
        if kind != SHORTCUT:
            return cls(kind, token.word, token.written)
        lines = expansion.split("\n") if isinstance(expansion, str) else ["\0"]
        if any(c < " " or "\ud800" <= c <= "\udfff" for c in "".join(lines)):
            raise Error("A shortcut expands to text, without tabs or control characters.")
        if len(expansion) > MAX_EXPANSION:
            raise Error(f"A shortcut expands to at most {MAX_EXPANSION:,} characters.")
        return cls(kind, token.word, expansion.strip())


def default_path() -> Path:
    return platformdirs.user_data_path("foretype", appauthor=False) / "personal.db"


class Store:
    """Threads and processes may use one store at once; each sees the others' changes."""

    def __init__(self, path: PathLike | bool = True) -> None:
        self.path = default_path() if isinstance(path, bool) else Path(path).expanduser()
        self.lock = threading.RLock()  # hold it to use `memory()`
        self._database = Database(self.path)
        self._memory = Memory()
        # What `_memory` reflects: the file's version, our writes, the erasures, the last passage.
        self._version: int | None = None
        self._writes, self._erasures, self._last = -1, 0, 0
        self._entries: dict[str, dict[str, str]] = {}

    def learn(self, texts: Iterable[str]) -> int:
        """Learn each text as one occasion, all or none. Returns how many held a word."""
        learned, room = [], MAX_TOKENS
        for text in texts:
            if not isinstance(text, str):
                raise Error(f"text must be a string, not {type(text).__name__}.")
            if passage := passages.passage(text):
                learned.append(passage)
                _check_room(room := room - _tokens(passage))
        with self._database.transaction(write=True) as sql:
            _append(sql, learned)
        return len(learned)

    def words(self, search: str = "", limit: int | None = None) -> list[Word]:
        """The learned and added words that contain `search`, commonest first."""
        search = fold(search.strip())
        with self.lock:
            memory = self.memory()
            ids = [id for word, id in memory.ids.items() if search in word and memory.is_word[id]]
            counts, occasions = memory.counts.tolist(), memory.occasions.tolist()
            best = heapq.nlargest(len(ids) if limit is None else limit, ids, key=counts.__getitem__)
            return [Word(memory.spelling(id), counts[id], occasions[id]) for id in best]

    def add(self, word: str) -> None:
        """Offer `word` from now on, as it is written here."""
        self.merge([], [Entry.checked(ADDED, word)])

    def block(self, word: str) -> None:
        self.merge([], [Entry.checked(BLOCKED, word)])

    def unblock(self, word: str) -> None:
        self._remove(Entry.checked(BLOCKED, word))

    def set_shortcut(self, short: str, text: str) -> None:
        """Offer `text` when `short` is typed. An empty `text` removes the shortcut."""
        entry = Entry.checked(SHORTCUT, short, text)
        self.merge([], [entry]) if entry.text else self._remove(entry)

    def blocked(self) -> list[str]:
        return sorted(self.entries(BLOCKED))

    def shortcuts(self) -> dict[str, str]:
        return dict(self.entries(SHORTCUT))

    def forget(self, word: str) -> None:
        """Erase a word from the learned text, the added words and the shortcuts. A block stays."""
        word = _one_word(word).word
        with self._database.transaction(write=True) as sql:
            rows = sql.execute("SELECT id, text FROM passages")
            changed = [(new, id) for id, old in rows if (new := passages.without(word, old)) != old]
            sql.executemany("UPDATE passages SET text = ? WHERE id = ?", changed)
            for kind, key, text in sql.execute("SELECT * FROM entries").fetchall():
                passage = passages.passage(f"{key} {text}")
                if kind != BLOCKED and passages.without(word, passage) != passage:
                    sql.execute("DELETE FROM entries WHERE kind = ? AND word = ?", (kind, key))
            sql.execute("UPDATE state SET erasures = erasures + 1")
        self._database.scrub()

    def contents(self) -> tuple[list[str], list[Entry]]:
        """All that the store holds: its passages, oldest first, and its entries."""
        with self._database.transaction() as sql:
            entries = [Entry(*row) for row in sql.execute("SELECT * FROM entries ORDER BY 1, 2")]
            return [text for (text,) in sql.execute("SELECT text FROM passages")], entries

    def merge(self, learned: list[str], entries: list[Entry]) -> None:
        """Add another store's `contents`. What is here already does not count twice."""
        with self._database.transaction(write=True) as sql:
            if learned:
                here, new = (
                    Counter(text for (text,) in sql.execute("SELECT text FROM passages")),
                    [],
                )
                for passage in learned:
                    here[passage] -= 1
                    if here[passage] < 0:
                        new.append(passage)
                _append(sql, new)
            sql.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", entries)

    def entries(self, kind: str) -> dict[str, str]:
        """Folded word to text. The caller may not change it."""
        self.memory()
        return self._entries[kind]

    def memory(self) -> Memory:
        """The index of the store as it stands."""
        with self.lock:
            database = self._database
            version, writes = database.version(), database.writes
            if writes != self._writes:  # our own changes always count at once
                self._catch_up(database.transaction())
                self._version, self._writes = version, writes
            elif version not in (None, self._version):
                with suppress(Error):  # typing does not wait for another writer
                    self._catch_up(database.glance())
                    self._version = version
            return self._memory

    def _catch_up(self, transaction: AbstractContextManager[sqlite3.Connection]) -> None:
        with transaction as sql:
            (erasures,) = sql.execute("SELECT erasures FROM state").fetchone()
            last = self._last if erasures == self._erasures else 0
            rows = sql.execute("SELECT id, text FROM passages WHERE id > ?", (last,)).fetchall()
            entries: dict[str, dict[str, str]] = {ADDED: {}, BLOCKED: {}, SHORTCUT: {}}
            for kind, word, text in sql.execute("SELECT * FROM entries"):
                entries[kind][word] = text
        if erasures != self._erasures:
            self._memory = Memory()
        self._memory.extend([text for _, text in rows], entries[ADDED])
        self._entries, self._erasures, self._last = entries, erasures, rows[-1][0] if rows else last

    def _remove(self, entry: Entry) -> None:
        with self._database.transaction(write=True) as sql:
            sql.execute("DELETE FROM entries WHERE kind = ? AND word = ?", entry[:2])


def _append(sql: sqlite3.Connection, learned: list[str]) -> None:
    sql.execute("UPDATE state SET words = words + ?", (sum(map(_tokens, learned)),))
    _check_room(MAX_TOKENS - sql.execute("SELECT words FROM state").fetchone()[0])
    sql.executemany("INSERT INTO passages (text) VALUES (?)", zip(learned))


def _tokens(passage: str) -> int:
    return passage.count(" ") + 1


def _check_room(room: int) -> None:
    if room < 0:
        raise Error(
            f"A personal store holds up to {MAX_TOKENS:,} words and marks, so nothing was "
            "learned. For so much text, use `foretype train`."
        )


def _one_word(text: str) -> Token:
    tokens = passages.tokeniser().tokens(text) if isinstance(text, str) else []
    if len(tokens) != 1 or tokens[0].kind != WORD:
        raise Error(f"{text!r:.80} is not one word.")
    return tokens[0]
