"""Reads the end of a round from one photo: each overturned igloo's count, card and thaler.

`read_table` takes these steps:

1. `find_tags` finds the stickers.
2. `Pieces` redraws the table from above, and finds the igloos, the cards and the discs that may be thalers.
3. `_pair` gives each overturned igloo the chance of each card and colour.
4. `_find_troubles` looks for signs that a staked igloo was missed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from companion.sensing import COUNTS
from companion.sensing.photo import IGLOO_TAG_MM, bare_cards
from companion.sensing.photo.cards import cards_in_play, find_cards
from companion.sensing.photo.circles import blur_of, distances
from companion.sensing.photo.decoding import Picture
from companion.sensing.photo.findings import (
    ALL_COLOURS,
    CardName,
    Findings,
    Look,
    Numbers,
    Point,
    SeenCard,
    SeenIgloo,
    Spot,
    Trouble,
)
from companion.sensing.photo.igloos import Igloo, overturned, without_stickers
from companion.sensing.photo.stickers import card_of
from companion.sensing.photo.tags import Floats, Tag, all_codes, find_tags
from companion.sensing.photo.thalers import find_discs, likelihoods, paint_measures, paper_whites
from companion.sensing.photo.top_view import TopView, circle, find_camera, sample, tag_plane

_FEWEST_LEVELS = 12
_BY_CARD_MM = 20.0  # between an igloo's rim and its card's edge, at most
_NEARER_CARD_MM, _NEARER_THALER_MM = 3.0, 2.0  # being so much nearer makes it e times as likely
_NO_DOUBT = 9.0  # more evidence than this makes a disc no likelier than another
_SURELY_A_THALER = 6.0
_BLURRED_THALER_MM = 1.35  # at this blur the cloth's colour runs into a thaler
_THROUGH_BLUR = 0.8  # how far a reading is believed where the photo is blurred, which is less than sure
_TOUCHING_MM = 5.0
_PILE_MM = 50.0  # a player's unstaked thalers lie within this of one another
_AROUND_CARD_MM = 60.0  # from its centre. An igloo may stand anywhere in that


def read_table(
    picture: Picture,
    colours: Sequence[str] = ALL_COLOURS,
    hues: Mapping[str, float] | None = None,
    looks: Sequence[Look] = (),
    deck: Sequence[Numbers] = (),
    earlier: Sequence[SeenCard] = (),
    pointed: Sequence[Point] = (),
) -> Findings:
    """All but the picture is what is known already, and may be left out.

    `colours` are the thalers in play, and `hues` what some of them were found to look like in this box.
    `looks` are its cards and igloos as they have been shown, and `deck` the cards to guess among.
    `earlier` are cards in an earlier photo that have not moved since. `pointed` are places where a person
    says that a card or an overturned igloo lies.
    """
    if tags := find_tags(picture):
        return _read(picture, tags, colours, hues or {})
    # A front camera may save a mirror image without saying so, and no tag reads in a mirror.
    flipped = np.ascontiguousarray(picture[:, ::-1])
    tags = find_tags(flipped)
    findings = _read(flipped, tags, colours, hues or {})
    if not tags and looks:
        return replace(findings, cards=tuple(_bare_cards(picture, looks)))
    return findings.mirrored((picture.shape[1] - 1) / max(picture.shape[:2]))


def _bare_cards(picture: Picture, looks: Sequence[Look]) -> Iterator[SeenCard]:
    for card in bare_cards.find_cards(picture, looks):
        corners = card.corners / max(picture.shape)
        (x, y), radius = cv2.minEnclosingCircle(corners.astype(np.float32))
        names = {CardName(numbers): chance for numbers, chance in card.chances.items()}
        outline = tuple((x, y) for x, y in corners.tolist())
        yield SeenCard(Spot(x, y, radius), names, outline, image=bare_cards.card_image(picture, card.corners))


def warm_up() -> None:
    """Builds the tables that are built on first use, here and in OpenCV, so that no photo waits for them."""
    all_codes()
    cv2.cvtColor(np.zeros((1, 1, 3), np.uint8), cv2.COLOR_RGB2Lab)


def _read(picture: Picture, tags: list[Tag], colours: Sequence[str], hues: Mapping[str, float]) -> Findings:
    best = {(tag.kind, tag.id): tag for tag in reversed(tags)}
    card_tags = sorted((tag for tag in best.values() if tag.kind == "card"), key=lambda tag: tag.id)
    igloo_tags = [tag for tag in best.values() if tag.kind == "igloo" and tag.id in COUNTS]
    cards = tuple(_card_with_sticker(tag, max(picture.shape)) for tag in card_tags)
    if not igloo_tags:
        return Findings(cards, (), (Trouble("no-igloo"),))
    igloo_tags.sort(key=lambda tag: tag.id)
    pieces = Pieces(picture, card_tags, igloo_tags)
    igloos, spare = _pair(pieces, colours, hues)
    if not _shows_colours(picture):
        igloos = [replace(igloo, colours={}, hue=None) for igloo in igloos]
    return Findings(cards, tuple(igloos), tuple(_find_troubles(pieces, spare)))


def _card_with_sticker(tag: Tag, longer_side: int) -> SeenCard:
    x, y, radius = (round(float(pixels) / longer_side, 4) for pixels in (*tag.centre, tag.size))
    return SeenCard(Spot(x, y, radius), {name: 1.0} if (name := card_of(tag.id)) else {}, sticker=tag.id)


def _shows_colours(picture: Picture) -> bool:
    """False if it is grey, or has as few levels as Pillow leaves of 10 bits in a 16-bit colour PNG."""
    some = picture[::16, ::16]
    return bool(np.ptp(some, axis=2).any()) and len(np.unique(some)) >= _FEWEST_LEVELS


class Pieces:
    """Everything on the table, located in the top view but not yet paired. It needs one igloo's tag."""

    def __init__(self, picture: Picture, card_tags: Sequence[Tag], igloo_tags: Sequence[Tag]) -> None:
        camera = find_camera(card_tags or igloo_tags, picture.shape)
        self.view = view = TopView(picture, camera, [*card_tags, *igloo_tags])
        self.igloos, self.radius = overturned(view, igloo_tags)
        self.circles = np.array([(*igloo.at, self.radius) for igloo in self.igloos])
        rings = circle(np.zeros(2), np.arange(3.0, 13.0))
        stickers = [sample(picture, tag_plane(tag, IGLOO_TAG_MM, rings)) for tag in igloo_tags]
        self.whites = paper_whites(np.reshape(stickers, (len(stickers), -1, 3)))
        others = without_stickers(view, self.radius, np.median(self.whites, axis=0))
        # What is blurred may be a square of cloth, or an igloo whose sticker has faded.
        self.others = [other for other in others if not other.is_blurred][: len(COUNTS) - len(self.igloos)]
        self.is_blurred = any(igloo.is_blurred for igloo in (*self.igloos, *others))
        for other in self.others:
            view.hide(circle(other.at, self.radius + 2))
        self.layout = find_cards(view, card_tags)
        self.in_play = cards_in_play(self.layout.cards)
        self.discs = find_discs(view, self.layout, self.circles)

    def spot(self, at: Floats, radius: float, height: float = 2.0) -> Spot:
        rim = self.view.in_picture(circle(at, radius, 8), height) / max(self.view.picture.shape)
        x, y = rim.mean(axis=0).round(4).tolist()
        return Spot(x, y, round(float(np.ptp(rim, axis=0).max() / 2), 4))


