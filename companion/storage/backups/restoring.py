"""Putting a backup in the place of the data: one that the owner chose, or the newest after damage."""

import contextlib
import errno
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from companion.storage import alerts
from companion.storage.backups import archive, swap
from companion.storage.backups.access import carry_over
from companion.storage.backups.kept import KeptBackups, link_recordings
from companion.storage.database import Database
from companion.storage.database_file import check, size_of
from companion.storage.disk import discard
from companion.storage.errors import BackupError, Damaged, Newer, NoRoom
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.notes import Notes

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

    def restore(self, backup: IO[bytes], links: Path, frozen: Around = contextlib.nullcontext) -> None:
        """Nothing is stored while `frozen`, so the backup of what is replaced misses no entry."""
        with swap.drafting(self.data) as draft:
            if archive.unpack(backup, draft).get("calibration"):
                (draft / BOXES).mkdir(exist_ok=True)
            elif links.is_dir() and not (draft / BOXES).exists():
                link_recordings(links, draft / BOXES, or_copy=True)
            self._check(draft)
            with frozen():
                self._adopt(draft, "restored")
                swap.seal(self.data, set_aside=not _keep_what_is_replaced(self.data))
                with self.closed():
                    swap.commit(self.data)

    def recover(self, damage: Damaged) -> None:
        """Replaces a damaged database. The recordings stay, since they are newer than any backup's."""
        for kept in (*KeptBackups(self.data).all(), None):
            with swap.drafting(self.data) as draft:
                if kept and not self._unpack_if_sound(kept.path, draft):
                    continue
                self._adopt(draft, "recovered" if kept else "emptied")
                swap.seal(self.data, set_aside=True)
                with self.closed():
                    swap.commit(self.data)
            _log.error("%s It was set aside, for %s.", damage, kept.path if kept else "an empty one")
            return

    def recover_if_damaged(self) -> bool:
        try:
            if size_of(self.data / DATABASE):
                check(self.data / DATABASE)
        except Damaged as damage:
            self.recover(damage)
            return True
        return False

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

    def _adopt(self, draft: Path, what: alerts.Happening) -> None:
        with contextlib.closing(Database(draft / DATABASE)) as database:
            carry_over(self.data / DATABASE, database)
            alerts.announce(Notes(database), what)


def _keep_what_is_replaced(data: Path) -> bool:
    """Returns False if the data is too damaged for a backup, and must be set aside as it is."""
    if not (data / DATABASE).exists() and not (data / BOXES).exists():
        return True
    try:
        KeptBackups(data).keep("before-restore")
    except Damaged:
        return False
    return True
