"""A box's springboard: its calibration, and its latest presses, which tell how far it has drifted."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from companion.clock import Clock
from companion.igloo_pop.box.zips import UNREADABLE, zipped
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.sensing.errors import NotARing, SensingError
from companion.sensing.readings import MeasuredRing, measure_ring
from companion.storage.disk import write_whole
from companion.words.language import retell, sentence

if TYPE_CHECKING:
    from companion.sensing.evidence import Weight
    from companion.sensing.springboard.model import Board, Pitch, Thalers
    from companion.sensing.springboard.weighing import Press

_PRESSES_KEPT = 30
_THALERS_KEPT = 30
_UNEXPLAINED = 0.5  # the chance that a weight is no igloo's, above which its press is refused
_HEAVY = 80e-4  # in log(hertz): a third of a gram, which is more than a change of temperature explains

_FORMAT = {"format": "igloo-rings", "version": 1}
_MAX_BYTES = 40_000_000


@dataclass(eq=False)
class Weighing:
    """One press. Its weight changes as later presses tell of the drift."""

    pitch: "Pitch"
    at: float
    weight: "Weight | None" = None  # None for the empty board, and where a thaler was proved
    has_thaler: bool | None = None  # None until another press of its igloo has proved it


class Springboard:
    """NumPy is loaded only once there are rings. Use it under the table's lock, except for `catch_up`."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self.stored = StoredRings(folder)
        self.board: Board | None = None
        self.changes = 0  # rises whenever a weight may have changed
        self._clock = clock
        self._fitted_to: Path | None = None
        self._line: Json | None = None
        self._problem: str | None = None
        self._weighings: list[Weighing] = []
        self.thaler_loads: tuple[float, ...] = ()  # from igloos pressed with their thaler and without
        self._zero: float | None = None  # the pitch of the last empty press
        self._heavy_presses = 0
        self._needs_zero: tuple[object, bool] = (None, True)

    def catch_up(self) -> None:
        """Fits the model to the stored rings. This is slow, so hold no table's lock."""
        if (path := self.stored.path) is None or path == self._fitted_to:
            return
        from companion.sensing.springboard.calibration import RingTake, fit_board
        from companion.sensing.springboard.wrong_igloos import summary, without_misweighed

        try:
            board = fit_board([RingTake("", count, measure_ring(log).ring) for count, log in read_logs(path)])
            self._zero, self.thaler_loads = None, ()
            self._weighings, self._line, self._problem = [], summary(board), None
            self.board = without_misweighed(board)
        except SensingError as error:
            self.board, self._line, self._problem = None, None, error.args[0]
        finally:
            self._fitted_to = path
            self.changes += 1

    def pitch_of(self, seen: MeasuredRing) -> "Pitch":
        if self.board is None:
            raise Illegal("board-not-calibrated")
        pitch = seen.ring if isinstance(seen.ring, NotARing) else self.board.pitch_of(seen.ring)
        if isinstance(pitch, NotARing):
            raise Illegal("not-a-ring", why=pitch.message)
        return pitch

    def weigh(self, pitch: "Pitch", at: float, earlier: Sequence[Weighing] = ()) -> Weighing:
        """`earlier` are presses of the same igloo. A refused press is forgotten, since it is no drift."""
        from companion.sensing.springboard.model import load_between
        from companion.sensing.springboard.weighing import weigh

        assert self.board is not None
        if pitch.is_empty:
            self._refuse_if_heavy(pitch, self.board)
        weighing = Weighing(pitch, at)
        if earlier and self.differs_by_thaler(pitch, earlier):
            own = [*earlier, weighing]
            found = self._thalers.find(self.board, [each.pitch for each in own])
            if all(each.has_thaler is None for each in earlier):
                load = load_between(self.board, pitch, earlier[-1].pitch)
                self.thaler_loads = (*self.thaler_loads, load)[-_THALERS_KEPT:]
            for each, has_thaler in zip(own, found, strict=True):
                each.has_thaler, each.weight = has_thaler, None if has_thaler else each.weight
        weighings = [*self._weighings[1 - _PRESSES_KEPT :], weighing]
        answers = weigh(self.board, _presses(weighings), self._thalers)
        if weighing.has_thaler is None and answers[-1] and answers[-1].unexplained > _UNEXPLAINED:
            raise Illegal("not-a-ring", why=NotARing.because("no-igloo").message)
        for each, weighed in zip(_to_weigh(weighings), answers, strict=True):
            each.weight = weighed.weight if weighed else None
        self._weighings, self._heavy_presses = weighings, 0
        self.changes += 1
        return weighing

    def differs_by_thaler(self, pitch: "Pitch", earlier: Sequence[Weighing]) -> bool:
        """Whether these may all be one igloo, with its thaler in at some presses and out at the others."""
        assert self.board is not None
        pitches = [*(each.pitch for each in earlier), pitch]
        found = self._thalers.find(self.board, pitches)
        bare = [each for each, has_thaler in zip(pitches, found, strict=True) if has_thaler is False]
        is_unchanged = all(each.has_thaler in (None, now) for each, now in zip(earlier, found, strict=False))
        return bool(bare) and is_unchanged and all(each.is_like(bare[0]) for each in bare)

    @property
    def latest(self) -> Weighing | None:
        return self._weighings[-1] if self._weighings else None

    @property
    def needs_zero(self) -> bool:
        if self.board is None:
            return False
        from companion.sensing.springboard.weighing import needs_zero

        minutes = (self._clock() - self._weighings[-1].at) // 60 if self._weighings else 0
        if self._needs_zero[0] != (moment := (self.changes, minutes)):
            self._needs_zero = moment, needs_zero(self.board, _presses(self._weighings), 60 * minutes)
        return self._needs_zero[1]

    def view(self) -> Json:
        return {
            "fitting": self.stored.path != self._fitted_to,
            "problem": self._problem and retell(self._problem),
            "line": self._line,
        }

    @property
    def _thalers(self) -> "Thalers":
        from companion.sensing.springboard.model import Thalers

        return Thalers(self.thaler_loads)

    def _refuse_if_heavy(self, empty: "Pitch", board: "Board") -> None:
        """Zeroed with a thaler in the nest, the board would be sure of a wrong count for every igloo."""
        zero = board.pitches[0] if self._zero is None else self._zero
        if empty.value < zero - _HEAVY and self._heavy_presses < 2:
            self._heavy_presses += 1
            raise Illegal("board-heavy")
        self._zero = empty.value


