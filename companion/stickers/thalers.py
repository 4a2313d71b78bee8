"""Things beside the igloos that may be thalers: round, of one colour, and all of one size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.stickers.tags import Floats
from companion.stickers.top_view import TopView, circle, peaks, roundness, sample

_RADII_MM = np.arange(7.0, 12.5, 0.75)
_REACH_MM = 62
_SAME_COLOUR = 9.0  # in the top view's Lab


@dataclass(frozen=True)
class Disc:
    at: Floats
    rgb: Floats
    evidence: float  # the log odds that it is a thaler, by its shape alone


def thaler_radius(view: TopView, igloos: Sequence[Floats]) -> float:
    """The size at which most igloos have something round beside them."""
    edges, clear = (np.hstack([_around(image, at) for at in igloos]) for image in (view.edges, view.clear))
    fits = [
        roundness(edges, clear, radius, least=0.6).reshape(2 * _REACH_MM, len(igloos), -1).max(axis=(0, 2))
        ** 2
        for radius in _RADII_MM
    ]
    return float(_RADII_MM[np.sum(fits, axis=1).argmax()])


def find_discs(view: TopView, radius: float) -> list[Disc]:
    """The likeliest first."""
    field = roundness(view.edges, view.clear, radius, least=0.4)
    measured = (_disc(view, at, radius, field[int(at[1]), int(at[0])]) for at in peaks(field, 0.35, 7)[:200])
    discs: list[Disc] = []
    for disc in sorted(filter(None, measured), key=lambda disc: -disc.evidence):
        if all(np.hypot(*(disc.at - other.at)) > 1.2 * radius for other in discs):
            discs.append(disc)
    return discs


def share_out(weights: Floats) -> Floats:
    """The chance that each igloo has each disc, given that no two have the same one.

    `weights` are the odds against that igloo having no thaler in sight. This is belief propagation.
    """
    free = np.ones_like(weights)
    for _ in range(30):
        wanted = weights * free
        claims = weights / (1 + wanted.sum(axis=1, keepdims=True) - wanted)
        free = 1 / (1 + claims.sum(axis=0) - claims)
    return np.asarray(weights * free / (1 + (weights * free).sum(axis=1, keepdims=True)))


def _around(image: NDArray[Any], at: Floats) -> NDArray[Any]:
    move = np.array([[1, 0, _REACH_MM - round(at[0])], [0, 1, _REACH_MM - round(at[1])]], float)
    source = image.view(np.uint8) if image.dtype == bool else image
    return np.asarray(cv2.warpAffine(source, move, (2 * _REACH_MM,) * 2, flags=cv2.INTER_NEAREST))


def _disc(view: TopView, at: Floats, radius: float, rim: float) -> Disc | None:
    spokes = circle(at, np.array([0.25, 0.5, 0.75, 1]) * (radius - 2.2))
    face = sample(view.clear, spokes) > 0.99
    if face.sum() < 8:
        return None
    lab = sample(view.lab, spokes)[face]
    # A shadow may fall across it, so only its colour must be even, and hardly its lightness.
    off = np.linalg.norm((lab - np.median(lab, axis=0)) * [0.5, 1, 1], axis=-1)
    plain = np.mean(1 / (1 + (off / _SAME_COLOUR) ** 4))
    evidence = 16 * (rim - 0.58) + 6 * (plain - 0.9) - 8 * max(0.0, 0.4 - face.mean())
    return Disc(at, np.median(sample(view.rgb, spokes)[face], axis=0), float(evidence))
