"""Finds where cards may lie from the straight edges in a photo, knowing nothing of their art.

An outline is four corners, clockwise. Most functions take an array of many outlines.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo.decoding import Picture

Array = NDArray[Any]

_LONGER_SIDE = 1300  # pixels. Edges are sought at this size, at which a card's white border still shows
_SHORTEST_SIDE = 26  # pixels at that size. No number could be read on a smaller card
_MOST_SEGMENTS, _MOST_FITTED = 500, 150  # these bound the time that a busy cloth can take
_FAINTEST_EDGE = 1.5  # levels a pixel, which is above a JPEG's noise
_ALONG = np.linspace(0.08, 0.92, 20)  # where a side is sampled. Its ends may be rounded
_FOCAL_LENGTH = 0.8  # of a phone's main camera, in longer sides of the photo
_SAME_SIZE = 0.07  # how far the sides of two cards may differ, as a share of their length


def sides_of(outlines: Array) -> Array:
    return np.asarray(np.roll(outlines, -1, axis=-2) - outlines)


def area_of(outline: Array) -> float:
    return cv2.contourArea(outline.astype(np.float32))


def overlap(outline: Array, other: Array) -> float:
    """The share of the first outline that lies within the other."""
    if (outline.min(axis=0) > other.max(axis=0)).any() or (outline.max(axis=0) < other.min(axis=0)).any():
        return 0.0
    shared, _ = cv2.intersectConvexConvex(outline.astype(np.float32), other.astype(np.float32))
    return shared / max(area_of(outline), 1)


def _is_same_place(outline: Array, other: Array) -> bool:
    return min(overlap(outline, other), overlap(other, outline)) > 0.45


def contains(outline: Array, points: Array, margin: float = 0) -> Array:
    """Whether each point is inside the outline, or within `margin` pixels of it."""
    inward = _cross(_unit(sides_of(outline)), points[..., None, :] - outline)
    return np.asarray((inward > -margin).all(axis=-1))


def is_plausible(outlines: Array) -> Array:
    """Whether a card could have that outline, when seen from no lower than about 40 degrees."""
    sides = sides_of(outlines)
    lengths, turns = np.linalg.norm(sides, axis=-1), _cross(_unit(sides), np.roll(_unit(sides), -1, axis=-2))
    shortest = lengths.min(axis=-1)
    is_even = (lengths < 1.45 * np.roll(lengths, 2, axis=-1)).all(axis=-1)
    is_stout = (shortest > _SHORTEST_SIDE) & (lengths.max(axis=-1) < 3 * shortest)
    return np.asarray(is_even & is_stout & (turns > 0.7).all(axis=-1))


def _cross(first: Array, second: Array) -> Array:
    return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.hypot(vectors[..., :1], vectors[..., 1:]), 1e-9))


def _along_sides(outlines: Array, along: Array = _ALONG) -> Array:
    return np.asarray(outlines[..., None, :] + along[:, None] * sides_of(outlines)[..., None, :])


def _parallelograms(corner: Array, first: Array, second: Array) -> Array:
    outlines = np.stack([corner, corner + first, corner + first + second, corner + second], axis=1)
    return np.where((_cross(first, second) > 0)[:, None, None], outlines, outlines[:, ::-1])


def _corners(segments: Array, most_cosine: float, reach: float) -> tuple[Array, Array, Array]:
    """Pairs the segments that meet at an angle.

    Returns where each pair meets, the two arms from there to the far ends, and the gaps to the near ends.
    """
    middles, directions = segments.mean(axis=1), _unit(segments[:, 1] - segments[:, 0])
    is_near = np.hypot(*(middles[:, None] - middles).T) < reach
    pairs = np.argwhere(np.triu(is_near & (np.abs(directions @ directions.T) < most_cosine)))
    first, second = pairs.T
    run = _cross(middles[second] - middles[first], directions[second])
    corner = (
        middles[first] + directions[first] * (run / _cross(directions[first], directions[second]))[:, None]
    )
    ends = segments[pairs] - corner[:, None, None]
    lengths = np.hypot(ends[..., 0], ends[..., 1])
    arms = np.where((lengths[..., 0] > lengths[..., 1])[..., None], ends[:, :, 0], ends[:, :, 1])
    is_crossing = ((ends[:, :, 0] * ends[:, :, 1]).sum(axis=-1) < 0) & (
        lengths.min(axis=-1) > 0.1 * lengths.max(axis=-1)
    )
    keep = ~is_crossing.any(axis=1)
    return corner[keep], arms[keep], lengths.min(axis=-1)[keep]


@dataclass(frozen=True)
class Plane:
    """The table as the camera sees it, and the size of a card on it."""

    to_table: Array  # a homography from the photo
    size: Array  # a card's short and long side

    def flatten(self, points: Array) -> Array:
        return _project(self.to_table, points)

    def misfit(self, outlines: Array) -> Array:
        """How far each outline is from a card's shape and size, where 1 is the most that a card can be."""
        return np.asarray(np.abs(_shape_errors(self.flatten(outlines), self.size)).max(axis=-1) / _SAME_SIZE)


