"""Notices when a shake starts and ends, and cuts it out of the sensors' streams.

A phone does the same in station/shakes.js. Both must pass the cases in tests/station/shake_cases.json.
"""

import uuid
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

# A sensor's own clock may run this much slower than it claims.
_DRIFT = 0.02


class Track:
    """One sensor's last few seconds of samples, on the station's clock. After a gap, start a new track."""

    def __init__(self, rate: int, keep_seconds: float) -> None:
        self.rate = rate
        self._keep = round(keep_seconds * rate)
        self._blocks: deque[Samples] = deque()
        self._first = 0
        self._count = 0
        self._origin = float("inf")

    @property
    def end(self) -> float:
        return self._origin + self._count / self.rate

    def add(self, block: Samples, arrived: float) -> None:
        self._blocks.append(block)
        self._count += len(block)
        # Blocks arrive late by varying amounts, never early, so the least delayed one dates them all.
        self._origin = min(self._origin + _DRIFT * len(block) / self.rate, arrived - self._count / self.rate)
        while self._count - self._first - len(self._blocks[0]) >= self._keep:
            self._first += len(self._blocks.popleft())

    def cut(self, start: float, end: float, slack: float) -> Samples | None:
        """The samples between two times, or None if more than `slack` seconds are missing at either end."""
        if not self._blocks:
            return None
        first, last = (round((time - self._origin) * self.rate) - self._first for time in (start, end))
        if max(-first, last - (self._count - self._first)) > slack * self.rate:
            return None
        return np.concatenate(self._blocks)[max(first, 0) : last]


MAX_SECONDS = 9.0
_FRAME_SECONDS = 0.05
_MARGIN_SECONDS = 0.35  # of rest, kept on either side
_QUIET_SECONDS = 0.6  # longer than the pause between two strokes of the slowest hand
_PAUSE_SECONDS = 0.25
_MIN_SECONDS = 0.6  # less is a knock, or the cradle being picked up
_MIN_BUSY_FRAMES = 4
_FIRST_REPORT_SECONDS = 2.0
_REPORT_SECONDS = 1.0

_MOVING = 3.0  # m/s² of change within a frame; tilting the cradle gives less than 1
_LOUDER = 4.0  # times the room's own level
_AUDIBLE = 3e-4
_ROOM_FRAMES = 600


@dataclass(frozen=True)
class DetectedShake:
    """A shake so far, or all of it if `final`. A sensor that missed part of it is None."""

    id: str
    began: float
    final: bool
    sound: Samples | None
    sound_rate: int
    motion: Samples | None
    motion_rate: int


@dataclass
class _Activity:
    """Activity that may turn out to be a shake."""

    began: float
    last_busy: float
    busy_frames: int = 0
    next_report: float = _FIRST_REPORT_SECONDS
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def is_shake(self) -> bool:
        return _spans(self.began, self.last_busy, _MIN_SECONDS) and self.busy_frames >= _MIN_BUSY_FRAMES


class ShakeDetector:
    """The accelerometer tells when there is a shake, as it does not hear the room. Not thread-safe."""

    def __init__(self) -> None:
        self._tracks: dict[str, Track] = {}
        self._unframed: Samples | None = None
        self._room: deque[float] = deque(maxlen=_ROOM_FRAMES)
        self._activity: _Activity | None = None
        self._ignored_until = float("-inf")
        self._now = 0.0

    def add(self, sensor: str, block: Samples, rate: int, arrived: float) -> list[DetectedShake]:
        """Takes a block from the "accelerometer" or the "microphone"."""
        if sensor not in self._tracks:
            self._tracks[sensor] = Track(rate, keep_seconds=MAX_SECONDS + 3)
            self._unframed = None
        track = self._tracks[sensor]
        track.add(block, arrived)
        if sensor == "microphone" and "accelerometer" in self._tracks:
            return []
        samples = block if self._unframed is None else np.concatenate([self._unframed, block])
        size = round(rate * _FRAME_SECONDS)
        shakes = []
        while len(samples) >= size:
            frame, samples = samples[:size], samples[size:]
            self._now = track.end - len(samples) / rate
            shakes += self._advance(self._is_loud(frame) if sensor == "microphone" else _is_moving(frame))
        self._unframed = samples
        return shakes

    def lose(self, sensor: str) -> None:
        """The sensor had a gap, or has gone."""
        self._tracks.pop(sensor, None)
        self._unframed = None

    def ignore_until(self, time: float) -> None:
        """The buzzer is sounding: unless a shake is well under way, keep the noise out of it."""
        if self._activity is None or not self._activity.is_shake:
            self._activity = None
            self._ignored_until = time

    def finish_if_paused(self) -> list[DetectedShake]:
        """Someone has moved on, so a shake that has just gone quiet is over and must be reported first."""
        paused = self._activity is not None and _spans(self._activity.last_busy, self._now, _PAUSE_SECONDS)
        return self._finish() if paused else []

    def _is_loud(self, frame: Samples) -> bool:
        level = float(np.diff(frame).std())  # differences favour clicks over voices, and drop any DC offset
        self._room.append(level)
        return level > max(_AUDIBLE, _LOUDER * sorted(self._room)[len(self._room) // 10])

    def _advance(self, busy: bool) -> list[DetectedShake]:
        if busy and _spans(self._ignored_until, self._now, _FRAME_SECONDS):
            self._activity = self._activity or _Activity(self._now - _FRAME_SECONDS, self._now)
            self._activity.last_busy = self._now
            self._activity.busy_frames += 1
        activity = self._activity
        if activity is None:
            return []
        if _spans(activity.last_busy, self._now, _QUIET_SECONDS) or _spans(
            activity.began, self._now, MAX_SECONDS
        ):
            return self._finish()
        if busy and _spans(activity.began, self._now, activity.next_report):
            activity.next_report += _REPORT_SECONDS
            return [self._cut(activity, final=False)]
        return []

    def _finish(self) -> list[DetectedShake]:
        activity, self._activity = self._activity, None
        return [self._cut(activity, final=True)] if activity is not None and activity.is_shake else []

    def _cut(self, activity: _Activity, final: bool) -> DetectedShake:
        start = max(activity.began - _MARGIN_SECONDS, self._ignored_until)
        end = min(activity.last_busy + _MARGIN_SECONDS, self._now)

        def of(sensor: str) -> tuple[Samples | None, int]:
            track = self._tracks.get(sensor)
            return (None, 0) if track is None else (track.cut(start, end, _MARGIN_SECONDS), track.rate)

        return DetectedShake(activity.id, activity.began, final, *of("microphone"), *of("accelerometer"))


def _spans(start: float, end: float, seconds: float) -> bool:
    """Compares to the nearest frame, so that jitter in the frames' times cannot add or drop one."""
    return end - start >= seconds - _FRAME_SECONDS / 2


def _is_moving(frame: Samples) -> bool:
    return float(np.linalg.norm(np.ptp(frame, axis=0))) > _MOVING
