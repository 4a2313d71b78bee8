"""Looks after a running server's data: backs it up, restores it, and follows up signs of damage.

Its slow work runs outside the venue's lock. Where both locks are held, its own is taken first.
"""

import contextlib
import errno
import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from companion.storage.backups.export import export
from companion.storage.backups.kept import Shelf, links_of
from companion.storage.backups.restoring import recover, restore
from companion.storage.backups.upload import Upload
from companion.storage.database import check
from companion.storage.errors import DISK_ERRORS, BackupError, Damaged, StorageError
from companion.storage.layout import DATABASE
from companion.words.language import t

if TYPE_CHECKING:
    from companion.application import Venue

_log = logging.getLogger(__name__)

AFTER_A_GAME_SECONDS = 3.0
PERIOD_SECONDS = 300.0
_REST_FACTOR = 20  # so that a large database is being copied or checked for a twentieth of the time at most
_WRITE_FAILURES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


class Keeper:
    def __init__(self, venue: "Venue", folder: Path) -> None:
        self.shelf = Shelf(folder)
        self.upload = Upload(self.shelf.folder)
        self._venue = venue
        self._folder = folder
        self._busy = threading.Lock()
        self._due = time.monotonic() + PERIOD_SECONDS
        self._backs_up_from = self._checks_from = 0.0
        self._backed_up: object = None  # unknown at the start, so each run checks the database once
        self._has_doubts = self._is_frozen = False

    def back_up_soon(self) -> None:
        self._due = min(self._due, time.monotonic() + AFTER_A_GAME_SECONDS)

    def hear_of(self, error: Exception) -> Exception:
        """Takes note of what made a request fail, and returns it as its sender should hear it."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if self._is_frozen and code == sqlite3.SQLITE_READONLY:
            return OSError(errno.EBUSY, t("a backup is being restored"))
        is_full = code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) == errno.ENOSPC
        if code in _WRITE_FAILURES:
            self._venue.alerts.write_failed(is_full, self._venue.writes)
        if not is_full and not isinstance(error, OSError | BackupError):
            self._has_doubts = True
        return OSError(errno.ENOSPC, t("the disk is full")) if is_full else error

    def attend(self) -> None:
        """Do whatever has fallen due."""
        with self._busy:
            try:
                self.upload.drop_if_abandoned()
                # SQLite would go on acknowledging writes to a file that has been emptied or deleted.
                database = self._folder / DATABASE
                self._has_doubts |= not database.exists() or not database.stat().st_size
                if self._has_doubts and time.monotonic() >= self._checks_from:
                    self._examine()
                if time.monotonic() >= max(self._due, self._backs_up_from):
                    self._back_up()
            except (StorageError, *DISK_ERRORS) as error:
                if not self._venue.closing.is_set():
                    _log.error("Could not look after the data folder: %s", error)

    def export(self, number: int | None) -> Iterator[bytes]:
        """A kept backup, or with None the data as it stands."""
        with self._busy:
            if number is not None:
                return self.shelf.get(number).export()
            self.shelf.folder.mkdir(exist_ok=True)
            return export(self._folder, self.shelf.folder)

    def delete(self, number: int) -> None:
        with self._busy:
            self.shelf.get(number).delete()

    def receive(self, piece: bytes, offset: int, size: int) -> None:
        with self._busy:
            self.upload.add(piece, offset, size)

    def restore(self, number: int | None) -> None:
        """A kept backup, or with None the upload."""
        with self._busy:
            if number is None and not self.upload.path.exists():
                raise self.upload.broken_off()
            path = self.upload.path if number is None else self.shelf.get(number).path
            try:
                with path.open("rb") as file:
                    restore(self._folder, file, links_of(path), self._frozen, self._venue.reopening)
            finally:
                self.upload.drop()
            # Until then the newest backup is of what was replaced, and damage would bring that back.
            self._due = self._backs_up_from = 0.0

    def _back_up(self) -> None:
        began = time.monotonic()
        with self._venue.lock:
            self._due, state = began + PERIOD_SECONDS, self._venue.fingerprint()
        if state == self._backed_up:
            return
        try:
            self.shelf.keep("automatic", self._stop_if_closing)
            self._backed_up = state
        except Damaged:
            self._has_doubts = True  # it may be only the copy
        finally:
            self._venue.alerts.cannot_back_up = self._backed_up != state
            self._backs_up_from = began + _REST_FACTOR * (time.monotonic() - began)

    def _examine(self) -> None:
        began, self._has_doubts = time.monotonic(), False
        try:
            check(self._folder / DATABASE, self._stop_if_closing)
        except Damaged as damage:
            self._checks_from = began + PERIOD_SECONDS  # in case there is no room to recover
            recover(self._folder, damage, self._venue.reopening)
            self._checks_from = 0.0
        else:
            self._checks_from = began + _REST_FACTOR * (time.monotonic() - began)

    @contextlib.contextmanager
    def _frozen(self) -> Iterator[None]:
        self._is_frozen = True
        try:
            with self._venue.refusing_writes():
                yield
        finally:
            self._is_frozen = False

    def _stop_if_closing(self) -> None:
        if self._venue.closing.is_set():
            raise BackupError("The server is stopping.")
