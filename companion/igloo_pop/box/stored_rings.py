"""A springboard's calibration on disk: one zip of rings, so that a new one replaces the old whole."""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from companion.sensing.shake.errors import BeadsError
from companion.storage.disk import make_folder, move, sync
from companion.words.language import sentence

_FORMAT = {"format": "igloo-rings", "version": 1}
_MAX_BYTES = 40_000_000


class StoredRings:
    """Unzipped, it is a folder for `igloo calibrate`. Each gets a new name, by which backups notice it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = max(self._all(), key=lambda path: int(path.stem), default=None)

    def replace(self, logs: Sequence[tuple[int, bytes]]) -> None:
        """`logs` are each ring's count and CSV, in the order of their making."""
        make_folder(self._folder)
        path = self._folder / f"{int(self.path.stem) + 1 if self.path else 1}.zip"
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".") as aside:
            with zipfile.ZipFile(Path(aside, "new"), "w") as archive:
                archive.writestr(zipfile.ZipInfo("format.json"), json.dumps(_FORMAT))
                for number, (count, log) in enumerate(logs):
                    archive.writestr(zipfile.ZipInfo(f"{count}/{number:02}.csv"), log, zipfile.ZIP_DEFLATED)
            sync(Path(aside, "new"))
            move(Path(aside, "new"), path)
        self.path = path
        for older in set(self._all()) - {path}:
            older.unlink()

    def _all(self) -> list[Path]:
        return [path for path in self._folder.glob("*.zip") if path.stem.isdecimal()]


def read_logs(path: Path) -> list[tuple[int, bytes]]:
    damaged = sentence("The springboard's calibration is damaged. Calibrate it again.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                raise BeadsError(damaged)
            if json.loads(archive.read("format.json")) != _FORMAT:
                raise BeadsError(sentence("The springboard's calibration needs a newer Igloo Companion."))
            names = [name for name in archive.namelist() if name.endswith(".csv")]
            return [(int(name.partition("/")[0]), archive.read(name)) for name in names]
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError) as error:
        raise BeadsError(damaged) from error
