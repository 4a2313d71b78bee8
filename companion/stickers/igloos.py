"""The igloos on the table: those that show their sticker, and those that do not."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from companion.stickers import IGLOO_TAG_MM
from companion.stickers.tags import Floats, Tag
from companion.stickers.top_view import Field, TopView, circle, peaks, roundness, sample, tag_plane

_RADII_MM = np.arange(14.0, 30.0, 0.5)
_OFFSETS_MM = np.mgrid[-3:3.1:1.5, -3:3.1:1.5].reshape(2, -1).T
_ROUND_ENOUGH = 0.38


@dataclass(frozen=True)
class Igloo:
    at: Floats
    count: int | None = None
    is_upright: bool = False


def igloo_radius(view: TopView, tags: Sequence[Tag]) -> float:
    return float(_RADII_MM[np.sum([_rims(view, tag).max(axis=0) for tag in tags], axis=0).argmax()])


def _rims(view: TopView, tag: Tag) -> Field:
    """The edge on each circle round the sticker: by offset, since it is stuck by hand, and by radius."""
    rings = circle(np.zeros(2), np.arange(_RADII_MM[0] - 1, _RADII_MM[-1] + 1.5, 0.5), 24)
    points = tag_plane(tag, IGLOO_TAG_MM, (rings + _OFFSETS_MM[:, None, None]).reshape(-1, 24, 2))
    colours = sample(view.picture, points).reshape(len(_OFFSETS_MM), -1, 24, 3)
    return np.asarray(np.sqrt(np.abs(colours[:, 4:] - colours[:, :-4]).sum(axis=-1)).mean(axis=2))


def overturned(view: TopView, tag: Tag, radius: float) -> Igloo:
    """Also hides what it covers. It is taken for half a ball, as high as its radius."""
    offset = _OFFSETS_MM[_rims(view, tag)[:, np.searchsorted(_RADII_MM, radius)].argmax()]
    at = view.locate(tag_plane(tag, IGLOO_TAG_MM, offset), radius)
    rim = tag_plane(tag, IGLOO_TAG_MM, circle(offset, radius + 1.5))
    bowl = [
        view.in_picture(circle(at, radius * np.sin(a) + 1), radius * (1 - np.cos(a))) for a in (0.5, 0.9, 1.2)
    ]
    view.hide(view.locate(np.vstack([rim, *bowl])))
    return Igloo(at, tag.id)


def without_stickers(view: TopView, radius: float, white: Floats) -> list[Igloo]:
    """Pale, smooth and round things of an igloo's size, the roundest first.

    One with a pattern in its middle is overturned.
    """
    edges = np.asarray(cv2.resize(view.edges, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)
    clear = cv2.resize(view.clear.view(np.uint8), edges.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    field = np.max(
        [roundness(edges, clear, radius * part / 2, least=0.55, width=0.6) for part in (0.9, 0.98, 1.06)],
        axis=0,
    )
    found: list[Igloo] = []
    for spot in peaks(field, _ROUND_ENOUGH, 9)[:60]:
        at = spot * 2 + 0.5
        rim, middle = (
            circle(at, radius * np.array(parts)) for parts in ((0.55, 0.65, 0.75), (0.1, 0.25, 0.4))
        )
        seen = sample(view.clear, rim) > 0.5
        if seen.mean() < 0.5 or any(np.hypot(*(at - other.at)) < 1.4 * radius for other in found):
            continue
        colour = sample(view.rgb, rim)[seen] / white
        tint = np.median(np.ptp(colour, axis=1) / (colour.max(axis=1) + 0.01))
        inner = sample(view.rgb, middle).mean(axis=2)
        pattern = np.abs(inner - np.roll(inner, 2, axis=1)).mean() / white.mean()
        if tint < 0.33 and np.median(colour) > 0.5:
            found.append(Igloo(at, is_upright=bool(pattern < 0.06)))
    return found