def _project(homography: Array, points: Array) -> Array:
    """Many homographies give as many sets of points."""
    mapped = np.c_[points.reshape(-1, 2), np.ones(points.size // 2)] @ np.swapaxes(homography, -1, -2)
    flat = mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-3)
    return np.asarray(flat.reshape(*homography.shape[:-2], *points.shape))


def _to_table(camera: Array, shape: tuple[int, ...]) -> Array:
    """`camera` is its tilt about two axes in radians, and the log of its focal length over the usual."""
    focal = _FOCAL_LENGTH * max(shape[:2]) * np.exp(camera[2])
    rays = np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, focal]]) / focal
    return np.asarray(cv2.Rodrigues(np.array([camera[0], camera[1], 0.0]))[0] @ rays)


def _measure(flat: Array) -> tuple[Array, Array]:
    """Each outline's short and long side, and how far it is from a rectangle in three ways."""
    sides = sides_of(flat)
    logs = np.log(np.maximum(np.hypot(sides[..., 0], sides[..., 1]), 1e-9))
    skew = (_unit(sides[..., 0, :] - sides[..., 2, :]) * _unit(sides[..., 1, :] - sides[..., 3, :])).sum(
        axis=-1
    )
    faults = np.concatenate([logs[..., :2] - logs[..., 2:], skew[..., None]], axis=-1)
    return np.exp(np.sort(logs[..., :2] + logs[..., 2:], axis=-1) / 2), faults


def _shape_errors(flat: Array, size: Array) -> Array:
    sizes, faults = _measure(flat)
    return np.concatenate([np.log(sizes / size), faults], axis=-1)


def fit_plane(outlines: Array, weights: Array, shape: tuple[int, ...]) -> Plane:
    """Finds the tilt of the camera at which the most outlines, by weight, are rectangles of one size."""
    steps = np.arange(-0.96, 1, 0.12)
    cameras = np.array([(x, y, 0) for x in steps for y in steps if np.hypot(x, y) < 1])
    sizes, faults = _measure(_project(np.array([_to_table(each, shape) for each in cameras]), outlines))
    apart = (np.log(sizes[:, :, None] / sizes[:, None]) ** 2).sum(axis=-1) + (faults**2).sum(axis=-1)[:, None]
    agreement = np.exp(-apart / (2 * _SAME_SIZE**2))
    votes = agreement @ weights - 0.1 * (cameras**2).sum(axis=1)[:, None]
    tilt, typical = np.unravel_index(votes.argmax(), votes.shape)
    members = outlines[agreement[tilt, typical] >= min(0.2, agreement[tilt, typical].max())]

    def errors(guess: Array) -> Array:
        misfits = _shape_errors(_project(_to_table(guess, shape), members), np.exp(guess[3:]))
        # The last terms hold the camera near the usual one where the cards say little.
        return np.append(misfits, guess[:3] * (0.02, 0.02, 0.04))

    guess = np.r_[cameras[tilt], np.log(sizes[tilt, typical])]
    for _ in range(6):  # Gauss-Newton, in which errors of over 2% count for less
        now = errors(guess)
        slopes = np.array([(errors(guess + 1e-4 * step) - now) / 1e-4 for step in np.eye(5)]).T
        trust = 1 / np.hypot(1, now / 0.02)
        guess -= np.linalg.lstsq(slopes * trust[:, None], now * trust)[0].clip(-0.2, 0.2)
    return Plane(_to_table(guess, shape), np.exp(guess[3:]))