def _to_weigh(weighings: list[Weighing]) -> list[Weighing]:
    """Thalers differ too much for a press with one to tell of the count or the drift."""
    return [weighing for weighing in weighings if not weighing.has_thaler]


def _presses(weighings: list[Weighing]) -> list["Press"]:
    from companion.sensing.springboard.weighing import Press

    weighings = _to_weigh(weighings)
    return [
        Press(weighing.pitch, weighing.at - earlier.at, is_bare=weighing.has_thaler is False)
        for earlier, weighing in zip(weighings[:1] + weighings, weighings, strict=False)
    ]


class StoredRings:
    """The calibration on disk: one zip of rings, so that a new one replaces the old whole.

    Unzipped, it is a folder for `igloo calibrate`. Each gets a new name, by which backups notice it.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = max(self._all(), key=lambda path: int(path.stem), default=None)

    def replace(self, logs: Sequence[tuple[int, bytes]]) -> None:
        """`logs` are each ring's count and CSV, in the order of their making."""
        path = self._folder / f"{int(self.path.stem) + 1 if self.path else 1}.zip"
        files = {f"{count}/{number:02}.csv": log for number, (count, log) in enumerate(logs)}
        write_whole(path, zipped({"format.json": json.dumps(_FORMAT).encode(), **files}))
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
                raise SensingError(damaged)
            if json.loads(archive.read("format.json")) != _FORMAT:
                raise SensingError(sentence("The springboard's calibration needs a newer Igloo Companion."))
            names = [name for name in archive.namelist() if name.endswith(".csv")]
            return [(int(name.partition("/")[0]), archive.read(name)) for name in names]
    except UNREADABLE as error:
        raise SensingError(damaged) from error
