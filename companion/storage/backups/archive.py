"""A backup: one zip, with a manifest, the database and the boxes' recordings."""

import contextlib
import io
import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from companion.rules.schema import Json
from companion.storage.calibration_format import FORMAT as CALIBRATION_FORMAT
from companion.storage.disk import require_room
from companion.storage.errors import BackupError
from companion.storage.file_names import BOXES, DATABASE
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
    r"rings/\d{1,9}-[0-9a-f]{1,32}-\d{1,9}\.zip|"
    r"microphones/[0-9a-f]{24}/microphone\.json|(microphones/[0-9a-f]{24}/)?"
    r"calibration/(format\.json|\d\d?/[^./\\\0][^/\\\0]{0,200}\.(flac|csv)))",
    re.ASCII,
)
# What a Mac adds when it zips again the download that it has unzipped.
_LITTER = re.compile(r"__MACOSX/.*|(.*/)?\.DS_Store|.*/")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)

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
            archive.compresslevel = 0 if name.endswith(".flac") else 1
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


def read_manifest(path: Path) -> Json:
    with _unreadable_as_damage(), zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
        return _manifest(archive, _entries(archive))


def unpack(file: IO[bytes], folder: Path) -> Json:
    """Checks paths, sizes, checksums and versions, and returns the manifest."""
    with _unreadable_as_damage(), _open(file) as archive:
        entries = _entries(archive)
        manifest = _manifest(archive, entries)
        del entries[MANIFEST]
        if strange := [name for name in entries if name != DATABASE and not _IN_A_BOX.fullmatch(name)]:
            raise BackupError(t("That backup holds a file that no backup has: {name}", name=strange[0][:80]))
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


def _foreign() -> BackupError:
    return BackupError(t("That is not a backup of Igloo Companion, or only a part of one."))


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except zipfile.BadZipFile:
        raise _foreign() from None


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files = [entry for entry in archive.infolist() if not _LITTER.fullmatch(entry.filename)]
    top = next((e.filename[: -len(MANIFEST)] for e in files if e.filename.endswith(f"/{MANIFEST}")), "")
    entries = {entry.filename.removeprefix(top): entry for entry in files}
    if MANIFEST not in entries:
        raise _foreign()
    usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if len(entries) < len(files) or any(e.compress_type not in usual or e.header_offset < 0 for e in files):
        raise damaged()
    return entries


def _manifest(archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo]) -> Json:
    manifest = _read_json(archive, entries[MANIFEST])
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _foreign()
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


class Pipe(io.BytesIO):
    """A buffer that refuses to tell its position, so that `zipfile` never seeks back in it."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
