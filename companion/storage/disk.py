"""Whether the data folder's disk can take more, and getting things safely onto it."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from companion.rules.schema import Json
from companion.storage.errors import Gone, NoRoom
from companion.storage.file_names import BOXES, DATABASE
from companion.words.language import retell, sentence, t

LOW_BYTES = 300_000_000
FULL_BYTES = 1_000_000
_RESERVE_BYTES = 128_000


def disk_health(folder: Path, try_writing: bool = True) -> Json:
    """The disk's state, in the form of a device's status. The folder need not exist yet."""
    try:
        folder = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
        free = shutil.disk_usage(folder).free
        if try_writing:
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"igloo")
    except OSError as error:
        fix = t("Run this as the server's user. An SD card that has turned read-only must be replaced.")
        return {
            "state": "failed",
            "says": t("{folder} cannot be written to ({error})", folder=folder, error=error.strerror),
            "fix": fix,
        }
    if free < LOW_BYTES:
        fix = t("Delete something, or move to a larger card.")
        return {
            "state": "warning",
            "says": t("only {size} MB are free", size=free // 10_000_000 * 10),
            "fix": fix,
        }
    return {"state": "working", "says": retell(sentence("{size:.1f} GB free", size=free / 1e9)), "fix": ""}


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def require_room(folder: Path, size: int) -> None:
    if (short := size + FULL_BYTES - free_bytes(folder)) > 0:
        raise NoRoom(t("The disk is too full for that. Free {size} MB first.", size=short // 1_000_000 + 1))


def manage_reserve(path: Path) -> None:
    """Keeps a file to delete when the disk is full, since SQLite needs some room even to start."""
    with contextlib.suppress(OSError):
        if free_bytes(path.parent) < _RESERVE_BYTES:
            path.unlink()
        elif not path.exists() and free_bytes(path.parent) > FULL_BYTES:
            path.write_bytes(os.urandom(_RESERVE_BYTES))


class FileStamp(NamedTuple):
    """What changes when a file is replaced or written to."""

    identity: tuple[int, int] | None = None  # tells a file from another that took its name
    size: int = 0
    changed_at: int = 0


def stamp(path: str | Path) -> FileStamp:
    """The file's stamp, which is empty if there is no such file."""
    try:
        found = os.stat(path)  # noqa: PTH116 (every transaction waits for this, and a Path is slower)
    except OSError:
        return FileStamp()
    return FileStamp((found.st_dev, found.st_ino), found.st_size, found.st_mtime_ns)


def sizes_in(folder: Path) -> dict[str, int]:
    """The size of each file under the folder, by path, as far as it can be read."""
    sizes = {}
    with contextlib.suppress(OSError):
        for path in folder.rglob("*"):
            sizes[str(path)] = path.stat().st_size
    return sizes


def make_folder(folder: Path) -> None:
    """Makes a folder and its parents, but refuses to remake a data folder that has gone missing."""
    boxes = next((parent for parent in folder.parents if parent.name == BOXES), None)
    if boxes and not boxes.with_name(DATABASE).exists():
        raise Gone
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def sync(path: Path) -> None:
    """Forces a file's bytes, or a folder's list of names, onto the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)


def move(source: Path, target: Path) -> None:
    """Renames, and waits until the new name is on the disk."""
    source.replace(target)
    for folder in {target.parent, source.parent}:
        sync(folder)


def discard(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    """Writes the file aside and then moves it in, so that a power cut leaves all of it or nothing."""
    make_folder(path.parent)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as aside:
        (new := Path(aside, "new")).write_bytes(data)
        sync(new)
        move(new, path)
