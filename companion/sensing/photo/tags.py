"""Finds the stickers of cards and igloos in a picture, with their corners."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo import codes
from companion.sensing.photo.codes import Kind as Kind
from companion.sensing.photo.photos import Picture
from companion.sensing.photo.squares import Quads, find_squares, squares_like

Floats = NDArray[np.floating[Any]]

FAMILIES = codes.FAMILIES

# Correlations with a code. Other square things stay under 0.7, and the next best code is 0.2 behind.
_WORTH_A_LOOK, _MATCHES, _LEAD = 0.55, 0.78, 0.07
_MOST_LOOKS = 150  # in one pass, so that a picture full of squares takes no longer
_SMALL_PICTURE = 1300  # in pixels
_MANY, _CRISP = 10, 0.95  # so many tags that match so well show that the photo is sharp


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
    tags = _with_more([], grey, find_squares(grey, 1.0, 3, 1.0))
    if thorough:
        tags = _with_more(tags, grey, find_squares(grey, 0.5, 3, 1.0))  # large and noisy ones
        if len(tags) < _MANY or np.median([tag.match for tag in tags]) < _CRISP:
            tags = _with_more(tags, grey, find_squares(grey, 1.0, 9, 2.5))
        if max(grey.shape) < _SMALL_PICTURE:
            tags = _with_more(tags, grey, find_squares(grey, 2.0, 7, 2.0))
        if tags:
            cards = [tag for tag in tags if tag.kind == "card"]
            models, known = (
                np.array([tag.corners for tag in some], np.float32) for some in (cards or tags, tags)
            )
            tags = _with_more(tags, grey, squares_like(grey, models, known))
    return sorted(tags, key=lambda tag: (tag.kind, tag.id, -tag.match))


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