@cache
def _lines(reach: int) -> tuple[Array, Array]:
    """Each line that may replace a side, by how far its ends move, and the samples that it runs through."""
    offsets = np.arange(-reach, reach + 1)
    ends = np.array([(start, end) for start in offsets for end in offsets])
    course = ends[:, :1] * (1 - _ALONG) + ends[:, 1:] * _ALONG
    through = np.maximum(1 - np.abs(course[..., None] - offsets), 0)
    return ends, through.reshape(len(ends), -1).T.astype(np.float32)


class Edges:
    """The straight edges in a photo. Coordinates are those of `small`, which is `scale` times its size."""

    def __init__(self, picture: Picture, covered: Array | None = None) -> None:
        self.scale = min(1, _LONGER_SIDE / max(picture.shape))
        size = tuple(max(2, round(side * self.scale)) for side in picture.shape[1::-1])
        self.small = cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR_EXACT)
        self.covered = np.zeros(size[::-1], np.uint8)
        if covered is not None:
            self.covered = cv2.resize(covered.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        # The weakest channel tells pale card from a bright cloth, and the curve lifts what is in shadow.
        red, green, blue = cv2.split(self.small)
        grey = cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)
        pale = cv2.addWeighted(cv2.min(cv2.min(red, green), blue), 0.6, grey, 0.4, 0)
        self.pale = cv2.LUT(pale, (255 * np.linspace(0, 1, 256) ** 0.7).astype(np.uint8))
        smooth = cv2.GaussianBlur(self.pale.astype(np.float32), (3, 3), 0)
        self._slopes = cv2.merge([cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8) for x in (1, 0)])
        found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, 0.7, quant=1.5).detect(self.pale)[0]
        self._segments = self._most_telling(
            np.reshape(() if found is None else found, (-1, 2, 2)).astype(float)
        )

    def whole_outlines(self) -> Array:
        """The outlines of printed things whose edge shows nearly all round, the clearest first."""
        corner, arms = self._sharp_corners()
        outlines = _parallelograms(corner, arms[:, 0], arms[:, 1])
        outlines = outlines[is_plausible(outlines)]
        # Perspective moves the far sides of a parallelogram, so these are sought widely at first.
        outlines = outlines[np.argsort(-self.support(outlines).mean(axis=(1, 2)))[: 2 * _MOST_FITTED]]
        outlines = self.snap(self.snap(outlines, 10), 2)
        support = self.support(outlines).mean(axis=2)
        is_whole = (support.mean(axis=1) > 0.68) & (support.min(axis=1) > 0.35) & is_plausible(outlines)
        outlines, shown = outlines[is_whole], support[is_whole].mean(axis=1)
        is_card = self.may_be_card(outlines)
        outlines, shown = outlines[is_card], shown[is_card]
        kept: list[int] = []
        for at in np.argsort(-shown - 0.1 * (self.contrast(outlines) > 0)):
            outline = outlines[at]
            same = next((k for k in kept if _is_same_place(outline, outlines[k])), None)
            if same is None:
                kept.append(at)
            elif shown[at] > shown[same] - 0.2 and contains(outline, outlines[same], margin=-1).all():
                kept[kept.index(same)] = at  # that was a frame in the art, or the inside of a border
        return np.asarray(outlines[kept])

    def outlines_on(self, plane: Plane) -> Array:
        """Outlines of a card's size that fit two edges at a right angle. The corner itself may be covered."""
        flat = plane.flatten(self._segments)
        lengths = np.linalg.norm(flat[:, 1] - flat[:, 0], axis=1)
        flat = flat[(lengths > 0.15 * plane.size[0]) & (lengths < 1.1 * plane.size[1])]
        corner, arms, _ = _corners(flat, 0.12, 1.1 * plane.size[1])
        outlines = []
        for size in (plane.size, plane.size[::-1]):
            fits = (np.linalg.norm(arms, axis=-1) < 1.08 * size).all(axis=1)
            sides = _unit(arms[fits]) * size[:, None]
            outlines.append(_parallelograms(corner[fits], sides[:, 0], sides[:, 1]))
        return self._clearest(_project(np.linalg.inv(plane.to_table), np.concatenate(outlines)))

    def outlines_of_shape(self, aspect: float) -> Array:
        """Outlines of any size that have one whole side in view. `aspect` is length over width."""
        corner, arms = self._sharp_corners()
        outlines = [
            _parallelograms(corner, side, _unit(other) * np.linalg.norm(side, axis=1, keepdims=True) * ratio)
            for side, other in ((arms[:, 0], arms[:, 1]), (arms[:, 1], arms[:, 0]))
            for ratio in (aspect, 1 / aspect)
        ]
        return self._clearest(np.concatenate(outlines))

    def snap(self, outlines: Array, reach: int) -> Array:
        """Moves each side onto the edge within `reach` pixels of it, if there is one."""
        offsets = np.arange(-reach, reach + 1)
        slopes = self._across(outlines, offsets)
        is_paler = np.sign(slopes[..., reach]).sum(axis=(1, 2), keepdims=True)[..., None] >= 0
        # An edge of the opposite sense is probably the inside of the card's border.
        strength = np.sqrt(np.abs(slopes)) * np.where((slopes > 0) == is_paler, 1, 0.5).astype(np.float32)
        ends, through = _lines(reach)
        scores = strength.reshape(-1, len(through)) @ through
        best = scores.argmax(axis=1)
        on_edge = ((strength > 0).reshape(-1, len(through)) * through.T[best]).sum(axis=1) / len(_ALONG)
        # Averaging the lines that are nearly the best places the side to a fraction of a pixel.
        nearly = np.maximum(scores - 0.85 * scores.max(axis=1, keepdims=True), 0) + 1e-9
        nearly *= (np.abs(ends[:, None] - ends).max(axis=-1) <= 1)[best]
        moves = (nearly @ ends / nearly.sum(axis=1, keepdims=True) * (on_edge > 0.4)[:, None]).reshape(
            -1, 4, 2
        )
        inward = _unit(sides_of(outlines))[..., ::-1] * (-1, 1)
        starts = outlines + moves[..., :1] * inward
        runs = np.roll(outlines, -1, axis=1) + moves[..., 1:] * inward - starts
        before = np.roll(runs, 1, axis=1)
        to_corner = _cross(np.roll(starts, 1, axis=1) - starts, before) / np.minimum(_cross(runs, before), -1)
        return np.asarray(starts + to_corner[..., None] * runs)

    def support(self, outlines: Array) -> Array:
        """Whether an edge runs along each outline, at each of the points of `rim` on each side."""
        slopes = self._across(outlines, np.array([-0.5, 0.5])).mean(axis=-1)
        slopes *= np.where(np.sign(slopes).sum(axis=(1, 2), keepdims=True) < 0, -1, 1)
        strong = np.sort(slopes.reshape(-1, 4 * len(_ALONG)), axis=1)[:, -len(_ALONG) // 2, None, None]
        return np.asarray(slopes > np.maximum(_FAINTEST_EDGE, 0.15 * strong))

    def rim(self, outlines: Array) -> Array:
        return _along_sides(outlines)

    def is_hidden(self, points: Array) -> Array:
        """Whether each point is known to be covered, or lies outside the photo."""
        return np.asarray(self._sample(self.covered, points, outside=1) > 0)

    def contrast(self, outlines: Array) -> Array:
        """How much paler than its surroundings each outline is, in levels a pixel across its edge."""
        slopes = self._across(outlines, np.zeros(1))
        return np.asarray(slopes.sum(axis=(1, 2, 3)) / np.maximum((slopes != 0).sum(axis=(1, 2, 3)), 1))

    def border_level(self, outlines: Array) -> Array:
        """How pale each outline is just inside those parts of its edge that show."""
        inward = _unit(sides_of(outlines))[..., None, ::-1] * (-1, 1)
        levels, shows = self._sample(self.pale, _along_sides(outlines) + 2 * inward), self.support(outlines)
        return np.asarray((levels * shows).sum(axis=(1, 2)) / np.maximum(shows.sum(axis=(1, 2)), 1))

    def may_be_card(self, outlines: Array) -> Array:
        """A card has print, unlike a napkin, and colours of its own, unlike a part of a checked cloth."""
        steps = np.linspace(0.16, 0.84, 24)
        rim = _along_sides(outlines, steps)
        inside = rim[:, 0, None] + steps[:, None, None] * (rim[:, 2, ::-1] - rim[:, 0])[:, None]
        slopes = np.linalg.norm(self._sample(self._slopes, inside), axis=-1).reshape(-1, len(steps) ** 2)
        is_printed = np.sort(slopes)[:, -6] > np.maximum(
            2 * _FAINTEST_EDGE, 0.12 * np.abs(self.contrast(outlines))
        )
        centres = outlines.mean(axis=1, keepdims=True)
        around = np.stack(
            [_along_sides(centres + (outlines - centres) * k) for k in (1.15, 1.3, 1.45, 1.6)], axis=1
        )
        shared = np.minimum(self._colours(inside), self._colours(around)).sum(axis=1)
        return np.asarray(is_printed & (shared < 0.55))

    def _colours(self, points: Array) -> Array:
        """A histogram for each set of points, with six levels of each channel."""
        bins = (self._sample(self.small, points) // 43) @ np.array([36, 6, 1])
        bins = bins.reshape(len(points), np.prod(points.shape[1:-1])) + 216 * np.arange(len(points))[:, None]
        counts = np.bincount(bins.ravel(), minlength=216 * len(points)).reshape(-1, 216)
        return np.asarray(counts / bins.shape[1])

    def _most_telling(self, segments: Array) -> Array:
        """Prefers long, clear segments that are unlike the others, since cloth and grain repeat."""
        runs = segments[:, 1] - segments[:, 0]
        is_long = np.linalg.norm(runs, axis=1) > 0.4 * _SHORTEST_SIDE
        segments, runs = segments[is_long], runs[is_long]
        across = 2 * _unit(runs)[:, None, ::-1] * np.array([(-1, 1), (1, -1)])
        levels = self._sample(self.pale, segments.mean(axis=1)[:, None] + across).astype(int)
        kinds = (np.arctan2(*runs.T) % (2 * np.pi) // 0.2).astype(int) * 64 + levels // 32 @ (8, 1)
        worth = np.linalg.norm(runs, axis=1) * np.sqrt(np.abs(levels @ (1, -1)) / np.bincount(kinds)[kinds])
        return np.asarray(segments[np.argsort(-worth)[:_MOST_SEGMENTS]])

    def _sharp_corners(self) -> tuple[Array, Array]:
        corner, arms, gaps = _corners(self._segments, 0.65, _LONGER_SIDE)
        lengths = np.linalg.norm(arms, axis=-1)
        keep = (gaps < 3 + 0.2 * lengths).all(axis=1)
        # An edge stops short of a rounded corner, and by as much at its other end.
        return corner[keep], (arms * (1 + np.minimum(gaps / lengths, 0.06))[..., None])[keep]

    def _clearest(self, outlines: Array) -> Array:
        outlines = outlines[is_plausible(outlines)][:8000]  # OpenCV samples at most 32,767 rows
        shown = self.support(outlines).mean(axis=(1, 2))
        outlines = outlines[np.argsort(-shown)[: (shown > 0.15).sum()]]
        _, distinct = np.unique(np.sort(outlines // 5, axis=1).reshape(-1, 8), axis=0, return_index=True)
        outlines = self.snap(outlines[np.sort(distinct)[: 2 * _MOST_FITTED]], 3)
        return np.asarray(outlines[is_plausible(outlines)])

    def _across(self, outlines: Array, offsets: Array, along: Array = _ALONG) -> Array:
        """The slope into each outline by side, place and offset. It is 0 where no edge runs that way."""
        forward = _unit(sides_of(outlines))[:, :, None, None].astype(np.float32)
        inward = forward[..., ::-1] * np.array([-1, 1], np.float32)
        points = _along_sides(outlines, along).astype(np.float32)[..., None, :]
        slopes = self._sample(self._slopes, points + offsets[:, None].astype(np.float32) * inward)
        across, lengthwise = _cross(forward, slopes), _cross(slopes, inward)
        return np.asarray(across * (np.abs(across) > np.maximum(3 * np.abs(lengthwise), _FAINTEST_EDGE)))

    @staticmethod
    def _sample(image: Array, points: Array, outside: float = 0) -> Array:
        shape = (*points.shape[:-1], *image.shape[2:])
        if not points.size:
            return np.zeros(shape, image.dtype)
        rows = points.reshape(len(points), -1, 2).astype(np.float32)
        return cv2.remap(image, rows[..., 0], rows[..., 1], cv2.INTER_LINEAR, borderValue=(outside,)).reshape(
            shape
        )
