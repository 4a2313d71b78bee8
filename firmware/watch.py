"""Keeps one device running: opens it, reads it, and opens it again when it fails."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from companion.sentence import sentence
from firmware.errors import DeviceError
from firmware.health import Health

_log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0
_LONGEST = 400  # the server refuses a report with a much longer text


class _Closable(Protocol):
    def close(self) -> None: ...


_Device = TypeVar("_Device", bound=_Closable)


@dataclass
class Watch(Generic[_Device]):
    name: str
    open_device: Callable[[], _Device]
    read: Callable[[_Device], None]
    examine: Callable[[_Device], Health] = lambda _: Health("working")
    when_lost: Callable[[], None] = lambda: None
    absent_retry_seconds: float = 5.0

    device: _Device | None = field(default=None, init=False)
    busy_since: float | None = field(default=None, init=False)  # while inside a call that could hang
    _fault: Health = field(default=Health("absent", sentence("starting")), init=False)
    _has_worked: bool = field(default=False, init=False)

    def health(self) -> Health:
        device = self.device
        return self._fault if device is None else self.examine(device)

    def open(self) -> None:
        try:
            self.device = self.open_device()
        except DeviceError as error:
            self._note(error)
        else:
            self._has_worked = True

    def run(self, stop: threading.Event) -> None:
        while True:
            if self.device is not None:
                self._read_until_failure(self.device, stop)
            self.busy_since = None
            if stop.wait(_RETRY_SECONDS if self._has_worked else self.absent_retry_seconds):
                return
            self.busy_since = time.monotonic()
            self.open()
            if self.device is not None:
                _log.info("The %s is working now.", self.name)

    def _read_until_failure(self, device: _Device, stop: threading.Event) -> None:
        with contextlib.closing(device):
            try:
                while not stop.is_set():
                    self.busy_since = time.monotonic()
                    self.read(device)
            except DeviceError as error:
                self._note(error)
                _log.warning("Lost the %s: %s.", self.name, error)
            finally:
                self.device = None
                self.when_lost()

    def _note(self, error: DeviceError) -> None:
        says = error.problem if len(error.problem) <= _LONGEST else error.problem[:_LONGEST]
        self._fault = Health("failed" if self._has_worked else "absent", says, error.fix)
