"""Making a data folder fit to be opened, whatever happened to it last."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from companion.igloo_pop.box.takes import Takes
from companion.storage import layout as names
from companion.storage.backups import swap
from companion.storage.backups.kept import Shelf
from companion.storage.backups.restoring import recover
from companion.storage.database import VERSION, check, size_of, version_of
from companion.storage.disk import manage_reserve
from companion.storage.errors import DISK_ERRORS, Damaged, NoRoom, StorageError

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


@contextlib.contextmanager
def claimed(folder: Path, advice: str = "") -> Iterator[None]:
    """For this process alone, with no restore half done. Refuses a newer calibration."""
    with contextlib.ExitStack() as stack:
        with naming_failures(folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                stack.enter_context(FileLock(folder / names.LOCK, timeout=0))
            except Timeout:
                raise StorageError(
                    f"Another `igloo serve` is using the data folder {folder}.{advice}"
                ) from None
            manage_reserve(folder / names.RESERVE)
            swap.finish(folder)
            swap.sweep(folder)
            Shelf(folder).sweep()
            _check_calibrations(folder)
        yield


def prepare(folder: Path) -> None:
    """Refuses a newer database, replaces a damaged one, and backs up one that is about to be migrated."""
    database = folder / names.DATABASE
    has_been_used = _has_been_used(folder)
    if not has_been_used and (not size_of(database) or Path(f"{database}-journal").exists()):
        return
    try:
        version = version_of(database)
        if version == 0 and not has_been_used:
            return
        if version < 1 or size_of(database) <= CHECKED_AT_START_BYTES:
            check(database)
        if version < VERSION:
            _back_up_before_upgrade(folder)
    except Damaged as damage:
        recover(folder, damage)


def recover_if_damaged(folder: Path) -> bool:
    if not size_of(folder / names.DATABASE):
        return False
    try:
        check(folder / names.DATABASE)
    except Damaged as damage:
        recover(folder, damage)
        return True
    return False


def _has_been_used(folder: Path) -> bool:
    """The station's key is written late on the first start, so until then there may well be no tables."""
    return (folder / names.STATION_KEY).exists() or bool(Shelf(folder).all())


def _back_up_before_upgrade(folder: Path) -> None:
    try:
        Shelf(folder).keep("before-upgrade")
    except NoRoom as error:
        raise StorageError(f"{folder} needs a backup before this version can use it. {error}") from None


def _check_calibrations(folder: Path) -> None:
    for path in folder.glob(f"{names.BOXES}/*/calibration/format.json"):
        if not path.read_bytes().strip(b"\0"):
            _log.warning("Removing %s, which a power cut left empty.", path)
            path.unlink()
        Takes(path.parent)
