"""The camera: a command that writes JPEGs. A camera can hang, and a process can be killed."""

import contextlib
import io
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from companion.sentence import sentence
from firmware.card_spotter import Sighting
from firmware.errors import DeviceError

HUNG_SECONDS = 8.0
_FRAME_SECONDS = 0.25  # reading more would only take the processor from the sensors
_THUMBNAIL = (128, 72)  # a thaler is two or three of these pixels wide
_END_OF_JPEG = b"\xff\xd9"  # the format escapes these bytes everywhere else
_FIX = sentence("Check the camera's cable. Switch the Pi off before touching a ribbon cable.")


class Frame(NamedTuple):
    jpeg: bytes
    cards: list[Sighting]
    thumbnail: NDArray[np.uint8]


class Camera:
    def __init__(self, command: list[str], clock: Any = time) -> None:
        """`clock` has `sleep` and `monotonic`."""
        self._clock = clock
        self._due = clock.monotonic()
        try:
            self._process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
            )
        except OSError as error:
            raise DeviceError(
                sentence("{program} does not start ({error})", program=command[0], error=error.strerror),
                sentence("Run the installer again."),
            ) from error
        self._newest: queue.Queue[bytes | None] = queue.Queue(maxsize=1)
        threading.Thread(target=self._split_frames, daemon=True).start()
        try:
            self._frame()
        except DeviceError:
            self.close()
            raise
        self._scan = _load_scanner()

    def read(self) -> Frame | None:
        """Waits for a frame, skipping any that have gone stale. None if it is damaged."""
        self._clock.sleep(max(0.0, self._due - self._clock.monotonic()))
        self._due = self._clock.monotonic() + _FRAME_SECONDS
        return self._scan(self._frame())

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):  # stuck in the kernel, it cannot even die
            self._process.wait(timeout=2)

    def _frame(self) -> bytes:
        try:
            frame = self._newest.get(timeout=HUNG_SECONDS)
        except queue.Empty:
            raise DeviceError(sentence("the camera hangs"), _FIX) from None
        if frame is None:
            raise DeviceError(sentence("the camera gives no pictures"), _FIX)
        return frame

    def _split_frames(self) -> None:
        rest = b""
        with cast(io.RawIOBase, self._process.stdout) as stream:
            while block := stream.read(1 << 20):
                *frames, rest = (rest + block).split(_END_OF_JPEG)
                if frames:
                    self._offer(frames[-1].lstrip(b"\0") + _END_OF_JPEG)
        self._offer(None)

    def _offer(self, frame: bytes | None) -> None:
        with contextlib.suppress(queue.Empty):
            self._newest.get_nowait()
        self._newest.put(frame)


def _load_scanner() -> Callable[[bytes], Frame | None]:
    """Only once there is a camera, but before the accelerometer starts: OpenCV stalls all as it loads."""
    import cv2

    from companion.sensing.photo.photos import BadPhoto, decode_photo
    from companion.sensing.photo.tags import find_tags

    cv2.setNumThreads(1)  # leave a core for the accelerometer

    def scan(jpeg: bytes) -> Frame | None:
        try:
            picture = decode_photo(jpeg)
        except BadPhoto:
            return None
        side = max(picture.shape)
        tags = {tag.id: tag for tag in find_tags(picture, thorough=False) if tag.kind == "card"}
        cards = [
            Sighting(tag.id, tag.centre[0] / side, tag.centre[1] / side, tag.size / side)
            for tag in tags.values()
        ]
        return Frame(jpeg, cards, np.asarray(cv2.resize(picture, _THUMBNAIL, interpolation=cv2.INTER_AREA)))

    return scan
