"""How blurred the rim of each round thing is, since any part of a photo may be out of focus.

A blur is the standard deviation of an edge, in millimetres. In the top view a sharp edge has about 1.
"""

import cv2
import numpy as np

from companion.sensing.photo.circles import spokes
from companion.sensing.photo.tags import Floats
from companion.sensing.photo.top_view import Field, TopView, sample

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
