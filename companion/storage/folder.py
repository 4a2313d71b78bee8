"""The data folder: locking it, making it fit to open whatever happened to it last, and holding it open."""

import contextlib
import logging
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from companion.storage import file_names
from companion.storage.alerts import Alerts
from companion.storage.backups import archive, swap
from companion.storage.backups.local import LocalBackups
from companion.storage.backups.restoring import Restorer
from companion.storage.database import Database, Notes
from companion.storage.database_file import check, size_of, version_of
from companion.storage.disk import discard, manage_reserve, stamp
from companion.storage.errors import DISK_ERRORS, Damaged, NoRoom, StorageError
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.formats import VERSION, check_format


class DataFolder:
    """The data folder while a server has it open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._held = contextlib.ExitStack()
        self._descriptor: int | None = None

    def open(self) -> None:
        """Opens the database: at the start, and again whenever a restore has replaced it."""
        with contextlib.ExitStack() as held:
            self.database = held.enter_context(contextlib.closing(Database(self.path / DATABASE)))
            self.database.keep_mirror()
            self.notes = Notes(self.database)
            self.alerts = Alerts(self.path, self.database, self.notes)
            if os.name != "nt":  # Windows cannot open a folder, but neither will it rename one that is in use
                self._descriptor = os.open(self.path, os.O_RDONLY)
                held.callback(os.close, self._descriptor)
            self._held = held.pop_all()

    def close(self) -> None:
        self._descriptor = None
        self._held.close()

    def copy_boxes_if_moved(self, target: Path) -> bool:
        """Copies the boxes' files from the folder that was opened, if another now has its place.

        Its descriptor still reaches it after it has been renamed, or a disk has been mounted over it.
        """
        if self._descriptor is None:
            return False
        try:
            opened = os.fstat(self._descriptor)
            if (opened.st_dev, opened.st_ino) == stamp(self.path).identity:
                return False
            os.stat(BOXES, dir_fd=self._descriptor)
        except OSError:  # it has no boxes, or its disk has gone
            return False
        for name, _, files, folder in os.fwalk(BOXES, dir_fd=self._descriptor):
            (copies := target / Path(name).relative_to(BOXES)).mkdir(parents=True, exist_ok=True)
            for file in files:
                with (
                    contextlib.suppress(FileNotFoundError),
                    open(file, "rb", opener=partial(os.open, dir_fd=folder)) as source,
                    (copies / file).open("wb") as copy,
                ):
                    shutil.copyfileobj(source, copy)
        return True


_log = logging.getLogger(__name__)

# A larger database is checked by its next backup, or when reading it fails.
CHECKED_AT_START_BYTES = 5_000_000


@contextlib.contextmanager
def naming_failures(folder: Path) -> Iterator[None]:
    """Turns a disk's error into a `StorageError` that names the folder."""
    try:
        yield
    except DISK_ERRORS as error:
        cause = getattr(error, "strerror", error)
        raise StorageError(f"Cannot use the data folder {folder}: {cause}.") from error


class FolderLock:
    """Keeps every other process out of a data folder."""

    def __init__(self, folder: Path, advice: str) -> None:
        self._folder, self._advice = folder, advice
        self._lock = FileLock(folder / file_names.LOCK, timeout=0, thread_local=False)
        self._locked: object = None

    @property
    def is_held(self) -> bool:
        """Whether we hold the lock. False once the folder has gone, or another has taken its place."""
        return self._locked is not None and stamp(self._lock.lock_file).identity == self._locked

    def acquire(self) -> None:
        """Locks the folder, finishes a half-done restore, and refuses a newer calibration."""
        self.release()
        try:
            self._lock.acquire()
        except Timeout:
            raise StorageError(
                f"Another `igloo serve` is using the data folder {self._folder}.{self._advice}"
            ) from None
        manage_reserve(self._folder / file_names.RESERVE)
        swap.finish(self._folder)
        swap.sweep(self._folder)
        LocalBackups(self._folder).sweep()
        _sweep_boxes(self._folder)
        _check_calibrations(self._folder)
        self._locked = stamp(self._lock.lock_file).identity

    def release(self) -> None:
        self._locked = None
        with contextlib.suppress(OSError):  # its disk may have gone
            self._lock.release()


@contextlib.contextmanager
def locked(folder: Path, advice: str = "") -> Iterator[FolderLock]:
    lock = FolderLock(folder, advice)
    try:
        with naming_failures(folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock.acquire()
        yield lock
    finally:
        lock.release()


def prepare_folder(folder: Path, restorer: Restorer) -> None:
    """Refuses a newer database, and replaces a damaged one."""
    database = folder / file_names.DATABASE
    if is_new_folder(folder):
        return
    try:
        if version_of(database) < 1 or size_of(database) <= CHECKED_AT_START_BYTES:
            check(database)
    except Damaged as damage:
        restorer.recover(damage)


def is_new_folder(folder: Path) -> bool:
    """Whether no server has yet got as far as making its tables there."""
    database = folder / file_names.DATABASE
    if _has_been_used(folder):
        return False
    try:
        return not size_of(database) or Path(f"{database}-journal").exists() or version_of(database) == 0
    except Damaged:
        return False


@contextlib.contextmanager
def upgrading(folder: Path) -> Iterator[None]:
    """Backs up a database that opening will migrate, and puts it back if the start then fails."""
    database = folder / file_names.DATABASE
    if is_new_folder(folder) or (version := version_of(database)) == VERSION:
        yield
        return
    _back_up_before_upgrade(folder)
    try:
        yield
    except Exception:
        if version_of(database) != version:
            with swap.drafting(folder) as draft, LocalBackups(folder).all()[0].path.open("rb") as backup:
                archive.unpack(backup, draft)
                swap.sync_draft(folder, set_aside=False)
                swap.commit(folder)
        raise


def _has_been_used(folder: Path) -> bool:
    """Whether there is a backup or a station key, which a first start writes after making the tables."""
    return (folder / file_names.STATION_KEY).exists() or bool(LocalBackups(folder).all())


def _back_up_before_upgrade(folder: Path) -> None:
    try:
        LocalBackups(folder).create("before-upgrade")
    except NoRoom as error:
        raise StorageError(f"{folder} needs a backup before this version can use it. {error}") from None


def _sweep_boxes(folder: Path) -> None:
    """Removes the hidden folders in which recordings were being written when the server was killed."""
    for within in ("calibration", "springboard", "rings", "photos", "microphones/*/calibration"):
        for path in filter(Path.is_dir, folder.glob(f"{file_names.BOXES}/*/{within}/.{'[a-z0-9_]' * 8}")):
            with contextlib.suppress(OSError):
                discard(path)


def _check_calibrations(folder: Path) -> None:
    for path in folder.glob(f"{file_names.BOXES}/*/calibration/format.json"):
        if not path.read_bytes().strip(b"\0"):
            _log.warning("Removing %s, which a power cut left empty.", path)
            path.unlink()
        check_format(path.parent)
