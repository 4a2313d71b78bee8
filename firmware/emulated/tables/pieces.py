"""The game's pieces, and where each lies."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firmware.emulated.tables.lens import Array, Chance, leaning, point, spun
from firmware.emulated.tables.shapes import Solid, patch

CARD_TAG, CARD_STICKER, IGLOO_TAG = 20, 25, 18


@dataclass(frozen=True)
class Stake:
    card: tuple[int, ...]
    igloo: int
    colour: str


@dataclass(frozen=True)
class Sizes:
    """Nobody has measured a real set, so each scene has its own."""

    card: complex  # from the centre to a corner
    igloo_radius: float
    igloo_height: float
    thaler_radius: float
    thaler_height: float

    @classmethod
    def guess(cls, chance: Chance) -> Self:
        large, radius = chance.random(), chance.uniform(17, 25)
        card = complex(44 + 19 * large, 68 + 20 * large) / 2
        height = radius * chance.uniform(0.95, 1.35)
        return cls(card, radius, height, chance.uniform(7.5, 11), chance.uniform(3, 5))


@dataclass(frozen=True)
class Card:
    numbers: tuple[int, ...]
    copy: int
    place: complex
    turn: complex
    half: complex
    sticker: complex  # from the card's centre, in its own axes
    quarter_turns: int

    @property
    def sticker_place(self) -> complex:
        return self.place + self.turn * self.sticker

    def sticker_points(self, side: float = CARD_TAG) -> Array:
        return patch(point(self.sticker_place), point(self.turn * side / 2), point(self.turn * side / 2 * 1j))

    def gap(self, place: complex) -> float:
        own = (place - self.place) / self.turn
        return abs(complex(max(abs(own.real) - self.half.real, 0), max(abs(own.imag) - self.half.imag, 0)))


@dataclass(frozen=True)
class Thaler:
    colour: str
    solid: Solid

    @classmethod
    def lying(cls, colour: str, place: complex, sizes: Sizes, level: int = 1) -> Self:
        axes = np.diag([sizes.thaler_radius, sizes.thaler_radius, sizes.thaler_height])
        return cls(colour, Solid(point(place, level * sizes.thaler_height), axes, domed=False))

    @property
    def place(self) -> complex:
        return complex(*self.solid.centre[:2])

    def points(self) -> Array:
        right, up, _ = self.solid.axes.T
        return patch(self.solid.centre, right, up, rounded=True)


@dataclass(frozen=True)
class Igloo:
    count: int
    place: complex
    turn: complex
    towards: complex
    tilt: float
    sizes: Sizes

    def solid(self, upright: bool = False) -> Solid:
        radius, height = self.sizes.igloo_radius, self.sizes.igloo_height
        axes = (
            leaning(self.towards, 180 if upright else self.tilt) @ spun(self.turn) * [radius, radius, height]
        )
        # The length of the last row is how far the dome reaches below its base's centre.
        return Solid(point(self.place, 0 if upright else float(np.linalg.norm(axes[2]))), axes, domed=True)

    def sticker_points(self, side: float = IGLOO_TAG) -> Array:
        solid = self.solid()
        right, up, _ = solid.axes.T * side / 2 / self.sizes.igloo_radius
        return patch(solid.centre, right, up)

    def in_notch(self, colour: str, chance: Chance) -> Thaler:
        """A thaler edgewise in the overturned dome's side."""
        dome, radius, down = self.solid(), self.sizes.thaler_radius, chance.uniform(0.25, 0.8)
        out = dome.axes @ [np.cos(down), 0, -np.sin(down)]
        centre = dome.centre + out * (1 + chance.uniform(-0.3, 0.5) * radius / np.linalg.norm(out))
        out /= np.linalg.norm(out)
        side = dome.axes[:, 1] / self.sizes.igloo_radius
        axes = np.column_stack([out, side, np.cross(out, side)]) * [radius, radius, self.sizes.thaler_height]
        centre[2] = max(centre[2], np.linalg.norm(axes[2, :2]) + axes[2, 2])
        return Thaler(colour, Solid(centre, axes, domed=False))


@dataclass(frozen=True)
class Staked:
    stake: Stake
    card: Card
    igloo: Igloo
    thaler: Thaler | None
