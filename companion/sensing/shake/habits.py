"""How the calibration was shaken and how it sounded, to give advice and notice a changed microphone."""

import statistics
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
import pydantic

from companion.sensing.shake.features import Measurement
from companion.sensing.shake.reader import Array
from companion.sensing.shake.sound import Rattle
from companion.sensing.shake.stroke import CLIPPED, Stroke
from companion.sensing.shake.windows import Signal

_Positive = Annotated[pydantic.FiniteFloat, pydantic.Field(gt=0)]
_Range = tuple[_Positive, _Positive]

# The limit of `new_stroke`. It lets a hand shift its readings by about 16%, as far as compression does.
NEWEST_STROKE = 0.7

# Sound alone does not show the stroke, but another stroke changes its colour. The stroke at a discord of 1:
_STROKE_BY_COLOUR = 0.45
_MARGIN = 1.12
_SHORT = 0.7
_SAME_RANGE = 1.3  # a chip's ranges differ by a factor of two
_SAMPLE = 200
_STRIPS = (5, 10)
_DECIBELS = 10 / np.log(10)
# Other hands and a noisy room change the colour by up to about 1.5 dB.
_COLOUR_DECIBELS = 2.3


class Habits(pydantic.BaseModel, frozen=True):
    beat_hz: _Positive
    seconds: _Positive
    felt_hz: _Range | None
    heard_hz: _Range | None
    strength: _Range | None
    strokes: list[tuple[_Positive, _Positive]]
    """The rate and strength of a sample of the takes."""
    colours: list[Array]
    colour_scatter: pydantic.FiniteFloat
    lossy: bool
    flaw: str | None = None
    """The `Stroke.flaw` of most takes."""
    clipped_at: _Positive | None = None
    """The accelerometer's range in m/s², if many takes reached it. Early model files do not say."""

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        if any(colour.ndim != 1 or len(colour) not in _STRIPS for colour in self.colours):
            raise ValueError("a colour of the wrong size")
        return self

    @classmethod
    def of(cls, takes: Sequence[Measurement]) -> "Habits":
        strokes = [take.stroke for take in takes if isinstance(take.stroke, Stroke)]
        rattles = [take.rattle for take in takes if isinstance(take.rattle, Rattle)]
        shakes: Sequence[Stroke | Rattle] = strokes or rattles
        colours = [rattle.colour.round(3) for rattle in rattles[:: len(rattles) // _SAMPLE + 1]]
        gaps = [_gap(colour, colours[:n] + colours[n + 1 :]) for n, colour in enumerate(colours)]
        ranges = [stroke.peak for stroke in strokes if stroke.flaw == CLIPPED]
        return cls(
            beat_hz=float(np.median([shake.hz for shake in shakes])),
            seconds=float(np.median([shake.seconds for shake in shakes])),
            felt_hz=_range([stroke.hz for stroke in strokes]),
            heard_hz=_range([rattle.hz for rattle in rattles]),
            strength=_range([stroke.strength for stroke in strokes]),
            strokes=[(stroke.hz, stroke.strength) for stroke in strokes[:: len(strokes) // _SAMPLE + 1]],
            colours=colours,
            colour_scatter=float(np.median(gaps or [0])),
            lossy=2 * sum(rattle.lossy for rattle in rattles) > len(rattles),
            flaw=statistics.mode([stroke.flaw for stroke in strokes] or [None]),
            clipped_at=statistics.median_low(ranges) if 4 * len(ranges) > len(strokes) else None,
        )

    def has_range_of(self, stroke: Stroke) -> bool:
        """Whether this log is clipped where the calibration's were, and nowhere else."""
        if self.clipped_at is None:
            return stroke.flaw != CLIPPED or self.flaw == CLIPPED
        least = self.clipped_at / _SAME_RANGE if stroke.flaw == CLIPPED else 0
        return least < stroke.peak < self.clipped_at * _SAME_RANGE

    def advice(self, shake: Stroke | Rattle) -> list[str]:
        """How to shake more like the calibration did, which counts best."""
        if isinstance(shake, Stroke):
            advice = _outside(shake.hz, self.felt_hz, "faster", "slower")
            advice += _outside(shake.strength, self.strength, "harder", "gentler")
        else:
            advice = _outside(shake.hz, self.heard_hz, "faster", "slower")
        return [*advice, "longer"] if shake.seconds < _SHORT * self.seconds else advice

    def new_stroke(self, shake: Stroke | Rattle) -> float:
        """How far this stroke is from the calibration's, as a log ratio. 0 is among them."""
        if isinstance(shake, Rattle):
            return min(_STROKE_BY_COLOUR * self.discord(shake), NEWEST_STROKE)
        if not self.strokes:
            return 0.0
        # One hand varies its strength more than its rate.
        offsets = np.log(np.array(self.strokes) / (shake.hz, shake.strength)) * (1, 0.7)
        return float(np.clip(np.sort(np.hypot(*offsets.T))[:4].mean() - 0.05, 0, NEWEST_STROKE))

    def discord(self, rattle: Rattle) -> float:
        """How unlike the calibration this sounds. Above 1, the microphone or shells differ."""
        return _gap(rattle.colour, self.colours) / max(_COLOUR_DECIBELS, 3 * self.colour_scatter)


def _gap(colour: Signal, others: list[Signal]) -> float:
    """How far a colour is from the nearest other, in decibels, whatever their levels."""
    if not others:
        return 0
    strips = min(len(colour), max(map(len, others)))
    known = np.array([other[:strips] for other in others if len(other) >= strips])
    # Skips the lowest strip, where talk is.
    differences = (colour[:strips] - known)[:, 1:] * _DECIBELS
    return float(differences.std(axis=1).min())


def _range(values: list[float]) -> tuple[float, float] | None:
    if not values:
        return None
    low, high = np.quantile(values, (0.05, 0.95))
    return float(low), float(high)


def _outside(value: float, usual: tuple[float, float] | None, if_below: str, if_above: str) -> list[str]:
    if usual and value * _MARGIN < usual[0]:
        return [if_below]
    return [if_above] if usual and value > usual[1] * _MARGIN else []
