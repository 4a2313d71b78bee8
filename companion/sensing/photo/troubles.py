"""Notices what does not add up, since the worst failure is a staked igloo that is missed in silence."""

from collections.abc import Iterator

import numpy as np

from companion.sensing.photo.circles import distances
from companion.sensing.photo.findings import COUNTS, Trouble
from companion.sensing.photo.igloos import Igloo
from companion.sensing.photo.pairing import BY_CARD_MM
from companion.sensing.photo.pieces import Pieces
from companion.sensing.photo.tags import Floats
from companion.sensing.photo.top_view import circle, sample

_TOUCHING_MM = 5.0
_PILE_MM = 50.0  # a player's unstaked thalers lie within this of one another
_AROUND_CARD_MM = 60.0  # from its centre. An igloo may stand anywhere in that


def find_troubles(pieces: Pieces, spare: Floats) -> Iterator[Trouble]:
    """`spare` are the thalers that no overturned igloo has."""
    lone = spare[(distances(spare, spare) < _PILE_MM).sum(axis=1) < 3]
    for other in pieces.others:
        is_beside = np.linalg.norm(lone[:, :2] - other.at, axis=1) < pieces.radius + lone[:, 2] + 10
        if _is_staked(pieces, other, has_thaler=bool(is_beside.any())):
            spot = pieces.spot(other.at, pieces.radius)
            if _is_cut(pieces, other.at, pieces.radius / 2):
                yield Trouble("cropped", spot)
            else:
                yield Trouble("upright" if other.is_upright else "unread", spot)
            lone = lone[~is_beside]

    missing = len(COUNTS) - len(pieces.igloos) - len(pieces.others)
    # With every igloo in sight, a disc on a card is likely art, and one far off its owner's last thaler.
    least, most = (-np.inf, 2 * pieces.radius + BY_CARD_MM) if missing else (-3, BY_CARD_MM)
    staked = [thaler for thaler in lone if least < _to_card(pieces, thaler[:2]) < most]
    for thaler in staked[: missing or int(pieces.spread.is_whole)]:
        yield Trouble("lone-thaler", pieces.spot(thaler[:2], thaler[2]))
    if missing:
        is_cropped = any(_is_cut(pieces, card.centre, _AROUND_CARD_MM) for card in pieces.ring)
        yield Trouble("blurred" if pieces.is_blurred else "cropped" if is_cropped else "igloo-missing")


def _is_cut(pieces: Pieces, centre: Floats, radius: float) -> bool:
    return bool(sample(pieces.view.in_photo, circle(centre, radius)).min() < 0.5)


def _is_staked(pieces: Pieces, igloo: Igloo, has_thaler: bool) -> bool:
    """Unstaked igloos stand upright within the ring, where they may come near a card."""
    gap = _to_card(pieces, igloo.at) - pieces.radius
    if gap < _TOUCHING_MM or has_thaler or not igloo.is_upright:
        return True
    if gap > BY_CARD_MM or not pieces.ring:
        return False
    centres = np.array([card.centre for card in pieces.ring])
    middle, nearest = centres.mean(axis=0), centres[np.linalg.norm(centres - igloo.at, axis=1).argmin()]
    return bool(np.linalg.norm(igloo.at - middle) > np.linalg.norm(nearest - middle) - pieces.radius)


def _to_card(pieces: Pieces, point: Floats) -> float:
    named = [float(card.distances(point)[0]) for card in pieces.ring]
    return min(named if pieces.spread.is_whole else [*named, pieces.spread.to_nameless(point)])
