"""The model: fitted to labelled takes, saved as JSON, and used to count new shakes."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar, Literal, Self

import numpy as np
import pydantic

from companion.sensing.shake.errors import BeadsError, NotAShake
from companion.sensing.shake.evidence import Evidence
from companion.sensing.shake.features import ACCELEROMETER, FEATURE_SET, MICROPHONE, Measurement
from companion.sensing.shake.habits import NEWEST_STROKE, Habits
from companion.sensing.shake.model_file import ModelFile
from companion.sensing.shake.recording import COUNTS, require_every_count
from companion.sensing.shake.review import Doubt, Report, Take, review, views_for, with_parts
from companion.sensing.shake.sound import Rattle
from companion.sensing.shake.stroke import CLIPPED, WEIGHTLESS, Stroke
from companion.sensing.shake.view import Reading, View
from companion.sentence import sentence

_VERSION = 1

_TOO_LOUD = 1.0
# Limits on strangeness, which is under 7 for 99% of true shakes. The limit is looser once the
# accelerometer has felt a shake.
_STRANGEST_HEARD, _STRANGEST_FELT = 10.0, 40.0


class Model(ModelFile, frozen=True):
    """How to count one box's igloos in one cradle."""

    NEWEST: ClassVar[dict[str, int]] = {"version": _VERSION, "feature_set": FEATURE_SET}

    format: Literal["igloo-model"]
    feature_set: pydantic.PositiveInt = FEATURE_SET
    views: list[View] = pydantic.Field(min_length=1)
    habits: Habits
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

    def hear(self, measurement: Measurement) -> Evidence | NotAShake:
        """What one recording says about the count, or why it says nothing."""
        shake = measurement.only(self.sensors) if measurement.sensors & self.sensors else None
        if shake is None:
            return NotAShake.because("wrong-sensor")
        if not self.habits.lossy:
            shake = shake.unsmeared()
        flaw, refusal = _flaw(shake), _wrong_range(shake, self.habits)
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
        recoded = isinstance(shake.rattle, Rattle) and shake.rattle.lossy != self.habits.lossy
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
        assert isinstance(guide, Stroke | Rattle)
        advice = self.habits.advice(guide)
        if shake.is_too_loud:
            advice = [word for word in advice if word not in ("harder", "gentler")] + ["gentler"]
        if CLIPPED in warnings:
            advice = [word for word in advice if word != "harder"]
        if too_loud:
            advice.append("too-loud")
        new_stroke = self.habits.new_stroke(guide)
        # Compression or a flawed log shifts every reading alike, as the most unusual hand would.
        if isinstance(guide, Stroke) and guide.flaw != self.habits.flaw:
            new_stroke = NEWEST_STROKE
        elif recoded:
            allowed_for = isinstance(shake.rattle, Rattle) and shake.rattle.smear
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
        if not isinstance(shake.rattle, Rattle) or reading is None:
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


def _wrong_range(shake: Measurement, habits: Habits) -> NotAShake | None:
    """Clipping cuts off the beads' jolts, so a log counts only if it is clipped as the calibration's were."""
    if isinstance(shake.stroke, NotAShake):
        return shake.stroke if shake.stroke.code == "clipped" else None
    if shake.stroke is None or habits.has_range_of(shake.stroke):
        return None
    return NotAShake.because("other-range" if habits.clipped_at else "clipped")


def fit(takes: Sequence[Take], sensors: frozenset[str] | None = None) -> Model:
    """Learn from the takes, with these sensors or else with all that they have."""
    usable, unusable = _sort_out(takes, sensors)
    lack = f"There is no usable {' or '.join(sorted(sensors)) + ' ' if sensors else ''}take"
    counts = {take.count for take in usable}
    if why := next((doubt for doubt in unusable if doubt.count not in counts), None):
        lack = f"{why.name}: {why.message} {lack}"
    require_every_count(counts, lack)
    if not views_for(usable):
        raise BeadsError(sentence("Neither sensor has takes of every count from 2 to 13"))

    habits = Habits.of([take.measurement for take in usable])
    if not habits.lossy:
        usable = [dataclasses.replace(take, measurement=take.measurement.unsmeared()) for take in usable]
    trusted, report = review(usable, unusable)
    views = [
        View.fit(parts, [take.measurement for take in rows], np.array([take.count for take in rows]))
        for parts in views_for(usable)
        if (rows := with_parts(parts, trusted))
    ]
    return Model(format="igloo-model", version=_VERSION, views=views, habits=habits, report=report)


def _sort_out(takes: Sequence[Take], sensors: frozenset[str] | None) -> tuple[list[Take], list[Doubt]]:
    """The shakes, each without a log that is clipped unlike the others, and why the rest are of no use."""
    shakes = [take.measurement.only(sensors or take.measurement.sensors) for take in takes]
    good = [shake for shake in shakes if shake.sensors and not shake.problem]
    habits = Habits.of(good) if good else None
    usable, unusable = [], []
    for take, shake in zip(takes, shakes, strict=True):
        if take.count not in COUNTS:
            raise BeadsError(f"{take.name}: an igloo has 2 to 13 beads, not {take.count}")
        problem = (habits and _wrong_range(shake, habits)) or shake.problem
        if problem and problem.code in ("clipped", "other-range") and isinstance(shake.rattle, Rattle):
            usable.append(Take(take.name, take.count, shake.only(frozenset([MICROPHONE]))))
        elif problem:
            unusable.append(Doubt(take.name, take.count, None, problem.message))
        elif shake.sensors:
            usable.append(Take(take.name, take.count, shake))
    return usable, unusable
