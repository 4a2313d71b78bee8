"""A stand-in for PortAudio, so that the demo runs on a machine with no sound system."""

import threading
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE = 48_000
_HISS = 1e-4


class EmulatedSound:
    """Has the parts of the sounddevice module that the microphone's driver uses."""

    default = SimpleNamespace(device=(0, -1))

    class PortAudioError(Exception):
        pass

    def __init__(self) -> None:
        self.plugged_in = True
        self._playing: NDArray[np.floating] = np.zeros(0)
        self._lock = threading.Lock()
        self._random = np.random.default_rng(0)

    def play(self, samples: NDArray[np.floating]) -> None:
        with self._lock:
            self._playing = samples

    def query_devices(self) -> list[dict[str, Any]]:
        return [{"name": "Emulated microphone", "index": 0, "max_input_channels": 1}] * self.plugged_in

    def InputStream(self, *, samplerate: int, **settings: Any) -> "_Stream":  # noqa: N802
        if not self.plugged_in or samplerate != RATE:
            raise self.PortAudioError("Invalid sample rate")
        return _Stream(self, settings["blocksize"], settings["callback"], settings["finished_callback"])

    def record(self, size: int) -> NDArray[np.float32]:
        with self._lock:
            sound, self._playing = self._playing[:size], self._playing[size:]
        block = self._random.normal(0, _HISS, size)
        block[: len(sound)] += sound
        return np.clip(block, -1, 1).astype(np.float32).reshape(-1, 1)


class _Stream:
    def __init__(
        self, device: EmulatedSound, size: int, callback: Callable[..., None], finished: Callable[[], None]
    ) -> None:
        self._device, self._size, self._callback, self._finished = device, size, callback, finished
        self._closed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        due = time.monotonic()
        while self._device.plugged_in:
            due += self._size / RATE
            if self._closed.wait(max(0.0, due - time.monotonic())):
                break
            self._callback(
                self._device.record(self._size), self._size, None, SimpleNamespace(input_overflow=False)
            )
        self._finished()
