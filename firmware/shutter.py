"""Picks the camera's frames that are worth reading: one each time the table has changed and come to rest."""

import numpy as np

from firmware.camera import Frame

_CHANGE = 20  # levels of 255 in one pixel of the thumbnail, in which noise has averaged out
_FRESH_SECONDS = 2.0
_RESTLESS_SECONDS = 3.0  # someone may fidget at the picture's edge for ever


class Shutter:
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
