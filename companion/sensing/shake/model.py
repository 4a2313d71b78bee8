"""The shake model: what is saved as JSON, and how it turns a measured shake into evidence of a count."""

import dataclasses
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pydantic

from companion.sensing.errors import NotAShake
from companion.sensing.evidence import Evidence
from companion.sensing.model_file import ModelFile
from companion.sensing.shake.features import ACCELEROMETER, FEATURE_SET, MICROPHONE, Measurement
from companion.sensing.shake.motion import CLIPPED, WEIGHTLESS, MotionFeatures
from companion.sensing.shake.regression import Array, Reading, View
from companion.sensing.shake.signals import Signal
from companion.sensing.shake.sound import SoundFeatures
from companion.sensing.shake.wrong_igloos import Misfilled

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


class Profile(pydantic.BaseModel, frozen=True):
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
    """The `MotionFeatures.flaw` of most takes."""
    clipped_at: _Positive | None = None
    """The accelerometer's range in m/s², if many takes reached it. Early model files do not say."""

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        if any(colour.ndim != 1 or len(colour) not in _STRIPS for colour in self.colours):
            raise ValueError("a colour of the wrong size")
        return self

    @classmethod
    def of(cls, takes: Sequence[Measurement]) -> "Profile":
        strokes = [take.stroke for take in takes if isinstance(take.stroke, MotionFeatures)]
        rattles = [take.rattle for take in takes if isinstance(take.rattle, SoundFeatures)]
        shakes: Sequence[MotionFeatures | SoundFeatures] = strokes or rattles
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

    def has_range_of(self, stroke: MotionFeatures) -> bool:
        """Whether this log is clipped where the calibration's were, and nowhere else."""
        if self.clipped_at is None:
            return stroke.flaw != CLIPPED or self.flaw == CLIPPED
        least = self.clipped_at / _SAME_RANGE if stroke.flaw == CLIPPED else 0
        return least < stroke.peak < self.clipped_at * _SAME_RANGE

    def advice(self, shake: MotionFeatures | SoundFeatures) -> list[str]:
        """How to shake more like the calibration did, which counts best."""
        if isinstance(shake, MotionFeatures):
            advice = _outside(shake.hz, self.felt_hz, "faster", "slower")
            advice += _outside(shake.strength, self.strength, "harder", "gentler")
        else:
            advice = _outside(shake.hz, self.heard_hz, "faster", "slower")
        return [*advice, "longer"] if shake.seconds < _SHORT * self.seconds else advice

    def new_stroke(self, shake: MotionFeatures | SoundFeatures) -> float:
        """How far this stroke is from the calibration's, as a log ratio. 0 is among them."""
        if isinstance(shake, SoundFeatures):
            return min(_STROKE_BY_COLOUR * self.discord(shake), NEWEST_STROKE)
        if not self.strokes:
            return 0.0
        # One hand varies its strength more than its rate.
        offsets = np.log(np.array(self.strokes) / (shake.hz, shake.strength)) * (1, 0.7)
        return float(np.clip(np.sort(np.hypot(*offsets.T))[:4].mean() - 0.05, 0, NEWEST_STROKE))

    def discord(self, rattle: SoundFeatures) -> float:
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


VERSION = 1

_TOO_LOUD = 1.0
# Limits on strangeness, which is under 7 for 99% of true shakes. The limit is looser once the
# accelerometer has felt a shake.
_STRANGEST_HEARD, _STRANGEST_FELT = 10.0, 40.0


@dataclass(frozen=True)
class Doubt:
    """A take that is unusable, or that sounds like another count."""

    name: str
    count: int
    sounds_like: int | None
    message: str


@dataclass(frozen=True)
class Report:
    """How the takes were counted when each was left out. Those that sound mislabelled count as misses."""

    exact: float
    within_one: float
    confusion: list[list[int]]
    """A row for each true count from 2 to 13, a column for each answer."""
    doubtful: list[Doubt]
    misfilled: list[Misfilled] | None = None
    """None if the igloos were not checked: the takes were too few, or the model file is an early one."""


