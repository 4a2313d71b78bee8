"""A station's emulated hardware, with methods to tap, press and shake it as a person would."""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from gpiozero.pins.mock import MockFactory, MockPWMPin
from numpy.typing import NDArray

from companion.sentence import sentence
from firmware.config import Pins
from firmware.emulated.mpu6050 import EmulatedMpu6050, SharedBus
from firmware.emulated.pn532 import EmulatedPn532
from firmware.emulated.sound_device import EmulatedSound
from firmware.health import DeviceError
from firmware.pad import LIFTED_SECONDS
from firmware.panel import HOLD_SECONDS, POWER_OFF_SECONDS
from firmware.wiring import Wiring, sound_system


class Bench:
    def __init__(
        self, pins: Pins, real_sound: bool = False, camera: bytes | None = None, springboard: bool = False
    ) -> None:
        self.accelerometer, self.springboard = EmulatedMpu6050(), EmulatedMpu6050(address=0x69)
        self.springboard.plugged_in = springboard
        i2c = SharedBus(self.accelerometer, self.springboard)
        self.pad = EmulatedPn532()
        self.microphone = EmulatedSound()
        self.factory = MockFactory(pin_class=MockPWMPin)
        self._pins = pins
        self._lifted: dict[str, float] = {}
        self._buttons = {
            "confirm": pins.confirm,
            **{str(colour): pin for colour, pin in pins.colours.items()},
        }
        self._folder = tempfile.TemporaryDirectory(prefix="igloo-camera-")
        self._view = Path(self._folder.name, "view.jpg")
        self.wiring = Wiring(
            i2c=lambda: i2c,
            spi=lambda: self.pad,
            pins=lambda: self.factory,
            sound=sound_system if real_sound else lambda: self.microphone,
            camera_command=self._camera_command,
        )
        if camera:
            self.show_camera(camera)

    def close(self) -> None:
        self._folder.cleanup()

    def show_camera(self, jpeg: bytes | None) -> None:
        """Sets what the camera sees from now on. Empty bytes hang it, and None unplugs it."""
        if jpeg is None:
            self._view.unlink()
        else:
            self._view.with_suffix(".new").write_bytes(jpeg)
            self._view.with_suffix(".new").replace(self._view)

    def _camera_command(self, _kind: str) -> list[str]:
        if not self._view.exists():
            raise DeviceError(sentence("no camera is found"), sentence("Plug one in."))
        return [sys.executable, "-m", "firmware.emulated.camera", str(self._view)]

    def tap(self, uid: str) -> None:
        """Hold a tag on the pad until the reader has seen it."""
        time.sleep(max(0.0, self._lifted.get(uid, 0.0) - time.monotonic()))
        self.pad.tag_was_read.clear()
        self.pad.tag = bytes.fromhex(uid)
        self.pad.tag_was_read.wait(timeout=2)
        time.sleep(0.05)
        self.pad.tag = None
        self._lifted = {uid: time.monotonic() + LIFTED_SECONDS + 0.3}  # until then it counts as still resting

    def press(self, button: str, hold: bool = False) -> None:
        pin = self.factory.pin(self._buttons[button])
        pin.drive_low()
        time.sleep((POWER_OFF_SECONDS if button == "confirm" else HOLD_SECONDS) + 0.3 if hold else 0.03)
        pin.drive_high()

    def shake(self, sound: NDArray[np.floating], motion: NDArray[np.floating]) -> None:
        """Start a shake: sound at 48 kHz and motion at 1 kHz."""
        self.accelerometer.move(motion)
        self.microphone.play(sound)

    def ring(self, motion: NDArray[np.floating]) -> None:
        """Start a press of the springboard: motion at 1 kHz. Then it lies still."""
        self.springboard.move(np.vstack([motion, motion.mean(axis=0)]))

    def plug(self, device: str, plugged_in: bool) -> None:
        getattr(self, device).plugged_in = plugged_in

    def outputs(self) -> dict[str, Any]:
        """The light's red, green and blue from 0 to 1, and whether it has buzzed since the last call."""
        light = [self.factory.pin(pin) for pin in self._pins.light]
        buzzer = self.factory.pin(self._pins.buzzer)
        outputs = {
            "light": [float(pin.state) for pin in light],
            "buzzed": any(change.state for change in buzzer.states[1:]),
        }
        for pin in (*light, buzzer, self.factory.pin(self._pins.pad_select)):
            pin.clear_states()  # a mock pin remembers every change
        return outputs
