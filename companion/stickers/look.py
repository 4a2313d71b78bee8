"""Reads the end of a round from one photo: each overturned igloo's count, card and thaler."""

from collections.abc import Mapping, Sequence

import numpy as np

from companion.stickers import IGLOO_TAG_MM
from companion.stickers.cards import Card, find_cards, is_whole, ring_of
from companion.stickers.colours import ALL_COLOURS, likelihoods, paint_of, whites_of
from companion.stickers.findings import COUNTS, Findings, SeenIgloo, Spot, Trouble
from companion.stickers.igloos import Igloo, igloo_radius, overturned, without_stickers
from companion.stickers.photos import Picture
from companion.stickers.plane import find_camera
from companion.stickers.tags import Floats, Tag, find_tags
from companion.stickers.thalers import Disc, find_discs, share_out, thaler_radius
from companion.stickers.top_view import TopView, circle, sample, tag_plane

# In millimetres between an igloo's rim and a card's edge, or a thaler's.
_BY_CARD, _BY_THALER = 20.0, 12.0
_NEARER_CARD_MM, _NEARER_THALER_MM = 3.0, 4.0  # so much nearer is e times as likely
_NO_DOUBT = 5.0  # more evidence than this makes a disc no likelier than another


def read_table(
    picture: Picture, colours: Sequence[str] = ALL_COLOURS, hues: Mapping[str, float] | None = None
) -> Findings:
    """`colours` are the thalers in play, and `hues` what some of them were found to look like in this box."""
    if tags := find_tags(picture):
        return _read(picture, tags, colours, hues or {})
    # A front camera may save a mirror image without saying so, and no tag reads in a mirror.
    flipped = np.ascontiguousarray(picture[:, ::-1])
    findings = _read(flipped, find_tags(flipped), colours, hues or {})
    return findings.mirrored((picture.shape[1] - 1) / max(picture.shape[:2]))


def _read(picture: Picture, tags: list[Tag], colours: Sequence[str], hues: Mapping[str, float]) -> Findings:
    best = {(tag.kind, tag.id): tag for tag in reversed(tags)}
    card_tags = [tag for tag in best.values() if tag.kind == "card"]
    igloo_tags = [tag for tag in best.values() if tag.kind == "igloo" and tag.id in COUNTS]
    stickers = tuple(sorted(tag.id for tag in card_tags))
    if not igloo_tags:
        return Findings(stickers, (), (Trouble("no-igloo"),))
    igloo_tags.sort(key=lambda tag: tag.id)
    view = TopView(picture, find_camera(card_tags or igloo_tags, picture.shape), [*card_tags, *igloo_tags])
    table = _Table(view, card_tags, igloo_tags)
    return Findings(stickers, *table.read(colours, hues))


