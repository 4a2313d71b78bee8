"""Finds the stickers of cards and igloos in a picture, with their corners."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.stickers.photos import Picture

Kind = Literal["card", "igloo"]
Floats = NDArray[np.floating[Any]]

FAMILIES: dict[Kind, cv2.aruco.Dictionary] = {
    "card": cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11),
    "igloo": cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_25h9),
}
_SIDE = 28  # pixels across a tag's black square when it is compared with the codes
_MARGIN = 2  # and of the white around it
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * _SIDE + _MARGIN - 0.5
_PATCH = (_SIDE + 2 * _MARGIN,) * 2
# Correlations with a code. Other square things stay under 0.65, and the next best code is 0.2 behind.
_WORTH_A_LOOK, _MATCHES, _LEAD = 0.5, 0.75, 0.08


@dataclass(frozen=True)
class Tag:
    kind: Kind
    id: int
    corners: Floats  # in pixels, clockwise from the tag's own top left
    match: float

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @property
    def size(self) -> float:
        """The longest side, as tilt shortens the others."""
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=0), axis=1).max())


def find_tags(picture: Picture, thorough: bool = True) -> list[Tag]:
    """OpenCV finds the squares. Its own reading of each cell as black or white fails on a blurred tag,
    so each square is instead compared with a blurred picture of every code.
    """
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    tags: list[Tag] = []
    for quad in _squares(grey, thorough):
        centre = quad.mean(axis=0)
        is_known = any(np.hypot(*(centre - tag.centre)) < tag.size / 2 for tag in tags)
        if not is_known and (tag := _read(grey, quad)):
            tags.append(tag)
    return sorted(tags, key=lambda tag: (tag.kind, tag.id, -tag.match))


def _squares(grey: Picture, thorough: bool) -> Iterator[NDArray[np.float32]]:
    """Sharpening parts a blurred tag from what is dark around it. Shrinking finds large and noisy ones."""
    passes = [(1.0, 1.5, 1.0), (1.0, 3.0, 2.5), (0.5, 1.5, 1.0)]
    for scale, radius, amount in passes[: 3 if thorough else 1]:
        if min(grey.shape) * scale < _SIDE:
            return
        shrunk = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        calm, blurred = (cv2.GaussianBlur(shrunk, (0, 0), sigma) for sigma in (radius / 2.5, radius))
        found, _, others = _detector(max(shrunk.shape)).detectMarkers(
            cv2.addWeighted(calm, 1 + amount, blurred, -amount, 0)
        )
        for quad in (*found, *others):
            yield np.asarray((quad[0] + 0.5) / scale - 0.5, np.float32)


def _detector(longer_side: int) -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.minMarkerPerimeterRate = 64 / longer_side
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 19
    settings.adaptiveThreshConstant = 10
    # The sticker's white edge is a second square around the tag; merging the two loses the tag.
    settings.minMarkerDistanceRate = 0.02
    settings.polygonalApproxAccuracyRate = 0.06
    settings.perspectiveRemovePixelPerCell = 2
    return cv2.aruco.ArucoDetector(FAMILIES["igloo"], settings)


def _read(grey: Picture, quad: NDArray[np.float32]) -> Tag | None:
    names, codes = _codes()
    patch = _patch(grey, quad)
    matches = codes @ _normal(patch)
    if matches.max() < _WORTH_A_LOOK:
        return None
    with contextlib.suppress(cv2.error):  # it raises if it finds no better fit
        quad = _fitted(grey, quad, codes[matches.argmax()].reshape(_PATCH))
    matches = codes @ _normal(_patch(grey, quad))
    second, best = np.argpartition(matches, -2)[-2:]
    if matches[best] < _MATCHES or matches[best] - matches[second] < _LEAD:
        return None
    kind, number, turns = names[best]
    return Tag(kind, number, np.roll(quad, turns, axis=0).astype(float), float(matches[best]))


def _patch(grey: Picture, quad: NDArray[np.float32], border: int = 0) -> NDArray[np.float32]:
    """Taken at twice the size and shrunk, which averages the noise of a large tag."""
    flatten = cv2.getPerspectiveTransform(quad, (_SQUARE + border) * 2 + 0.5)
    large = cv2.warpPerspective(
        grey, flatten, (2 * _PATCH[0] + 4 * border,) * 2, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(cv2.resize(large, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)


def _fitted(grey: Picture, quad: NDArray[np.float32], code: NDArray[np.float32]) -> NDArray[np.float32]:
    """The corners at which that code fits best, to a fraction of a pixel."""
    border = 5
    start = np.array([[1, 0, border], [0, 1, border]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)
    _, shift = cv2.findTransformECC(
        code, _patch(grey, quad, border), start, cv2.MOTION_AFFINE, until, None, 1
    )  # type: ignore[call-overload]
    back = cv2.getPerspectiveTransform(_SQUARE + border, quad)
    return np.asarray(cv2.perspectiveTransform(cv2.transform(_SQUARE[None], shift), back)[0], np.float32)


def _normal(patch: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = patch.ravel() - patch.mean()
    return np.asarray(centred / (np.linalg.norm(centred) + 1e-6), np.float32)


@cache
def _codes() -> tuple[list[tuple[Kind, int, int]], NDArray[np.float32]]:
    """Every tag of both families, in each of its four turns."""
    names, codes = [], []
    for kind, family in FAMILIES.items():
        cells = family.markerSize + 2
        for number in range(len(family.bytesList)):
            fine = cv2.resize(
                family.generateImageMarker(number, cells), (2 * _SIDE,) * 2, interpolation=cv2.INTER_NEAREST
            )
            framed = np.pad(fine, 2 * _MARGIN, constant_values=255).astype(np.float32)
            code = cv2.GaussianBlur(cv2.resize(framed, _PATCH, interpolation=cv2.INTER_AREA), (0, 0), 0.9)
            for turns in range(4):
                names.append((kind, number, turns))
                codes.append(_normal(np.rot90(code, turns)))
    return names, np.array(codes)
