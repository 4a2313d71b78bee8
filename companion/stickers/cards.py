"""Where each card lies, of which its sticker marks only one corner."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.stickers.photos import Picture
from companion.stickers.tags import Floats, Tag
from companion.stickers.top_view import Field, Mask, TopView, sample

_REACH = 84
# In millimetres from the sticker's centre: the two near edges, the far long edge, and the far short one.
_NEAR, _ACROSS, _ALONG = slice(12, 20), np.arange(26, 54), np.arange(48, 80)
_USUAL_NEAR = 14
_ASKEW = np.radians([-8, -4, 0, 4, 8])
_NO_EDGE = 0.3  # what a millimetre of outline costs, for an edge to make up
_IN_PLAY = 9
_FACE_EVIDENCE = 12.0
_CARD_LIKE = 0.75
_EVIDENCE_MM = 8.0  # so much more outline makes one way of lying e times as likely


@dataclass(frozen=True)
class Card:
    sticker: int
    outlines: Floats  # the corners of each way that it may lie, the likeliest first
    chances: Floats

    @property
    def centre(self) -> Floats:
        return np.asarray(self.outlines[0].mean(axis=0))

    def distances(self, point: Floats) -> Floats:
        """To each outline; negative inside it."""
        spot = (float(point[0]), float(point[1]))
        return np.array(
            [-cv2.pointPolygonTest(each.astype(np.float32), spot, True) for each in self.outlines]
        )


def find_cards(view: TopView, tags: Sequence[Tag]) -> tuple[list[Card], Floats]:
    """The cards with these stickers, and points that look like parts of other cards.

    A sticker may be in any corner, any way up, though most people stick them all alike. The cards settle
    their size together by their edges, and then what their faces look like against this table.
    """
    if not tags:
        return [], np.zeros((0, 2))
    outlines, fits = _by_edges(view, tags)
    likeness = _likeness(view, outlines[np.arange(len(tags)), fits.argmax(axis=1)])
    inner = np.mgrid[0.1:1:0.1, 0.1:1:0.1].reshape(2, -1).T
    points = outlines[:, :, :1] + inner @ (outlines[:, :, [1, 3]] - outlines[:, :, :1])
    faces = sample((likeness - 0.5) * view.clear, points.reshape(-1, len(inner), 2)).mean(axis=1)
    own = _chances(fits / _EVIDENCE_MM + _FACE_EVIDENCE * faces.reshape(fits.shape))
    chances = _chances(np.log(own + 1e-9) + np.log(own.sum(axis=0) - own + 0.25))
    order = np.argsort(-chances)
    cards = [Card(tag.id, outlines[n, order[n]], chances[n, order[n]]) for n, tag in enumerate(tags)]
    weight = _outside(view, np.array([card.outlines[0] for card in cards])).astype(np.float32)
    mostly = cv2.blur(likeness * weight, (17, 17)) / np.maximum(cv2.blur(weight, (17, 17)), 0.7)
    return cards, np.argwhere(mostly[::2, ::2] > _CARD_LIKE)[:, ::-1] * 2.0


def ring_of(cards: Sequence[Card]) -> list[Card]:
    """The cards in play. Any more that are in the picture have been won, and lie further out."""
    middle = np.median([card.centre for card in cards] or [np.zeros(2)], axis=0)
    return sorted(cards, key=lambda card: np.hypot(*(card.centre - middle)))[:_IN_PLAY]


def is_whole(ring: Sequence[Card]) -> bool:
    """Whether there are nine, with none so far out that it may be a won one."""
    if len(ring) < _IN_PLAY:
        return False
    centres = np.array([card.centre for card in ring])
    far = np.linalg.norm(centres - centres.mean(axis=0), axis=1)
    return bool(far.max() < 1.3 * np.median(far))


def _chances(evidence: Floats) -> Floats:
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _by_edges(view: TopView, tags: Sequence[Tag]) -> tuple[Floats, Floats]:
    """By card and by way of lying: its corners, and how much of that outline is an edge."""
    frames, scores = map(np.array, zip(*(_outlines(view, tag) for tag in tags), strict=True))
    agreed = sum(cv2.dilate(each.max(axis=0), np.ones((3, 3), np.uint8)) for each in scores)
    across, along = np.unravel_index(np.argmax(agreed), (len(_ACROSS), len(_ALONG)))
    near, wide, long = -_USUAL_NEAR, _ACROSS[across], _ALONG[along]
    corners = np.array([(near, near, 1), (wide, near, 1), (wide, long, 1), (near, long, 1)])
    fits = scores[..., max(0, across - 3) : across + 4, max(0, along - 3) : along + 4].max(axis=(2, 3))
    fits = fits.reshape(len(tags), len(_ASKEW), -1)
    best = fits.argmax(axis=1) * fits.shape[2] + np.arange(fits.shape[2])
    return corners @ frames[np.arange(len(tags))[:, None], best], fits.max(axis=1)


def _outlines(view: TopView, tag: Tag) -> tuple[Floats, Field]:
    """Each way that the card may lie, as two axes and an origin, and how well each size fits the edges."""
    a, b, c, d = corners = view.locate(tag.corners, 0)
    right, down = b - a + c - d, d - a + c - b
    turn = np.arctan2(right[1] - down[0], right[0] + down[1])
    steps = np.arange(-_REACH, _REACH + 1.0)
    frames, scores = [], []
    for angle in turn + _ASKEW:
        axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        grid = corners.mean(axis=0) + steps[None, :, None] * axes[0] + steps[:, None, None] * axes[1]
        facing = sample(view.edges, grid)[..., :2] @ np.array(
            [np.cos(2 * angle), np.sin(2 * angle)], np.float32
        )
        clear = sample(view.clear, grid)
        upright, level = ((np.maximum(sign * facing, 0) ** 3 - _NO_EDGE) * clear for sign in (1, -1))
        for x, y in itertools.product((1, -1), repeat=2):
            columns, rows = (each[::y, ::x][_REACH - 20 :, _REACH - 20 :] for each in (upright, level))
            frames += [
                [x * axes[0], y * axes[1], corners.mean(axis=0)],
                [y * axes[1], x * axes[0], corners.mean(axis=0)],
            ]
            down, across = _lengths(columns), _lengths(rows.T)
            scores += [_fit(down, across), _fit(across, down)]
    return np.array(frames), np.array(scores, np.float32)


def _lengths(edge: Field) -> Field:
    """How much edge each column has, from the card's near side down to each row."""
    return np.cumsum(edge[20 - _USUAL_NEAR + 2 :], axis=0)


