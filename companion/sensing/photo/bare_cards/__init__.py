"""Finds and names the cards that have no sticker, assuming nothing of their art."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from companion.sensing.photo.bare_cards.faces import (
    HEIGHT,
    WIDTH,
    Face,
    Gallery,
    align,
    frame,
    straighten,
    to_face,
    transform,
    weigh,
)
from companion.sensing.photo.bare_cards.outlines import (
    Array,
    Edges,
    Plane,
    area_of,
    contains,
    fit_plane,
    is_plausible,
    overlap,
    sides_of,
)
from companion.sensing.photo.decoding import Picture
from companion.sensing.photo.findings import Look, Numbers

Pixel = tuple[float, float]

_LOOK_PIXELS = 22_000  # in a look's image, which makes a PNG of about 30 kB
_LEAST_SHOWN = 0.4  # of a card, for it to be worth remembering
_ENOUGH_KNOWN = 3  # so many known cards with whole outlines settle the size of the rest


@dataclass(frozen=True)
class FoundCard:
    """What `chances` leave of 1 is the chance of a card that the box does not know."""

    corners: Array  # four, clockwise, in pixels. The first two are the ends of a short side
    chances: dict[Numbers, float] = field(default_factory=dict)

    @property
    def centre(self) -> Array:
        return transform(frame().mean(axis=0), np.linalg.inv(to_face(self.corners)))


def find_cards(
    picture: Picture, looks: Sequence[Look], covered: Array | None = None, pointed: Sequence[Pixel] = ()
) -> list[FoundCard]:
    """Every card in the photo. `covered` masks what is known to be hidden, and a person has `pointed`."""
    search = _Search(picture, Gallery(looks), covered)
    search.run()
    for point in pointed:
        search.look_at(np.array(point) * search.edges.scale)
    return [FoundCard(search.in_picture(card.corners), card.chances) for card in search.cards]


def cards_at(picture: Picture, points: Sequence[Pixel]) -> list[Array | None]:
    """The corners of the card at each point, or None where there is none."""
    cards = find_cards(picture, (), pointed=points)
    return [
        next((card.corners for card in cards if contains(card.corners, np.array(point))), None)
        for point in points
    ]


def card_image(picture: Picture, corners: Array, covered: Array | None = None) -> bytes:
    """The straightened PNG for a `Look`, transparent where covered. It is empty if too little shows."""
    plane = fit_plane(corners[None], np.ones(1), picture.shape)
    aspect = float(np.clip(plane.size[1] / plane.size[0], 1, 2))
    width = round((_LOOK_PIXELS / aspect) ** 0.5)
    size = (width, round(width * aspect))
    hidden = np.zeros(picture.shape[:2], np.uint8) if covered is None else covered.astype(np.uint8)
    shows = (
        cv2.warpPerspective(hidden, to_face(corners, *size), size, flags=cv2.INTER_NEAREST, borderValue=(1,))
        == 0
    )
    if shows.mean() < _LEAST_SHOWN:
        return b""
    # The two lowest bits are noise, and would take a third of the file.
    image = (
        cv2.cvtColor(straighten(picture, corners, *size) & 0xFC | 2, cv2.COLOR_RGB2BGRA) * shows[..., None]
    )
    return cv2.imencode(".png", image, [cv2.IMWRITE_PNG_COMPRESSION, 4])[1].tobytes()


class _Search:
    """The cards found so far, in the coordinates of `edges`."""

    def __init__(self, picture: Picture, gallery: Gallery, covered: Array | None) -> None:
        self.picture, self.gallery, self.edges = picture, gallery, Edges(picture, covered)
        self.cards: list[FoundCard] = []
        self.whole = self.edges.whole_outlines()
        self.partial = np.zeros((0, 4, 2))
        self.plane: Plane | None = None

    def in_picture(self, corners: Array) -> Array:
        return np.asarray((corners + 0.5) / self.edges.scale - 0.5)

    def run(self) -> None:
        edges, whole = self.edges, self.whole
        self._fit_plane(whole[:40])
        if self.gallery.looks:
            self._add_known(self._of_card_size(whole))
        if self.gallery.looks and len(self.cards) < _ENOUGH_KNOWN:
            by_print = self.gallery.outlines_by_print(edges.small)
            self._add_known(np.concatenate([whole, by_print, edges.outlines_of_shape(self.gallery.aspect)]))
            others = [outline for outline in whole[:40] if self._overlap(outline) < 0.5]
            self._fit_plane(np.array([*(card.corners for card in self.cards), *others]), len(self.cards))
        if self.plane is None:
            return
        for outline in self._of_card_size(whole):
            if self._overlap(outline) < 0.5:
                self._add(outline)
        self.partial = edges.outlines_on(self.plane)
        self.partial = self.partial[self.plane.misfit(self.partial) < 1.3]
        alike = self.partial[edges.may_be_card(self.partial)]
        if self.cards:
            typical = edges.border_level(np.array([card.corners for card in self.cards]))
            level = edges.border_level(alike)
            alike = alike[(level > 0.8 * typical.min()) & (level < 1.25 * typical.max())]
        # One or two cards say less about the size of the others, so more of an edge must show.
        least = 0.45 if len(self.cards) > 2 else 0.65
        while len(alike) and (merits := self._merits(alike)).max() > least:
            if self._overlap(best := alike[merits.argmax()]) < 0.6:
                self._add(best)
            alike = alike[(merits > least) & (np.arange(len(merits)) != merits.argmax())]
        if self.gallery.looks:
            self._add_known(self.partial)

    def look_at(self, point: Array) -> None:
        """Adds the likeliest outline around the point, on less evidence than is otherwise needed."""
        if any(contains(card.corners, point) for card in self.cards):
            return
        for outlines, least in (
            (self.whole, 0.5),
            (self.partial, 0.25),
            (self.edges.outlines_of_shape(1.4), 0.5),
        ):
            around = outlines[[bool(contains(outline, point)) for outline in outlines]]
            if len(around) and (merits := self._merits(around)).max() > least:
                self._add(around[merits.argmax()])
                return

    def _fit_plane(self, outlines: Array, known: int = 0) -> None:
        if len(outlines):
            # Among as many outlines, the larger are likelier to be cards than things printed on them.
            weights = np.array([area_of(outline) ** 0.5 for outline in outlines])
            weights[:known] *= 5
            self.plane = fit_plane(outlines, weights / weights.mean(), self.edges.small.shape)

    def _of_card_size(self, outlines: Array) -> Array:
        return outlines[self.plane.misfit(outlines) < 1.3] if self.plane else outlines

    def _overlap(self, outline: Array) -> float:
        return sum(overlap(outline, card.corners) for card in self.cards)

    def _merits(self, outlines: Array) -> Array:
        """The share of each outline along which there is an edge that no other card accounts for."""
        rim = self.edges.rim(outlines)
        hidden = self.edges.is_hidden(rim)
        for card in self.cards:
            hidden |= contains(card.corners, rim, margin=3)
        shown = (self.edges.support(outlines) & ~hidden).mean(axis=(1, 2))
        return np.asarray(shown / (1 - 0.5 * hidden.mean(axis=(1, 2))))

    def _add(self, outline: Array) -> None:
        """Adds what is certainly a card."""
        flat = self.plane.flatten(outline) if self.plane else outline
        lengths = np.linalg.norm(sides_of(flat), axis=1)
        outline = np.roll(outline, int(lengths[::2].sum() > lengths[1::2].sum()), axis=0)
        chances = self._name(self._glance(outline[None])[1][0])[0].chances if self.gallery.looks else {}
        self.cards.append(FoundCard(outline, chances))

    def _add_known(self, outlines: Array) -> None:
        """Adds those outlines in which a known card's print shows, the clearest first."""
        outlines, failures = outlines[is_plausible(outlines)], 0
        outlines = outlines[[self._overlap(outline) < 0.85 for outline in outlines]]
        if not len(outlines):
            return
        scores, outlines = self._glance(outlines)
        while failures < 6 and scores.max() > 0.16:
            at = scores.argmax()
            card, agreement = self._name(outlines[at], 0.2)
            is_near = np.abs(outlines.mean(axis=1) - outlines[at].mean(axis=0)).max(axis=1) < 3
            scores[
                is_near
                & (np.abs(np.sort(outlines, axis=1) - np.sort(outlines[at], axis=0)).max(axis=(1, 2)) < 6)
            ] = 0
            if agreement < 0.15 or self._overlap(card.corners) > 0.85:
                failures += 1
                continue
            self.cards.append(card)
            # What lies partly under that card is judged again by the part that shows.
            shares = np.array(
                [score and overlap(each, card.corners) for each, score in zip(outlines, scores, strict=True)]
            )
            scores[shares > 0.8] = 0
            if (again := (shares > 0.1) & (scores > 0)).any():
                scores[again], outlines[again] = self._glance(outlines[again])

    def _hidden(self) -> Array:
        hidden = self.edges.covered.copy()
        for card in self.cards:
            cv2.fillConvexPoly(hidden, card.corners.round().astype(np.int32), (1,))
        return hidden

    def _glance(self, outlines: Array) -> tuple[Array, Array]:
        return self.gallery.glance(self.edges.small, 1 - self._hidden(), outlines)

    def _face(self, outline: Array) -> Face:
        hidden = cv2.warpPerspective(
            self._hidden(), to_face(outline), (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST, borderValue=(1,)
        )
        return Face(
            straighten(self.picture, self.in_picture(outline)),
            cv2.dilate(hidden, np.ones((5, 5), np.uint8)) == 0,
        )

    def _name(self, outline: Array, least: float = -1) -> tuple[FoundCard, float]:
        """Fits the outline to the likeliest look, and then tells that look from its rivals."""
        seen = self._face(outline)
        first = self.gallery.ranked(seen)[0]
        score, warp = first.likeness, align(seen, first.face, 15)
        fitted = transform(frame(), np.linalg.inv(to_face(outline)) @ warp)
        if np.abs(transform(frame(), warp) - frame()).max() > 1 and is_plausible(fitted):
            other = self._face(fitted)
            if (new := self.gallery.ranked(other)[0].likeness) > score:
                score, seen, outline = new, other, fitted
        if score < least:
            return FoundCard(outline), 0.0
        evidence = weigh(self.gallery, seen, self._broken(outline))
        return FoundCard(outline, evidence.chances), evidence.best.agreement

    def _broken(self, outline: Array) -> Array:
        """The parts of the face that the gaps in its outline enclose."""
        gaps = ~self.edges.support(self.edges.snap(outline[None], 3)).ravel()
        start = int(gaps.argmin())
        rim, gaps = np.roll(self.edges.rim(frame()).reshape(-1, 2), -start, axis=0), np.roll(gaps, -start)
        broken = np.zeros((HEIGHT, WIDTH), np.uint8)
        for run in np.split(np.arange(len(gaps)), np.flatnonzero(np.diff(gaps)) + 1):
            if gaps[run[0]] and len(run) >= 3:
                cv2.fillConvexPoly(broken, rim[run].round().astype(np.int32), (1,))
        return np.asarray(cv2.dilate(broken, np.ones((13, 13), np.uint8)) > 0)
