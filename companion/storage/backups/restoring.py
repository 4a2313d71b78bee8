"""Putting a backup in the place of the data: one that the owner chose, or the newest after damage."""

import contextlib
import errno
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from companion.igloo_pop.box.box import Box
from companion.storage import alerts
from companion.storage.backups import archive, swap
from companion.storage.backups.access import carry_over
from companion.storage.backups.kept import Shelf, link_recordings
from companion.storage.database import check, open_database
from companion.storage.disk import discard
from companion.storage.errors import BackupError, Damaged, Newer, NoRoom
from companion.storage.layout import BOXES, DATABASE
from companion.storage.notes import Notes

_log = logging.getLogger(__name__)

# What a running server does around a step.
Around = Callable[[], AbstractContextManager[None]]


def restore(
    data: Path,
    backup: IO[bytes],
    links: Path | None = None,
    frozen: Around = contextlib.nullcontext,
    closed: Around = contextlib.nullcontext,
) -> None:
    """Nothing is stored while `frozen`, so the backup of what is replaced has all that was acknowledged."""
    with swap.drafting(data) as draft:
        if archive.unpack(backup, draft).get("calibration"):
            (draft / BOXES).mkdir(exist_ok=True)
        elif links and links.is_dir() and not (draft / BOXES).exists():
            link_recordings(links, draft / BOXES, or_copy=True)
        _check(draft)
        with frozen():
            _adopt(data, draft, "restored")
            swap.seal(data, set_aside=not _keep_what_is_replaced(data))
            with closed():
                swap.commit(data)


def recover(data: Path, damage: Damaged, closed: Around = contextlib.nullcontext) -> None:
    """The recordings stay as they are: they are newer than any backup's, and not what was damaged."""
    for kept in (*Shelf(data).all(), None):
        with swap.drafting(data) as draft:
            if kept and not _unpack_if_sound(kept.path, draft):
                continue
            _adopt(data, draft, "recovered" if kept else "emptied")
            swap.seal(data, set_aside=True)
            with closed():
                swap.commit(data)
        _log.error("%s It was set aside, for %s.", damage, kept.path if kept else "an empty one")
        return


def _unpack_if_sound(backup: Path, draft: Path) -> bool:
    try:
        with backup.open("rb") as file:
            archive.unpack(file, draft)
        discard(draft / BOXES)
        _check(draft)
    except (BackupError, OSError) as error:
        if isinstance(error, NoRoom) or getattr(error, "errno", errno.EIO) != errno.EIO:
            raise
        _log.warning("Passing over %s: %s", backup, error)
        return False
    return True


def _check(draft: Path) -> None:
    """Also brings the database up to this version, and opens its boxes as the server will."""
    try:
        check(draft / DATABASE)
        with contextlib.closing(open_database(draft / DATABASE)) as database:
            for (box_id,) in database.execute("SELECT box_id FROM tables").fetchall():
                Box(database, box_id, draft / BOXES / str(box_id))
    except Newer:
        raise archive.newer() from None
    except (Damaged, ValueError, TypeError) as error:
        raise archive.damaged() from error


def _adopt(data: Path, draft: Path, what: alerts.Happening) -> None:
    with contextlib.closing(open_database(draft / DATABASE)) as database:
        carry_over(data / DATABASE, database)
        alerts.announce(Notes(database), what)


def _keep_what_is_replaced(data: Path) -> bool:
    """False if it is too damaged for a backup, and must be set aside as it is."""
    if not (data / DATABASE).exists() and not (data / BOXES).exists():
        return True
    try:
        Shelf(data).keep("before-restore")
    except Damaged:
        return False
    return True
