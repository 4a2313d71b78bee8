"""Which player's colour a thaler has, whatever the light."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from companion.stickers.tags import Floats

# Each paint's hue in degrees, and how much that differs between boxes. Neighbours are judged together.
_FAMILIES: tuple[dict[str, tuple[float, float]], ...] = (
    {"red": (-1, 4), "orange": (16, 5.5), "yellow": (44, 11)},
    {"green": (130, 22)},
    {"blue": (-138, 13), "violet": (-90, 20)},
)
ALL_COLOURS = (*(colour for family in _FAMILIES for colour in family), "black", "white")
_SCATTER = 0.4  # of one paint within a photo, as a part of that difference
_STEPS = np.linspace(-2.5, 2.5, 11)
_ODD = 0.01  # how often a thaler's hue is far off


def whites_of(stickers: Floats) -> Floats:
    """The colour of white paper at each of these stickers, given as rows of pixels.

    The paper itself may be too bright for the camera, so the light's colour is taken from the greys.
    """
    peak = stickers.max(axis=2)
    greys = stickers[(peak > 70) & (peak < 240)]
    tint = greys.mean(axis=0) if len(greys) else np.ones(3)
    return np.asarray(np.percentile(stickers / tint, 90, axis=1).max(axis=1, keepdims=True) * tint)


def paints_of(rgb: Floats, white: Floats) -> Floats:
    """For each row: hue, saturation and brightness against the stickers' white.

    Shade multiplies the light and sheen adds white to it. In linear light, neither changes the hue.
    """
    red, green, blue = light = (rgb / np.maximum(white, 1)).T ** 2.2
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    return np.column_stack([hue, np.ptp(light, axis=0) / (light.max(axis=0) + 0.04), light.max(axis=0)])


def likelihoods(paints: Floats, trust: Floats, colours: Sequence[str], learnt: Mapping[str, float]) -> Floats:
    """For each disc and colour, how much likelier that paint is for such a thaler than for anything else.

    `trust` is each disc's chance of being a thaler. Those of one colour show how it looks in this photo.
    """
    hue, saturation, brightness = paints.T
    is_coloured, is_bright = _step(saturation, 0.33, 0.045), _step(brightness, 0.33, 0.05)
    odds = {"black": 4 * (1 - is_coloured) * (1 - is_bright), "white": 2 * (1 - is_coloured) * is_bright}
    for family in _FAMILIES:
        usual = {name: family[name] for name in colours if name in family}
        known = {name: (learnt[name], spread * 0.6) for name, (_, spread) in usual.items() if name in learnt}
        if usual:
            fits = _fits(hue, trust * is_coloured, np.array(list((usual | known).values())))
            odds |= {name: is_coloured * fit for name, fit in zip(usual, fits.T, strict=True)}
    return np.stack([odds[name] + _ODD for name in colours], axis=1)


def _fits(hues: Floats, trust: Floats, usual: Floats) -> Floats:
    """Averages over the hues that these paints may have, by how well each set explains all the discs."""
    steps = np.array(list(itertools.product(_STEPS, repeat=len(usual))))
    means, scatter = usual[:, 0] + steps * usual[:, 1], np.maximum(_SCATTER * usual[:, 1], 2)
    off = (hues[:, None, None] - means + 180) % 360 - 180
    fits = 140 / scatter * (1 + (off / scatter) ** 2 / 5) ** -3  # Student's t, against any hue at all
    support = trust[:, None] * np.log(1 + fits.sum(axis=2))
    weights = support.sum(axis=0) - support - (steps**2).sum(axis=1) / 2  # each disc is judged by the others
    weights = np.exp(weights - weights.max(axis=1, keepdims=True))
    return np.asarray(np.einsum("dp,dpc->dc", weights / weights.sum(axis=1, keepdims=True), fits))


def _step(values: Floats, middle: float, width: float) -> Floats:
    return np.asarray((1 + np.tanh((values - middle) / width / 2)) / 2)
