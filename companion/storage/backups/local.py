"""The backups in the data folder's own `backups/`. They are numbered, since a Pi's clock jumps."""

import contextlib
import hashlib
import itertools
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from companion.rules.schema import Json
from companion.storage.backups import archive
from companion.storage.backups.archive import recordings
from companion.storage.database_file import CancelCheck, size_of, snapshot
from companion.storage.disk import discard, free_bytes, move, require_room, sizes_in, sync_tree
from companion.storage.errors import BackupError
from companion.storage.file_names import BACKUPS, BOXES, DATABASE
from companion.words.language import t

# When a folder is replaced under a running server, "found" is the new data and "held" the server's own.
Reason = Literal["automatic", "before-restore", "before-upgrade", "found", "held"]

LEFT_FOR_GAMES_BYTES = 50_000_000
_NEWEST_KEPT = 6
_NAME = re.compile(r"(\d+)-([a-z-]+)\.zip", re.ASCII)


@dataclass(frozen=True, order=True)
class Backup:
    """A zip of the database, and beside it a folder of hard links to the recordings, or copies of them."""

    number: int
    reason: str
    path: Path

    def manifest(self) -> Json:
        """The backup's manifest, which is empty if it cannot be read."""
        try:
            return archive.read_manifest(self.path)
        except (BackupError, OSError):
            return {}

    def export(self) -> Iterator[bytes]:
        """The blocks of one zip that has the recordings inside too."""
        facts = {**archive.read_manifest(self.path), "calibration": links_of(self.path).is_dir()}
        with zipfile.ZipFile(self.path) as zipped:
            try:
                if zipped.testzip():
                    raise archive.damaged()
                database = zipped.open(DATABASE)
            except Exception as error:  # zipfile has no one error for a bad file
                raise archive.damaged() from error
        recordings = archive.recordings(links_of(self.path)).items()
        opened = ((name, path.open("rb")) for name, path in recordings)
        return archive.pack(facts, itertools.chain([(DATABASE, database)], opened))

    def delete(self) -> None:
        discard(self.path)
        discard(links_of(self.path))


class LocalBackups:
    def __init__(self, data: Path) -> None:
        self.folder = data / BACKUPS
        self._data = data

    def all(self) -> list[Backup]:
        """Every backup, newest first."""
        named = ((path, _NAME.fullmatch(path.name)) for path in self.folder.glob("*.zip"))
        return sorted((Backup(int(name[1]), name[2], path) for path, name in named if name), reverse=True)

    def get(self, number: int) -> Backup:
        for backup in self.all():
            if backup.number == number:
                return backup
        raise BackupError(t("That backup is no longer kept."))

    def create(
        self,
        reason: Reason,
        check_cancel: CancelCheck = lambda: None,
        database: Path | None = None,
        boxes: Path | None = None,
    ) -> None:
        """Backs up the data folder's own database and boxes, unless others are given.

        Raises `Damaged` for a bad copy, which must not push out a good one.
        """
        database, boxes = database or self._data / DATABASE, boxes or self._data / BOXES
        self.folder.mkdir(exist_ok=True)
        self._make_room(size_of(database), boxes, LEFT_FOR_GAMES_BYTES if reason == "automatic" else 0)
        newest = next(iter(self.all()), None)
        path = self.folder / f"{newest.number + 1 if newest else 1:06}-{reason}.zip"
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".igloo-") as name:
            aside = Path(name)
            games = snapshot(database, aside / DATABASE, check_cancel)
            digest = _digest(aside / DATABASE, boxes)
            if (
                newest
                and reason == newest.reason == "automatic"
                and newest.manifest().get("digest") == digest
            ):
                return
            facts = {"made_at": time.time(), "games": games, "calibration": False, "digest": digest}
            with (aside / path.name).open("wb") as file:
                blocks = archive.pack(facts, [(DATABASE, (aside / DATABASE).open("rb"))])
                archive.save(_cancellable(blocks, check_cancel), file)
            discard(links_of(path))
            link_recordings(boxes, aside / BOXES, check_cancel)
            sync_tree(aside / BOXES)
            move(aside / BOXES, links_of(path))
            move(aside / path.name, path)
        self._rotate()

    def sweep(self) -> None:
        """Removes what an interrupted backup left."""
        orphans = (links for links in self.folder.glob("*.boxes") if not links.with_suffix(".zip").exists())
        for path in (*self.folder.glob(".igloo-*"), *orphans):
            with contextlib.suppress(OSError):
                discard(path)

    def _make_room(self, database_bytes: int, boxes: Path, spare: int) -> None:
        """Deletes older automatic backups if that frees enough room, and otherwise raises `NoRoom`."""
        copies = bytes_to_link(boxes, self.folder)
        needed = database_bytes * 3 // 2 + copies + spare
        older = [backup for backup in self.all() if backup.reason == "automatic"][1:]
        freed = sum(backup.path.stat().st_size for backup in older)
        if copies:
            freed += sum(sum(sizes_in(links_of(backup.path)).values()) for backup in older)
        if free_bytes(self.folder) + freed > needed:
            while older and free_bytes(self.folder) < needed:
                older.pop().delete()
        require_room(self.folder, needed)

    def _rotate(self) -> None:
        for reason in get_args(Reason):
            alike = [backup for backup in self.all() if backup.reason == reason]
            wanted = alike[:_NEWEST_KEPT]
            # A busy evening must not push out all that went before it.
            for stride in (10, 100) if reason == "automatic" else ():
                first_of_each = {backup.number // stride: backup for backup in alike}
                wanted += list(first_of_each.values())[:2]
            for backup in set(alike) - set(wanted):
                backup.delete()


def links_of(backup: Path) -> Path:
    return backup.with_suffix(".boxes")


def _digest(database: Path, boxes: Path) -> str:
    with database.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii(list(archive.recordings(boxes))).encode())
    return digest.hexdigest()


def _cancellable(blocks: Iterator[bytes], check_cancel: CancelCheck) -> Iterator[bytes]:
    for block in blocks:
        check_cancel()
        yield block


def link_recordings(
    boxes: Path,
    target: Path,
    check_cancel: CancelCheck = lambda: None,
    box_ids: Mapping[int, int] | None = None,
) -> None:
    """Hard-links the boxes' recordings into `target`, or copies them on a disk without links, as FAT.

    `box_ids` gives the new id of any box that has one.
    """
    target.mkdir(exist_ok=True)
    for path in recordings(boxes).values():
        check_cancel()
        _link(path, target / _renumbered(path.relative_to(boxes), box_ids or {}))


def link_photos(boxes: Path, target: Path, box_ids: Mapping[int, int]) -> None:
    """Links the stored photos into `target`. No backup holds them, so a restore must carry them over."""
    for path in filter(Path.is_file, boxes.glob("*/photos/*")):
        _link(path, target / _renumbered(path.relative_to(boxes), box_ids))


def _renumbered(path: Path, box_ids: Mapping[int, int]) -> Path:
    box, *within = path.parts
    return Path(str(box_ids.get(int(box), box)) if box.isdecimal() else box, *within)


def _link(source: Path, target: Path) -> None:
    """Links or copies a file, unless the target exists."""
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
