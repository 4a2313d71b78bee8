"""Finds the stickers in a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from companion.stickers.photos import Picture

Grey = Picture

FAMILY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
_FULL_HD = 1920
_LARGEST = 4100  # a 20 mm sticker on a metre of table is still 80 pixels


@dataclass(frozen=True)
class Sighting:
    """A sticker's place and size, as fractions of the picture's longer side."""

    sticker: int
    x: float
    y: float
    size: float


def find_stickers(picture: Grey, thorough: bool = True) -> list[Sighting]:
    """One sighting for each id, in order. A camera, with many frames, need not be `thorough`."""
    found: dict[int, Sighting] = {}
    for version in _versions(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)), thorough):
        corners, ids, _ = _detector(max(version.shape)).detectMarkers(version)
        for quad, sticker in zip(corners, np.ravel(ids).astype(int) if corners else (), strict=True):
            points = quad[0] / max(version.shape)
            x, y = points.mean(axis=0).tolist()
            # The longest side, as tilt shortens the others.
            size = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).max()
            found.setdefault(int(sticker), Sighting(int(sticker), x, y, float(size)))
    return [found[sticker] for sticker in sorted(found)]


def _versions(picture: Grey, thorough: bool) -> Iterator[Grey]:
    """Versions to search: sharpened for small, blurred tags, and shrunk for large, noisy ones."""
    picture = _scaled(picture, min(1, (_LARGEST if thorough else _FULL_HD) / max(picture.shape)))
    yield _sharpened(picture, 1.5, 1.0)
    if thorough:
        yield picture
        yield _sharpened(_scaled(picture, 2 if max(picture.shape) <= _FULL_HD * 1.1 else 1), 3.5, 2.0)
        yield _scaled(picture, min(0.5, _FULL_HD / max(picture.shape)))


def _scaled(picture: Grey, factor: float) -> Grey:
    size = [max(1, round(length * factor)) for length in picture.shape[::-1]]
    return np.asarray(
        cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if factor > 1 else cv2.INTER_AREA)
    )


def _sharpened(picture: Grey, radius: float, amount: float) -> Grey:
    calm = cv2.GaussianBlur(picture, (0, 0), radius / 3)
    return np.asarray(
        cv2.addWeighted(calm, 1 + amount, cv2.GaussianBlur(picture, (0, 0), radius), -amount, 0)
    )


def _detector(longer_side: int) -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.minMarkerPerimeterRate = 56 / longer_side
    settings.adaptiveThreshWinSizeMin, settings.adaptiveThreshWinSizeMax = 9, 33
    settings.adaptiveThreshWinSizeStep = 24
    # The sticker's white edge is a second square around the tag; merging the two loses the tag.
    settings.minMarkerDistanceRate = 0.05
    settings.polygonalApproxAccuracyRate = 0.05
    settings.perspectiveRemovePixelPerCell = 8
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    return cv2.aruco.ArucoDetector(FAMILY, settings)
