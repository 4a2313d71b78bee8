"""Finds circles among the edges of the top view, and measures how blurred their rims are.

A circle is a row of x, y and radius. A blur is an edge's standard deviation in millimetres, about 1 if sharp.
"""

import itertools

import cv2
import numpy as np

from companion.sensing.photo.tags import Floats
from companion.sensing.photo.top_view import Field, TopView, circle, sample

SPOKES = 24
_CELL_MM = 2
_OUTWARDS = circle(np.zeros(2), 1.0, SPOKES).astype(np.float32)
_TWICE = _OUTWARDS[2 * np.arange(SPOKES) % SPOKES]


def likely_circles(view: TopView, radii: Floats, most: int = 2000) -> Floats:
    """Finds circles to within 2 mm, the likeliest first. Each edge votes for a centre on either side."""
    places, normals, strengths = view.edge_points
    height, width = (length // _CELL_MM + 1 for length in view.clear.shape)
    votes = np.zeros((len(radii), height, width), np.float32)
    for tally, radius in zip(votes, radii, strict=True):
        for sign in (1, -1):
            x, y = ((places + np.float32(sign * radius) * normals) / _CELL_MM + 0.5).astype(np.int32)
            cells = y.clip(0, height - 1) * width + x.clip(0, width - 1)
            tally += np.bincount(cells, strengths, height * width).reshape(height, width)
        tally[:] = cv2.GaussianBlur(tally, (5, 5), 0.55 + radius / 50) / radius**0.5
    best = votes.max(axis=0)
    is_peak = (best >= cv2.dilate(best, np.ones((3, 3), np.uint8))) & (best > 0)
    rows, columns = np.add(np.nonzero(is_peak[2:-2, 2:-2]), 2)
    order = np.argsort(-best[rows, columns])[:most]
    rows, columns = rows[order], columns[order]
    return np.column_stack(
        [columns * _CELL_MM, rows * _CELL_MM, radii[votes[:, rows, columns].argmax(axis=0)]]
    )


def spokes(circles: Floats, radii: Floats) -> Field:
    """Points round each centre. `radii` has one for each circle, or several such rows."""
    centres, lengths = circles[..., None, :2].astype(np.float32), radii[..., None, None].astype(np.float32)
    return np.asarray(centres + lengths * _OUTWARDS)


def rims(view: TopView, circles: Floats) -> tuple[Field, Field]:
    """At each spoke: how well an edge runs along the circle, and whether the place is in view."""
    cos, sin, strength, clear = np.moveaxis(sample(view.edges, spokes(circles, circles[..., 2])), -1, 0)
    along = np.maximum(cos * _TWICE[:, 0] + sin * _TWICE[:, 1], 0) / (strength + 1e-3)
    return strength * np.square(np.square(along)), clear


def roundness(view: TopView, circles: Floats, least: float) -> Field:
    """How much of each visible rim is an edge. It is judged as if at least `least` of it were in view."""
    along, clear = rims(view, circles)
    return np.asarray(along.mean(axis=-1) / np.maximum(clear.mean(axis=-1), least))


def fitted(view: TopView, circles: Floats, least: float, growth: float = 0.0) -> Floats:
    """Moves the circles to where they fit best, and changes their size by steps of `growth`."""
    moves = np.array(list(itertools.product((0, -1, 1), (0, -1, 1), sorted({0, -growth, growth}))))
    for step in (1.0, 0.5):
        tried = circles[:, None] + step * moves
        circles = tried[np.arange(len(tried)), roundness(view, tried, least).argmax(axis=1)]
    return circles


def distances(points: Floats, others: Floats) -> Floats:
    """Returns the distance from each of these centres to each of the others."""
    return np.asarray(np.hypot(*(points[:, None, axis] - others[:, axis] for axis in (0, 1))))


def suppress_overlaps(circles: Floats, merit: Floats, radii: float) -> list[int]:
    """Returns indexes, the best first, without circles that are within so many radii of a better one."""
    too_near = distances(circles, circles) < radii * circles[:, 2]
    kept, is_free = [], np.ones(len(circles), bool)
    for at in np.argsort(-merit).tolist():
        if is_free[at]:
            kept.append(at)
            is_free &= ~too_near[at]
    return kept


def one_each(weights: Floats) -> Floats:
    """The chance that each row has each column, given that no two rows have the same one.

    `weights` are the odds against that row having none. This is belief propagation.
    """
    free = np.ones_like(weights)
    for _ in range(30):
        wanted = weights * free
        claims = weights / (1 + wanted.sum(axis=1, keepdims=True) - wanted)
        free = 1 / (1 + claims.sum(axis=0) - claims)
    return np.asarray(weights * free / (1 + (weights * free).sum(axis=1, keepdims=True)))


_STEP_MM = 0.5
ACROSS_MM = np.arange(-9, 9.1, _STEP_MM)  # where a rim is sampled, outwards from it
_NEAR_MM = 3.5  # a dome that is seen from the side strays this far from its circle
_MORE_BLUR_MM = 2.0
_CLEAR_EDGE = 1.0  # levels a step, once softened. A fainter edge says nothing of the focus
_ARC = 3  # spokes, which span about a thaler's width at an igloo's rim


def blur_of(view: TopView, circles: Floats, share: float) -> Floats:
    """For each circle, the blur that so much of its visible rim stays under. Bold edges count for more."""
    blurs, strengths = _edges(view, spokes(circles, np.maximum(circles[:, 2] + ACROSS_MM[:, None], 0)))
    order = np.argsort(blurs, axis=1)
    weights = strengths * sample(view.clear, spokes(circles, circles[:, 2] + 1))
    running = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    place = (running >= share * running[:, -1:]).argmax(axis=1)
    return np.asarray(np.take_along_axis(blurs, order, axis=1)[np.arange(len(circles)), place])


def worst_arc(view: TopView, rings: Floats) -> float:
    """The blur of one rim's most blurred stretch. `rings` has the points round it for each of `ACROSS_MM`."""
    blurs, strengths = _edges(view, rings)
    known = blurs * (strengths > _CLEAR_EDGE)
    return float(np.min([np.roll(known, turn) for turn in range(_ARC)], axis=0).max())


def _edges(view: TopView, points: Floats) -> tuple[Field, Field]:
    """Each spoke's blur and strength. More blur flattens a sharp edge much, and a blurred one little."""
    slopes = np.gradient(sample(view.rgb, points), axis=0)
    softened = cv2.GaussianBlur(slopes.reshape(len(slopes), -1), (1, 25), _MORE_BLUR_MM / _STEP_MM)
    steep, soft = (
        np.linalg.norm(each[np.abs(ACROSS_MM) <= _NEAR_MM], axis=-1).max(axis=0)
        for each in (slopes, softened.reshape(slopes.shape))
    )
    return _MORE_BLUR_MM / np.sqrt(np.maximum((steep / (soft + 1e-3)) ** 2 - 1, 0.1)), soft
