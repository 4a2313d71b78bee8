"""The Pi's power: whether the supply is good enough, and switching off."""

import logging
import os
import re
import subprocess
from pathlib import Path

from companion.sentence import sentence
from firmware.health import Health

_log = logging.getLogger(__name__)

_LOW_NOW, _LOW_SINCE_BOOT, _TOO_HOT = 0x1, 0x10000, 0x8


def supply_health() -> Health:
    try:
        said = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=3).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = ""
    if not (found := re.search(r"throttled=(0x[0-9a-f]+)", said)):
        return Health("absent", sentence("only a Pi reports on its supply"))
    flags = int(found[1], 16)
    if flags & (_LOW_NOW | _LOW_SINCE_BOOT):
        fix = sentence("Use the official power supply, and a short, thick cable.")
        if flags & _LOW_NOW:
            return Health("warning", sentence("the voltage is too low"), fix)
        return Health("warning", sentence("the voltage has been too low since the Pi started"), fix)
    if flags & _TOO_HOT:
        return Health("warning", sentence("the Pi is too hot"), sentence("Give its case some air."))
    return Health("working", sentence("the voltage is good"))


def is_first_start() -> bool:
    """True once for each power-on under systemd, and always when started by hand."""
    marker = _runtime_file("started")
    if marker is None:
        return True
    first = not marker.exists()
    marker.touch()
    return first


def ask_to_power_off() -> bool:
    """The station may not switch the Pi off itself, so it writes a file that a systemd unit waits for."""
    request = _runtime_file("power-off")
    if request is None:
        _log.info("Not switching off: the station was not started by its service.")
        return False
    request.touch()
    return True


def _runtime_file(name: str) -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, name) if folder else None
