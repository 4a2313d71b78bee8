"""The igloos on the table: where the overturned ones stand, and which others there are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from companion.sensing.photo.circles import (
    ACROSS_MM,
    SPOKES,
    blur_of,
    fitted,
    likely_circles,
    rims,
    roundness,
    spokes,
    suppress_overlaps,
    worst_arc,
)
from companion.sensing.photo.decoding import Picture
from companion.sensing.photo.tags import Floats, Tag
from companion.sensing.photo.top_view import Field, TopView, circle, on_ellipse, sample, tag_ellipse

_RADII_MM = np.arange(14.0, 30.0, 0.5)
_OFFSETS_MM = np.mgrid[-3:3.1:1.5, -3:3.1:1.5].reshape(2, -1).T
_LEAST_IN_VIEW = 0.6
_PATTERNED = 0.1
# The brightness of a dome's middle against its flank. A blurred sticker is darker, and a cloth is flat.
_DARK_MIDDLE, _SHADED = 0.85, 1.04
_CONVINCING = 3.0  # with less evidence, a flat disc is the cloth
_BLURRED_RIM_MM = 2.0  # at this blur a sticker fades, and a square of cloth looks round
_BLURRED_ARC_MM = 2.2
_DOME_BIAS = -6.0
_DOME_WEIGHTS = {
    "rim": 8,
    "loose rim": 20,
    "hidden": -18,
    "tint": -3,
    "dark": -4,
    "rough": -16,
    "misfit": -22,
}


@dataclass(frozen=True)
class Igloo:
    at: Floats
    is_upright: bool = False
    is_blurred: bool = False  # on any side


def sticker_rims(picture: Picture, tags: Sequence[Tag]) -> tuple[list[Floats], float]:
    """Returns the ellipse of the rim round each of these stickers, and the igloos' radius."""
    edges = np.array([_rims(picture, tag) for tag in tags])
    size = edges.max(axis=1).sum(axis=0).argmax()
    radius, offsets = float(_RADII_MM[size]), _OFFSETS_MM[edges[..., size].argmax(axis=1)]
    return [tag_ellipse(*each, radius) for each in zip(tags, offsets, strict=True)], radius


def _rims(picture: Picture, tag: Tag) -> Field:
    """The edge on each circle round the sticker: by offset, since it is stuck by hand, and by radius."""
    rings = circle(np.zeros(2), np.arange(_RADII_MM[0] - 1, _RADII_MM[-1] + 1.5, 0.5), 24)
    points = on_ellipse(
        tag_ellipse(tag, np.zeros(2), 1), (rings + _OFFSETS_MM[:, None, None]).reshape(-1, 24, 2)
    )
    colours = sample(picture, points).reshape(len(_OFFSETS_MM), -1, 24, 3)
    return np.asarray(np.sqrt(np.abs(colours[:, 4:] - colours[:, :-4]) @ np.ones(3, np.float32)).mean(axis=2))


def overturned(view: TopView, ellipse: Floats, radius: float) -> Igloo:
    """Returns the igloo with this rim, and marks what it covers as hidden.

    An igloo is taken for half a ball, as high as its radius.
    """
    at = view.locate(ellipse[:, 2], radius)
    rim = on_ellipse(ellipse, circle(np.zeros(2), 1 + 1.5 / radius))
    bowl = [
        view.in_picture(circle(at, radius * np.sin(a) + 1), radius * (1 - np.cos(a))) for a in (0.5, 0.9, 1.2)
    ]
    view.hide(view.locate(np.vstack([rim, *bowl])))
    rings = view.locate(on_ellipse(ellipse, circle(np.zeros(2), 1 + ACROSS_MM / radius, SPOKES)))
    return Igloo(at, is_blurred=worst_arc(view, rings) > _BLURRED_ARC_MM)


def other_igloos(view: TopView, radius: float, white: Floats) -> list[Igloo]:
    """Finds pale, smooth and round things of an igloo's size, the likeliest first.

    One with a pattern or a dark patch in its middle is overturned.
    """
    circles, signs = _dome_signs(view, radius, white)
    evidence = _DOME_BIAS + np.sum([weight * signs[name] for name, weight in _DOME_WEIGHTS.items()], axis=0)
    is_dome = (evidence > _CONVINCING) | ((evidence > 0) & (signs["middle"] > _SHADED))
    is_upright = (signs["pattern"] < _PATTERNED) & (signs["middle"] > _DARK_MIDDLE)
    kept = [
        at
        for at in suppress_overlaps(circles, evidence, 1.3)
        if is_dome[at] or (evidence[at] > 0 and not is_upright[at])
    ]
    outlines = np.column_stack([circles[kept, :2], np.full(len(kept), 1.03 * radius)])
    blurs = blur_of(view, outlines, 0.75) if kept else np.zeros(0)
    return [
        Igloo(circles[at, :2], is_upright=bool(is_upright[at]), is_blurred=bool(blur > _BLURRED_RIM_MM))
        for at, blur in zip(kept, blurs, strict=True)
    ]


def _dome_signs(view: TopView, radius: float, white: Floats) -> tuple[Floats, dict[str, Floats]]:
    circles = likely_circles(view, radius * np.array([0.97, 1.05, 1.13]), 400)
    colour = np.median(sample(view.rgb, spokes(circles, 0.7 * circles[:, 2])), axis=1) / white
    tint, brightness = np.ptp(colour, axis=1) / (colour.max(axis=1) + 0.01), colour.mean(axis=1)
    (pale,) = np.nonzero((tint < 0.45) & (brightness > 0.35) & (sample(view.clear, circles[:, :2]) > 0))
    pale = pale[:120]
    circles = fitted(view, circles[pale], _LEAST_IN_VIEW, growth=1.0)
    # From the side a dome is a little egg-shaped, so its rim may stray from the circle.
    along, clear = rims(view, circles + np.array([0, 0, 1.2]) * np.array([-1, 0, 1])[:, None, None])
    loose = along.max(axis=0).mean(axis=1) / np.maximum(clear[1].mean(axis=1), _LEAST_IN_VIEW)
    flank = spokes(circles, np.outer([0.68, 0.8], circles[:, 2]))
    seen = sample(view.clear, flank)
    inner = sample(view.rgb, spokes(circles, np.outer([0.15, 0.3, 0.45], circles[:, 2]))).mean(axis=-1)
    ripple = np.abs(2 * inner - np.roll(inner, 2, axis=2) - np.roll(inner, -2, axis=2))
    lab = sample(view.lab, flank)
    steps = np.abs(2 * lab - np.roll(lab, 1, axis=2) - np.roll(lab, -1, axis=2)).sum(axis=-1)
    return circles, {
        "rim": roundness(view, circles, _LEAST_IN_VIEW),
        "loose rim": loose,
        "hidden": 1 - seen.mean(axis=(0, 2)),
        "tint": np.maximum(tint[pale] - 0.12, 0),
        "dark": np.maximum(0.8 - brightness[pale], 0),
        "rough": (np.minimum(steps, 20) * seen).sum(axis=(0, 2)) / (seen.sum(axis=(0, 2)) + 1) / 20,
        "misfit": np.abs(circles[:, 2] / radius - 1.03),
        "middle": inner[:2].mean(axis=(0, 2)) / (sample(view.rgb, flank).mean(axis=(0, 2, 3)) + 1),
        "pattern": ripple.mean(axis=(0, 2)) / white.mean(),
    }
