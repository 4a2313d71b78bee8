"""A box's labelled recordings on disk. They are the calibration; a model is only a cache of them."""

import hashlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from companion.rules.igloo_pop.cards import COUNTS
from companion.storage.disk import make_folder, move, sync
from companion.storage.formats import CALIBRATION_FORMAT, check_format

if TYPE_CHECKING:
    from companion.sensing.shake.recording import Recording

_SUFFIXES = (".csv", ".flac")


@dataclass(frozen=True, order=True)
class TakeId:
    count: int
    name: str


def import_name(path: Path) -> str:
    """By content, so that importing a folder twice adds nothing."""
    return f"import-{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"


class Takes:
    """`folder/<count>/<name>.flac` and `.csv`: the layout that `igloo calibrate` reads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        check_format(folder)
        files = (
            path for count in COUNTS for suffix in _SUFFIXES for path in folder.glob(f"{count}/[!.]*{suffix}")
        )
        # Replaced, never changed in place, so that the thread that fits the model can read it at any time.
        self.all = frozenset(TakeId(int(path.parent.name), path.stem) for path in files)

    def of(self, count: int) -> list[TakeId]:
        return sorted(take for take in self.all if take.count == count)

    def files(self, take: TakeId) -> list[Path]:
        paths = (self._folder / str(take.count) / f"{take.name}{suffix}" for suffix in _SUFFIXES)
        return [path for path in paths if path.exists()]

    def written_at(self, take: TakeId) -> int:
        return max((path.stat().st_mtime_ns for path in self.files(take)), default=0)

    def sound(self, take: TakeId) -> Path | None:
        return next((path for path in self.files(take) if path.suffix == ".flac"), None)

    def add(self, take: TakeId, recording: "Recording") -> None:
        from companion.sensing.shake.recording import write_recording

        make_folder(self._folder)
        # Written aside, synced and moved in, so that a power cut leaves no half of a file among the takes.
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".") as aside:
            if not (self._folder / "format.json").exists():
                Path(aside, "format.json").write_text(json.dumps(CALIBRATION_FORMAT), encoding="utf-8")
                sync(Path(aside, "format.json"))
                Path(aside, "format.json").replace(self._folder / "format.json")
            write_recording(Path(aside, take.name), recording)
            written = sorted(Path(aside).iterdir())
            for path in written:
                sync(path)
            self._move_in(written, take)

    def relabel(self, take: TakeId, count: int) -> None:
        self._move_in(self.files(take), TakeId(count, take.name))
        if count != take.count:
            self.all -= {take}

    def remove(self, take: TakeId) -> None:
        self.all -= {take}
        for path in self.files(take):
            path.unlink()

    def _move_in(self, paths: list[Path], take: TakeId) -> None:
        make_folder(self._folder / str(take.count))
        for path in paths:
            move(path, self._folder / str(take.count) / path.name)
        self.all |= {take}
