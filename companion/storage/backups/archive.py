"""Writing and reading a backup: one zip, with a manifest, the database and the boxes' recordings."""

import contextlib
import io
import json
import lzma
import os
import re
import shutil
import tempfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from companion.rules.schema import Json
from companion.storage.database import Database
from companion.storage.database_file import size_of, snapshot
from companion.storage.disk import require_room
from companion.storage.errors import BackupError, Gone
from companion.storage.file_names import BOXES, DATABASE
from companion.storage.formats import CALIBRATION_FORMAT
from companion.words.language import t

FORMAT = "igloo-backup"
VERSION = 1
MANIFEST = "backup.json"
MAX_UNPACKED_BYTES = 8_000_000_000
_MAX_FILES = 100_000
_MAX_JSON_BYTES = 64_000
_BLOCK_BYTES = 256_000
_IN_A_BOX = re.compile(
    rf"{BOXES}/\d{{1,9}}/(springboard/\d{{1,9}}\.zip|"
    r"looks/(looks\.json|(card|igloo)/[0-9-]{1,11}/[0-9a-z-]{1,80}\.png)|"
    r"rings/\d{1,9}-[0-9a-f]{1,32}-\d{1,9}\.zip|"
    r"microphones/[0-9a-f]{24}/microphone\.json|(microphones/[0-9a-f]{24}/)?"
    r"calibration/(format\.json|\d\d?/[^./\\\0][^/\\\0]{0,200}\.(flac|csv)))",
    re.ASCII,
)
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
)
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED = 1  # a bit of an entry's flags

Part = tuple[str, IO[bytes]]


def recordings(boxes: Path) -> dict[str, Path]:
    """The boxes' files, by their names in a backup. Caches stay out, as do photos, which may show people."""
    found = {f"{BOXES}/{path.relative_to(boxes).as_posix()}": path for path in sorted(boxes.glob("*/*/**/*"))}
    return {name: path for name, path in found.items() if _IN_A_BOX.fullmatch(name)}


def pack(facts: Json, parts: Iterable[Part]) -> Iterator[bytes]:
    """Yields the zip in blocks, so that a download needs neither memory nor disk. Closes each part."""
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in parts:
            archive.compresslevel = 0 if name.endswith((".flac", ".png")) else 1
            with file, archive.open(name, "w", force_zip64=name == DATABASE) as entry:
                while block := file.read(_BLOCK_BYTES):
                    entry.write(block)
                    yield pipe.drain()
        manifest = {**facts, "format": FORMAT, "version": VERSION, "files": len(archive.namelist())}
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest))
    yield pipe.drain()


def save(blocks: Iterable[bytes], file: IO[bytes]) -> None:
    file.writelines(blocks)
    file.flush()
    os.fsync(file.fileno())


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Opens a backup's zip. A folder into which one was unzipped is zipped again, in a temporary file."""
    if not path.is_dir():
        with path.open("rb") as file:
            yield file
        return
    near = (*path.iterdir(), *path.glob("*/*"))
    if not (manifests := [each for each in near if each.name.lower() == MANIFEST]):
        raise _not_a_backup()
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for part in filter(Path.is_file, {part for each in manifests for part in each.parent.rglob("*")}):
                archive.write(part, os.fsencode(part.relative_to(path)).decode(errors="replace"))
        yield file


def read_manifest(path: Path) -> Json:
    with _unreadable_as_damage(), zipfile.ZipFile(path) as archive:
        return _manifest(archive, _entries(archive))


def unpack(file: IO[bytes], folder: Path) -> Json:
    """Unpacks a backup, checking its paths, sizes, checksums and versions. Returns its manifest."""
    with _unreadable_as_damage(), _open(file) as archive:
        entries = _entries(archive)
        manifest = _manifest(archive, entries)
        del entries[MANIFEST]
        if DATABASE not in entries or manifest.get("files") != len(entries):
            raise damaged()
        size = sum(entry.file_size for entry in entries.values())
        if size > MAX_UNPACKED_BYTES or len(entries) > _MAX_FILES:
            raise BackupError(t("That backup is too large to unpack."))
        require_room(folder, size)
        for name, entry in entries.items():
            if name.endswith("format.json") and _read_json(archive, entry) != CALIBRATION_FORMAT:
                raise newer()
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target, _BLOCK_BYTES)
    return manifest


def damaged() -> BackupError:
    return BackupError(t("That backup is damaged or incomplete."))


def newer() -> BackupError:
    return BackupError(t("That backup needs a newer Igloo Companion."))


def _not_a_backup() -> BackupError:
    return BackupError(t("That is not a backup of Igloo Companion, or only a part of one."))


