"""Finds the stickers of cards and igloos in a picture, with their corners."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.stickers import codes
from companion.stickers.codes import Kind as Kind
from companion.stickers.photos import Picture

Floats = NDArray[np.floating[Any]]

FAMILIES = codes.FAMILIES
Quads = NDArray[np.float32]

# Correlations with a code. Other square things stay under 0.7, and the next best code is 0.2 behind.
_WORTH_A_LOOK, _MATCHES, _LEAD = 0.55, 0.78, 0.07
_MOST_LOOKS = 150  # in one pass, so that a picture full of squares takes no longer
_SMALL_PICTURE, _SMALL_TAG = 1300, 27  # in pixels


@dataclass(frozen=True)
class Tag:
    kind: Kind
    id: int
    corners: Floats  # in pixels, clockwise from the tag's own top left
    match: float

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @cached_property
    def size(self) -> float:
        """The longest side, as tilt shortens the others."""
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=0), axis=1).max())


def find_tags(picture: Picture, thorough: bool = True) -> list[Tag]:
    """OpenCV finds the squares. Its own reading of each cell as black or white fails on a blurred tag,
    so each square is instead compared with a blurred picture of every code.
    """
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    tags = _with_more([], grey, _squares(grey, 1.0, 3, 1.0))
    if thorough:
        # Sharpening parts a blurred tag from what is dark around it. Shrinking finds large and noisy ones.
        passes = [(1.0, 9, 2.5), (0.5, 3, 1.0)]
        is_small = bool(tags) and np.median([tag.size for tag in tags]) < _SMALL_TAG
        if is_small or max(grey.shape) < _SMALL_PICTURE:
            passes.append((min(2.0, 3200 / max(grey.shape)), 7, 2.0))
        for each in passes:
            tags = _with_more(tags, grey, _squares(grey, *each))
    return sorted(tags, key=lambda tag: (tag.kind, tag.id, -tag.match))


def _squares(grey: Picture, scale: float, reach: int, sharpening: float) -> Quads:
    if min(grey.shape) * scale < codes.SIDE:
        return np.zeros((0, 4, 2), np.float32)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    calm = cv2.GaussianBlur(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=how), (3, 3), reach / 6)
    sharp = cv2.addWeighted(calm, 1 + sharpening, cv2.blur(calm, (reach + 2,) * 2), -sharpening, 0)
    found, _, others = _detector(max(sharp.shape)).detectMarkers(sharp)
    return np.asarray((np.reshape([*found, *others], (-1, 4, 2)) + 0.5) / scale - 0.5, np.float32)


def _detector(longer_side: int) -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.minMarkerPerimeterRate = 52 / longer_side
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 19
    settings.adaptiveThreshConstant = 10
    # The sticker's white edge is a second square around the tag; merging the two loses the tag.
    settings.minMarkerDistanceRate = 0.02
    settings.polygonalApproxAccuracyRate = 0.06
    settings.perspectiveRemovePixelPerCell = 2
    return cv2.aruco.ArucoDetector(FAMILIES["igloo"], settings)


def _with_more(known: list[Tag], grey: Picture, quads: Quads) -> list[Tag]:
    tags, centres = list(known), quads.mean(axis=1)
    if not len(quads):
        return tags
    is_new = np.ones(len(quads), bool)
    for tag in tags:
        is_new &= np.linalg.norm(centres - tag.centre, axis=1) > tag.size / 2
    best, matches = codes.glance(grey, quads)
    for at in np.argsort(-matches * is_new)[:_MOST_LOOKS]:
        if is_new[at] and matches[at] > _WORTH_A_LOOK and (read := _read(grey, quads[at], int(best[at]))):
            tags.append(read)
            is_new &= np.linalg.norm(centres - read.centre, axis=1) > read.size / 2
    return tags


def _read(grey: Picture, quad: Quads, likely: int) -> Tag | None:
    with contextlib.suppress(cv2.error):  # it raises if it finds no better fit
        quad = _fitted(grey, quad, codes.picture_of(likely))
    matches, mirrored = codes.matches(_patch(grey, quad))
    second, best = np.argpartition(matches, -2)[-2:]
    if matches[best] < max(_MATCHES, matches[second] + _LEAD, mirrored.max()):
        return None
    kind, number, turns = codes.NAMES[best]
    return Tag(kind, number, np.roll(quad, turns, axis=0).astype(float), float(matches[best]))


def _patch(grey: Picture, quad: Quads, border: int = 0) -> NDArray[np.float32]:
    """Taken at twice the size and shrunk, which averages the noise of a large tag."""
    flatten = cv2.getPerspectiveTransform(quad, (codes.SQUARE + border) * 2 + 0.5)
    size = (2 * codes.PATCH + 4 * border,) * 2
    large = cv2.warpPerspective(grey, flatten, size, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)


def _fitted(grey: Picture, quad: Quads, code: NDArray[np.float32]) -> Quads:
    """The corners at which that code fits best, to a fraction of a pixel."""
    border = 5
    start = np.array([[1, 0, border], [0, 1, border]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)
    _, shift = cv2.findTransformECC(
        code, _patch(grey, quad, border), start, cv2.MOTION_AFFINE, until, None, 1
    )  # type: ignore[call-overload]
    back = cv2.getPerspectiveTransform(codes.SQUARE + border, quad)
    fitted = cv2.perspectiveTransform(cv2.transform(codes.SQUARE[None], shift), back)
    return np.asarray(fitted[0], np.float32)
