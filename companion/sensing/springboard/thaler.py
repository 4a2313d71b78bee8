"""What a box's thalers weigh. Like an igloo's load, a thaler's is a share of the empty board's mass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from companion.sensing.springboard.board import Board, Pitch, student
from companion.sensing.springboard.ring import Floats

# The loads that a box's usual thaler may have. A wooden one of 0.6 g on a board of 17 g has 0.035.
_USUAL_LOADS = np.geomspace(0.008, 0.12, 55)
_PRIOR = np.exp(-0.5 * (np.log(_USUAL_LOADS / 0.035) / 0.45) ** 2)
_PRIOR /= _PRIOR.sum()
# One box's thalers differ by about this share of their weight.
_UNEVEN = 0.08
# The chance that a measured difference was no thaler, but another igloo.
_MISTAKEN = 0.15
_PLAUSIBLE = 0.03  # of the density of the likeliest load


@dataclass(frozen=True)
class Thalers:
    """What has been learnt from pressing one igloo both with and without its thaler."""

    measured: tuple[float, ...] = ()

    @property
    def belief(self) -> Floats:
        """The chance of each usual load."""
        belief = _PRIOR
        for load in self.measured:
            fits = densities(np.array(load))
            belief = belief * ((1 - _MISTAKEN) * fits + _MISTAKEN * _PRIOR @ fits)
            belief = belief / belief.sum()
        return belief

    def could_weigh(self, load: float) -> bool:
        fits = self.belief @ densities(np.append(_USUAL_LOADS, load))
        return bool(load > _USUAL_LOADS[0] and fits[-1] > _PLAUSIBLE * fits.max())

    def find(self, board: Board, pitches: Sequence[Pitch]) -> list[bool | None]:
        """Which presses of one igloo had its thaler in. Only a thaler's weight between two can show that."""
        lightest = max(pitches, key=lambda pitch: pitch.value)
        are_heavy = [
            not pitch.is_like(lightest) and self.could_weigh(load_between(board, pitch, lightest))
            for pitch in pitches
        ]
        return [is_heavy if any(are_heavy) else None for is_heavy in are_heavy]


def load_between(board: Board, one: Pitch, other: Pitch) -> float:
    return float(np.ptp(board.load_at(np.array([one.value, other.value]))))


def densities(loads: Floats, error: float = 0.0) -> Floats:
    """The density of one thaler's weighing each of `loads`. The first axis runs over the usual loads."""
    usual = _USUAL_LOADS.reshape(-1, *[1] * loads.ndim)
    return student(loads - usual, np.hypot(_UNEVEN * usual, error))
