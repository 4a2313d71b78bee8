"""The microphone, through sounddevice."""

import itertools
import queue
import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from companion.sentence import sentence
from firmware.health import DeviceError, Gap

_RATES = (48_000, 44_100)  # USB microphones often offer only one of them
_BLOCKS_A_SECOND = 50
_LATENCY_SECONDS = 0.25  # how long a busy machine may stall; PortAudio's own "high" is 32 ms on ALSA
_SILENT_SECONDS = 3.0
_PLUG = sentence("Plug it in; it is found within a few seconds.")


class Microphone:
    FULL_SCALE = 1.0

    def __init__(self, sound: Any, name: str = "", webcam_cards: Collection[int] = ()) -> None:
        self._blocks: queue.SimpleQueue[NDArray[np.float32] | Exception] = queue.SimpleQueue()
        device = _choose(sound, name, webcam_cards)
        self.name: str = device["name"]
        problem = None
        # An I2S microphone offers only stereo, and fills the left channel.
        for self.rate, channels in itertools.product(_RATES, (1, 2)):
            try:
                self._stream = sound.InputStream(
                    device=device["index"],
                    samplerate=self.rate,
                    blocksize=self.rate // _BLOCKS_A_SECOND,
                    latency=_LATENCY_SECONDS,
                    channels=channels,
                    dtype="float32",
                    callback=self._on_block,
                    finished_callback=lambda: self._blocks.put(
                        DeviceError(sentence("the microphone has gone"), _PLUG)
                    ),
                )
                self._stream.start()
                return
            except sound.PortAudioError as error:
                problem = error
        fix = sentence("Close any other program that records. The microphone must offer 48 or 44.1 kHz.")
        raise DeviceError(sentence("{name} does not open ({error})", name=self.name, error=problem), fix)

    def read(self) -> NDArray[np.float32]:
        """Wait for the next block of samples, each within ±1."""
        try:
            block = self._blocks.get(timeout=_SILENT_SECONDS)
        except queue.Empty:
            raise DeviceError(sentence("the microphone stopped sending sound"), _PLUG) from None
        if isinstance(block, Exception):
            raise block
        return block

    def close(self) -> None:
        self._stream.close()

    def _on_block(self, samples: NDArray[np.float32], _frames: int, _time: object, status: Any) -> None:
        # PortAudio's thread: it must not block, and it reuses `samples`.
        if status.input_overflow:
            self._blocks.put(Gap())
        self._blocks.put(samples[:, 0].copy())


def _choose(sound: Any, name: str, webcam_cards: Collection[int]) -> Any:
    """By name, as indexes move between boots. A Pi's default sound device often cannot record."""
    inputs = [device for device in sound.query_devices() if device["max_input_channels"]]
    if not inputs:
        raise DeviceError(sentence("no microphone is plugged in"), _PLUG)
    if not name:
        inputs = _without_webcams(inputs, webcam_cards)
    named = [device for device in inputs if name.lower() in device["name"].lower()]
    if not named:
        others = ", ".join(device["name"] for device in inputs)
        raise DeviceError(
            sentence("no microphone is called {name!r}; there are: {others}", name=name, others=others),
            sentence("Plug it in, or correct the name."),
        )
    return next((device for device in named if device["index"] == sound.default.device[0]), named[0])


def _without_webcams(inputs: list[Any], webcam_cards: Collection[int]) -> list[Any]:
    """A webcam hangs far from the cradle, so its microphone is taken only by name."""

    def is_webcam(name: str) -> bool:
        if card := re.search(r"\(hw:(\d+),", name):
            return int(card[1]) in webcam_cards
        # ALSA's other names, such as "default", may lead to a webcam. Without ALSA, the name must tell.
        return bool(webcam_cards or re.search("(?i)webcam|camera", name))

    others = [device for device in inputs if not is_webcam(device["name"])]
    if not others:
        raise DeviceError(
            sentence("the only microphone is a webcam's ({name})", name=inputs[0]["name"]),
            sentence("Plug in the cradle's microphone. To use the webcam's, give its name in the config."),
        )
    return others
