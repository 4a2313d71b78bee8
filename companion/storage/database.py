"""The server's one connection to its database, which any thread may use."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from companion.storage.database_file import connect
from companion.storage.disk import identity
from companion.storage.errors import BackupError, Gone
from companion.words.language import t


class Database:
    """A statement is a transaction of its own, unless it runs inside `transaction`."""

    def __init__(self, path: Path) -> None:
        self._connection = connect(path)
        self._lock = threading.RLock()
        self._connection.execute("PRAGMA user_version").fetchall()  # reading opens the log
        self._path, self._log_path = str(path), f"{path}-wal"
        self._files = self._find_files()
        self.is_gone = False  # it stays so: what comes back may differ from what the server has in memory
        self._is_open, self._in_transaction = True, False

    @property
    def writes(self) -> int:
        with self.transaction():
            return self._connection.total_changes

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Every other thread waits for it, so do nothing slow inside."""
        with self._lock:
            self.require_open()
            is_nested, self._in_transaction = self._in_transaction, True
            try:
                with contextlib.nullcontext() if is_nested else self._committing():
                    yield
            finally:
                self._in_transaction = is_nested

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction():
            return self._connection.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        return next(iter(self.column(query, *values)), None)

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._connection.execute(statement, values)

    def run_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    def require_open(self) -> None:
        """A restore opens a new database, and a request that began before it must not go on."""
        if not self._is_open and self.is_gone:
            raise Gone
        if not self._is_open:
            raise BackupError(t("A backup was restored just now. Please try again."))

    def look_for_files(self) -> None:
        """SQLite would go on acknowledging writes to a file that was deleted, replaced or emptied."""
        if self.has_lost_its_files():
            self.is_gone = True

    def has_lost_its_files(self) -> bool:
        return self._find_files() != self._files and self._is_open

    def copy_to(self, path: Path) -> bool:
        """Works even if its files were deleted. Returns False if they cannot be read."""
        with self._lock, contextlib.closing(sqlite3.connect(path)) as copy:
            try:
                self._connection.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                    raise
                return False
        return True

    def close(self) -> None:
        with self._lock:
            self._is_open = False
            self._connection.close()

    @contextlib.contextmanager
    def _committing(self) -> Iterator[None]:
        """Looks after the commit as well as before it, since the disk may go between the two."""
        before = self._connection.total_changes
        with self._connection:
            yield
            if has_written := self._connection.total_changes != before:
                self._require_in_place()
        if has_written:
            self._require_in_place()

    def _find_files(self) -> object:
        return identity(self._path, least_bytes=1), identity(self._log_path)

    def _require_in_place(self) -> None:
        self.look_for_files()
        if self.is_gone:
            raise Gone
