"""Giving the boxes' files a second place: by hard link or, on a disk such as FAT that has none, by copy."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from companion.storage.backups.archive import recordings
from companion.storage.database_file import Pulse


def link_recordings(
    boxes: Path, target: Path, pulse: Pulse = lambda: None, box_ids: Mapping[int, int] | None = None
) -> None:
    """`box_ids` gives the new id of any box that has one."""
    target.mkdir(exist_ok=True)
    for path in recordings(boxes).values():
        pulse()
        _link(path, target / _renumbered(path.relative_to(boxes), box_ids or {}))


def link_photos(boxes: Path, target: Path, box_ids: Mapping[int, int]) -> None:
    """No backup holds the kept photos, or the owner's wish to keep them, so both stay with their table."""
    for path in filter(Path.is_file, boxes.glob("*/photos/*")):
        _link(path, target / _renumbered(path.relative_to(boxes), box_ids))


def _renumbered(path: Path, box_ids: Mapping[int, int]) -> Path:
    box, *within = path.parts
    return Path(str(box_ids.get(int(box), box)) if box.isdecimal() else box, *within)


def _link(source: Path, target: Path) -> None:
    """Leaves a file that is there already as it is."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):  # a running server may have dropped it since
        if not target.exists():
            try:
                os.link(source, target)
            except OSError:
                shutil.copyfile(source, target)


def bytes_to_link(boxes: Path, folder: Path) -> int:
    """How much room `link_recordings` takes in that folder."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".igloo-") as name:
        Path(name, "file").touch()
        with contextlib.suppress(OSError):
            os.link(Path(name, "file"), Path(name, "link"))
            return 0
    return sum(path.stat().st_size for path in recordings(boxes).values())
