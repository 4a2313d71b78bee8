"""Measuring a recording: the slow step, which needs no model."""

from dataclasses import dataclass, replace

import numpy as np

from companion.sensing.errors import NotAShake
from companion.sensing.recording import MAX_SECONDS, Recording
from companion.sensing.shake.motion import MotionFeatures, feel
from companion.sensing.shake.signals import Signal
from companion.sensing.shake.sound import SoundFeatures, is_silent, listen

# Raise this with any change to what a feature means: a model is only good for the set it was fitted on.
FEATURE_SET = 1
WIDTHS = {"mid": 39, "treble": 76, "motion": 34}

ACCELEROMETER = "accelerometer"
MICROPHONE = "microphone"


@dataclass(frozen=True, eq=False)
class Measurement:
    """A recording's features, some kilobytes. Each sensor has a shake, a refusal, or None if absent."""

    rattle: SoundFeatures | NotAShake | None
    stroke: MotionFeatures | NotAShake | None

    @property
    def sensors(self) -> frozenset[str]:
        found = {MICROPHONE: self.rattle, ACCELEROMETER: self.stroke}
        return frozenset(sensor for sensor, result in found.items() if result)

    @property
    def problem(self) -> NotAShake | None:
        """Why this is no shake, if that shows without a model."""
        return next((result for result in (self.stroke, self.rattle) if isinstance(result, NotAShake)), None)

    @property
    def is_too_loud(self) -> bool:
        """Whether the microphone clipped."""
        return isinstance(self.rattle, SoundFeatures) and self.rattle.clipped

    @property
    def stroke_hz(self) -> float | None:
        shakes = (
            result
            for result in (self.stroke, self.rattle)
            if isinstance(result, MotionFeatures | SoundFeatures)
        )
        return next((shake.hz for shake in shakes), None)

    @property
    def parts(self) -> dict[str, Signal]:
        """The features of whichever of "mid", "treble" and "motion" are usable."""
        sound = self.rattle.features if isinstance(self.rattle, SoundFeatures) else {}
        return sound | ({"motion": self.stroke.features} if isinstance(self.stroke, MotionFeatures) else {})

    def only(self, sensors: frozenset[str]) -> "Measurement":
        return Measurement(
            self.rattle if MICROPHONE in sensors else None, self.stroke if ACCELEROMETER in sensors else None
        )

    def unsmeared(self) -> "Measurement":
        return (
            replace(self, rattle=self.rattle.unsmeared()) if isinstance(self.rattle, SoundFeatures) else self
        )

    def table(self, parts: tuple[str, ...]) -> Signal:
        """The features of these parts side by side, a row for each window."""
        return np.hstack([self.parts[part] for part in parts], dtype=float)

    def noisy_tables(self, parts: tuple[str, ...]) -> list[Signal]:
        """`table` as recorded, then as it would be in a noisy room and in a very noisy one."""
        if not (isinstance(self.rattle, SoundFeatures) and self.rattle.noisy):
            raise ValueError("A take must be measured with to_learn=True")
        rooms = [self.parts | room for room in ({}, *self.rattle.noisy)]
        return [np.hstack([room[part] for part in parts], dtype=float) for room in rooms]


def measure(recording: Recording, *, to_learn: bool = True) -> Measurement:
    """Measure a recording. `to_learn=False` is quicker, but the result cannot be used in `fit`."""
    sound, motion = recording.sound, recording.motion
    too_long = NotAShake.because("beyond-limits")
    stroke: MotionFeatures | NotAShake | None = None
    rattle: SoundFeatures | NotAShake | None = None
    if motion:
        stroke = too_long if len(motion.samples) - 1 > MAX_SECONDS * motion.rate else feel(motion)
    # A muted microphone is a missing one, as long as there is another sensor.
    if sound and not (motion and is_silent(sound)):
        rattle = too_long if len(sound.samples) > MAX_SECONDS * sound.rate else listen(sound, to_learn)
    if not (stroke or rattle):
        raise ValueError("A recording needs a sound, a motion or both")
    return Measurement(rattle, stroke)
