"""Which card and which thaler go with each overturned igloo."""

from collections.abc import Mapping, Sequence

import numpy as np

from companion.sensing.photo.circles import distances
from companion.sensing.photo.colours import likelihoods, paints_of
from companion.sensing.photo.findings import SeenIgloo
from companion.sensing.photo.pieces import Pieces
from companion.sensing.photo.sharpness import blur_of
from companion.sensing.photo.tags import Floats

BY_CARD_MM = 20.0  # between an igloo's rim and its card's edge, at most
_NEARER_CARD_MM, _NEARER_THALER_MM = 3.0, 2.0  # so much nearer is e times as likely
_NO_DOUBT = 9.0  # more evidence than this makes a disc no likelier than another
_SURELY_A_THALER = 6.0
_BLURRED_THALER_MM = 1.35  # at this blur the cloth's colour runs into a thaler
_THROUGH_BLUR = 0.8  # how far a reading is believed where the photo is blurred, which is less than sure


def pair(pieces: Pieces, colours: Sequence[str], hues: Mapping[str, float]) -> tuple[list[SeenIgloo], Floats]:
    """The igloos, and the circles of the thalers that are left over, the clearest first."""
    discs, radius = pieces.discs, pieces.radius
    apart = distances(pieces.circles, discs.circles)
    paints = paints_of(discs.rgb, pieces.whites[apart.argmin(axis=0)])
    fits = likelihoods(paints, 1 / (1 + np.exp(2 - discs.evidence)), colours, hues)
    # On a card the colour counts for more, as it is often all that tells a thaler from round art.
    by_paint = (0.6 + 0.5 * discs.on_card) * np.log(fits.sum(axis=1) / 10)
    evidence = np.minimum(discs.evidence + by_paint, _NO_DOUBT)
    gaps = apart - radius - discs.circles[:, 2]
    astray = np.maximum(gaps - 4, 0) / _NEARER_THALER_MM + (np.maximum(gaps - 14, 0) / 3) ** 2
    beneath = np.maximum(-gaps - 5, 0) / 4
    has = share_out(np.exp(evidence - astray - beneath))
    chances = has @ (fits / fits.sum(axis=1, keepdims=True))
    igloos = []
    for igloo, shares, by_colour in zip(pieces.igloos, has, chances, strict=True):
        own = int(shares.argmax()) if shares.sum() > 0.5 else None
        # Blur beside an igloo may hide its true card or thaler, and leave another as the nearest.
        belief = _THROUGH_BLUR if igloo.is_blurred else 1.0
        is_doubtful = own is not None and _is_doubtful(pieces, own)
        colour_chances = by_colour * (_THROUGH_BLUR if is_doubtful else belief)
        igloos.append(
            SeenIgloo(
                igloo.count or 0,
                pieces.spot(igloo.at, radius, radius),
                {card: round(belief * chance, 4) for card, chance in _card_chances(pieces, igloo.at).items()},
                dict(zip(colours, colour_chances.round(4).tolist(), strict=True)),
                None if own is None else pieces.spot(discs.circles[own, :2], discs.circles[own, 2]),
                None if own is None else float(paints[own, 0]),
            )
        )
    is_spare = (evidence > _SURELY_A_THALER) & (has.sum(axis=0) < 0.2)
    return igloos, discs.circles[is_spare]


def _is_doubtful(pieces: Pieces, disc: int) -> bool:
    """Whether the disc is blurred, or may be a card's art that stands in for a thaler lost in a blur."""
    discs = pieces.discs
    may_be_art = pieces.is_blurred and discs.on_card[disc] > 0.5
    return bool(may_be_art or blur_of(pieces.view, discs.circles[[disc]], 0.5)[0] > _BLURRED_THALER_MM)


def _card_chances(pieces: Pieces, at: Floats) -> dict[int, float]:
    """What is left of 1 is the chance of a card whose sticker was not read, or of none."""

    def odds(distance: Floats) -> Floats:
        return np.asarray(np.exp(-np.maximum(distance, -5) / _NEARER_CARD_MM))

    named = {card.sticker: float(card.chances @ odds(card.distances(at))) for card in pieces.spread.cards}
    unnamed = min(
        pieces.spread.to_nameless(at), pieces.radius + BY_CARD_MM * (2 if pieces.spread.is_whole else 0.7)
    )
    total = sum(named.values()) + float(odds(np.array(unnamed)))
    return {sticker: round(odd / total, 4) for sticker, odd in named.items() if odd / total > 0.001}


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
