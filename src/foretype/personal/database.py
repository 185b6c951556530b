"""The personal store's SQLite file. See docs/formats.md."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foretype.errors import Error

APPLICATION_ID, VERSION = 0x46545950, 1  # "FTYP"
WAIT = 10  # seconds, for another process to finish writing
_SCHEMA = (
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE TABLE entries (kind TEXT, word TEXT, text TEXT NOT NULL, PRIMARY KEY (kind, word))",
    "CREATE TABLE state (words INTEGER NOT NULL, erasures INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0, 0)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


class Database:
    """It keeps SQLite's rollback journal: a write-ahead log would hold on to forgotten words."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.writes = 0  # by this object
        self._lock = threading.Lock()
        with self._errors():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            self._connection = self._connect(WAIT)
            self._connection.execute("PRAGMA secure_delete = ON")
            self._connection.execute("PRAGMA temp_store = MEMORY")
            # Suggestions use this one, which never waits for a writer.
            self._watcher = self._connect(0)
        with self.transaction() as sql:
            new = self._is_new(sql)
        if new:
            with self.transaction(write=True) as sql:
                if self._is_new(sql):  # still, now that no other process can be making it
                    path.chmod(0o600)
                    for statement in _SCHEMA:
                        sql.execute(statement)

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All that the block does is on disk when it ends, or none of it is."""
        with self._lock, self._errors(), self._connection as sql:
            sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield sql
        self.writes += write

    @contextmanager
    def glance(self) -> Iterator[sqlite3.Connection]:
        """A reading transaction that fails at once if someone is writing. One thread at a time."""
        with self._errors(), self._watcher as sql:
            sql.execute("BEGIN")
            yield sql

    def version(self) -> int | None:
        """A number that changes with each write, by anyone; None while one is under way."""
        try:
            version: int = self._watcher.execute("PRAGMA data_version").fetchone()[0]
        except sqlite3.Error:
            return None
        return version

    def scrub(self) -> None:
        """Rewrite the file, so that no stale copy of deleted text is left in a page."""
        with self._lock, self._errors():
            self._connection.execute("VACUUM")

    def _connect(self, wait: float) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, wait, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, connection.close)
        return connection

    def _is_new(self, sql: sqlite3.Connection) -> bool:
        application, version, tables = sql.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != APPLICATION_ID and (application or version or tables):
            raise Error(f"{self.path} is a database, but not a Foretype personal store.")
        if version > VERSION:
            raise Error(f"The personal store {self.path} is from a newer Foretype. Upgrade.")
        if not tables and self.path.stat().st_size:  # SQLite takes a one-byte file for empty
            raise sqlite3.DatabaseError("file is not a database")
        return not tables

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                why = "is locked by another program. Close that, and try again"
            elif isinstance(error, OSError | sqlite3.OperationalError):
                why = f"can't be used: {getattr(error, 'strerror', error)}"
            else:
                why = "is damaged, or is not a store. Restore a copy, or choose another path"
            raise Error(f"The personal store {self.path} {why}. It is unchanged.") from error
