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
from companion.storage.backups.access import IdMap, carry_over
from companion.storage.backups.local import LocalBackups, link_photos, link_recordings
from companion.storage.database import Database, Notes
from companion.storage.database_file import check, size_of
from companion.storage.disk import discard, require_room
from companion.storage.errors import WRITE_FAILURES, BackupError, Damaged, Newer, NoRoom
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.salvage.rebuild import salvage

_log = logging.getLogger(__name__)

# Opens an unpacked backup's data as the server will, and raises if it cannot.
Validator = Callable[[Database, Path], object]
# What a running server does around a step.
Wrapper = Callable[[], AbstractContextManager[None]]


@dataclass(frozen=True)
class Restorer:
    """Replaces a data folder's contents. Inside `closed`, a running server has its database closed."""

    data: Path
    validate: Validator
    closed: Wrapper = contextlib.nullcontext

    def restore(
        self, backup: IO[bytes], links: Path, frozen: Wrapper = contextlib.nullcontext
    ) -> alerts.Incident:
        """Restores a backup's zip, with the recordings in `links` if it has none of its own.

        The server stores nothing inside `frozen`, so the backup of what is replaced misses no event.
        """
        with swap.drafting(self.data) as draft:
            if archive.unpack(backup, draft).get("calibration"):
                (draft / BOXES).mkdir(exist_ok=True)
            elif links.is_dir() and not (draft / BOXES).exists():
                link_recordings(links, draft / BOXES)
            self._check(draft)
            what: alerts.Incident = "restored" if (draft / BOXES).exists() else "restored bare"
            with frozen():
                new_ids = self._finish_draft(draft, what)
                if (draft / BOXES).exists():
                    link_photos(self.data / BOXES, draft / BOXES, new_ids.boxes)
                swap.sync_draft(self.data, set_aside=not _back_up_present_data(self.data))
                with self.closed():
                    swap.commit(self.data)
        return what

    def recover(self, damage: Damaged) -> None:
        """Replaces a damaged database. The recordings stay, since they are newer than any backup's."""
        with swap.drafting(self.data) as draft:
            if not (what := self._salvage(draft)):
                what = "recovered" if self._newest_sound(draft) else "emptied"
            self._finish_draft(draft, what)
            swap.sync_draft(self.data, set_aside=True)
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

    def _salvage(self, draft: Path) -> alerts.Incident | None:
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
        """Unpacks the database of the newest undamaged backup into the folder, and returns its path."""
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
        """Checks the draft's database, migrates it to this version, and opens it as the server will."""
        try:
            check(draft / DATABASE)
            with contextlib.closing(Database(draft / DATABASE)) as database:
                self.validate(database, draft)
        except Newer:
            raise archive.newer() from None
        except (Damaged, ValueError, TypeError) as error:
            raise archive.damaged() from error

    def _finish_draft(self, draft: Path, what: alerts.Incident) -> IdMap:
        """Notes the incident in the draft's database, and gives it today's tables and keys."""
        with contextlib.closing(Database(draft / DATABASE)) as database:
            alerts.announce(Notes(database), what)
            if what in ("repaired", "salvaged"):
                return IdMap({}, {})
            return carry_over(self.data / DATABASE, database)


def _back_up_present_data(data: Path) -> bool:
    """Returns False if the data is too damaged for a backup, and must be set aside as it is."""
    if not (data / DATABASE).exists() and not (data / BOXES).exists():
        return True
    try:
        LocalBackups(data).create("before-restore")
    except Damaged:
        return False
    return True
