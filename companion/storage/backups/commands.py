"""Backing up and restoring from outside the server, for `igloo backup` and `igloo restore`."""

import contextlib
import importlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from companion.storage.alerts import Incident
from companion.storage.backups import archive, swap
from companion.storage.backups.archive import export
from companion.storage.backups.local import LocalBackups, links_of
from companion.storage.backups.restoring import Restorer, Validator
from companion.storage.disk import discard, move
from companion.storage.errors import DISK_ERRORS, StorageError
from companion.storage.file_names import DATABASE, LOCK
from companion.storage.folder import (
    locked,
    naming_failures,
)
from companion.storage.formats import check_format

_log = logging.getLogger(__name__)


def back_up_to(file: Path, data: Path) -> None:
    """Writes a backup, even while the server runs. An old file is replaced only once the new is whole."""
    with naming_failures(data):
        if swap.is_unfinished(data):
            raise StorageError(f"A restore in {data} is half done. Start `igloo serve` to finish it.")
        if not (data / DATABASE).exists():
            raise StorageError(f"There is nothing to back up in {data}. Name the data folder with --data.")
        for calibration in data.glob("boxes/*/calibration"):
            check_format(calibration)  # refuses a newer one, of which a backup might miss some
    try:
        if file.exists() and not (file.is_file() and _is_zip_or_empty(file)):
            raise StorageError(f"{file} exists, and is not a backup. Choose another name.")
        with workspace(file.absolute().parent) as aside:
            partial = aside / "backup.zip"
            with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as output:
                archive.save(export(data, aside), output)
            move(partial, file)
    except DISK_ERRORS as error:
        raise StorageError(f"Cannot back up to {file}: {getattr(error, 'strerror', error)}.") from error


def restore_from(file: Path, data: Path, validate: Validator) -> Incident:
    """Restores a backup's zip, or the folder into which one was unzipped."""
    with contextlib.ExitStack() as held:
        try:
            backup = held.enter_context(archive.opened(file))
        except OSError as error:
            raise StorageError(f"Cannot read {file}: {error.strerror}.") from error
        advice = " Stop it first, or restore from its page, /owner/backups."
        with _as_owner_of(data), locked(data, advice), naming_failures(data):
            what = Restorer(data, validate).restore(backup, links_of(file.resolve()))
            try:
                LocalBackups(data).create("automatic")  # or damage would bring back what was just replaced
            except (StorageError, *DISK_ERRORS) as error:
                _log.warning("Restored, but no automatic backup of that could be made: %s", error)
    return what


def _is_zip_or_empty(file: Path) -> bool:
    with file.open("rb") as existing:
        return existing.read(2) in (b"PK", b"")


@contextlib.contextmanager
def _as_owner_of(data: Path) -> Iterator[None]:
    """Under sudo, acts as the folder's owner, since the server could not open files made by root."""
    if sys.platform == "win32" or os.geteuid() != 0 or not data.exists():
        yield
        return
    # Pydantic imports this late, and that user may not be able to read root's Python.
    importlib.import_module("importlib.metadata")
    group, owner = os.getegid(), data.stat()
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)


_PREFIX, _SUFFIX = "igloo-backup-", ".unfinished"


@contextlib.contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """Gives a scratch folder beside the backup, after removing any that a killed `igloo backup` left."""
    for path in folder.glob(f"{_PREFIX}*{_SUFFIX}"):
        with contextlib.suppress(OSError, NotImplementedError):  # it is in use, or another user's
            _discard_if_abandoned(path)
    with tempfile.TemporaryDirectory(_SUFFIX, _PREFIX, folder) as name, contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):  # some network drives have no locks
            held.enter_context(FileLock(Path(name, LOCK)))
        yield Path(name)


def _discard_if_abandoned(path: Path) -> None:
    # A folder that holds nothing else may be just about to take its lock.
    if not path.is_symlink() and any(each.name != LOCK for each in path.iterdir()):
        with FileLock(path / LOCK, timeout=0):
            pass
        discard(path)
