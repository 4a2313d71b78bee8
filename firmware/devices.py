"""All of a station's devices, each in a thread of its own, and what they observe."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any

from companion.sentence import sentence
from firmware import power
from firmware.accelerometer import Accelerometer
from firmware.camera import Camera
from firmware.card_spotter import CardSpotter
from firmware.config import Config
from firmware.cradle import Cradle
from firmware.health import Health
from firmware.microphone import Microphone
from firmware.pad import Pad
from firmware.panel import Panel
from firmware.ring_detector import DetectedRing
from firmware.shake_detector import DetectedShake
from firmware.shutter import Shutter
from firmware.springboard import Springboard
from firmware.watch import Watch
from firmware.wiring import Wiring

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
