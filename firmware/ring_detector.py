"""Notices that the springboard was let go, and cuts the ring out of the accelerometer's stream."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from firmware.shake_detector import Samples

# Time is counted in samples, whatever the chip's clock does. Zeroing the board cancels its error.
RATE = 1000
RING_SECONDS = 1.55
# A bump with no ring after it may be an igloo being set down, with the press still to come.
_PATIENCE_SECONDS = 3.0
_FRAME = 50
_BEFORE_FRAMES = 4  # over half a cycle of the slowest ring
_MOVING = 0.6  # m/s² rms
_PUSHED = 1.3  # times the frames before. Left alone, a ring only fades.


@dataclass(frozen=True)
class DetectedRing:
    """Motion that may be a ring, or only a jolt. The server tells which."""

    began: float
    motion: Samples


class RingDetector:
    """After a gap in the samples, start a new one."""

    def __init__(self) -> None:
        self._frames: deque[Samples] = deque(maxlen=round(_PATIENCE_SECONDS * RATE / _FRAME) + _BEFORE_FRAMES)
        self._levels: deque[float] = deque(maxlen=_BEFORE_FRAMES)
        self._rest = np.empty((0, 3), np.float32)
        self._gravity: Samples | None = None
        self._frames_since_push: int | None = None

    def add(self, block: Samples, arrived: float) -> list[DetectedRing]:
        self._rest = np.concatenate([self._rest, block])
        found = []
        while len(self._rest) >= _FRAME:
            frame, self._rest = self._rest[:_FRAME], self._rest[_FRAME:]
            if frames := self._see(frame):
                motion = np.concatenate(list(self._frames)[-frames - _BEFORE_FRAMES :])
                found.append(DetectedRing(arrived - frames * _FRAME / RATE, motion))
        return found

    def _see(self, frame: Samples) -> int | None:
        """The number of frames since the last push, once they are worth sending."""
        gravity = frame.mean(axis=0) if self._gravity is None else self._gravity
        self._gravity = 0.95 * gravity + 0.05 * frame.mean(axis=0)
        level = float(np.sqrt(np.square(frame - gravity).sum(axis=1).mean()))
        if level > max(_MOVING, _PUSHED * max(self._levels, default=0)):
            self._frames_since_push = 0
        self._frames.append(frame)
        self._levels.append(level)
        if self._frames_since_push is None:
            return None
        frames = self._frames_since_push = self._frames_since_push + 1
        wait = RING_SECONDS if max(self._levels) > _MOVING / 2 else _PATIENCE_SECONDS
        if frames * _FRAME < wait * RATE:
            return None
        self._frames_since_push = None
        return frames
