"""The buttons, the light and the buzzer, through gpiozero."""

import contextlib
import functools
import queue
import time
from collections.abc import Callable
from typing import Any

from gpiozero import RGBLED, Button, TonalBuzzer
from gpiozero.tones import Tone

from companion.sentence import sentence
from firmware.config import Pins
from firmware.health import DeviceError, Health

HOLD_SECONDS = 1.0
POWER_OFF_SECONDS = 5.0
_STUCK_SECONDS = 2.0
_BOUNCE_SECONDS = 0.02  # lgpio drops a press that is shorter than this
_REPEAT_SECONDS = 0.2  # a worn switch chatters for longer than that

# Colour, and whether it blinks: no two states differ by red against green alone.
LIGHTS = {
    "offline": ((1.0, 0.0, 0.0), True),
    "idle": ((0.2, 0.2, 0.2), False),
    "staking": ((0.0, 0.0, 1.0), False),
    "checking": ((0.0, 1.0, 0.0), False),
    "listening": ((1.0, 1.0, 1.0), True),
    "question": ((1.0, 0.6, 0.0), True),
    "pairing": ((1.0, 0.0, 1.0), True),
    "off": ((0.0, 0.0, 0.0), False),
}
# Hertz and seconds.
TUNES = {
    "tick": ((880, 0.04),),
    "sure": ((660, 0.07), (880, 0.12)),
    "unsure": ((550, 0.08), (440, 0.12)),
    "refused": ((220, 0.3),),
    "taken-back": ((660, 0.06), (440, 0.06), (330, 0.1)),
    "goodbye": ((880, 0.15), (660, 0.15), (440, 0.15), (220, 0.3)),
    "resolved": ((440, 0.08), (550, 0.08), (660, 0.08), (880, 0.2)),
}


class Panel:
    """Reports a button's name as it is let go. A colour held down is "take-back", and confirm "power-off"."""

    def __init__(self, factory: Any, pins: Pins, when_pressed: Callable[[str], None]) -> None:
        self._when_pressed = when_pressed
        self._held: set[str] = set()
        self._pressed_at: dict[str, float] = {}
        self._state = ""
        self._tunes: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._parts = contextlib.ExitStack()
        try:
            self._wire(factory, pins)
        except Exception as error:  # gpiozero passes on lgpio's own "GPIO busy"
            self.close()
            raise DeviceError(
                sentence("a pin cannot be used ({error})", error=error),
                sentence("Stop any other station, and check the config."),
            ) from error

    def _wire(self, factory: Any, pins: Pins) -> None:
        self._light = self._parts.enter_context(RGBLED(*pins.light, pin_factory=factory))
        self._buzzer = self._parts.enter_context(TonalBuzzer(pins.buzzer, pin_factory=factory))
        self._buttons = {}
        for name, pin in (*pins.colours.items(), ("confirm", pins.confirm)):
            seconds, held = (
                (POWER_OFF_SECONDS, "power-off") if name == "confirm" else (HOLD_SECONDS, "take-back")
            )
            button = Button(pin, bounce_time=_BOUNCE_SECONDS, hold_time=seconds, pin_factory=factory)
            self._buttons[name] = self._parts.enter_context(button)
            if button.is_pressed:
                self._held.add(name)  # letting go of it is no press
            button.when_held = functools.partial(self._on_held, name, held)
            button.when_released = functools.partial(self._on_released, name)
        self.confirm_was_held = "confirm" in self._held

    def health(self) -> Health:
        for name, button in self._buttons.items():
            if (button.active_time or 0) > button.hold_time + _STUCK_SECONDS:
                fix = sentence("Check its two wires for a short.")
                if name == "confirm":
                    return Health("warning", sentence("the confirm button is stuck down"), fix)
                return Health("warning", sentence("the {colour} button is stuck down", colour=name), fix)
        return Health("working")

    def show(self, state: str) -> None:
        if state == self._state or state not in LIGHTS:
            return
        self._state = state
        colour, blinks = LIGHTS[state]
        if blinks:
            self._light.blink(on_time=0.4, off_time=0.2, on_color=colour)
        else:
            self._light.color = colour

    def beep(self, tune: str) -> float:
        """Queue a tune for `play_queued`, and return how many seconds it lasts."""
        self._tunes.put(tune)
        return sum(seconds for _, seconds in TUNES.get(tune, ()))

    def play_queued(self, wait: float) -> None:
        with contextlib.suppress(queue.Empty):
            for hertz, seconds in TUNES.get(self._tunes.get(timeout=wait), ()):
                self._buzzer.play(Tone(frequency=hertz))
                time.sleep(seconds)
            self._buzzer.stop()

    def close(self) -> None:
        self._parts.close()

    def _on_held(self, name: str, meaning: str) -> None:
        if name not in self._held:
            self._held.add(name)
            self._report(meaning)

    def _on_released(self, name: str) -> None:
        if name in self._held:
            self._held.remove(name)
            self._pressed_at[name] = time.monotonic()
        else:
            self._report(name)

    def _report(self, press: str) -> None:
        now = time.monotonic()
        chatter = now - self._pressed_at.get(press, -_REPEAT_SECONDS) < _REPEAT_SECONDS
        self._pressed_at[press] = now
        if not chatter:
            self._when_pressed(press)
