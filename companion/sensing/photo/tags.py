"""Finds the AprilTag stickers of cards and igloos in a picture, with their corners."""

import contextlib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo.decoding import Picture

Kind = Literal["card", "igloo"]
Levels = NDArray[np.float32]
Quads = NDArray[np.float32]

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


Floats = NDArray[np.floating[Any]]


# Correlations with a code. Other square things stay under 0.7, and the next best code is 0.2 behind.
_WORTH_READING, _MATCHES, _LEAD = 0.55, 0.78, 0.07
_MOST_READ = 150  # in one pass, so that a picture full of squares takes no longer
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
    tags = _with_more([], grey, _find_squares(grey, 1.0, 3, 1.0))
    if thorough:
        tags = _with_more(tags, grey, _find_squares(grey, 0.5, 3, 1.0))  # large and noisy ones
        if len(tags) < _MANY or np.median([tag.match for tag in tags]) < _CRISP:
            tags = _with_more(tags, grey, _find_squares(grey, 1.0, 9, 2.5))
        if max(grey.shape) < _SMALL_PICTURE:
            tags = _with_more(tags, grey, _find_squares(grey, 2.0, 7, 2.0))
        if tags:
            cards = [tag for tag in tags if tag.kind == "card"]
            models, known = (
                np.array([tag.corners for tag in some], np.float32) for some in (cards or tags, tags)
            )
            tags = _with_more(tags, grey, _squares_like(grey, models, known))
    return sorted(tags, key=lambda tag: (tag.kind, tag.id, -tag.match))


def _code_picture(code: int) -> Levels:
    kind, number, turns = NAMES[code]
    tag = FAMILIES[kind].generateImageMarker(number, 2 * SIDE)
    framed = np.pad(tag, 2 * _MARGIN, constant_values=255)
    shrunk = cv2.resize(framed, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(np.rot90(cv2.GaussianBlur(shrunk, (5, 5), 0.9), turns), np.float32)


def _correlations(patch: Levels) -> tuple[Levels, Levels]:
    """The patch's correlation with each code, and that of its mirror image."""
    coarse = _shrunk(patch)
    return all_codes() @ _normalised(coarse), all_codes() @ _normalised(coarse.T)


def _best_codes(grey: Picture, quads: Levels) -> tuple[NDArray[np.intp], Levels]:
    """For each of many squares, returns the likeliest code and roughly how well it matches."""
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
        found = _normalised(patches[patterned]) @ all_codes().T
        best[start + patterned], match[start + patterned] = found.argmax(axis=1), found.max(axis=1)
    return best, match


def _shrunk(patch: Levels) -> Levels:
    return np.asarray(cv2.resize(patch, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA), np.float32)


def _normalised(patches: Levels) -> Levels:
    rows = patches.reshape(*patches.shape[:-2], _COARSE**2)
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-6), np.float32)


@cache
def all_codes() -> Levels:
    """Returns a small blurred picture of every code, a row each, ready for correlating."""
    upright = np.array([_shrunk(_code_picture(code)) for code in range(0, len(NAMES), 4)])
    turned = np.stack([np.rot90(upright, turns, axes=(1, 2)) for turns in range(4)], axis=1)
    return _normalised(turned.reshape(-1, _COARSE, _COARSE))


_CLOSE_TAG, _CLOSE_UP = 20, 56  # pixels across a tag in a close-up, and across the close-up
_CLOSE_UPS = 10
_RIM = 16  # of a close-up, where no whole tag can have its centre
_TURNS = np.radians(np.arange(0, 90, 7.5))
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def _find_squares(grey: Picture, scale: float, reach: int, sharpening: float) -> Quads:
    """Finds dark squares with OpenCV. Sharpening separates a blurred tag from what is dark around it."""
    if min(grey.shape) * scale < SIDE:
        return np.zeros((0, 4, 2), np.float32)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    calm = cv2.GaussianBlur(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=how), (3, 3), reach / 6)
    sharp = cv2.addWeighted(calm, 1 + sharpening, cv2.blur(calm, (reach + 2,) * 2), -sharpening, 0)
    found, _, others = _detector(max(sharp.shape)).detectMarkers(sharp)
    return np.asarray((np.reshape([*found, *others], (-1, 4, 2)) + 0.5) / scale - 0.5, np.float32)


def _squares_like(grey: Picture, models: Quads, known: Quads) -> Quads:
    """Finds squares whose outline is broken by blur or by a thaler, at busy places that are not `known`.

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
    fits = np.array([cv2.filter2D(strip, -1, frame) for frame in _border_kernels()])
    fits = fits.reshape(len(_TURNS), len(places), _CLOSE_UP, _CLOSE_UP)[..., _RIM:-_RIM, _RIM:-_RIM]
    quads = []
    for move, fit in zip(moves, fits.swapaxes(0, 1), strict=True):
        for turn in np.argsort(-fit.max(axis=(1, 2)))[:3]:
            row, column = np.unravel_index(fit[turn].argmax(), fit.shape[1:])
            corners = _CORNERS * _CLOSE_TAG @ _turned(_TURNS[turn]) + (column + _RIM, row + _RIM)
            quads.append(corners @ move[:, :2].T + move[:, 2])
    return np.array(quads, np.float32)


def _busiest(grey: Picture, known: Quads, size: float) -> NDArray[np.float64]:
    """Finds where light and dark alternate both across and down, as they do all over a tag."""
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
def _border_kernels() -> list[NDArray[np.float32]]:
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
    return cv2.aruco.ArucoDetector(FAMILIES["igloo"], settings)


def _with_more(known: list[Tag], grey: Picture, quads: Quads) -> list[Tag]:
    tags, centres = list(known), quads.mean(axis=1)
    if not len(quads):
        return tags
    is_new = np.ones(len(quads), bool)
    for tag in tags:
        is_new &= np.linalg.norm(centres - tag.centre, axis=1) > tag.size / 2
    best, matches = _best_codes(grey, quads)
    for at in np.argsort(-matches * is_new)[:_MOST_READ]:
        if is_new[at] and matches[at] > _WORTH_READING and (read := _read(grey, quads[at], int(best[at]))):
            tags.append(read)
            is_new &= np.linalg.norm(centres - read.centre, axis=1) > read.size / 2
    return tags


def _read(grey: Picture, quad: Quads, likely: int) -> Tag | None:
    with contextlib.suppress(cv2.error):  # it raises if it finds no better fit
        quad = _fitted(grey, quad, _code_picture(likely))
    matches, mirrored = _correlations(_patch(grey, quad))
    second, best = np.argpartition(matches, -2)[-2:]
    if matches[best] < max(_MATCHES, matches[second] + _LEAD, mirrored.max()):
        return None
    kind, number, turns = NAMES[best]
    return Tag(kind, number, np.roll(quad, turns, axis=0).astype(float), float(matches[best]))


def _patch(grey: Picture, quad: Quads, border: int = 0) -> NDArray[np.float32]:
    """Taken at twice the size and shrunk, which averages the noise of a large tag."""
    flatten = cv2.getPerspectiveTransform(quad, (SQUARE + border) * 2 + 0.5)
    size = (2 * PATCH + 4 * border,) * 2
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
    back = cv2.getPerspectiveTransform(SQUARE + border, quad)
    fitted = cv2.perspectiveTransform(cv2.transform(SQUARE[None], shift), back)
    return np.asarray(fitted[0], np.float32)
