"""Where the camera was, worked out from the stickers, so that the table can be measured in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from companion.sensing.photo import CARD_TAG_MM, IGLOO_TAG_MM
from companion.sensing.photo.tags import Floats, Tag

_USUAL_FOCAL = 0.78  # of the longer side: a phone's main lens, and the Pi's camera
_FROM, _TO = [0, 1, 2, 3, 0, 1], [1, 2, 3, 0, 2, 3]  # a square's sides and diagonals, by their corners
_LENGTHS = np.sqrt([1, 1, 1, 1, 2, 2])


@dataclass(frozen=True)
class Camera:
    """It stands `height` over the table's origin. Heights are upwards from the table."""

    middle: Floats
    focal: float
    lean: Floats  # in radians, about the picture's two axes
    height: float

    @cached_property
    def _rays(self) -> Floats:
        """From a pixel to its direction, with z downwards."""
        (x, y), focal = self.middle, self.focal
        turn = cv2.Rodrigues(np.array([*self.lean, 0.0]))[0]
        return np.asarray(turn @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, focal]]))

    def from_picture(self, height: float) -> Floats:
        """The homography from pixels to millimetres, for what lies at that height."""
        return np.asarray(np.diag([self.height - height] * 2 + [1]) @ self._rays)

    def on_table(self, pixels: Floats, height: float = 0.0) -> Floats:
        return mapped(self.from_picture(height), pixels)

    def in_picture(self, points: Floats, height: float = 0.0) -> Floats:
        return mapped(np.linalg.inv(self.from_picture(height)), points)


def mapped(homography: Floats, points: Floats) -> Floats:
    lifted = np.asarray(points, float) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(lifted[..., :2] / lifted[..., 2:])


def find_camera(tags: Sequence[Tag], shape: tuple[int, ...]) -> Camera:
    """The camera for which these tags, all of one kind, are squares of their printed size on one plane."""
    corners, side = np.array([tag.corners for tag in tags]), _side_of(tags[0])
    usual = _USUAL_FOCAL * max(shape[:2])
    start = Camera(
        np.array(shape[1::-1]) / 2, usual, np.zeros(2), usual * side / np.median([t.size for t in tags])
    )

    def camera(values: Floats) -> Camera:
        longer, higher = np.exp(values[2:])
        return replace(start, lean=values[:2], focal=usual * longer, height=start.height * longer * higher)

    def errors(values: Floats) -> Floats:
        flat = camera(values).on_table(corners)
        off = (np.linalg.norm(flat[:, _FROM] - flat[:, _TO], axis=2) - side * _LENGTHS).ravel()
        # A curled card counts for less. Seen from straight above, the stickers say nothing of the lens.
        return np.array([*(off / np.sqrt(1 + np.abs(off) / 0.3)), values[2], *(values[:2] * 0.3)])

    values = np.zeros(4)
    for _ in range(12):
        now = errors(values)
        slopes = np.array([errors(values + step) - now for step in np.eye(4) * 1e-5]).T / 1e-5
        change = np.clip(np.linalg.lstsq(slopes, now)[0], -0.25, 0.25)
        values -= change
        if np.abs(change).max() < 0.003:
            break
    return camera(values)


def _side_of(tag: Tag) -> float:
    return CARD_TAG_MM if tag.kind == "card" else IGLOO_TAG_MM
