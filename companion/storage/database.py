"""The server's one connection to its database, which any thread may use, and a private mirror of it."""

import contextlib
import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from companion.storage.database_file import LOG_LIMIT_BYTES, connect, have_same_rows, reading, size_of
from companion.storage.disk import FileStamp, stamp
from companion.storage.errors import DISK_ERRORS, BackupError, Gone, StorageError
from companion.words.language import t

_log = logging.getLogger(__name__)

_T = TypeVar("_T")
# A statement, and the values for each time that it ran.
Write = tuple[str, Sequence[Sequence[object]]]

COPIED_AT_ONCE_BYTES = 5_000_000  # a larger database is copied in the background


class Mirror:
    """A private copy of the database, which survives whatever happens to the files in the data folder.

    It is a temporary database, in memory or a nameless file, that repeats every committed write. Use it under
    the database's lock. No statement may depend on chance or the time, or the two would differ.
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
        """Waits until the copy is up to date. Returns None if it has failed, as on a full disk."""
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
                    if len(rows) == 1:  # `executemany` does not take RETURNING
                        self._connection.execute(statement, rows[0]).fetchall()
                    else:
                        self._connection.executemany(statement, rows)
        except sqlite3.DatabaseError as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.has_failed = True
        if not self._is_closing:
            _log.warning("Cannot keep a private copy of the database: %s", error)


_CHANGES_PER_CHECKPOINT = 500  # rows, which make about as long a log as SQLite's own limit of 1,000 pages


class Database:
    """Runs each statement as a transaction of its own, unless it is inside `transaction`.

    SQLite would go on using files that were deleted, replaced or overwritten. So each transaction first
    checks them. Once they are not as it left them, writes are refused and reads go to the mirror.
    """

    def __init__(self, path: Path) -> None:
        self._connection = self._on_disk = connect(path)
        self._lock = threading.RLock()
        self._connection.execute("PRAGMA user_version").fetchall()  # reading opens the log
        self._connection.execute("PRAGMA wal_autocheckpoint = 0")
        self._checkpointed_at = 0
        self._path, self._file_names = path, [f"{path}{suffix}" for suffix in ("", "-wal", "-shm")]
        self._stamps = self._stamp_files()
        self._mirror: Mirror | None = None
        self._writes: list[Write] = []  # of the transaction that is under way
        self._is_mirror_whole = self._is_overwritten = False
        self.is_gone = False  # never reset: what comes back may differ from what the server has in memory
        self._is_open, self._in_transaction = True, False

    @property
    def writes(self) -> int:
        with self.transaction():
            return self._connection.total_changes

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits at the end of the outermost block. Every other thread waits, so do nothing slow inside."""
        with self._lock:
            self.require_open()
            is_nested, self._in_transaction = self._in_transaction, True
            try:
                with contextlib.nullcontext() if is_nested else self._committing():
                    yield
            finally:
                self._in_transaction = is_nested

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._execute(query, [values], lambda: self._connection.execute(query, values).fetchall())

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        return next(iter(self.column(query, *values)), None)

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._execute(statement, [values], lambda: self._connection.execute(statement, values))

    def run_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        listed = list(rows)
        self._execute(statement, listed, lambda: self._connection.executemany(statement, listed))

    def require_open(self) -> None:
        """Stops a request that began before a restore, which closed this database and opened another."""
        if not self._is_open and self.is_gone:
            raise Gone
        if not self._is_open:
            raise BackupError(t("A backup was restored just now. Please try again."))

    def keep_mirror(self) -> None:
        """Starts the mirror, or starts it again if it has failed."""
        with self._lock:
            self.look_for_files()
            if self._is_open and not self.is_gone and (not self._mirror or self._mirror.has_failed):
                if self._mirror:
                    self._mirror.close()
                self._mirror = Mirror(self._path)
                self._is_mirror_whole = self._mirror.is_copied

    def look_for_files(self) -> None:
        """Sets `is_gone` if the files on disk are no longer as this connection left them."""
        with self._lock:
            if self.is_gone or not self._is_open:
                return
            is_copied, stamps = bool(self._mirror and self._mirror.is_copied), self._stamp_files()
            if stamps == self._stamps or self._were_only_touched(stamps):
                self._stamps, self._is_mirror_whole = stamps, is_copied
            else:
                self._switch_to_mirror(stamps)

    def files_in_place(self) -> list[Path]:
        """The database file that is now at our path, and its log unless that is ours, left behind."""
        pairs = zip(self._stamp_files(), self._stamps, strict=True)
        is_our_file, is_our_log, _ = (now == then for now, then in pairs)
        names = self._file_names[: 1 if is_our_log and not is_our_file else 2]
        return [path for path in map(Path, names) if path.exists()]

    def copy_to(self, path: Path) -> bool:
        """Copies the database, even if its files have gone. Returns False if it can no longer be read."""
        if self._is_overwritten and self._connection is self._on_disk:
            return False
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
            if self._mirror:
                self._mirror.close()
            self._on_disk.close()

    def _execute(self, statement: str, rows: Sequence[Sequence[object]], run: Callable[[], _T]) -> _T:
        """Runs a statement in a transaction and, if it writes, queues it for the mirror."""
        with self._lock, contextlib.nullcontext() if self._in_transaction else self.transaction():
            before, result = self._connection.total_changes, run()
            # An insert that adds nothing may still use up an id.
            if self._connection.total_changes != before or statement.startswith("INSERT"):
                self._writes.append((statement, rows))
            return result

    @contextlib.contextmanager
    def _committing(self) -> Iterator[None]:
        """Commits, and checks the files both before and after, since the disk may go between the two."""
        self.look_for_files()
        self._writes = []
        try:
            with self._connection:
                yield
                if self._writes and self.is_gone:
                    raise Gone
        except BaseException:
            self._accept_own_writes()  # a write that failed may have lengthened the log
            raise
        if self._writes:
            self._accept_own_writes()
            if self.is_gone:
                raise Gone
            if self._mirror:
                self._mirror.repeat(self._writes)
            self._checkpoint_if_due()

    def _accept_own_writes(self, has_checkpointed: bool = False) -> None:
        """Remembers the changes to the files that our own writes explain, so that others stand out."""
        if self.is_gone:
            return
        database, log, index = stamps = self._stamp_files()
        if [now.identity for now in stamps] != [then.identity for then in self._stamps]:
            self._switch_to_mirror(stamps)
            return
        known_database, known_log, _ = self._stamps
        has_shrunk = log.size < min(known_log.size, LOG_LIMIT_BYTES)
        self._stamps = (
            database if has_checkpointed else known_database,
            known_log if has_shrunk else log,
            index,
        )

    def _checkpoint_if_due(self) -> None:
        """Moves the log into the database. If SQLite did so unasked, that could hide an overwrite."""
        if self._connection.total_changes - self._checkpointed_at >= _CHANGES_PER_CHECKPOINT:
            self.look_for_files()
            if not self.is_gone:
                self._checkpointed_at = self._connection.total_changes
                with contextlib.suppress(sqlite3.DatabaseError):  # what was committed is safe in the log
                    self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                self._accept_own_writes(has_checkpointed=True)

    def _stamp_files(self) -> tuple[FileStamp, ...]:
        """Stamps the database, its log and the log's index, without the time that readers change."""
        database, log, index = map(stamp, self._file_names)
        return database, log, FileStamp(index.identity, index.size)

    def _were_only_touched(self, stamps: tuple[FileStamp, ...]) -> bool:
        """Whether only the files' times have changed, as a sync tool or a network drive may do."""
        pairs = zip(stamps, self._stamps, strict=True)
        if any((now.identity, now.size) != (then.identity, then.size) for now, then in pairs):
            return False
        mirror = self._mirror.connection() if self._mirror else None
        return mirror is not None and have_same_rows(mirror, self._path)

    def _switch_to_mirror(self, stamps: tuple[FileStamp, ...]) -> None:
        pairs = zip(stamps, self._stamps, strict=True)
        self.is_gone = True
        self._is_overwritten = any(now.identity == then.identity and now != then for now, then in pairs)
        # A mirror that was still being copied may have got some of what overwrote the files.
        if self._mirror and (self._is_mirror_whole or not self._is_overwritten):
            self._connection = self._mirror.connection() or self._on_disk


class Notes:
    """Small JSON values, by name, that the server remembers across a restart."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._values: dict[str, str] = dict(map(tuple, database.rows("SELECT name, value FROM notes")))

    def get(self, name: str) -> Any:
        return json.loads(self._values.get(name, "null"))

    def set(self, name: str, value: Any) -> None:
        if (text := json.dumps(value)) != self._values.get(name):
            self._database.run("REPLACE INTO notes VALUES (?, ?)", name, text)
            self._values[name] = text