def _fit(long_sides: Field, short_sides: Field) -> Field:
    def both(sides: Field, lengths: NDArray[np.int_], far: NDArray[np.int_]) -> Field:
        reached = sides[lengths + _USUAL_NEAR - 3]
        return np.asarray(
            reached[:, far + 20]
            + reached[:, 20 - _NEAR.stop + 1 : 20 - _NEAR.start + 1].max(axis=1, keepdims=True)
        )

    return both(long_sides, _ALONG, _ACROSS).T + both(short_sides, _ACROSS, _ALONG)


def _likeness(view: TopView, outlines: Floats) -> Field:
    """For each pixel, the chance that its colour belongs to one of these cards rather than to the table."""
    levels = (view.lab * np.array([1 / 10, 1 / 5, 1 / 5], np.float32)).astype(np.int32)
    bins = (levels[..., 0] * 52 + levels[..., 1]) * 52 + levels[..., 2]
    inside = cv2.erode(_filled(view, outlines), np.ones((5, 5), np.uint8)).astype(bool) & view.clear
    on_cards, on_table = (
        np.bincount(bins[where], minlength=13 * 52 * 52) / max(1, where.sum())
        for where in (inside, _outside(view, outlines))
    )
    return np.asarray((on_cards + 1e-5) / (on_cards + on_table + 2e-5), np.float32)[bins]


def _outside(view: TopView, outlines: Floats) -> Mask:
    return np.asarray((cv2.dilate(_filled(view, outlines), np.ones((7, 7), np.uint8)) == 0) & view.clear)


def _filled(view: TopView, outlines: Floats) -> Picture:
    faces = np.zeros(view.clear.shape, np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(faces, outline.round().astype(np.int32), 1)
    return faces
