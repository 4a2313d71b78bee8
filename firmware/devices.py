"""All of a station's devices, each read in a thread of its own and reopened when it fails."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from companion.sentence import sentence
from firmware import power
from firmware.accelerometer import Accelerometer
from firmware.camera import Camera, CardSpotter, Shutter
from firmware.config import Config
from firmware.health import DeviceError, Gap, Health, Meter
from firmware.microphone import Microphone
from firmware.pad import Pad
from firmware.panel import Panel
from firmware.ring_detector import DetectedRing, RingDetector
from firmware.shake_detector import DetectedShake, ShakeDetector
from firmware.wiring import Wiring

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


_SUPPLY_SECONDS = 15.0

Job = Callable[[threading.Event], None]


class Devices:
    def __init__(
        self,
        wiring: Wiring,
        config: Config,
        observe: Callable[..., None],
        when_shaken: Callable[[DetectedShake], None],
        when_rung: Callable[[DetectedRing], None],
    ) -> None:
        self.cradle = Cradle(when_shaken)
        self.springboard = Springboard(when_rung)
        self.cards = CardSpotter()
        self.shutter = Shutter()
        self.panel: Watch[Panel] = Watch(
            "panel",
            lambda: Panel(wiring.pins(), config.pins, self._on_press),
            lambda panel: panel.play_queued(wait=0.2),
            Panel.health,
        )
        watches: list[Watch[Any]] = [
            self.panel,
            Watch("pad", lambda: Pad(wiring.spi(), wiring.pins(), config.pins.pad_select), self._read_pad),
            Watch(
                "camera",
                lambda: Camera(wiring.camera_command(config.camera)),
                self._read_camera,
                lambda _: Health(
                    "working", sentence("stickers in view: {count}", count=self._stickers_in_view)
                ),
                absent_retry_seconds=45.0,  # each try starts a program
            ),
            self.cradle.watch(
                "microphone", lambda: Microphone(wiring.sound(), config.microphone, wiring.webcam_cards())
            ),
            # Last, so that their FIFOs do not overflow while the others open.
            self.cradle.watch(
                "accelerometer", lambda: Accelerometer(wiring.i2c(), config.accelerometer_address)
            ),
            self.springboard.watch(lambda: Accelerometer(wiring.i2c(), config.springboard_address)),
        ]
        self.watches = [watch for watch in watches if watch.name not in config.without]
        self._observe = observe
        self._stickers_in_view = 0
        self._supply = power.supply_health()

    def open(self) -> None:
        for watch in self.watches:
            watch.open()

    def run(self, stop: threading.Event, *other_jobs: Job) -> None:
        """Until `stop` is set, or a job ends or raises."""
        jobs = [*(watch.run for watch in self.watches), self._watch_supply, *other_jobs]
        with ThreadPoolExecutor(len(jobs)) as pool:
            try:
                running = [pool.submit(job, stop) for job in jobs]
                wait(running, return_when=FIRST_COMPLETED)
            finally:
                stop.set()
        for job in running:
            job.result()

    def health(self) -> dict[str, Health]:
        return {**{watch.name: watch.health() for watch in self.watches}, "power": self._supply}

    def _watch_supply(self, stop: threading.Event) -> None:
        while not stop.wait(_SUPPLY_SECONDS):
            self._supply = power.supply_health()

    def _read_pad(self, pad: Pad) -> None:
        if uid := pad.read():
            self._report(kind="tag", uid=uid)

    def _read_camera(self, camera: Camera) -> None:
        frame = camera.read()
        sightings = frame.cards if frame else []
        if frame:
            self.shutter.see(frame, time.monotonic())
        self._stickers_in_view = len(sightings)
        if (sticker := self.cards.see(sightings, time.monotonic())) is not None:
            self._report(kind="sticker", sticker=sticker)

    def _on_press(self, press: str) -> None:
        if press in ("confirm", "take-back", "power-off"):
            self._report(kind=press)
        else:
            self._report(kind="colour", colour=press)

    def _report(self, **what: object) -> None:
        self.cradle.finish_if_paused()
        self._observe(**what)