@contextlib.contextmanager
def _open(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Opens the zip or, if it only wraps another, as after a file manager's Compress, the inner one."""
    with _zip(file) as outer:
        files = _files(outer)
        inner = [entry for path, entry in files if path.suffix.lower() == ".zip"]
        if len(inner) != 1 or any(path.name.lower() == MANIFEST for path, _ in files):
            yield outer
            return
        with outer.open(inner[0]) as wrapped, tempfile.TemporaryFile() as copy:
            require_room(Path(tempfile.gettempdir()), inner[0].file_size)
            shutil.copyfileobj(wrapped, copy, _BLOCK_BYTES)
            with _zip(copy) as archive:
                yield archive


def _zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise _not_a_backup() from None


def _files(archive: zipfile.ZipFile) -> list[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """Each file with its path in the usual spelling, without the `._` files that a Mac adds."""
    files = []
    for entry in archive.infolist():
        name = unicodedata.normalize("NFC", entry.filename).replace("\\", "/")
        path = PurePosixPath(name.lstrip("/"))
        if ".." in path.parts:
            raise BackupError(t("That backup holds a file that no backup has: {name}", name=name[:80]))
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in _COMPRESSIONS:
            raise BackupError(
                t("That zip has a password or a rare compression. Unzip it, and restore its folder.")
            )
        if entry.header_offset < 0:
            raise damaged()
        if not name.endswith("/") and not path.name.startswith("._"):
            files.append((path, entry))
    return files


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The backup's own files, by the names that it gave them, in whichever folder they now lie.

    Any other file was added by a file manager. The manifest's count shows whether one of ours is missing.
    """
    files = _files(archive)
    tops = {path.parent for path, _ in files if path.name.lower() == MANIFEST}
    if len(tops) > 1:
        raise BackupError(t("That holds more than one backup. Choose one of them."))
    if not tops:
        raise _not_a_backup()
    (top,), entries = tops, {}
    for path, entry in files:
        name = _respelled(path.relative_to(top)) if top in path.parents else ""
        if name in entries:
            raise damaged()
        if name in (MANIFEST, DATABASE) or _IN_A_BOX.fullmatch(name):
            entries[name] = entry
    return entries


def _respelled(path: PurePosixPath) -> str:
    """Undoes the capitals that FAT may give any name. Only a recording's own name can have had them."""
    lower = PurePosixPath(str(path).lower())
    return str(lower.with_stem(path.stem) if lower.suffix in (".flac", ".csv") else lower)


def _manifest(archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo]) -> Json:
    manifest = _read_json(archive, entries[MANIFEST])
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _not_a_backup()
    if type(version := manifest.get("version")) is not int or version < 1:
        raise damaged()
    if version > VERSION:
        raise newer()
    return manifest


def _read_json(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> object:
    with archive.open(entry) as file:
        return json.loads(file.read(_MAX_JSON_BYTES))


@contextlib.contextmanager
def _unreadable_as_damage() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise damaged() from error
    except OSError as error:
        if error.errno is None:  # it comes from bzip2, and not from the disk
            raise damaged() from error
        raise


class Pipe(io.BytesIO):
    """A buffer that refuses to tell its position, so that `zipfile` never seeks back in it."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def export(folder: Path, scratch: Path) -> Iterator[bytes]:
    """Backs up a data folder, and returns the zip's blocks.

    The database is copied to `scratch` and checked at once. The rest is read as it is asked for.
    """
    require_room(scratch, size_of(folder / DATABASE))
    return _export(folder / DATABASE, folder, scratch, has_recordings=True)


def export_open(database: Database, folder: Path) -> Iterator[bytes]:
    """Backs up a folder that has been deleted, whose games only the server's connection can still read."""
    with tempfile.TemporaryDirectory(prefix="igloo-") as name:
        if not database.copy_to(copy := Path(name, DATABASE)):
            raise Gone
        return _export(copy, folder, Path(name), has_recordings=(folder / BOXES).is_dir())


def _export(source: Path, folder: Path, scratch: Path, has_recordings: bool) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".igloo-", ignore_cleanup_errors=True) as aside:
        games = snapshot(source, Path(aside, DATABASE))
        # Windows cannot delete an open file, but has a flag to delete it when `pack` closes it.
        flags = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_TEMPORARY", 0)
        database = os.fdopen(os.open(Path(aside, DATABASE), flags), "rb")
    facts = {"made_at": time.time(), "games": games, "calibration": has_recordings}
    return pack(facts, _parts(database, folder / BOXES))


def _parts(database: IO[bytes], boxes: Path) -> Iterator[Part]:
    yield DATABASE, database
    for name, path in recordings(boxes).items():
        with contextlib.suppress(FileNotFoundError):  # a running server may have dropped that take since
            yield name, path.open("rb")
