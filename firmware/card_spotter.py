"""From the stickers in each camera frame to the cards that lie on the table, and a card that is held up."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_STILL_FRAMES = 3  # a card that is being carried past is not dealt
_REMEMBER_SECONDS = 180.0  # a hand or an igloo can hide a card for a whole round
_NEARER = 1.6  # times the size of the stickers on the table; a tilted camera spreads them by less
_NEAR_WITH_NO_TABLE = 0.045  # of the picture's width: twice a sticker's size from 60 cm
_PUT_DOWN_SECONDS = 1.5


class Sighting(NamedTuple):
    """A card sticker's place and size, as fractions of the picture's longer side."""

    sticker: int
    x: float
    y: float
    size: float


class CardSpotter:
    def __init__(self) -> None:
        self._still: dict[int, tuple[Sighting, int]] = {}
        self._lying: dict[int, float] = {}
        self._table_size: float | None = None
        self._near_before: int | None = None
        self._shown: tuple[int | None, float] = (None, 0.0)

    def lying(self, now: float) -> dict[int, float]:
        """For each sticker that has lain still lately, the seconds since it was last seen."""
        return {
            sticker: round(now - seen, 1)
            for sticker, seen in self._lying.items()
            if now - seen < _REMEMBER_SECONDS
        }

    def see(self, sightings: Sequence[Sighting], now: float) -> int | None:
        """Take one frame. Returns a sticker that is held up, once for each showing."""
        if len(sightings) >= 3:
            self._table_size = statistics.median(seen.size for seen in sightings)
        near = _NEARER * self._table_size if self._table_size else _NEAR_WITH_NO_TABLE
        self._follow_table([seen for seen in sightings if seen.size < near], now)
        held = max(
            (seen for seen in sightings if seen.size >= near), key=lambda seen: seen.size, default=None
        )
        return self._follow_hand(held.sticker if held else None, now)

    def _follow_table(self, sightings: Sequence[Sighting], now: float) -> None:
        still = {}
        for seen in sightings:
            first, frames = self._still.get(seen.sticker, (seen, 0))
            moved = math.dist((seen.x, seen.y), (first.x, first.y)) > seen.size / 2
            still[seen.sticker] = (seen, 1) if moved else (first, frames + 1)
        self._still = still
        # A new dict, as the link's thread reads it.
        self._lying = self._lying | {
            sticker: now for sticker, (_, frames) in still.items() if frames >= _STILL_FRAMES
        }

    def _follow_hand(self, sticker: int | None, now: float) -> int | None:
        steady, self._near_before = sticker == self._near_before, sticker
        if sticker is None or not steady:
            return None
        (shown, last_seen), self._shown = self._shown, (sticker, now)
        return sticker if sticker != shown or now - last_seen > _PUT_DOWN_SECONDS else None
