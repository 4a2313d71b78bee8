"""The springboard: an accelerometer of its own, feeding a ring detector."""

import time
from collections.abc import Callable

from firmware.accelerometer import Accelerometer
from firmware.errors import Gap
from firmware.meter import Meter
from firmware.ring_detector import DetectedRing, RingDetector
from firmware.watch import Watch


class Springboard:
    def __init__(self, when_rung: Callable[[DetectedRing], None]) -> None:
        # An igloo that is dropped on it may reach any limit, and does no harm.
        self.meter = Meter("accelerometer", Accelerometer.FULL_SCALE, minds_clipping=False)
        self._when_rung = when_rung
        self._detector = RingDetector()

    def watch(self, open_sensor: Callable[[], Accelerometer]) -> Watch[Accelerometer]:
        return Watch(
            "springboard",
            open_sensor,
            self._read,
            examine=lambda sensor: self.meter.health(time.monotonic(), sensor.name),
            when_lost=self._start_afresh,
        )

    def _read(self, sensor: Accelerometer) -> None:
        try:
            block = sensor.read()
        except Gap:
            self.meter.gap(time.monotonic())
            self._start_afresh()
            return
        self.meter.add(block, time.monotonic())
        for ring in self._detector.add(block, time.monotonic()):
            self._when_rung(ring)

    def _start_afresh(self) -> None:
        self.meter.restart()
        self._detector = RingDetector()
