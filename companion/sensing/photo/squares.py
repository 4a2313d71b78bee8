"""Finds the dark squares in a grey picture, any of which may be a tag."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo import codes
from companion.sensing.photo.photos import Picture

Quads = NDArray[np.float32]

_CLOSE_TAG, _CLOSE_UP = 20, 56  # pixels across a tag in a close-up, and across the close-up
_CLOSE_UPS = 10
_RIM = 16  # of a close-up, where no whole tag can have its centre
_TURNS = np.radians(np.arange(0, 90, 7.5))
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def find_squares(grey: Picture, scale: float, reach: int, sharpening: float) -> Quads:
    """Sharpening parts a blurred tag from what is dark around it."""
    if min(grey.shape) * scale < codes.SIDE:
        return np.zeros((0, 4, 2), np.float32)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    calm = cv2.GaussianBlur(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=how), (3, 3), reach / 6)
    sharp = cv2.addWeighted(calm, 1 + sharpening, cv2.blur(calm, (reach + 2,) * 2), -sharpening, 0)
    found, _, others = _detector(max(sharp.shape)).detectMarkers(sharp)
    return np.asarray((np.reshape([*found, *others], (-1, 4, 2)) + 0.5) / scale - 0.5, np.float32)


def squares_like(grey: Picture, models: Quads, known: Quads) -> Quads:
    """Squares whose outline is broken by blur or by a thaler, at the busiest places that are not `known`.

    Each is taken to lie flat like the nearest of the `models`, so only its place and turn are sought.
    """
    places = _busiest(
        grey, known, float(np.median(np.linalg.norm(models[:, 0] - models[:, 2], axis=1))) / 1.4
    )
    if not len(places):
        return np.zeros((0, 4, 2), np.float32)
    nearest = models[np.linalg.norm(places[:, None] - models.mean(axis=1), axis=2).argmin(axis=1)]
    axes = nearest.transpose(0, 2, 1) @ _CORNERS / _CLOSE_TAG
    moves = np.dstack([axes, places - axes.sum(axis=2) * _CLOSE_UP / 2])
    strip = np.vstack([_close_up(grey, move) for move in moves])
    fits = np.array([cv2.filter2D(strip, -1, frame) for frame in _frames()])
    fits = fits.reshape(len(_TURNS), len(places), _CLOSE_UP, _CLOSE_UP)[..., _RIM:-_RIM, _RIM:-_RIM]
    quads = []
    for move, fit in zip(moves, fits.swapaxes(0, 1), strict=True):
        for turn in np.argsort(-fit.max(axis=(1, 2)))[:3]:
            row, column = np.unravel_index(fit[turn].argmax(), fit.shape[1:])
            corners = _CORNERS * _CLOSE_TAG @ _turned(_TURNS[turn]) + (column + _RIM, row + _RIM)
            quads.append(corners @ move[:, :2].T + move[:, 2])
    return np.array(quads, np.float32)


def _busiest(grey: Picture, known: Quads, size: float) -> NDArray[np.float64]:
    """Where light and dark alternate both across and down, as they do all over a tag."""
    shrink = max(1, int(size / 12))
    small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    tag = (int(size / shrink * 0.8) | 1,) * 2
    across, down = (
        cv2.blur(cv2.convertScaleAbs(cv2.Sobel(small, cv2.CV_16S, *order, ksize=1)), tag)
        for order in ((1, 0), (0, 1))
    )
    busy = np.minimum(across, down)
    for quad in known / shrink:
        cv2.circle(busy, quad.mean(axis=0).astype(int).tolist(), int(np.ptp(quad, axis=0).max() * 0.9), 0, -1)
    places = []
    for _ in range(_CLOSE_UPS):
        row, column = divmod(int(busy.argmax()), busy.shape[1])
        if busy[row, column] > 2:
            places.append((column, row))
            cv2.circle(busy, (column, row), int(1.2 * tag[0]), 0, -1)
    return np.reshape(places, (-1, 2)) * float(shrink)


def _close_up(grey: Picture, move: NDArray[np.float64]) -> NDArray[np.float32]:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(grey, move, (_CLOSE_UP,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(part, np.float32)


def _turned(angle: float) -> NDArray[np.float64]:
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


@cache
def _frames() -> list[NDArray[np.float32]]:
    """A tag's black border within its white one, at each turn."""
    points, frames = np.mgrid[-_RIM : _RIM + 1, -_RIM : _RIM + 1].T, []
    for turn in _TURNS:
        cells = (np.abs(points @ _turned(turn).T).max(axis=2) / _CLOSE_TAG - 0.5) * 8  # outside the square
        white, black = (np.exp(-(((cells - middle) / 0.4) ** 2)) for middle in (0.5, -0.5))
        frames.append((white / white.sum() - black / black.sum()).astype(np.float32))
    return frames


def _detector(longer_side: int) -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.minMarkerPerimeterRate = 52 / longer_side
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 19
    settings.adaptiveThreshConstant = 10
    # The sticker's white edge is a second square around the tag; merging the two loses the tag.
    settings.minMarkerDistanceRate = 0.02
    settings.polygonalApproxAccuracyRate = 0.06
    settings.perspectiveRemovePixelPerCell = 2
    return cv2.aruco.ArucoDetector(codes.FAMILIES["igloo"], settings)
