"""Finds the discs that may be thalers, and tells which player's colour each has, whatever the light."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from companion.sensing.photo.cards import CELL_MM, CardLayout
from companion.sensing.photo.circles import (
    distances,
    fitted,
    likely_circles,
    rims,
    roundness,
    spokes,
    suppress_overlaps,
)
from companion.sensing.photo.findings import ALL_COLOURS, USUAL_HUES
from companion.sensing.photo.tags import Floats
from companion.sensing.photo.top_view import Field, Mask, TopView, sample

_RADII_MM = np.arange(6.5, 13, 1.5)
_BESIDE_MM = 26  # from an igloo's rim to the centre of its thaler, at most
_BY_EACH_IGLOO, _ELSEWHERE = 14, 110  # circles that get a closer look
_LEAST_IN_VIEW = 0.45
_SAME_COLOUR = 9.0  # in the top view's Lab
_GREY = np.array([0, 128, 128], np.float32)
_PATCH_MM = 70  # a player's thalers lie in a few such patches, and a cloth's dots in many

# What each sign adds to the log odds of a thaler.
_BIAS = -1.4
_WEIGHTS = {
    "rim": 9.5,  # an edge runs round it
    "breaks": -9.0,  # and in places does not at all
    "hidden": -2.5,  # an igloo covers part of it
    "sliver": -30.0,  # or nearly all
    "plain": 3.0,  # its face has one colour
    "lines": -4.0,  # edges cross its face
    "groove": 8.0,  # its side and its shadow make a dark line, which print lacks
    "on card": -3.6,  # where there is art
    "unlike art": 9.0,  # but the card's looks do not show it there
    "usual": -1.0,  # much of the table has its colour
    "dots": -6.0,  # similar discs lie all over the table
}


@dataclass(frozen=True)
class Discs:
    """Things that may be thalers: round, of one colour and size, and not printed. Each has a row."""

    circles: Floats
    rgb: Floats
    evidence: Floats  # the log odds that it is a thaler, whatever its place and its hue
    on_card: Floats  # how much of it


def find_discs(view: TopView, layout: CardLayout, unlike_art: Field, igloos: Floats) -> Discs:
    """Looks at circles of any size first, to settle the thalers' size and to learn the cloth's dots."""
    circles = fitted(view, _chosen(likely_circles(view, _RADII_MM), igloos), _LEAST_IN_VIEW, growth=0.6)
    rim = roundness(view, circles, 1.0)
    is_far = distances(circles, igloos).min(axis=1) > igloos[0, 2] + _BESIDE_MM
    (far,) = np.nonzero(is_far & (rim > 0.45) & (sample(layout.covered, circles[:, :2] / CELL_MM) == 0))
    dots = circles[far]
    radius = _radius(_measured(view, layout, unlike_art, circles[~is_far], dots), igloos)
    circles = fitted(view, _chosen(likely_circles(view, np.array([radius])), igloos), _LEAST_IN_VIEW)
    discs = _measured(view, layout, unlike_art, circles, dots)
    kept = suppress_overlaps(circles, discs.evidence, 1.0)
    return Discs(circles[kept], discs.rgb[kept], discs.evidence[kept], discs.on_card[kept])


def _chosen(circles: Floats, igloos: Floats) -> Floats:
    gaps = distances(circles, igloos) - igloos[:, 2]
    is_beside = gaps < _BESIDE_MM
    is_chosen = np.asarray((is_beside & (is_beside.cumsum(axis=0) <= _BY_EACH_IGLOO)).any(axis=1))
    is_chosen[np.flatnonzero(~is_beside.any(axis=1))[:_ELSEWHERE]] = True
    return np.asarray(circles[is_chosen])


def _radius(discs: Discs, igloos: Floats) -> float:
    """The size at which most igloos have a likely thaler beside them."""
    radii = np.arange(_RADII_MM[0], _RADII_MM[-1], 0.25)
    gaps = distances(igloos, discs.circles) - igloos[:, 2:] - discs.circles[:, 2]
    odds = np.exp(np.minimum(discs.evidence, 6) - np.maximum(gaps, 0) / 4)
    alike = np.exp(-(((discs.circles[:, 2:] - radii) / 0.6) ** 2) / 2)
    return float(radii[np.log1p(odds @ alike).sum(axis=0).argmax()])


def _measured(view: TopView, layout: CardLayout, unlike_art: Field, circles: Floats, dots: Floats) -> Discs:
    radii = circles[:, 2]
    face = np.hstack(list(spokes(circles, np.outer([0.35, 0.7, 1], radii - 2.2))))
    in_view, lab = sample(view.clear, face) > 0.5, sample(view.lab, face)
    colour = _median(lab, in_view)
    along, clear = rims(view, circles)
    across = sample(view.lab, spokes(circles, radii + np.array([-1, 0, 1, 2, 3.5])[:, None]))
    outside = sample(view.clear, spokes(circles, radii + 3.5))
    groove = np.minimum(colour[:, :1], across[-1, ..., 0]) - across[:-1, ..., 0].min(axis=0)
    grooved = _mean(np.clip(groove / (3 + 0.1 * colour[:, :1]), 0, 1), outside)
    is_black = np.linalg.norm(colour - _GREY, axis=1) < 32  # too dark for a darker line to show
    on_card = _mean(sample(layout.covered, face / CELL_MM), in_view)
    signs = {
        "rim": roundness(view, circles, _LEAST_IN_VIEW),
        "breaks": _mean(along < 0.12, clear),
        "hidden": 1 - in_view.mean(axis=1),
        "sliver": np.maximum(0.25 - in_view.mean(axis=1), 0),
        "plain": _mean(_alike(lab, colour[:, None]), in_view),
        "lines": _mean(sample(view.edges, face[:, :48])[..., 2], in_view[:, :48]),
        "groove": np.clip(grooved, 0.2 * is_black, 0.35),
        "on card": on_card,
        "unlike art": _mean(sample(unlike_art, face), in_view),
        "usual": np.log1p(_mean(sample(layout.usual, face / CELL_MM), in_view) / 0.005),
        "dots": _dottedness(view, circles, colour, dots) * (on_card < 0.9),
    }
    evidence = _BIAS + np.sum([weight * signs[name] for name, weight in _WEIGHTS.items()], axis=0)
    return Discs(circles, _median(sample(view.rgb, face), in_view), evidence, on_card)


def _dottedness(view: TopView, circles: Floats, colours: Field, dots: Floats) -> Floats:
    """Returns 1 for a disc if similar ones lie all over the table, away from the igloos."""
    theirs = np.median(sample(view.lab, spokes(dots, dots[:, 2] / 2)), axis=1)
    # A dot in an igloo's shadow is darker, and so less colourful.
    shades = [(theirs - _GREY) * light + _GREY for light in (0.7, 0.85, 1.0)]
    is_like = np.max([_alike(colours[:, None], shade) for shade in shades], axis=0) > 0.5
    is_like &= np.abs(circles[:, 2:] - dots[:, 2]) < 2
    patches = (dots[:, :2] // _PATCH_MM) @ [1, 1000]
    spread = (is_like @ (patches[:, None] == np.unique(patches))).sum(axis=1)
    return np.asarray(np.clip((spread - 4) / 4, 0, 1))


def _alike(lab: Field, other: Field) -> Field:
    """A shadow may fall across a thaler, so lightness hardly counts."""
    off = np.square(lab - other) @ np.array([0.25, 1, 1], np.float32) / _SAME_COLOUR**2
    return np.asarray(1 / (1 + off * off))


def _mean(values: Floats | Mask, weights: Floats | Mask) -> Floats:
    return np.asarray((values * weights).sum(axis=1) / (weights.sum(axis=1) + 0.5))


def _median(colours: Field, in_view: Mask) -> Field:
    ranked = np.sort(np.where(in_view[..., None], colours, 255), axis=1)
    return np.asarray(ranked[np.arange(len(ranked)), in_view.sum(axis=1) // 2], np.float32)


# Neighbours in hue, which are judged together, and the least brightness that they have in shade.
_FAMILIES = ((("red", "orange", "yellow"), 0.11), (("green",), 0.012), (("blue", "violet"), 0.03))
_DISTINCT = 7  # degrees between two paints, or players could not tell them apart
_ODD = 0.01  # how often a thaler's hue is far off
_NOT_IN_PLAY = 0.02  # the odds that a player has taken a colour that nobody chose


def paper_whites(stickers: Floats) -> Floats:
    """The colour of white paper at each of these stickers or undersides, given as rows of pixels.

    The paper itself may be too bright for the camera, so the light's colour is taken from the greys.
    """
    peak = stickers.max(axis=2)
    greys = stickers[(peak > 70) & (peak < 240)]
    tint = greys.mean(axis=0) if len(greys) else np.ones(3)
    return np.asarray(np.percentile(stickers / tint, 90, axis=1).max(axis=1, keepdims=True) * tint)


def paint_measures(rgb: Floats, white: Floats) -> Floats:
    """For each row: hue, saturation and brightness against the igloos' white.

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


def stray_colours(
    paints: Floats, trust: Floats, colours: Sequence[str], learnt: Mapping[str, float]
) -> Floats:
    """For each disc, the chance of each of `ALL_COLOURS` that is not in play."""
    is_stray = np.array([name not in colours for name in ALL_COLOURS])
    if not is_stray.any():
        return np.zeros((len(paints), len(ALL_COLOURS)))
    fits = likelihoods(paints, trust, ALL_COLOURS, learnt)
    odds = np.where(is_stray, _NOT_IN_PLAY * (fits - _ODD), fits)
    return np.asarray(is_stray * odds / odds.sum(axis=1, keepdims=True))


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
    """How one paint's hue scatters within a photo. Hues that differ more between boxes do so here too."""
    return 1 + 0.15 * spread


def _likeness(off: Floats, scatter: float) -> Floats:
    """The likelihood against a random hue. It is Student's t, as shade or glare shifts a few hues far."""
    turned = (off + 180) % 360 - 180
    return np.asarray(132 / scatter * (1 + (turned / scatter) ** 2 / 3) ** -2, np.float32)


def _step(values: Floats, middle: float, width: float) -> Floats:
    return np.asarray((1 + np.tanh((values - middle) / width / 2)) / 2)
