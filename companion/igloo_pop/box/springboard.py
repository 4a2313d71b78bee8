"""A box's springboard: its model, and its latest presses, which tell how far it has drifted."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from companion.beads.errors import BeadsError
from companion.beads.springboard.errors import NotARing
from companion.clock import Clock
from companion.igloo_pop.box.stored_rings import StoredRings, read_logs
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import MeasuredRing, measure_ring
from companion.words.language import retell

if TYPE_CHECKING:
    from companion.beads.evidence import Weight
    from companion.beads.springboard.board import Board, Pitch
    from companion.beads.springboard.weighing import Press

_PRESSES_KEPT = 30
# Stricter than for `igloo count`: another press costs less than the question that a doubt would bring.
_STRAY = 0.09


@dataclass(eq=False)
class Rung:
    """One press. Its weight changes as later presses tell of the drift."""

    pitch: "Pitch"
    at: float
    weight: "Weight | None" = None  # None for the empty board
    count: int | None = None  # once somebody has looked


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
        self._rungs: list[Rung] = []
        self._needs_zero: tuple[object, bool] = (None, True)

    def catch_up(self) -> None:
        """Fits the model to the stored rings. This is slow, so hold no table's lock."""
        if (path := self.stored.path) is None or path == self._fitted_to:
            return
        from companion.beads.springboard.fitting import RingTake, fit_board
        from companion.beads.springboard.line import summary

        try:
            board = fit_board([RingTake("", count, measure_ring(log).ring) for count, log in read_logs(path)])
            self._rungs, self._line, self.board, self._problem = [], summary(board), board, None
        except BeadsError as error:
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

    def weigh(self, pitch: "Pitch", at: float) -> Rung:
        """A press that fits no igloo is forgotten. Kept, a thaler left in twice would pass for drift."""
        rung = Rung(pitch, at)
        self._reweigh([*self._rungs[1 - _PRESSES_KEPT :], rung], is_new=True)
        return rung

    def learn(self, counts: Mapping[Rung, int | None]) -> None:
        """A count that is known tells of the drift as an empty press does."""
        if any(rung.count != count for rung, count in counts.items()):
            for rung, count in counts.items():
                rung.count = count
            self._reweigh(self._rungs)

    @property
    def latest(self) -> Rung | None:
        return self._rungs[-1] if self._rungs else None

    @property
    def needs_zero(self) -> bool:
        if self.board is None:
            return False
        from companion.beads.springboard.weighing import needs_zero

        minutes = (self._clock() - self._rungs[-1].at) // 60 if self._rungs else 0
        if self._needs_zero[0] != (moment := (self.changes, minutes)):
            self._needs_zero = moment, needs_zero(self.board, _presses(self._rungs), 60 * minutes)
        return self._needs_zero[1]

    def view(self) -> Json:
        return {
            "fitting": self.stored.path != self._fitted_to,
            "problem": self._problem and retell(self._problem),
            "line": self._line,
        }

    def _reweigh(self, rungs: list[Rung], is_new: bool = False) -> None:
        from companion.beads.springboard.weighing import weigh

        answers = weigh(self.board, _presses(rungs)) if self.board else []
        if is_new and answers and answers[-1] and answers[-1].stray > _STRAY:
            raise Illegal("not-a-ring", why=NotARing.because("no-igloo").message)
        for rung, weighed in zip(rungs, answers, strict=False):
            rung.weight = weighed.weight if weighed else None
        self._rungs = rungs
        self.changes += 1


def _presses(rungs: list[Rung]) -> list["Press"]:
    from companion.beads.springboard.weighing import Press

    return [
        Press(rung.pitch, rung.at - earlier.at, rung.count)
        for earlier, rung in zip(rungs[:1] + rungs, rungs, strict=False)
    ]
