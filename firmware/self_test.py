"""Tests the devices directly, for `igloo doctor` when no station is running."""

import threading
import time
from collections.abc import Iterator

from companion.sentence import Failure
from firmware.accelerometer import Accelerometer
from firmware.config import Config
from firmware.devices import Devices
from firmware.health import Gap, Health
from firmware.panel import LIGHTS
from firmware.ring_detector import DetectedRing, RingDetector
from firmware.wiring import Wiring

_LEAST_SECONDS = 3.0  # for the sample rates
_PATIENCE_SECONDS = 30


def self_test(wiring: Wiring, config: Config) -> dict[str, Health]:
    """Also runs through the light's colours and plays a tune, which only a person can check."""
    devices = Devices(
        wiring, config, observe=lambda **_: None, when_shaken=lambda _: None, when_rung=lambda _: None
    )
    devices.open()
    found = devices.health()

    def examine(_stop: threading.Event) -> None:
        if panel := devices.panel.device:
            panel.beep("resolved")
        for state in LIGHTS:
            if panel:
                panel.show(state)
            time.sleep(_LEAST_SECONDS / len(LIGHTS))
        found.update(devices.health())

    if any(runner.device for runner in devices.runners):
        devices.run(threading.Event(), examine)
    return found


def rings(wiring: Wiring, config: Config) -> Iterator[DetectedRing]:
    """Each press of the springboard, as it comes. Raises DeviceError, or Failure once nobody presses."""
    sensor = Accelerometer(wiring.i2c(), config.springboard_address)
    detector, pressed_at = RingDetector(), time.monotonic()
    while time.monotonic() - pressed_at < _PATIENCE_SECONDS:
        try:
            for ring in detector.add(sensor.read(), time.monotonic()):
                yield ring
                pressed_at = time.monotonic()
        except Gap:
            detector = RingDetector()
    raise Failure(
        f"The springboard felt no press for {_PATIENCE_SECONDS} s. Is the sensor fixed to the nest?"
    )
