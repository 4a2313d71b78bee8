"""Replacing the data, so that a crash at any point leaves either all of the old or all of the new.

The new data is assembled in a draft folder, and renaming that folder is the commit. Every step after the
rename can safely be repeated, so the next start finishes whatever a crash left undone.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from companion.storage.disk import discard, move, sync, sync_tree
from companion.storage.file_names import BOXES, DAMAGED, DATABASE

_DRAFT = "restore.draft"
_DECIDED = "restore.decided"
_ASIDE = "aside"  # a file that names the folder for the damaged database
_JOURNALS = tuple(f"{DATABASE}-{suffix}" for suffix in ("wal", "shm", "journal"))


@contextlib.contextmanager
def drafting(data: Path) -> Iterator[Path]:
    """Gives an empty draft folder, which is deleted afterwards unless it was committed."""
    finish(data)
    sweep(data)
    (data / _DRAFT).mkdir()
    try:
        yield data / _DRAFT
    finally:
        sweep(data)


def sync_draft(data: Path, set_aside: bool) -> None:
    """Gets the draft onto the disk. That is slow, so it is done before the database is closed."""
    if set_aside:
        taken = (int(path.name) for path in (data / DAMAGED).glob("*") if path.name.isdecimal())
        (data / _DRAFT / _ASIDE).write_text(str(max(taken, default=0) + 1), encoding="utf-8")
    sync_tree(data / _DRAFT)


def commit(data: Path) -> None:
    """Puts the draft in the place of the data. Nothing may have the database open."""
    move(data / _DRAFT, data / _DECIDED)
    finish(data)


def is_unfinished(data: Path) -> bool:
    return (data / _DECIDED / DATABASE).exists()


def finish(data: Path) -> None:
    """Moves a committed draft into place, if there is one."""
    new = data / _DECIDED
    if is_unfinished(data):
        old = new / "old"
        if (new / _ASIDE).exists():
            old = data / DAMAGED / (new / _ASIDE).read_text(encoding="utf-8")
        old.mkdir(parents=True, exist_ok=True)
        sync(old.parent)
        # The old log must be gone before the new database arrives, or it would be played into it.
        for name in (*_JOURNALS, DATABASE, *[BOXES] * (new / BOXES).exists()):
            if (data / name).exists():
                move(data / name, old / name)
        if (new / BOXES).exists():
            move(new / BOXES, data / BOXES)
        move(new / DATABASE, data / DATABASE)
    if (new / "old").exists() or (new / _ASIDE).exists():
        sweep(data)
        move(new, data / _DRAFT)


def sweep(data: Path) -> None:
    with contextlib.suppress(OSError):
        discard(data / _DRAFT)
