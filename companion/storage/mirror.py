"""A private copy of the database, which outlasts whatever happens to the files in the data folder."""

import logging
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path

from companion.storage.database_file import reading, size_of
from companion.storage.errors import DISK_ERRORS, StorageError

_log = logging.getLogger(__name__)

# A statement, and the values for each time that it ran.
Write = tuple[str, Sequence[Sequence[object]]]

COPIED_AT_ONCE_BYTES = 5_000_000  # a larger database is copied in the background


class Mirror:
    """A temporary database that repeats every committed write. SQLite keeps it in memory or a nameless file.

    Use it under the database's lock. No statement may depend on chance or the time, or the two would differ.
    """

    def __init__(self, path: Path) -> None:
        self.has_failed = False
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.execute("PRAGMA foreign_keys = ON")
        self._waiting: list[Write] = []
        self._has_snapshot, self._is_closing = threading.Event(), False
        self._copying = threading.Thread(target=self._copy, args=(path,), daemon=True)
        self._copying.start()
        self._has_snapshot.wait()
        if size_of(path) <= COPIED_AT_ONCE_BYTES:
            self._copying.join()

    @property
    def is_copied(self) -> bool:
        return not self._copying.is_alive()

    def repeat(self, writes: list[Write]) -> None:
        self._waiting += writes
        if self.is_copied:
            self._catch_up()

    def connection(self) -> sqlite3.Connection | None:
        """Waits until it is up to date. None if it has failed, as on a full disk."""
        self._copying.join()
        self._catch_up()
        return None if self.has_failed else self._connection

    def close(self) -> None:
        self._is_closing = True
        self._copying.join()
        self._connection.close()

    def _copy(self, path: Path) -> None:
        def stop_if_closing(*_: int) -> None:
            if self._is_closing:
                raise InterruptedError

        try:
            with reading(path) as source:
                self._has_snapshot.set()
                source.backup(self._connection, pages=1000, progress=stop_if_closing)
        except (StorageError, *DISK_ERRORS) as error:
            self._fail(error)
        finally:
            self._has_snapshot.set()

    def _catch_up(self) -> None:
        writes, self._waiting = self._waiting, []
        if self.has_failed or not writes:
            return
        try:
            with self._connection:
                for statement, rows in writes:
                    for values in rows:
                        self._connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.has_failed = True
        if not self._is_closing:
            _log.warning("Cannot keep a private copy of the database: %s", error)
