"""The camera: a command that writes JPEGs. A camera can hang, and a process can be killed."""

import contextlib
import io
import queue
import subprocess
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from companion.sentence import sentence
from firmware.errors import DeviceError

if TYPE_CHECKING:
    from companion.stickers.reader import Sighting

HUNG_SECONDS = 8.0
_END_OF_JPEG = b"\xff\xd9"  # the format escapes these bytes everywhere else
_FIX = sentence("Check the camera's cable. Switch the Pi off before touching a ribbon cable.")


class Camera:
    def __init__(self, command: list[str]) -> None:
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

    def read(self) -> "list[Sighting]":
        """Wait for a frame, skipping any that have gone stale, and return the stickers in it."""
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


def _load_scanner() -> "Callable[[bytes], list[Sighting]]":
    """Only once there is a camera, but before the accelerometer starts: OpenCV stalls all as it loads."""
    import cv2

    from companion.stickers.photos import BadPhoto, decode_photo
    from companion.stickers.reader import find_stickers

    cv2.setNumThreads(1)  # leave a core for the accelerometer

    def scan(frame: bytes) -> "list[Sighting]":
        try:
            return find_stickers(decode_photo(frame), thorough=False)
        except BadPhoto:
            return []

    return scan
