"""Lays the cards out in the top view. A bare card has its outline, but a sticker marks only a corner."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from companion.sensing.photo.decoding import Picture
from companion.sensing.photo.tags import Floats, Tag
from companion.sensing.photo.top_view import Field, Mask, TopView, sample

CELL_MM = 2  # of the maps of what lies where
_BLOCK = np.ones((3, 3), np.uint8)
_REACH = 84
# In millimetres from the sticker's centre: the two near edges, the far long edge, and the far short one.
_NEAR, _ACROSS, _ALONG = slice(12, 20), slice(26, 54), slice(48, 80)
_USUAL_NEAR = 14
_ASKEW = np.radians([-5, 0, 5])
_NO_EDGE = 0.3  # the penalty for a millimetre of outline that lies on no edge
_IN_PLAY = 9
_FACE_EVIDENCE = 12.0
_CARD_LIKE = 0.75
_EVIDENCE_MM = 8.0  # so much more outline makes one way of lying e times as likely


@dataclass(frozen=True)
class Card:
    outlines: Floats  # the corners of each way that it may lie, the likeliest first
    chances: Floats

    @property
    def centre(self) -> Floats:
        return np.asarray(self.outlines[0].mean(axis=0))

    def distances(self, point: Floats) -> Floats:
        """Returns the distance to each outline, which is negative inside it."""
        spot = (float(point[0]), float(point[1]))
        return np.array(
            [-cv2.pointPolygonTest(each.astype(np.float32), spot, True) for each in self.outlines]
        )


@dataclass(frozen=True)
class CardLayout:
    """The cards on the table, with maps of a cell to each `CELL_MM`."""

    cards: list[Card]
    unread: Floats  # points that look like parts of cards that were not found
    covered: Picture  # 1 where a card lies
    usual: Floats  # how much of the bare table has the colour that is here

    @cached_property
    def is_whole(self) -> bool:
        return ring_of(np.reshape([card.centre for card in self.cards], (-1, 2))) is not None

    def distance_to_unread(self, point: Floats) -> float:
        """Only an unread card's inner part is marked. With all nine read, it is likely just the cloth."""
        nearest = float(np.linalg.norm(self.unread - point, axis=1).min(initial=np.inf))
        return nearest + (14 if self.is_whole else -8)


def lay_out(view: TopView, tags: Sequence[Tag], bare: Sequence[Floats]) -> CardLayout:
    """The cards with these stickers, and then those with these corners in the photo."""
    known = view.locate(np.reshape(bare, (-1, 4, 2)), 0)
    cards, (likeness, usual) = _with_stickers(view, tags, known) if tags else ([], _likeness(view, known))
    cards += [Card(outline[None], np.ones(1)) for outline in known]
    if not cards:
        return CardLayout([], np.zeros((0, 2)), _filled(view, known), usual)
    likeliest = np.array([card.outlines[0] for card in cards])
    weight = _outside(view, likeliest).astype(np.float32)
    is_card = cv2.blur(likeness * weight, (9, 9)) / np.maximum(cv2.blur(weight, (9, 9)), 0.7) > _CARD_LIKE
    covered = np.maximum(_filled(view, likeliest), cv2.dilate(is_card.view(np.uint8), _BLOCK, iterations=3))
    return CardLayout(
        cards, np.argwhere(is_card)[:, ::-1] * float(CELL_MM), np.asarray(covered, np.uint8), usual
    )


def _with_stickers(
    view: TopView, tags: Sequence[Tag], bare: Floats
) -> tuple[list[Card], tuple[Floats, Floats]]:
    """Finds the cards with these stickers, and returns them with the maps of `_likeness`.

    A sticker may be in any corner, any way up, though most people stick them all alike. The cards settle
    their size together by their edges, and then what their faces look like against this table.
    """
    outlines, fits = _by_edges(view, tags)
    likeness, usual = _likeness(view, np.vstack([outlines[np.arange(len(tags)), fits.argmax(axis=1)], bare]))
    inner = np.mgrid[0.1:1:0.1, 0.1:1:0.1].reshape(2, -1).T
    points = outlines[:, :, :1] + inner @ (outlines[:, :, [1, 3]] - outlines[:, :, :1])
    faces = sample((likeness - 0.5) * view.clear[::CELL_MM, ::CELL_MM], points / CELL_MM).mean(axis=2)
    own = _chances(fits / _EVIDENCE_MM + _FACE_EVIDENCE * faces)
    chances = _chances(np.log(own + 1e-9) + np.log(own.sum(axis=0) - own + 0.25))
    order = np.argsort(-chances)
    return [Card(outlines[n, each], chances[n, each]) for n, each in enumerate(order)], (likeness, usual)


def ring_of(centres: Floats) -> tuple[Floats, float] | None:
    """The middle and the reach of the nine in play, unless there is a gap or one may be a won card."""
    if len(centres) < _IN_PLAY:
        return None
    nine = centres[np.argsort(np.linalg.norm(centres - np.median(centres, axis=0), axis=1))[:_IN_PLAY]]
    places = (nine - nine.mean(axis=0)) @ [1, 1j]
    in_turn = places[np.argsort(np.angle(places))]
    reach, steps = 1.4 * float(np.median(np.abs(places))), np.abs(in_turn - np.roll(in_turn, 1))
    is_whole = np.abs(places).max() < reach and steps.max() < 1.55 * np.median(steps)
    return (nine.mean(axis=0), reach) if is_whole else None


