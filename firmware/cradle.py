"""The cradle: two sensors, each read in its own thread, feeding one shake detector."""

import logging
import threading
import time
from collections.abc import Callable

from firmware.accelerometer import Accelerometer
from firmware.errors import Gap
from firmware.meter import Meter
from firmware.microphone import Microphone
from firmware.shake_detector import DetectedShake, ShakeDetector
from firmware.watch import Watch

_log = logging.getLogger(__name__)

Sensor = Accelerometer | Microphone


class Cradle:
    def __init__(self, when_shaken: Callable[[DetectedShake], None]) -> None:
        self.meters = {
            "microphone": Meter("microphone", Microphone.FULL_SCALE),
            "accelerometer": Meter("accelerometer", Accelerometer.FULL_SCALE),
        }
        self._when_shaken = when_shaken
        self._detector = ShakeDetector()
        self._lock = threading.Lock()

    def watch(self, name: str, open_sensor: Callable[[], Sensor]) -> Watch[Sensor]:
        return Watch(
            name,
            open_sensor,
            read=lambda sensor: self._read(name, sensor),
            examine=lambda sensor: self.meters[name].health(time.monotonic(), sensor.name),
            when_lost=lambda: self._lose(name),
        )

    def finish_if_paused(self) -> None:
        with self._lock:
            for shake in self._detector.finish_if_paused():
                self._when_shaken(shake)

    def ignore_for(self, seconds: float) -> None:
        with self._lock:
            self._detector.ignore_until(time.monotonic() + seconds)

    def _read(self, name: str, sensor: Sensor) -> None:
        try:
            block = sensor.read()
        except Gap:
            _log.warning("The %s lost some samples.", name)
            self.meters[name].gap(time.monotonic())
            self._lose(name)
            return
        arrived = time.monotonic()
        self.meters[name].add(block, arrived)
        with self._lock:
            for shake in self._detector.add(name, block, sensor.rate, arrived):
                self._when_shaken(shake)

    def _lose(self, name: str) -> None:
        self.meters[name].restart()
        with self._lock:
            self._detector.lose(name)
