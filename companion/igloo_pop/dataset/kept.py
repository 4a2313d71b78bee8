"""The rings and the photo of each scored round, on disk. Their true counts are in the game's log."""

import contextlib
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel

from companion.igloo_pop.box.zips import UNREADABLE, zipped
from companion.storage.disk import LOW_BYTES, free_bytes, make_folder, write_whole

_NAME = re.compile(r"(\d{1,9})-([0-9a-f]{1,32})-(\d{1,9})\.zip", re.ASCII)
_FACTS = "round.json"


class Press(BaseModel, defer_build=True):
    is_empty: bool
    claim: int | None  # None for the empty board, and for a ring that a later one replaced
    answer: int | None  # the board's likeliest count at the press


class KeptRings(BaseModel, defer_build=True):
    """Beside `<place>.csv` for each press."""

    format: Literal["igloo-round-rings"] = "igloo-round-rings"
    version: Literal[1] = 1
    calibration: str
    sitting: str
    presses: list[Press]


class KeptPhoto(BaseModel, defer_build=True):
    """Beside `photo.jpg`: each igloo, card and colour that the reader took it to show."""

    format: Literal["igloo-round-photo"] = "igloo-round-photo"
    version: Literal[1] = 1
    claims: list[tuple[int, tuple[int, ...] | None, str | None]]


_Facts = TypeVar("_Facts", KeptRings, KeptPhoto)


@dataclass(frozen=True, order=True)
class KeptRound:
    number: int
    game: str
    round: int
    path: Path

    def read(self, name: str) -> bytes | None:
        """None if it is damaged, or has been deleted since."""
        with contextlib.suppress(*UNREADABLE), zipfile.ZipFile(self.path) as archive:
            return archive.read(name)
        return None


class KeptRounds(Generic[_Facts]):
    """One zip a round, `<number>-<game>-<round>.zip`, which never changes. The oldest are deleted first."""

    def __init__(self, folder: Path, facts: type[_Facts], most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._folder = folder
        self._facts: type[_Facts] = facts
        named = ((path, _NAME.fullmatch(path.name)) for path in folder.glob("*.zip"))
        # Replaced, never changed in place, so that another thread can read it at any time.
        self.all = sorted(
            KeptRound(int(name[1]), name[2], int(name[3]), path) for path, name in named if name
        )

    def readable(self) -> Iterator[tuple[KeptRound, _Facts]]:
        """Passes over what is damaged, or from a later release."""
        for kept in self.all:
            with contextlib.suppress(ValueError):
                yield kept, self._facts.model_validate_json(kept.read(_FACTS) or b"")

    def add(self, game: str, round_number: int, facts: _Facts, files: Mapping[str, bytes]) -> None:
        """It replaces what was kept of that round before. What is left of a filling disk is for the games."""
        make_folder(self._folder)
        if free_bytes(self._folder) < LOW_BYTES:
            return
        number = self.all[-1].number + 1 if self.all else 1
        path = self._folder / f"{number}-{game}-{round_number}.zip"
        write_whole(path, zipped({_FACTS: facts.model_dump_json().encode(), **files}))
        earlier, self.all = self.all, [*self.all, KeptRound(number, game, round_number, path)]
        size = path.stat().st_size
        for kept in reversed(earlier):
            is_wanted = (kept.game, kept.round) != (game, round_number) and kept.path.exists()
            size += kept.path.stat().st_size if is_wanted else 0
            if not is_wanted or size > self.most_bytes:
                kept.path.unlink(missing_ok=True)
                self.all = [other for other in self.all if other != kept]

    def clear(self) -> None:
        """Deletes them all, and whatever a power cut left half written."""
        for path in self._folder.glob(".*/new"):
            path.unlink()
        for kept in self.all:
            kept.path.unlink(missing_ok=True)
        self.all = []