def cards_in_play(cards: Sequence[Card]) -> list[Card]:
    """Returns the middle nine. Any more that are in the picture have been won, and lie further out."""
    middle = np.median([card.centre for card in cards] or [np.zeros(2)], axis=0)
    return sorted(cards, key=lambda card: np.hypot(*(card.centre - middle)))[:_IN_PLAY]


def _chances(evidence: Floats) -> Floats:
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _by_edges(view: TopView, tags: Sequence[Tag]) -> tuple[Floats, Floats]:
    """By card and by way of lying: its corners, and how much of that outline is an edge."""
    frames, scores = map(np.array, zip(*(_outlines(view, tag) for tag in tags), strict=True))
    agreed = sum(cv2.dilate(each.max(axis=0), np.ones((3, 3), np.uint8)) for each in scores)
    across, along = np.unravel_index(np.argmax(agreed), scores.shape[2:])
    near, wide, long = -_USUAL_NEAR, _ACROSS.start + across, _ALONG.start + along
    corners = np.array([(near, near, 1), (wide, near, 1), (wide, long, 1), (near, long, 1)])
    fits = scores[..., max(0, across - 3) : across + 4, max(0, along - 3) : along + 4].max(axis=(2, 3))
    fits = fits.reshape(len(tags), len(_ASKEW), -1)
    best = fits.argmax(axis=1) * fits.shape[2] + np.arange(fits.shape[2])
    return corners @ frames[np.arange(len(tags))[:, None], best], fits.max(axis=1)


def _outlines(view: TopView, tag: Tag) -> tuple[Floats, Field]:
    """Each way that the card may lie, as two axes and an origin, and how well each size fits the edges."""
    a, b, c, d = corners = view.locate(tag.corners, 0)
    right, down, centre = b - a + c - d, d - a + c - b, corners.mean(axis=0)
    turn = np.arctan2(right[1] - down[0], right[0] + down[1])
    cos, sin, _, clear = cv2.split(_window(view.edges, centre, turn))
    facing = cv2.addWeighted(cos, np.cos(2 * turn), sin, np.sin(2 * turn), 0)
    cubed = facing * facing * facing
    both = np.dstack([(np.maximum(sign * cubed, 0) - _NO_EDGE) * clear for sign in (1, -1)]).astype(
        np.float32
    )
    frames, scores = [], []
    for askew in _ASKEW:
        axes, turned = _axes(turn + askew), _window(both, np.full(2, _REACH), askew)
        columns, rows = np.cumsum(turned[..., 0], axis=0), np.cumsum(turned[..., 1].T, axis=0)
        for x, y in itertools.product((1, -1), repeat=2):
            frames += [[x * axes[0], y * axes[1], centre], [y * axes[1], x * axes[0], centre]]
            upright, level = _sides(columns[::y, ::x], y), _sides(rows[::x, ::y], x)
            scores += [
                upright[_ALONG, _ACROSS].T + level[_ACROSS, _ALONG],
                level[_ALONG, _ACROSS].T + upright[_ACROSS, _ALONG],
            ]
    return np.array(frames), np.array(scores, np.float32)


def _axes(angle: float) -> Floats:
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _window(image: NDArray[Any], centre: Floats, angle: float) -> NDArray[Any]:
    axes = _axes(angle)
    move = np.column_stack([*axes, centre - _REACH * axes.sum(axis=0)])
    return cv2.warpAffine(image, move, (2 * _REACH + 1,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _sides(running: Field, sign: int) -> Field:
    """How much edge two opposite sides have, by where they end and where the far one lies.

    `running` holds the sums down each column, which count backwards if `sign` is -1.
    """
    lengths = sign * (running[_REACH - 1 :] - running[_REACH - _USUAL_NEAR + 1])
    near = lengths[:, _REACH - _NEAR.stop + 1 : _REACH - _NEAR.start + 1].max(axis=1, keepdims=True)
    return np.asarray(lengths[:, _REACH:] + near)


def _likeness(view: TopView, outlines: Floats) -> tuple[Floats, Floats]:
    """For each cell: the chance that its colour is a card's rather than the table's, and how much of the
    table has that colour.
    """
    levels = view.lab[::CELL_MM, ::CELL_MM] // np.array([10, 5, 5], np.int32)
    bins = (levels[..., 0] * 52 + levels[..., 1]) * 52 + levels[..., 2]
    inside = (cv2.erode(_filled(view, outlines), _BLOCK) > 0) & view.clear[::CELL_MM, ::CELL_MM]
    on_cards, on_table = (
        np.bincount(bins[where], minlength=13 * 52 * 52).astype(np.float32) / max(1, int(where.sum()))
        for where in (inside, _outside(view, outlines))
    )
    return ((on_cards + 1e-5) / (on_cards + on_table + 2e-5))[bins], on_table[bins]


def _outside(view: TopView, outlines: Floats) -> Mask:
    return np.asarray((cv2.dilate(_filled(view, outlines), _BLOCK) == 0) & view.clear[::CELL_MM, ::CELL_MM])


def _filled(view: TopView, outlines: Floats) -> Picture:
    faces = np.zeros(view.clear[::CELL_MM, ::CELL_MM].shape, np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(faces, (outline / CELL_MM).round().astype(np.int32), 1)
    return faces
