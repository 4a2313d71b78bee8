"""Replacing the data: with a backup that the owner chose or, after damage, with all that can be saved."""

import contextlib
import errno
import logging
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from companion.storage import alerts
from companion.storage.backups import archive, swap
from companion.storage.backups.access import Places, carry_over
from companion.storage.backups.local import LocalBackups, link_photos, link_recordings
from companion.storage.database import Database, Notes
from companion.storage.database_file import check, size_of
from companion.storage.disk import discard, require_room
from companion.storage.errors import WRITE_FAILURES, BackupError, Damaged, Newer, NoRoom
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.salvage.rebuild import salvage

_log = logging.getLogger(__name__)

# Opens an unpacked backup's data as the server will, and raises if it cannot.
TryOut = Callable[[Database, Path], object]
# What a running server does around a step.
Around = Callable[[], AbstractContextManager[None]]


@dataclass(frozen=True)
class Restorer:
    data: Path
    try_out: TryOut
    closed: Around = contextlib.nullcontext

    def restore(
        self, backup: IO[bytes], links: Path, frozen: Around = contextlib.nullcontext
    ) -> alerts.Happening:
        """Nothing is stored while `frozen`, so the backup of what is replaced misses no entry."""
        with swap.drafting(self.data) as draft:
            if archive.unpack(backup, draft).get("calibration"):
                (draft / BOXES).mkdir(exist_ok=True)
            elif links.is_dir() and not (draft / BOXES).exists():
                link_recordings(links, draft / BOXES)
            self._check(draft)
            what: alerts.Happening = "restored" if (draft / BOXES).exists() else "restored bare"
            with frozen():
                places = self._adopt(draft, what)
                if (draft / BOXES).exists():
                    link_photos(self.data / BOXES, draft / BOXES, places.boxes)
                swap.seal(self.data, set_aside=not _keep_what_is_replaced(self.data))
                with self.closed():
                    swap.commit(self.data)
        return what

    def recover(self, damage: Damaged) -> None:
        """Replaces a damaged database. The recordings stay, since they are newer than any backup's."""
        with swap.drafting(self.data) as draft:
            if not (what := self._salvage(draft)):
                what = "recovered" if self._newest_sound(draft) else "emptied"
            self._adopt(draft, what)
            swap.seal(self.data, set_aside=True)
            with self.closed():
                swap.commit(self.data)
        _log.error("%s It was set aside, and the data %s.", damage, what)

    def recover_if_damaged(self) -> bool:
        try:
            if size_of(self.data / DATABASE):
                check(self.data / DATABASE)
        except Damaged as damage:
            self.recover(damage)
            return True
        return False

    def _salvage(self, draft: Path) -> alerts.Happening | None:
        source, aside = self.data / DATABASE, draft / "salvage"
        require_room(draft, size_of(source))
        aside.mkdir()
        try:
            what = salvage(source, aside / DATABASE, partial(self._newest_sound, aside / "backup"))
            if what:
                self._check(aside)
                (aside / DATABASE).replace(draft / DATABASE)
        except (BackupError, sqlite3.DatabaseError) as error:
            if isinstance(error, NoRoom) or getattr(error, "sqlite_errorcode", 0) & 0xFF in WRITE_FAILURES:
                raise
            _log.warning("What could be read of %s is of no use: %s", source, error.__cause__ or error)
            return None
        finally:
            discard(aside)
        return what

    def _newest_sound(self, folder: Path) -> Path | None:
        """Unpacks that backup's database there."""
        for backup in LocalBackups(self.data).all():
            folder.mkdir(exist_ok=True)
            if self._unpack_if_sound(backup.path, folder):
                return folder / DATABASE
            for left in folder.iterdir():
                discard(left)
        return None

    def _unpack_if_sound(self, backup: Path, draft: Path) -> bool:
        try:
            with backup.open("rb") as file:
                archive.unpack(file, draft)
            discard(draft / BOXES)
            self._check(draft)
        except (BackupError, OSError) as error:
            if isinstance(error, NoRoom) or getattr(error, "errno", errno.EIO) != errno.EIO:
                raise
            _log.warning("Passing over %s: %s", backup, error)
            return False
        return True

    def _check(self, draft: Path) -> None:
        """Also migrates the database to this version."""
        try:
            check(draft / DATABASE)
            with contextlib.closing(Database(draft / DATABASE)) as database:
                self.try_out(database, draft)
        except Newer:
            raise archive.newer() from None
        except (Damaged, ValueError, TypeError) as error:
            raise archive.damaged() from error

    def _adopt(self, draft: Path, what: alerts.Happening) -> Places:
        with contextlib.closing(Database(draft / DATABASE)) as database:
            alerts.announce(Notes(database), what)
            if what in ("repaired", "salvaged"):
                return Places({}, {})
            return carry_over(self.data / DATABASE, database)


def _keep_what_is_replaced(data: Path) -> bool:
    """Returns False if the data is too damaged for a backup, and must be set aside as it is."""
    if not (data / DATABASE).exists() and not (data / BOXES).exists():
        return True
    try:
        LocalBackups(data).create("before-restore")
    except Damaged:
        return False
    return True
