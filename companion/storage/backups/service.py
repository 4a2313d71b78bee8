"""Looks after a running server's data: backs it up, restores it, and follows up signs of damage."""

import contextlib
import errno
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from companion.clock import Clock
from companion.storage.backups.archive import export, export_open, recordings
from companion.storage.backups.local import LocalBackups, links_of
from companion.storage.backups.restoring import Restorer
from companion.storage.database_file import check
from companion.storage.disk import discard, require_room, sizes_in
from companion.storage.errors import DISK_ERRORS, WRITE_FAILURES, BackupError, Damaged, Gone, StorageError
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.folder import DataFolder
from companion.words.language import t

MAX_UPLOAD_BYTES = 2_000_000_000
PIECE_BYTES = 500_000  # the server would spool a larger body to /tmp, which may be in memory
_ABANDONED_SECONDS = 600.0


class Upload:
    """A backup that a browser is uploading. It comes in pieces, so that no request has to be large."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._clock = clock
        self.path = folder / ".igloo-upload"
        self._last_piece: float | None = None

    def add(self, piece: bytes, offset: int, size: int) -> None:
        """Stores a piece. The first starts afresh, and any may be sent again."""
        if offset == 0:
            self.path.parent.mkdir(exist_ok=True)
            discard(self.path)
            require_room(self.path.parent, 2 * size)  # it has to be unpacked too
        if not 0 <= offset <= min(size - len(piece), self.path.stat().st_size if self.path.exists() else 0):
            raise self.broken_off()
        self._last_piece = self._clock()
        with self.path.open("ab") as file:
            file.truncate(offset)
            file.write(piece)

    def broken_off(self) -> BackupError:
        return BackupError(t("The upload was interrupted. Please choose the file again."))

    def drop(self) -> None:
        self._last_piece = None
        discard(self.path)

    def drop_if_abandoned(self) -> None:
        if self._last_piece is not None and self._clock() - self._last_piece > _ABANDONED_SECONDS:
            self.drop()


_log = logging.getLogger(__name__)

AFTER_A_GAME_SECONDS = 3.0
PERIOD_SECONDS = 300.0
_RETRY_SECONDS = 30.0
_REST_FACTOR = 20  # so that a large database is being copied or checked for a twentieth of the time at most
SETTLING_SECONDS = 3.0  # how long files that went or came back must stay unchanged, in case of a slow copy


class BackupService:
    def __init__(
        self, data: DataFolder, restorer: Restorer, reopen: Callable[[], None], clock: Clock
    ) -> None:
        """`reopen` opens the data folder anew once it has come back or been replaced."""
        self.local = LocalBackups(data.path)
        self._upload = Upload(self.local.folder, clock)
        self._data, self._restorer, self._clock = data, restorer, clock
        self._reopen = reopen
        # While the database is gone: what lies in the folder, and since when.
        self._last_seen: tuple[object, float] = None, 0.0
        self._busy = threading.Lock()
        self._due = clock() + PERIOD_SECONDS
        self._backs_up_from = self._checks_from = 0.0
        self._backed_up: object = None  # unknown at the start, so each run checks the database once
        self._suspects_damage = self._is_frozen = self._is_stopping = False

    def game_ended(self, table_id: int | None) -> None:
        self._due = min(self._due, self._clock() + AFTER_A_GAME_SECONDS)
        if table_id is not None:
            self._data.alerts.game_ended(table_id)

    def stop(self) -> None:
        """Cuts short a backup or a check that is under way."""
        self._is_stopping = True

    def finish(self) -> None:
        """Merges the server's games into a folder that was replaced just before the server stops."""
        with self._busy:
            try:
                if self._is_gone():
                    self._reopen()
            except (StorageError, *DISK_ERRORS) as error:
                _log.error("Could not bring the server's games into the data folder: %s", error)

    def note_failure(self, error: Exception) -> Exception:
        """Follows up what made a request fail. Returns the error as the sender should be told it."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, DISK_ERRORS) and self._is_gone():
            return Gone()
        if self._is_frozen and code == sqlite3.SQLITE_READONLY:
            return OSError(errno.EBUSY, t("a backup is being restored"))
        is_full = code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) == errno.ENOSPC
        if code in WRITE_FAILURES:
            self._data.alerts.write_failed(is_full, self._data.database.writes)
        if not is_full and not isinstance(error, OSError | BackupError):
            self._suspects_damage = True
        return OSError(errno.ENOSPC, t("the disk is full")) if is_full else error

    def do_what_is_due(self) -> None:
        with self._busy:
            try:
                if self._is_gone():
                    self._wait_for_return()
                    return
                self._upload.drop_if_abandoned()
                if self._suspects_damage and self._clock() >= self._checks_from:
                    self._check_for_damage()
                if self._clock() >= max(self._due, self._backs_up_from):
                    self._back_up()
            except (StorageError, *DISK_ERRORS) as error:
                if not self._is_stopping:
                    _log.error("Could not look after the data folder: %s", error)

    def export(self, number: int | None) -> Iterator[bytes]:
        """The blocks of a local backup or, with no number, of the data as it stands."""
        with self._busy:
            if number is not None:
                return self.local.get(number).export()
            if self._is_gone():
                return export_open(self._data.database, self._data.path)
            self.local.folder.mkdir(exist_ok=True)
            return export(self._data.path, self.local.folder)

    def delete(self, number: int) -> None:
        with self._busy:
            self.local.get(number).delete()

    def receive(self, piece: bytes, offset: int, size: int) -> None:
        with self._busy:
            self._require_folder()
            self._upload.add(piece, offset, size)

    def restore(self, number: int | None) -> None:
        """Restores a local backup or, with no number, the upload."""
        with self._busy:
            self._require_folder()
            if number is None and not self._upload.path.exists():
                raise self._upload.broken_off()
            path = self._upload.path if number is None else self.local.get(number).path
            try:
                with path.open("rb") as file:
                    self._restorer.restore(file, links_of(path), self._frozen)
            finally:
                self._upload.drop()
            # Until then the newest backup is of what was replaced, and damage would bring that back.
            self._due = self._backs_up_from = 0.0

    def _is_gone(self) -> bool:
        self._data.database.look_for_files()
        return self._data.database.is_gone

    def _require_folder(self) -> None:
        if self._is_gone():
            raise Gone

    def _wait_for_return(self) -> None:
        """Reopens a missing or replaced folder once its files have stopped changing."""
        seen, now = sizes_in(self._data.path), self._clock()
        if seen != self._last_seen[0]:
            self._last_seen = seen, now
        elif now - self._last_seen[1] >= SETTLING_SECONDS:
            self._last_seen = seen, now + _RETRY_SECONDS  # in case it fails
            self._reopen()
            self._last_seen = None, 0.0
            self._due = self._backs_up_from = 0.0  # the folder's newest backup may be an old one

    def _back_up(self) -> None:
        began = self._clock()
        self._due, database = began + PERIOD_SECONDS, self._data.database
        database.keep_mirror()
        state = database, database.writes, list(recordings(self._data.path / BOXES))
        if state == self._backed_up:
            return
        try:
            self.local.create("automatic", self._stop_if_closing)
            self._backed_up = state
        except Damaged:
            self._suspects_damage = True  # it may be only the copy
        finally:
            self._data.alerts.cannot_back_up = self._backed_up != state
            self._backs_up_from = began + _REST_FACTOR * (self._clock() - began)

    def _check_for_damage(self) -> None:
        began, self._suspects_damage = self._clock(), False
        try:
            check(self._data.path / DATABASE, self._stop_if_closing)
        except Damaged as damage:
            self._checks_from = began + PERIOD_SECONDS  # in case there is no room to recover
            with self._frozen():  # or an entry could follow the salvage into the old database
                self._restorer.recover(damage)
            self._checks_from = 0.0
        else:
            self._checks_from = began + _REST_FACTOR * (self._clock() - began)

    @contextlib.contextmanager
    def _frozen(self) -> Iterator[None]:
        """Makes the database refuse all writes for the length of the block."""
        self._is_frozen = True
        try:
            self._data.database.run("PRAGMA query_only = ON")
            yield
        finally:
            self._data.database.run("PRAGMA query_only = OFF")
            self._is_frozen = False

    def _stop_if_closing(self) -> None:
        if self._is_stopping:
            raise BackupError("The server is stopping.")
