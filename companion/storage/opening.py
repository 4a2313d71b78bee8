"""Making a data folder fit to be opened, whatever happened to it last."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from companion.storage import file_names
from companion.storage.backups import archive, swap
from companion.storage.backups.kept import KeptBackups
from companion.storage.backups.restoring import Restorer
from companion.storage.calibration_format import check_format
from companion.storage.database_file import check, size_of, version_of
from companion.storage.disk import discard, manage_reserve, stamp
from companion.storage.errors import DISK_ERRORS, Damaged, NoRoom, StorageError
from companion.storage.migrations import VERSION

_log = logging.getLogger(__name__)

# A larger database is checked by its next backup, or when reading it fails.
CHECKED_AT_START_BYTES = 5_000_000


@contextlib.contextmanager
def naming_failures(folder: Path) -> Iterator[None]:
    try:
        yield
    except DISK_ERRORS as error:
        cause = getattr(error, "strerror", error)
        raise StorageError(f"Cannot use the data folder {folder}: {cause}.") from error


class Claim:
    """This process's hold on a data folder, which no other may then use."""

    def __init__(self, folder: Path, advice: str) -> None:
        self._folder, self._advice = folder, advice
        self._lock = FileLock(folder / file_names.LOCK, timeout=0, thread_local=False)
        self._locked: object = None

    @property
    def is_held(self) -> bool:
        """False once the folder has gone, or another has taken its place."""
        return self._locked is not None and stamp(self._lock.lock_file).identity == self._locked

    def take(self) -> None:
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
        KeptBackups(self._folder).sweep()
        _sweep_boxes(self._folder)
        _check_calibrations(self._folder)
        self._locked = stamp(self._lock.lock_file).identity

    def release(self) -> None:
        self._locked = None
        with contextlib.suppress(OSError):  # its disk may have gone
            self._lock.release()


@contextlib.contextmanager
def claimed(folder: Path, advice: str = "") -> Iterator[Claim]:
    claim = Claim(folder, advice)
    try:
        with naming_failures(folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            claim.take()
        yield claim
    finally:
        claim.release()


def prepare(folder: Path, restorer: Restorer) -> None:
    """Refuses a newer database, and replaces a damaged one."""
    database = folder / file_names.DATABASE
    if is_new(folder):
        return
    try:
        if version_of(database) < 1 or size_of(database) <= CHECKED_AT_START_BYTES:
            check(database)
    except Damaged as damage:
        restorer.recover(damage)


def is_new(folder: Path) -> bool:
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
    if is_new(folder) or (version := version_of(database)) == VERSION:
        yield
        return
    _back_up_before_upgrade(folder)
    try:
        yield
    except Exception:
        if version_of(database) != version:
            with swap.drafting(folder) as draft, KeptBackups(folder).all()[0].path.open("rb") as backup:
                archive.unpack(backup, draft)
                swap.seal(folder, set_aside=False)
                swap.commit(folder)
        raise


def _has_been_used(folder: Path) -> bool:
    """Goes by the station's key, which a first start writes only after it has made the tables."""
    return (folder / file_names.STATION_KEY).exists() or bool(KeptBackups(folder).all())


def _back_up_before_upgrade(folder: Path) -> None:
    try:
        KeptBackups(folder).keep("before-upgrade")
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
