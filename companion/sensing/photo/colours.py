"""Which player's colour a thaler has, whatever the light."""

from collections.abc import Mapping, Sequence

import numpy as np

from companion.sensing.photo.findings import USUAL_HUES
from companion.sensing.photo.tags import Floats

# Neighbours in hue, which are judged together, and the least brightness that they have in shade.
_FAMILIES = ((("red", "orange", "yellow"), 0.11), (("green",), 0.012), (("blue", "violet"), 0.03))
ALL_COLOURS = (*USUAL_HUES, "black", "white")
_DISTINCT = 7  # degrees between two paints, or players could not tell them apart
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
    unclipped = np.where(rgb > 250, 1.07 * rgb, rgb)  # a guess at what the camera cut off
    red, green, blue = light = (unclipped / np.maximum(white, 1)).T ** 2.2
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    return np.column_stack([hue, np.ptp(light, axis=0) / (light.max(axis=0) + 0.025), light.max(axis=0)])


def likelihoods(paints: Floats, trust: Floats, colours: Sequence[str], learnt: Mapping[str, float]) -> Floats:
    """For each disc and colour, how much likelier that paint is for such a thaler than for anything else.

    `trust` is each disc's chance of being a thaler. Those of one colour show how it looks in this photo.
    """
    hue, saturation, brightness = paints.T
    is_coloured, is_bright = _step(saturation, 0.36, 0.05), _step(brightness, 0.33, 0.05)
    odds = {"black": 10 * (1 - is_coloured) * (1 - is_bright), "white": 7 * (1 - is_coloured) * is_bright}
    for family, darkest in _FAMILIES:
        usual = {name: USUAL_HUES[name] for name in family if name in colours}
        known = {name: (learnt[name], spread * 0.6) for name, (_, spread) in usual.items() if name in learnt}
        if usual:
            may_be = is_coloured * _step(brightness, darkest, darkest / 5)
            fits = _fits(hue, trust * may_be, list((usual | known).values()))
            odds |= {name: may_be * fit for name, fit in zip(usual, fits, strict=True)}
    return np.stack([odds[name] + _ODD for name in colours], axis=1)


def _fits(hues: Floats, trust: Floats, usual: list[tuple[float, float]]) -> Floats:
    """Averages over the hues that these paints may have, by how well each set explains all the discs."""
    grids = [np.linspace(-3, 3, min(21, int(3 * spread) | 1)) for _, spread in usual]
    sets = np.indices([len(grid) for grid in grids]).reshape(len(grids), -1)
    steps = np.array([grid[each] for grid, each in zip(grids, sets, strict=True)])
    middles, spreads = np.array(usual).T
    prior = -(steps**2).sum(axis=0) / 2
    is_in_order = (np.diff(middles[:, None] + spreads[:, None] * steps, axis=0) > _DISTINCT).all(axis=0)
    prior -= 5 * ~is_in_order
    sets, prior = sets[:, prior > prior.max() - 6], prior[prior > prior.max() - 6]
    fits = np.array(
        [
            _likeness(hues[:, None] - middle - spread * grid, _scatter(spread))[:, each]
            for (middle, spread), grid, each in zip(usual, grids, sets, strict=True)
        ]
    )
    support = trust[:, None].astype(np.float32) * np.log1p(fits.sum(axis=0))
    weights = support.sum(axis=0) + prior.astype(np.float32) - support  # each disc is judged by the others
    weights = np.exp(np.maximum(weights - weights.max(axis=1, keepdims=True), -40))
    # The others may be art, so the hue that is usual for a paint is never ruled out.
    weights = 0.9 * weights / weights.sum(axis=1, keepdims=True) + 0.1 * np.exp(prior) / np.exp(prior).sum()
    return np.asarray(np.einsum("ds,cds->cd", weights.astype(np.float32), fits))


def _scatter(spread: float) -> float:
    """Of one paint's hue within a photo. Hues that differ more between boxes do so here too."""
    return 1 + 0.15 * spread


def _likeness(off: Floats, scatter: float) -> Floats:
    """Against any hue at all. It is Student's t, as shade or a clipped highlight shifts a few hues far."""
    turned = (off + 180) % 360 - 180
    return np.asarray(132 / scatter * (1 + (turned / scatter) ** 2 / 3) ** -2, np.float32)


def _step(values: Floats, middle: float, width: float) -> Floats:
    return np.asarray((1 + np.tanh((values - middle) / width / 2)) / 2)