class Model(ModelFile, frozen=True):
    """How to count one box's igloos in one cradle."""

    NEWEST: ClassVar[dict[str, int]] = {"version": VERSION, "feature_set": FEATURE_SET}

    format: Literal["igloo-model"]
    feature_set: pydantic.PositiveInt = FEATURE_SET
    views: list[View] = pydantic.Field(min_length=1)
    habits: Profile
    report: Report

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> Self:
        if MICROPHONE in self.sensors and not self.habits.colours:
            raise ValueError("no colours for the microphone")
        return self

    @property
    def sensors(self) -> frozenset[str]:
        parts = {part for view in self.views for part in view.parts}
        return frozenset(ACCELEROMETER if part == "motion" else MICROPHONE for part in parts)

    @property
    def beat_hz(self) -> float:
        """The calibration's typical stroke rate: the beat to shake to."""
        return self.habits.beat_hz

    def evidence_of(self, measurement: Measurement) -> Evidence | NotAShake:
        """What one recording says about the count, or why it says nothing."""
        shake = measurement.only(self.sensors) if measurement.sensors & self.sensors else None
        if shake is None:
            return NotAShake.because("wrong-sensor")
        if not self.habits.lossy:
            shake = shake.unsmeared()
        flaw, refusal = _flaw(shake), wrong_range(shake, self.habits)
        is_unlike = refusal or (flaw == WEIGHTLESS and self.habits.flaw != WEIGHTLESS)
        if is_unlike and MICROPHONE in shake.sensors:
            heard = self._hear(shake.only(frozenset([MICROPHONE])), [flaw or "accelerometer-missing"])
            if isinstance(heard, Evidence):
                return heard
        missing = [f"{sensor}-missing" for sensor in sorted(self.sensors - shake.sensors)]
        return refusal or self._hear(shake, [*missing, flaw] if flaw else missing)

    def _hear(self, shake: Measurement, warnings: list[str]) -> Evidence | NotAShake:
        # The accelerometer decides whether this was a shake, since the microphone also hears the room.
        if isinstance(shake.stroke, NotAShake):
            return shake.stroke
        reading = self._read(shake)
        too_loud = reading is not None and reading.noise > _TOO_LOUD
        recoded = isinstance(shake.rattle, SoundFeatures) and shake.rattle.lossy != self.habits.lossy
        if objection := self._object_to_sound(shake, reading):
            if shake.stroke is None:
                return objection
            warnings.append("microphone-changed")
            reading = self._read(shake.only(frozenset([ACCELEROMETER])))
        elif recoded or (shake.rattle and "treble" not in shake.parts and self._has_treble):
            warnings.append("microphone-changed")
        if reading is None:
            return NotAShake.because("wrong-sensor")
        if reading.strangeness > _STRANGEST_FELT:
            return NotAShake.because("clipped" if CLIPPED in warnings else "unfamiliar")

        guide = shake.stroke or shake.rattle
        assert isinstance(guide, MotionFeatures | SoundFeatures)
        advice = self.habits.advice(guide)
        if shake.is_too_loud:
            advice = [word for word in advice if word not in ("harder", "gentler")] + ["gentler"]
        if CLIPPED in warnings:
            advice = [word for word in advice if word != "harder"]
        if too_loud:
            advice.append("too-loud")
        new_stroke = self.habits.new_stroke(guide)
        # Compression or a flawed log shifts every reading alike, as the most unusual hand would.
        if isinstance(guide, MotionFeatures) and guide.flaw != self.habits.flaw:
            new_stroke = NEWEST_STROKE
        elif recoded:
            allowed_for = isinstance(shake.rattle, SoundFeatures) and shake.rattle.smear
            new_stroke = max(new_stroke, NEWEST_STROKE / 2) if allowed_for else NEWEST_STROKE
        evidence = reading.evidence(self.habits.seconds / guide.seconds, new_stroke)
        return dataclasses.replace(evidence, advice=tuple(advice), warnings=tuple(warnings))

    @property
    def _has_treble(self) -> bool:
        return any("treble" in view.parts for view in self.views)

    def _read(self, shake: Measurement) -> Reading | None:
        views = [view for view in self.views if shake.parts.keys() >= set(view.parts)]
        if not views:
            return None
        # With mixed takes, the view with most sensors may have had too few takes to be the best.
        tightest = min(view.quiet.spreads.mean() for view in views)
        return next(view for view in views if view.quiet.spreads.mean() <= 1.25 * tightest).read(shake)

    def _object_to_sound(self, shake: Measurement, reading: Reading | None) -> NotAShake | None:
        if not isinstance(shake.rattle, SoundFeatures) or reading is None:
            return shake.rattle if isinstance(shake.rattle, NotAShake) else None
        # Noise makes all sounds more alike, so the limit is lower in a loud room.
        heard = float(np.interp(reading.noise, (_TOO_LOUD, 3), (_STRANGEST_HEARD, _STRANGEST_HEARD / 2)))
        strangest = _STRANGEST_FELT if shake.stroke else heard
        if np.hypot(self.habits.discord(shake.rattle), reading.strangeness / strangest) > 1:
            return NotAShake.because("unfamiliar")
        return None


def _flaw(shake: Measurement) -> str | None:
    if isinstance(shake.stroke, NotAShake):
        return CLIPPED if shake.stroke.code == "clipped" else None
    return shake.stroke.flaw if shake.stroke else None


def wrong_range(shake: Measurement, habits: Profile) -> NotAShake | None:
    """Clipping cuts off the beads' jolts, so a log counts only if it is clipped as the calibration's were."""
    if isinstance(shake.stroke, NotAShake):
        return shake.stroke if shake.stroke.code == "clipped" else None
    if shake.stroke is None or habits.has_range_of(shake.stroke):
        return None
    return NotAShake.because("other-range" if habits.clipped_at else "clipped")
