"""The server's one connection to its database, which any thread may use."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from companion.storage.database_file import connect
from companion.storage.errors import BackupError
from companion.words.language import t


class Database:
    """A statement is a transaction of its own, unless it runs inside `transaction`."""

    def __init__(self, path: Path) -> None:
        self._connection = connect(path)
        self._lock = threading.RLock()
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
                with contextlib.nullcontext() if is_nested else self._connection:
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
        if not self._is_open:
            raise BackupError(t("A backup was restored just now. Please try again."))

    def close(self) -> None:
        with self._lock:
            self._is_open = False
            self._connection.close()
