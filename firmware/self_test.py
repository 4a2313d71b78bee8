"""Tests the devices directly, for `igloo doctor` when no station is running."""

import threading
import time

from firmware.config import Config
from firmware.devices import Devices
from firmware.health import Health
from firmware.panel import LIGHTS
from firmware.wiring import Wiring

_LEAST_SECONDS = 3.0  # for the sample rates


def self_test(wiring: Wiring, config: Config) -> dict[str, Health]:
    """Also runs through the light's colours and plays a tune, which only a person can check."""
    devices = Devices(wiring, config, observe=lambda **_: None, when_shaken=lambda _: None)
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

    if any(watch.device for watch in devices.watches):
        devices.run(threading.Event(), examine)
    return found