def _pair(
    pieces: Pieces, colours: Sequence[str], hues: Mapping[str, float]
) -> tuple[list[SeenIgloo], Floats]:
    """Returns the igloos, and the circles of the thalers that are left over, the clearest first."""
    discs, radius = pieces.discs, pieces.radius
    apart = distances(pieces.circles, discs.circles)
    paints = paint_measures(discs.rgb, pieces.whites[apart.argmin(axis=0)])
    fits = likelihoods(paints, 1 / (1 + np.exp(2 - discs.evidence)), colours, hues)
    # On a card the colour counts for more, as it is often all that tells a thaler from round art.
    by_paint = (0.6 + 0.5 * discs.on_card) * np.log(fits.sum(axis=1) / 10)
    evidence = np.minimum(discs.evidence + by_paint, _NO_DOUBT)
    gaps = apart - radius - discs.circles[:, 2]
    astray = np.maximum(gaps - 4, 0) / _NEARER_THALER_MM + (np.maximum(gaps - 14, 0) / 3) ** 2
    beneath = np.maximum(-gaps - 5, 0) / 4
    has = _match(np.exp(evidence - astray - beneath))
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
                {igloo.count or 0: 1.0},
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

    named = [float(card.chances @ odds(card.distances(at))) for card in pieces.layout.cards]
    unnamed = min(
        pieces.layout.distance_to_unread(at),
        pieces.radius + _BY_CARD_MM * (2 if pieces.layout.is_whole else 0.7),
    )
    total = sum(named) + float(odds(np.array(unnamed)))
    return {place: round(odd / total, 4) for place, odd in enumerate(named) if odd / total > 0.001}


