"""What every tag looks like through a lens, and how well a patch of a photo matches each."""

from functools import cache
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo.photos import Picture

Kind = Literal["card", "igloo"]
Levels = NDArray[np.float32]

FAMILIES: dict[Kind, cv2.aruco.Dictionary] = {
    "card": cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11),
    "igloo": cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_25h9),
}
# Every tag of both families, in each of its four turns. A code is an index into this.
NAMES = [
    (kind, number, turns)
    for kind, family in FAMILIES.items()
    for number in range(len(family.bytesList))
    for turns in range(4)
]
SIDE, _MARGIN = 28, 2  # pixels across a tag's black square in a patch, and of the white around it
PATCH = SIDE + 2 * _MARGIN
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * SIDE + _MARGIN - 0.5
_COARSE = PATCH // 2  # still nearly two pixels a cell
_MOST_SQUARES = 2000


def picture_of(code: int) -> Levels:
    kind, number, turns = NAMES[code]
    tag = FAMILIES[kind].generateImageMarker(number, 2 * SIDE)
    framed = np.pad(tag, 2 * _MARGIN, constant_values=255)
    shrunk = cv2.resize(framed, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(np.rot90(cv2.GaussianBlur(shrunk, (5, 5), 0.9), turns), np.float32)


def matches(patch: Levels) -> tuple[Levels, Levels]:
    """The patch's correlation with each code, and that of its mirror image."""
    coarse = _shrunk(patch)
    return _all_codes() @ _normal(coarse), _all_codes() @ _normal(coarse.T)


def glance(grey: Picture, quads: Levels) -> tuple[NDArray[np.intp], Levels]:
    """For each of many squares, the likeliest code and roughly how well it matches."""
    steps = (np.arange(_COARSE, dtype=np.float32) * 2 + 1 - _MARGIN) / SIDE
    x, y = (each.ravel() for each in np.meshgrid(steps, steps))
    shares = np.stack([(1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y], axis=1)
    best, match = np.zeros(len(quads), np.intp), np.zeros(len(quads), np.float32)
    for start in range(0, len(quads), _MOST_SQUARES):
        points = shares @ quads[start : start + _MOST_SQUARES]
        flat = cv2.remap(grey, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        patches = flat.reshape(-1, _COARSE, _COARSE).astype(np.float32)
        # A checked cloth has hundreds of dark squares, but they are blank inside.
        inside = patches[:, 4:-4, 4:-4].std(axis=(1, 2))
        (patterned,) = np.nonzero(inside > np.maximum(0.45 * patches.std(axis=(1, 2)), 3))
        found = _normal(patches[patterned]) @ _all_codes().T
        best[start + patterned], match[start + patterned] = found.argmax(axis=1), found.max(axis=1)
    return best, match


def _shrunk(patch: Levels) -> Levels:
    return np.asarray(cv2.resize(patch, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA), np.float32)


def _normal(patches: Levels) -> Levels:
    rows = patches.reshape(*patches.shape[:-2], _COARSE**2)
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-6), np.float32)


@cache
def _all_codes() -> Levels:
    upright = np.array([_shrunk(picture_of(code)) for code in range(0, len(NAMES), 4)])
    turned = np.stack([np.rot90(upright, turns, axes=(1, 2)) for turns in range(4)], axis=1)
    return _normal(turned.reshape(-1, _COARSE, _COARSE))
