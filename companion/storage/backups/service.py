"""Looks after a running server's data: backs it up, restores it, and follows up signs of damage."""

import contextlib
import errno
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator

from companion.clock import Clock
from companion.storage.backups.archive import recordings
from companion.storage.backups.export import export, export_open
from companion.storage.backups.kept import KeptBackups, links_of
from companion.storage.backups.restoring import Restorer
from companion.storage.backups.upload import Upload
from companion.storage.database_file import check
from companion.storage.disk import sizes_in
from companion.storage.errors import DISK_ERRORS, WRITE_FAILURES, BackupError, Damaged, Gone, StorageError
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.folder import DataFolder
from companion.words.language import t

_log = logging.getLogger(__name__)

AFTER_A_GAME_SECONDS = 3.0
PERIOD_SECONDS = 300.0
_RETRY_SECONDS = 30.0
_REST_FACTOR = 20  # so that a large database is being copied or checked for a twentieth of the time at most
SETTLING_SECONDS = 3.0  # for which files that went or came back must lie still, in case they are being copied


class BackupService:
    def __init__(
        self, data: DataFolder, restorer: Restorer, reopen: Callable[[], None], clock: Clock
    ) -> None:
        """`reopen` opens the data folder anew once it has come back or been replaced."""
        self.kept = KeptBackups(data.path)
        self._upload = Upload(self.kept.folder, clock)
        self._data, self._restorer, self._clock = data, restorer, clock
        self._reopen = reopen
        # While the database is gone: what lies in the folder, and since when.
        self._last_seen: tuple[object, float] = None, 0.0
        self._busy = threading.Lock()
        self._due = clock() + PERIOD_SECONDS
        self._backs_up_from = self._checks_from = 0.0
        self._backed_up: object = None  # unknown at the start, so each run checks the database once
        self._has_doubts = self._is_frozen = self._is_stopping = False

    def game_ended(self, table_id: int | None) -> None:
        self._due = min(self._due, self._clock() + AFTER_A_GAME_SECONDS)
        if table_id is not None:
            self._data.alerts.game_ended(table_id)

    def stop(self) -> None:
        """Cuts short a backup or a check that is under way."""
        self._is_stopping = True

    def finish(self) -> None:
        """As the server stops, brings what it holds into a folder that has only just been replaced."""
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
            self._has_doubts = True
        return OSError(errno.ENOSPC, t("the disk is full")) if is_full else error

    def do_what_is_due(self) -> None:
        with self._busy:
            try:
                if self._is_gone():
                    self._wait_for_return()
                    return
                self._upload.drop_if_abandoned()
                if self._has_doubts and self._clock() >= self._checks_from:
                    self._examine()
                if self._clock() >= max(self._due, self._backs_up_from):
                    self._back_up()
            except (StorageError, *DISK_ERRORS) as error:
                if not self._is_stopping:
                    _log.error("Could not look after the data folder: %s", error)

    def export(self, number: int | None) -> Iterator[bytes]:
        """The blocks of a kept backup or, with no number, of the data as it stands."""
        with self._busy:
            if number is not None:
                return self.kept.get(number).export()
            if self._is_gone():
                return export_open(self._data.database, self._data.path)
            self.kept.folder.mkdir(exist_ok=True)
            return export(self._data.path, self.kept.folder)

    def delete(self, number: int) -> None:
        with self._busy:
            self.kept.get(number).delete()

    def receive(self, piece: bytes, offset: int, size: int) -> None:
        with self._busy:
            self._require_folder()
            self._upload.add(piece, offset, size)

    def restore(self, number: int | None) -> None:
        """Restores a kept backup or, with no number, the upload."""
        with self._busy:
            self._require_folder()
            if number is None and not self._upload.path.exists():
                raise self._upload.broken_off()
            path = self._upload.path if number is None else self.kept.get(number).path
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
            self.kept.keep("automatic", self._stop_if_closing)
            self._backed_up = state
        except Damaged:
            self._has_doubts = True  # it may be only the copy
        finally:
            self._data.alerts.cannot_back_up = self._backed_up != state
            self._backs_up_from = began + _REST_FACTOR * (self._clock() - began)

    def _examine(self) -> None:
        began, self._has_doubts = self._clock(), False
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
