"""Everything that one photo shows on the table, and where, before any of it is paired."""

from collections.abc import Sequence

import numpy as np

from companion.sensing.photo import IGLOO_TAG_MM
from companion.sensing.photo.cards import find_cards, ring_of
from companion.sensing.photo.colours import whites_of
from companion.sensing.photo.findings import COUNTS, Spot
from companion.sensing.photo.igloos import overturned, without_stickers
from companion.sensing.photo.photos import Picture
from companion.sensing.photo.plane import find_camera
from companion.sensing.photo.tags import Floats, Tag
from companion.sensing.photo.thalers import find_discs
from companion.sensing.photo.top_view import TopView, circle, sample, tag_plane


class Pieces:
    """Places are in the top view. There must be at least one igloo's tag."""

    def __init__(self, picture: Picture, card_tags: Sequence[Tag], igloo_tags: Sequence[Tag]) -> None:
        camera = find_camera(card_tags or igloo_tags, picture.shape)
        self.view = view = TopView(picture, camera, [*card_tags, *igloo_tags])
        self.igloos, self.radius = overturned(view, igloo_tags)
        self.circles = np.array([(*igloo.at, self.radius) for igloo in self.igloos])
        rings = circle(np.zeros(2), np.arange(3.0, 13.0))
        stickers = [sample(picture, tag_plane(tag, IGLOO_TAG_MM, rings)) for tag in igloo_tags]
        self.whites = whites_of(np.reshape(stickers, (len(stickers), -1, 3)))
        others = without_stickers(view, self.radius, np.median(self.whites, axis=0))
        # What is blurred may be a square of cloth, or an igloo whose sticker has faded.
        self.others = [other for other in others if not other.is_blurred][: len(COUNTS) - len(self.igloos)]
        self.is_blurred = any(igloo.is_blurred for igloo in (*self.igloos, *others))
        for other in self.others:
            view.hide(circle(other.at, self.radius + 2))
        self.spread = find_cards(view, card_tags)
        self.ring = ring_of(self.spread.cards)
        self.discs = find_discs(view, self.spread, self.circles)

    def spot(self, at: Floats, radius: float, height: float = 2.0) -> Spot:
        rim = self.view.in_picture(circle(at, radius, 8), height) / max(self.view.picture.shape)
        x, y = rim.mean(axis=0).round(4).tolist()
        return Spot(x, y, round(float(np.ptp(rim, axis=0).max() / 2), 4))
