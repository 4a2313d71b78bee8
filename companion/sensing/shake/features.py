"""Measures the features of a recording. This is the slow step, and it needs no model."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from companion.sensing.errors import NotAShake, SensingError
from companion.sensing.recording import MAX_SECONDS, Recording, read_recording
from companion.sensing.shake.motion import MotionFeatures, measure_motion
from companion.sensing.shake.signals import Signal
from companion.sensing.shake.sound import SoundFeatures, is_silent, measure_sound

# Raise this with any change to what a feature means: a model is only good for the set it was fitted on.
FEATURE_SET = 1
# The features come in parts: two bands of the sound, and the motion. These are their numbers of features.
WIDTHS = {"mid": 39, "treble": 76, "motion": 34}
Parts = tuple[Literal["mid", "treble", "motion"], ...]
# A recording is counted from the first of these choices whose parts it has.
FEATURE_CHOICES: tuple[Parts, ...] = (
    ("mid", "treble", "motion"),
    ("mid", "motion"),
    ("mid", "treble"),
    ("mid",),
    ("motion",),
)

ACCELEROMETER = "accelerometer"
MICROPHONE = "microphone"


@dataclass(frozen=True, eq=False)
class Measurement:
    """A recording's features, which take some kilobytes. They are None for an absent or refused sensor."""

    sound: SoundFeatures | None
    motion: MotionFeatures | None
    problems: dict[str, NotAShake]
    """Why a sensor's recording is no shake, by sensor."""

    @property
    def sensors(self) -> frozenset[str]:
        found = {MICROPHONE: self.sound, ACCELEROMETER: self.motion} | self.problems
        return frozenset(sensor for sensor, result in found.items() if result)

    @property
    def problem(self) -> NotAShake | None:
        """Why this is no shake, if that shows without a model."""
        return self.problems.get(ACCELEROMETER) or self.problems.get(MICROPHONE)

    @property
    def is_too_loud(self) -> bool:
        """Whether the microphone clipped."""
        return self.sound is not None and self.sound.clipped

    @property
    def stroke_hz(self) -> float | None:
        return shake.hz if (shake := self.motion or self.sound) else None

    @property
    def parts(self) -> dict[str, Signal]:
        """The features of whichever of "mid", "treble" and "motion" are usable."""
        sound = self.sound.features if self.sound else {}
        return sound | ({"motion": self.motion.features} if self.motion else {})

    def has(self, parts: Parts) -> bool:
        return self.parts.keys() >= set(parts)

    def only(self, sensors: Collection[str]) -> "Measurement":
        return Measurement(
            self.sound if MICROPHONE in sensors else None,
            self.motion if ACCELEROMETER in sensors else None,
            {sensor: problem for sensor, problem in self.problems.items() if sensor in sensors},
        )

    def without_codec_bias(self) -> "Measurement":
        return replace(self, sound=self.sound and self.sound.without_codec_bias())

    def table(self, parts: Parts) -> Signal:
        """Returns the features of these parts side by side, a row for each window."""
        return np.hstack([self.parts[part] for part in parts], dtype=float)

    def noisy_tables(self, parts: Parts) -> list[Signal]:
        """Returns `table` as recorded, then as it would be in a noisy room and in a very noisy one."""
        if not (self.sound and self.sound.noisy):
            raise ValueError("A take must be measured with to_learn=True")
        rooms = [self.parts | room for room in ({}, *self.sound.noisy)]
        return [np.hstack([room[part] for part in parts], dtype=float) for room in rooms]


def measure(recording: Recording, *, to_learn: bool = True) -> Measurement:
    """`to_learn=False` is quicker, but the result cannot be used in `fit`."""
    sound, motion = recording.sound, recording.motion
    too_long = NotAShake.because("beyond-limits")
    felt = heard = None
    if motion:
        felt = too_long if len(motion.samples) - 1 > MAX_SECONDS * motion.rate else measure_motion(motion)
    # A muted microphone is a missing one, as long as there is another sensor.
    if sound and not (motion and is_silent(sound)):
        heard = too_long if len(sound.samples) > MAX_SECONDS * sound.rate else measure_sound(sound, to_learn)
    results = {MICROPHONE: heard, ACCELEROMETER: felt}
    return Measurement(
        None if isinstance(heard, NotAShake) else heard,
        None if isinstance(felt, NotAShake) else felt,
        {sensor: result for sensor, result in results.items() if isinstance(result, NotAShake)},
    )


def measure_file(path: Path, to_learn: bool = True) -> tuple[Measurement | None, SensingError | None]:
    """Returns the recording's features, and why one or both of its files could not be read."""
    try:
        recording = read_recording(path)
    except SensingError as error:
        return None, error
    return measure(recording, to_learn=to_learn), recording.left_out
