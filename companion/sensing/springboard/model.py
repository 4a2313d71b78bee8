"""The springboard's model: the frequency of the empty board and of each igloo, and what a thaler weighs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic

from companion.sensing import COUNTS
from companion.sensing.errors import NotARing
from companion.sensing.model_file import ModelFile
from companion.sensing.springboard.ring import Floats, Ring

EMPTY = 0
LOADS = (EMPTY, *COUNTS)

# How far zeroing follows the frequency. Further than that, the board has been rebuilt.
FARTHEST_DRIFT = 0.05
# From one press to the next, the frequency mostly stays, and now and then a clamp or a wire slips:
# Student's t, with this scale and these degrees of freedom.
SLIP, SLIP_TAILS = 0.6e-4, 1.5
RING_TAILS = 6
LEAST_STRENGTH = 0.9  # m/s². In a weaker ring, the table's tremor outweighs the board's scatter.

_ALIKE = 4.0  # spreads
_MOST_DAMPING = 2.0  # times the calibration's
_SWING_DOUBT = 0.25  # the share of the correction for amplitude that may be wrong

_Positive = Annotated[pydantic.FiniteFloat, pydantic.Field(gt=0)]
_EachLoad = pydantic.Field(min_length=len(LOADS), max_length=len(LOADS))
_Pair = tuple[pydantic.FiniteFloat, pydantic.FiniteFloat]


def student_t(misses: Floats, scale: Floats | float, tails: float = RING_TAILS) -> Floats:
    """The density of Student's t."""
    peak = math.gamma((tails + 1) / 2) / math.gamma(tails / 2) / math.sqrt(tails * math.pi)
    return np.asarray(peak / scale * (1 + (misses / scale) ** 2 / tails) ** (-(tails + 1) / 2))


@dataclass(frozen=True)
class Pitch:
    """A ring's log(hertz), corrected for its amplitude. A difference of 0.001 is 0.1%."""

    value: float
    spread: float
    is_empty: bool

    def is_like(self, other: "Pitch") -> bool:
        return abs(self.value - other.value) < _ALIKE * math.hypot(self.spread, other.spread)


@dataclass(frozen=True)
class LeftOut:
    """A ring that the calibration did not learn from."""

    name: str
    count: int
    message: str


class Board(ModelFile, frozen=True):
    """How one box's igloos ring on one springboard. Each list runs over `LOADS`."""

    NEWEST: ClassVar[dict[str, int]] = {"version": 1}

    format: Literal["igloo-springboard"]
    hertz: Annotated[list[Annotated[float, pydantic.Field(gt=1, lt=100)]], _EachLoad]
    errors: Annotated[list[_Positive], _EachLoad]
    """How well each pitch is known."""
    scatter: _Positive
    """How far one ring's pitch scatters."""
    usual_swing: _Pair
    swing_slopes: _Pair
    decays: tuple[_Positive, _Positive]
    """The usual decay when empty, and with an igloo."""
    left_out: list[LeftOut]

    @pydantic.field_validator("hertz")
    @classmethod
    def _igloos_weigh_something(cls, hertz: list[float]) -> list[float]:
        if max(hertz[1:]) >= hertz[0] or hertz[1] <= hertz[-1]:
            raise ValueError("the frequencies are out of order")
        return hertz

    @property
    def pitches(self) -> Floats:
        return np.log(self.hertz)

    @property
    def loads(self) -> Floats:
        """Each igloo's mass, as a share of the empty board's."""
        return self.load_at(self.pitches[1:])

    def load_at(self, pitches: Floats) -> Floats:
        return np.asarray(np.exp(2 * (self.pitches[0] - pitches)) - 1)

    @property
    def bead(self) -> float:
        """How far one more bead lowers the pitch."""
        return abs(float(np.polyfit(COUNTS, self.pitches[1:], 1)[0]))

    def pitch_of(self, ring: Ring) -> Pitch | NotARing:
        correction = float((ring.swing - self.usual_swing) @ self.swing_slopes)
        value = math.log(ring.hertz) - correction
        empty, lightest = self.pitches[0], self.pitches[1:].max()
        is_empty = bool(value > (empty + lightest) / 2)
        if is_empty and abs(value - empty) > FARTHEST_DRIFT:
            return NotARing.because("changed")
        if ring.strength < LEAST_STRENGTH:
            return NotARing.because("too-gentle")
        if ring.decay > _MOST_DAMPING * self.decays[not is_empty]:
            return NotARing.because("damped")
        return Pitch(value, math.hypot(self.scatter, _SWING_DOUBT * correction), is_empty)


# The loads that a box's usual thaler may have, as shares of the empty board's mass.
# A wooden one of 0.6 g on a board of 17 g has 0.035.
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
        """Tells which presses of one igloo had its thaler in. Two must differ by its weight to show that."""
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
    return student_t(loads - usual, np.hypot(_UNEVEN * usual, error))
