"""A data folder as it stands, as a whole backup to take away."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from companion.storage.backups import archive
from companion.storage.database import Database
from companion.storage.database_file import size_of, snapshot
from companion.storage.disk import require_room
from companion.storage.errors import Gone
from companion.storage.file_names import BOXES, DATABASE


def export(folder: Path, scratch: Path) -> Iterator[bytes]:
    """The database is copied to `scratch` and checked at once. The rest is read as it is asked for."""
    require_room(scratch, size_of(folder / DATABASE))
    return _pack(folder / DATABASE, folder, scratch, has_recordings=True)


def export_open(database: Database, folder: Path) -> Iterator[bytes]:
    """For when the folder has been deleted, and only the server's connection can still read the games."""
    with tempfile.TemporaryDirectory(prefix="igloo-") as name:
        if not database.copy_to(copy := Path(name, DATABASE)):
            raise Gone
        return _pack(copy, folder, Path(name), has_recordings=(folder / BOXES).is_dir())


def _pack(source: Path, folder: Path, scratch: Path, has_recordings: bool) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".igloo-", ignore_cleanup_errors=True) as aside:
        games = snapshot(source, Path(aside, DATABASE))
        # Windows cannot delete an open file, but has a flag to delete it when `pack` closes it.
        flags = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_TEMPORARY", 0)
        database = os.fdopen(os.open(Path(aside, DATABASE), flags), "rb")
    facts = {"made_at": time.time(), "games": games, "calibration": has_recordings}
    return archive.pack(facts, _parts(database, folder / BOXES))


def _parts(database: IO[bytes], boxes: Path) -> Iterator[archive.Part]:
    yield DATABASE, database
    for name, path in archive.recordings(boxes).items():
        with contextlib.suppress(FileNotFoundError):  # a running server may have dropped that take since
            yield name, path.open("rb")