class _Table:
    def __init__(self, view: TopView, card_tags: list[Tag], igloo_tags: list[Tag]) -> None:
        self._view, self._radius = view, igloo_radius(view, igloo_tags)
        self._igloos = [overturned(view, tag, self._radius) for tag in igloo_tags]
        self._places = np.array([igloo.at for igloo in self._igloos])
        rings = circle(np.zeros(2), np.arange(3.0, 13.0))
        stickers = [sample(view.picture, tag_plane(tag, IGLOO_TAG_MM, rings)) for tag in igloo_tags]
        self._whites = whites_of(np.reshape(stickers, (len(stickers), -1, 3)))
        others = without_stickers(view, self._radius, np.median(self._whites, axis=0))
        self._others = others[: len(COUNTS) - len(self._igloos)]
        for other in self._others:
            view.hide(circle(other.at, self._radius + 2))
        self._cards, self._nameless = find_cards(view, card_tags)
        self._ring = ring_of(self._cards)
        self._thaler = thaler_radius(view, list(self._places))
        self._discs = find_discs(view, self._thaler)

    def read(
        self, colours: Sequence[str], hues: Mapping[str, float]
    ) -> tuple[tuple[SeenIgloo, ...], tuple[Trouble, ...]]:
        discs, igloos = self._discs, []
        apart = np.linalg.norm(
            self._places[:, None] - np.reshape([disc.at for disc in discs], (-1, 2)), axis=2
        )
        paints = [
            paint_of(disc.rgb, self._whites[near])
            for disc, near in zip(discs, apart.argmin(axis=0), strict=True)
        ]
        shape = np.exp(np.minimum([disc.evidence for disc in discs], _NO_DOUBT))
        fits = likelihoods(np.reshape(paints, (-1, 3)), shape / (1 + shape), colours, hues)
        odds = shape * np.minimum(fits.sum(axis=1), 2)
        gap = apart - self._radius - self._thaler
        too_far, too_near = np.maximum(gap - _BY_THALER, 0) / 3, np.minimum(gap + self._radius / 2, 0) / 2
        has = share_out(8 * odds * np.exp(-np.maximum(gap, 0) / _NEARER_THALER_MM - too_far**2 - too_near**2))
        chances = has @ (fits / fits.sum(axis=1, keepdims=True))
        for igloo, shares, by_colour in zip(self._igloos, has, chances, strict=True):
            own = int(shares.argmax()) if shares.sum() > 0.5 else None
            igloos.append(
                SeenIgloo(
                    igloo.count or 0,
                    self._spot(igloo.at, self._radius, self._radius),
                    self._card_chances(igloo),
                    dict(zip(colours, by_colour.round(4).tolist(), strict=True)),
                    None if own is None else self._spot(discs[own].at, self._thaler),
                    None if own is None else float(paints[own][0]),
                )
            )
        spare = [
            disc
            for disc, odd, taken in zip(discs, odds, has.sum(axis=0), strict=True)
            if odd > 100 and taken < 0.5
        ]
        return tuple(igloos), tuple(self._troubles(spare))

    def _card_chances(self, igloo: Igloo) -> dict[int, float]:
        """What is left of 1 is the chance of a card whose sticker was not read, or of none."""

        def odds(distance: Floats) -> Floats:
            return np.asarray(np.exp(-np.maximum(distance, -5) / _NEARER_CARD_MM))

        named = {card.sticker: float(card.chances @ odds(card.distances(igloo.at))) for card in self._cards}
        unnamed = min(self._to_nameless(igloo.at), self._radius + _BY_CARD + 8)
        total = sum(named.values()) + float(odds(np.array(unnamed)))
        return {sticker: round(odd / total, 4) for sticker, odd in named.items() if odd / total > 0.001}

    def _to_nameless(self, point: Floats) -> float:
        # Only the inner part of such a card is marked. With all nine in sight, it is likely just the cloth.
        return float(np.linalg.norm(self._nameless - point, axis=1).min(initial=np.inf)) + (
            14 if is_whole(self._ring) else -8
        )

    def _troubles(self, spare: list[Disc]) -> list[Trouble]:
        troubles = []
        ring = self._ring
        for other in self._others:
            if self._to_card(other.at, ring) < self._radius + (5 if other.is_upright else _BY_CARD):
                troubles.append(
                    Trouble("upright" if other.is_upright else "unread", self._spot(other.at, self._radius))
                )
        if len(self._igloos) + len(self._others) < len(COUNTS):
            for disc in spare:
                if self._to_card(disc.at, ring) < 2 * self._radius + _BY_CARD:
                    troubles.append(Trouble("lone-thaler", self._spot(disc.at, self._thaler)))
            margins = [circle(card.centre, np.array([60.0])) for card in ring]
            is_cropped = any(sample(self._view.in_photo, margin).min() < 0.5 for margin in margins)
            troubles.append(Trouble("cropped" if is_cropped else "igloo-missing"))
        return troubles

    def _to_card(self, point: Floats, cards: list[Card]) -> float:
        return min([self._to_nameless(point), *(card.distances(point)[0] for card in cards)])

    def _spot(self, at: Floats, radius: float, height: float = 2.0) -> Spot:
        rim = self._view.in_picture(circle(at, radius, 8), height) / max(self._view.picture.shape)
        x, y = rim.mean(axis=0).round(4).tolist()
        return Spot(x, y, round(float(np.ptp(rim, axis=0).max() / 2), 4))