def _match(weights: Floats) -> Floats:
    """The chance that each igloo has each disc, given that no two have the same one.

    `weights` are the odds against that igloo having no thaler in sight. This is belief propagation.
    """
    free = np.ones_like(weights)
    for _ in range(30):
        wanted = weights * free
        claims = weights / (1 + wanted.sum(axis=1, keepdims=True) - wanted)
        free = 1 / (1 + claims.sum(axis=0) - claims)
    return np.asarray(weights * free / (1 + (weights * free).sum(axis=1, keepdims=True)))


def _find_troubles(pieces: Pieces, spare: Floats) -> Iterator[Trouble]:
    """Notices a staked igloo that may have been missed. `spare` are the thalers that no igloo has."""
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
    # With every igloo in sight, a disc on a card is likely art, and a distant one is a player's last thaler.
    least, most = (-np.inf, 2 * pieces.radius + _BY_CARD_MM) if missing else (-3, _BY_CARD_MM)
    staked = [thaler for thaler in lone if least < _to_card(pieces, thaler[:2]) < most]
    for thaler in staked[: missing or int(pieces.layout.is_whole)]:
        yield Trouble("lone-thaler", pieces.spot(thaler[:2], thaler[2]))
    if missing:
        is_cropped = any(_is_cut(pieces, card.centre, _AROUND_CARD_MM) for card in pieces.in_play)
        yield Trouble("blurred" if pieces.is_blurred else "cropped" if is_cropped else "igloo-missing")


def _is_cut(pieces: Pieces, centre: Floats, radius: float) -> bool:
    return bool(sample(pieces.view.in_photo, circle(centre, radius)).min() < 0.5)


def _is_staked(pieces: Pieces, igloo: Igloo, has_thaler: bool) -> bool:
    """Unstaked igloos stand upright within the ring of cards, where they may come near a card."""
    gap = _to_card(pieces, igloo.at) - pieces.radius
    if gap < _TOUCHING_MM or has_thaler or not igloo.is_upright:
        return True
    if gap > _BY_CARD_MM or not pieces.in_play:
        return False
    centres = np.array([card.centre for card in pieces.in_play])
    middle, nearest = centres.mean(axis=0), centres[np.linalg.norm(centres - igloo.at, axis=1).argmin()]
    return bool(np.linalg.norm(igloo.at - middle) > np.linalg.norm(nearest - middle) - pieces.radius)


def _to_card(pieces: Pieces, point: Floats) -> float:
    named = [float(card.distances(point)[0]) for card in pieces.in_play]
    return min(named if pieces.layout.is_whole else [*named, pieces.layout.distance_to_unread(point)])
