"""The camera: reading its frames, following the cards in them, and picking the frames worth sending."""

import contextlib
import io
import math
import queue
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from companion.sentence import sentence
from firmware.health import DeviceError

HUNG_SECONDS = 8.0
_FRAME_SECONDS = 0.25  # reading more would only take the processor from the sensors
_THUMBNAIL = (128, 72)  # a thaler is two or three of these pixels wide
_END_OF_JPEG = b"\xff\xd9"  # the format escapes these bytes everywhere else
_FIX = sentence("Check the camera's cable. Switch the Pi off before touching a ribbon cable.")


class Sighting(NamedTuple):
    """A card sticker's place and size, as fractions of the picture's longer side."""

    sticker: int
    x: float
    y: float
    size: float


class Frame(NamedTuple):
    jpeg: bytes
    cards: list[Sighting]
    thumbnail: NDArray[np.uint8]


class Camera:
    """Runs a command that writes JPEGs, since a camera can hang and a process can be killed."""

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
    """Loading OpenCV stalls every thread, so this runs before the accelerometer starts."""
    import cv2

    from companion.sensing.photo import BadPhoto
    from companion.sensing.photo.decoding import decode_photo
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


_STILL_FRAMES = 3  # a card that is being carried past is not dealt
_REMEMBER_SECONDS = 180.0  # a hand or an igloo can hide a card for a whole round
_NEARER = 1.6  # times the size of the stickers on the table; a tilted camera spreads them by less
_NEAR_WITH_NO_TABLE = 0.045  # of the picture's width: twice a sticker's size from 60 cm
_PUT_DOWN_SECONDS = 1.5


class CardSpotter:
    """Tells from the stickers in each frame which cards lie on the table, and which one is held up."""

    def __init__(self) -> None:
        self._still: dict[int, tuple[Sighting, int]] = {}
        self._lying: dict[int, float] = {}
        self._table_size: float | None = None
        self._near_before: int | None = None
        self._shown: tuple[int | None, float] = (None, 0.0)

    def lying(self, now: float) -> dict[int, float]:
        """For each sticker that has lain still lately, the seconds since it was last seen."""
        return {
            sticker: round(now - seen, 1)
            for sticker, seen in self._lying.items()
            if now - seen < _REMEMBER_SECONDS
        }

    def see(self, sightings: Sequence[Sighting], now: float) -> int | None:
        """Takes one frame. Returns a sticker that is held up, once for each showing."""
        if len(sightings) >= 3:
            self._table_size = statistics.median(seen.size for seen in sightings)
        near = _NEARER * self._table_size if self._table_size else _NEAR_WITH_NO_TABLE
        self._follow_table([seen for seen in sightings if seen.size < near], now)
        held = max(
            (seen for seen in sightings if seen.size >= near), key=lambda seen: seen.size, default=None
        )
        return self._follow_hand(held.sticker if held else None, now)

    def _follow_table(self, sightings: Sequence[Sighting], now: float) -> None:
        still = {}
        for seen in sightings:
            first, frames = self._still.get(seen.sticker, (seen, 0))
            moved = math.dist((seen.x, seen.y), (first.x, first.y)) > seen.size / 2
            still[seen.sticker] = (seen, 1) if moved else (first, frames + 1)
        self._still = still
        # The dict is replaced and not changed, as the link's thread reads it.
        self._lying = self._lying | {
            sticker: now for sticker, (_, frames) in still.items() if frames >= _STILL_FRAMES
        }

    def _follow_hand(self, sticker: int | None, now: float) -> int | None:
        steady, self._near_before = sticker == self._near_before, sticker
        if sticker is None or not steady:
            return None
        (shown, last_seen), self._shown = self._shown, (sticker, now)
        return sticker if sticker != shown or now - last_seen > _PUT_DOWN_SECONDS else None


_CHANGE = 20  # levels of 255 in one pixel of the thumbnail, in which noise has averaged out
_FRESH_SECONDS = 2.0
_RESTLESS_SECONDS = 3.0  # someone may fidget at the picture's edge for ever


class Shutter:
    """Picks the frames that are worth reading: one each time the table has changed and come to rest."""

    def __init__(self) -> None:
        self._previous: Frame | None = None
        self._taken: Frame | None = None
        self._current_at = float("-inf")

    def picture(self, now: float) -> bytes | None:
        """The same bytes for as long as the table stays the same. None once they may be out of date."""
        return self._taken.jpeg if self._taken and now - self._current_at < _FRESH_SECONDS else None

    def see(self, frame: Frame, now: float) -> None:
        is_still, self._previous = _is_alike(frame, self._previous), frame
        if not _is_alike(frame, self._taken):
            if not is_still and now - self._current_at < _RESTLESS_SECONDS:
                return
            self._taken = frame
        self._current_at = now


def _is_alike(frame: Frame, other: Frame | None) -> bool:
    return other is not None and bool(np.abs(frame.thumbnail.astype(int) - other.thumbnail).max() < _CHANGE)
