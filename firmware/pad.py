"""The NFC pad: a PN532 on SPI. (Its I2C stretches the clock, which Pis before the 5 mishandle.)"""

import time
from collections.abc import Callable
from typing import Any

from gpiozero import DigitalOutputDevice

from companion.sentence import sentence
from firmware.health import DeviceError

_LISTEN_SECONDS = 0.15
LIFTED_SECONDS = 0.8  # a resting tag drops out for less than this
_CHECK_SECONDS = 2.0
_WIRES = sentence("Check its six wires, and that its two switches are set to SPI.")


class _ChipSelect(DigitalOutputDevice):  # type: ignore[misc]
    def switch_to_output(self, value: bool) -> None:
        self.value = value


class Pad:
    def __init__(
        self, spi: Any, pins: Any, select_pin: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        # These are imported once the bus is open, as importing them raises on a Pi that is badly set up.
        from adafruit_pn532.adafruit_pn532 import BusyError
        from adafruit_pn532.spi import PN532_SPI

        self._read_errors = (BusyError, IndexError, OSError, RuntimeError)
        self._clock = clock
        self._resting: str | None = None
        self._seen_at = self._checked_at = clock()
        try:
            self._select = _ChipSelect(select_pin, initial_value=True, pin_factory=pins)
        except Exception as error:  # gpiozero passes on lgpio's own "GPIO busy"
            raise DeviceError(
                sentence("the pad's chip select is not free ({error})", error=error),
                sentence("Stop any other station."),
            ) from error
        try:
            self._chip = PN532_SPI(spi, self._select)
        except self._read_errors as error:
            self.close()
            raise DeviceError(sentence("no PN532 answers on SPI"), _WIRES) from error

    def read(self) -> str | None:
        """Listen for a moment. Returns a tag's UID in hex, once each time that it is put down."""
        try:
            uid = self._chip.read_passive_target(timeout=_LISTEN_SECONDS)
        except self._read_errors:
            uid = None  # two tags at once, or one pulled away in mid-read
        if uid is None:
            self._check_alive()
            return None
        tag, now = bytes(uid).hex(), self._clock()
        still_resting = tag == self._resting and now - self._seen_at < LIFTED_SECONDS
        self._resting, self._seen_at = tag, now
        # Phones make up a new UID for each tap, marked by this first byte.
        from_phone = len(uid) == 4 and uid[0] == 0x08
        return None if still_resting or from_phone else tag

    def close(self) -> None:
        self._select.close()

    def _check_alive(self) -> None:
        """The driver answers None for a dead reader, just as for no tag."""
        if self._clock() - self._checked_at < _CHECK_SECONDS:
            return
        self._checked_at = self._clock()
        try:
            _ = self._chip.firmware_version
        except self._read_errors as error:
            raise DeviceError(sentence("the PN532 stopped answering"), _WIRES) from error
