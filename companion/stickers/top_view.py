"""The table as if seen from straight above, at one pixel a millimetre, and the edges in it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.stickers.photos import Picture
from companion.stickers.plane import Camera, mapped
from companion.stickers.tags import Floats, Tag

Field = NDArray[np.float32]
Mask = NDArray[np.bool_]

_LEVEL_MM = 2.0  # half way up a thaler, so that its outline is centred on it
_AROUND_MM = 110  # beyond the outermost sticker
_MOST_MM = 600  # from the middle
_CLEAR_EDGE = 3.0  # in levels a millimetre: such an edge counts half


class TopView:
    def __init__(self, picture: Picture, camera: Camera, tags: Sequence[Tag]) -> None:
        self.picture, self._camera = picture, camera
        spots = camera.on_table(np.array([tag.centre for tag in tags]))
        middle = np.median(spots, axis=0)
        self._origin = np.maximum(spots.min(axis=0) - _AROUND_MM, middle - _MOST_MM)
        far = np.minimum(spots.max(axis=0) + _AROUND_MM, middle + _MOST_MM)
        width, height = (far - self._origin).astype(int)
        to_table = np.array([[1, 0, self._origin[0]], [0, 1, self._origin[1]], [0, 0, 1]])
        self._to_picture = np.linalg.inv(camera.from_picture(_LEVEL_MM)) @ to_table
        shrink = min(1.0, 1.3 * camera.height / camera.focal)
        small = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        warp = (
            np.array([[shrink, 0, shrink / 2 - 0.5], [0, shrink, shrink / 2 - 0.5], [0, 0, 1]])
            @ self._to_picture
        )
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (int(width), int(height))
        self.rgb = np.asarray(
            cv2.warpPerspective(small, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )
        self.in_photo: Mask = (
            cv2.warpPerspective(np.ones(small.shape[:2], np.uint8), warp, size, flags=flags) > 0
        )
        self.clear: Mask = self.in_photo.copy()  # not hidden by an igloo either

    def locate(self, pixels: Floats, height: float = _LEVEL_MM) -> Floats:
        """Where on the table something stands that the photo shows there, at that height."""
        return np.asarray(self._camera.on_table(pixels, height) - self._origin)

    def in_picture(self, points: Floats, height: float = _LEVEL_MM) -> Floats:
        return self._camera.in_picture(np.asarray(points) + self._origin, height)

    def hide(self, outline: Floats) -> None:
        """Marks as hidden what lies within the hull of these points."""
        hidden = np.zeros(self.clear.shape, np.uint8)
        cv2.fillConvexPoly(hidden, cv2.convexHull(outline.round().astype(np.int32)), 1)
        self.clear &= hidden == 0

    @cached_property
    def lab(self) -> Field:
        """Lightness counts half, since shadows change it too."""
        lab = cv2.cvtColor(cv2.GaussianBlur(self.rgb, (0, 0), 0.6), cv2.COLOR_RGB2Lab)
        return np.asarray(lab * np.array([0.5, 1, 1], np.float32), np.float32)

    @cached_property
    def edges(self) -> Field:
        """The cosine and sine of twice each edge's angle, and of four times, which tells angles more finely.

        Their length grows with the edge's strength towards 1, so a faint, whole outline beats a bold piece.
        """
        dx, dy = (cv2.Sobel(self.lab, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        xx, yy, xy = (cv2.transform(a * b, np.ones((1, 3))) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
        total = xx + yy + _CLEAR_EDGE**2
        cos, sin = (xx - yy) / total, 2 * xy / total
        length = cv2.magnitude(cos, sin) + 1e-6
        return np.asarray(
            cv2.merge([cos, sin, (cos * cos - sin * sin) / length, 2 * cos * sin / length]), np.float32
        )


def circle(centre: Floats, radius: float | Floats, points: int = 32) -> Floats:
    """With several radii, one row for each."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return np.asarray(centre + np.multiply.outer(radius, np.stack([np.cos(angles), np.sin(angles)], axis=1)))


def sample(image: NDArray[Any], points: Floats) -> Field:
    """The image at these points, which are in rows. Beyond it is 0."""
    source = image.view(np.uint8) if image.dtype == bool else image
    return np.asarray(cv2.remap(source, np.asarray(points, np.float32), None, cv2.INTER_LINEAR), np.float32)


def tag_plane(tag: Tag, side: float, points: Floats) -> Floats:
    """The pixels of points that are given in millimetres from the tag's centre, in its own plane."""
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * side / 2
    # Affine, since a small tag says too little about perspective to carry it beyond its edge.
    fit = np.linalg.lstsq(np.hstack([square, np.ones((4, 1))]), tag.corners)[0]
    return mapped(np.vstack([fit.T, [0, 0, 1]]), points)


def roundness(edges: Field, clear: Mask, radius: float, least: float = 0.3, width: float = 0.8) -> Field:
    """For each centre, how much of a circle's visible rim runs along an edge, from -1 to 1.

    A rim of which less than `least` is visible counts as lacking the rest of that.
    """
    reach = int(radius + 2 * width + 1)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    ring, angle = np.exp(-(((np.hypot(x, y) - radius) / width) ** 2) / 2), 2 * np.arctan2(y, x)
    ring /= ring.sum()
    seen = clear.astype(np.float32)
    along = sum(
        cv2.filter2D(edges[..., part] * seen, -1, ring * wave / 2, borderType=cv2.BORDER_CONSTANT)
        for part, wave in enumerate((np.cos(angle), np.sin(angle), np.cos(2 * angle), np.sin(2 * angle)))
    )
    return np.asarray(
        along / np.maximum(cv2.filter2D(seen, -1, ring, borderType=cv2.BORDER_CONSTANT), least), np.float32
    )


def peaks(field: Field, least: float, apart: int) -> Floats:
    """The local maxima, highest first, as x and y."""
    rows, columns = np.nonzero(
        (field >= cv2.dilate(field, np.ones((apart, apart), np.uint8))) & (field > least)
    )
    return np.stack([columns, rows], axis=1)[np.argsort(-field[rows, columns])].astype(float)
