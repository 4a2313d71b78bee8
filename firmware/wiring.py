"""The lowest layer: buses, pins, sound and commands. The emulated bench replaces this and nothing else."""

import functools
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from companion.sentence import sentence
from firmware.health import DeviceError

_BUSES = {"I2C": ("dev/i2c-1", "i2c"), "SPI": ("dev/spidev0.0", "spi")}
# Focus and exposure move a step every few frames, so it films three times as many as are read.
_PI_CAMERA = (
    "rpicam-vid -t 0 -n --codec mjpeg --width 1920 --height 1080 --framerate 12 --autofocus-speed fast"
    " --flush -o -"
)
_ONLY_ON_A_PI = sentence(
    "Only a Raspberry Pi has this. Scoring by hand and the microphone work on any computer."
)


@dataclass(frozen=True)
class Wiring:
    """Each opens its layer, or raises DeviceError."""

    i2c: Callable[[], Any]
    spi: Callable[[], Any]
    pins: Callable[[], Any]
    sound: Callable[[], Any]
    camera_command: Callable[[str], list[str]]  # writes one JPEG after another
    webcam_cards: Callable[[], set[int]] = set  # ALSA's numbers for the webcams' microphones


def this_machine(root: Path = Path("/")) -> Wiring:
    return Wiring(
        i2c=lambda: _bus("I2C", root),
        spi=lambda: _bus("SPI", root),
        pins=lambda: _pin_factory(root),
        sound=sound_system,
        camera_command=lambda kind: _camera_command(kind, root),
        webcam_cards=lambda: _webcam_cards(root),
    )


def _is_pi(root: Path) -> bool:
    model = root / "proc/device-tree/model"
    return model.exists() and b"Raspberry Pi" in model.read_bytes()


@functools.cache  # Blinka opens the device afresh at each call, and never closes it
def _bus(name: str, root: Path) -> Any:
    node, short = _BUSES[name]
    if not _is_pi(root):
        raise DeviceError(sentence("there is no {name} bus", name=name), _ONLY_ON_A_PI)
    if not (root / node).exists():
        raise DeviceError(
            sentence("{name} is off", name=name),
            sentence("Run `sudo raspi-config nonint do_{short} 0`, and reboot.", short=short),
        )
    if not os.access(root / node, os.R_OK | os.W_OK):
        raise DeviceError(
            sentence("this user may not use {name}", name=name),
            sentence("Run `sudo adduser $USER {short}`, and log in again.", short=short),
        )
    # On a terminal, Blinka would otherwise offer to install packages.
    os.environ.setdefault("BLINKA_SKIP_DEPENDENCY_CHECK", "1")
    try:
        import board

        return getattr(board, name)()
    except (AttributeError, ImportError, OSError, RuntimeError, ValueError) as error:
        raise DeviceError(
            sentence("the {name} bus does not open ({error})", name=name, error=error),
            sentence("Run the installer again."),
        ) from error


@functools.cache
def _pin_factory(root: Path) -> Any:
    from gpiozero import Device

    try:
        if os.environ.get("GPIOZERO_PIN_FACTORY", "lgpio") == "lgpio":
            # Left to itself, gpiozero guesses the chip, and falls back on back ends that fail on a Pi 5.
            import lgpio
            from gpiozero.pins.lgpio import LGPIOFactory

            Device.pin_factory = LGPIOFactory(chip=_header_chip(lgpio, root))
        else:
            Device.ensure_pin_factory()
    except Exception as error:  # lgpio raises a class of its own, which cannot be imported where it is absent
        if not _is_pi(root):
            raise DeviceError(sentence("there are no GPIO pins"), _ONLY_ON_A_PI) from error
        fix = sentence(
            "Install python3-lgpio, be in the group gpio, and run from a folder that you may write to."
        )
        raise DeviceError(sentence("the GPIO pins do not open ({error})", error=error), fix) from error
    return Device.pin_factory


def sound_system() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError(
            sentence("PortAudio is not installed"), sentence("Run `sudo apt install libportaudio2`.")
        ) from error
    # PortAudio lists devices only as it starts, so a microphone plugged in since then needs a restart.
    try:
        if sounddevice._initialized:
            sounddevice._terminate()
        sounddevice._initialize()
    except sounddevice.PortAudioError as error:
        raise DeviceError(
            sentence("PortAudio does not start ({error})", error=error), sentence("Check the sound system.")
        ) from error
    return sounddevice


def _webcam_cards(root: Path) -> set[int]:
    """The sound cards whose USB device also films."""
    cards = root.glob("sys/class/sound/card[0-9]*")
    devices = {int(card.name.removeprefix("card")): (card / "device").resolve().parent for card in cards}
    return {
        number
        for number, device in devices.items()
        if (device / "idVendor").exists() and any(device.glob("*/video4linux"))
    }


def _camera_command(kind: str, root: Path) -> list[str]:
    if kind == "auto" and not _is_pi(root):
        raise DeviceError(
            sentence("no camera is chosen"),
            sentence('For a webcam over the table, set camera = "usb" in the config.'),
        )
    webcams = sorted(root.glob("dev/v4l/by-id/usb-*-video-index0"))
    if webcams and kind != "pi":
        return [sys.executable, "-m", "firmware.webcam", str(webcams[0].resolve())]
    if kind == "usb":
        raise DeviceError(
            sentence("no USB camera is plugged in"), sentence("Plug it in; it is found within a minute.")
        )
    if not shutil.which("rpicam-vid"):
        raise DeviceError(
            sentence("no camera is found"),
            sentence("Plug in a webcam, or run `sudo apt install rpicam-apps-lite`."),
        )
    return _PI_CAMERA.split()


_HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")  # Pi 5, Pi 4, and the older ones


def _header_chip(lgpio: Any, root: Path) -> int:
    """Finds which GPIO chip is the header's. On a Pi 5 its number changes with the kernel."""
    faults = []
    for node in sorted(root.glob("dev/gpiochip[0-9]*")):
        number = int(node.name.removeprefix("gpiochip"))
        try:
            handle = lgpio.gpiochip_open(number)
        except lgpio.error as error:
            faults.append(f"{node.name}: {error}")
            continue
        try:
            *_, label = lgpio.gpio_get_chip_info(handle)
        finally:
            lgpio.gpiochip_close(handle)
        if label in _HEADER_LABELS:
            return number
    raise OSError("; ".join(["no GPIO chip has the header's label", *faults]))
