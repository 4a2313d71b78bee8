"""A pinhole camera. The world is in millimetres, with z up; a place on the table is the complex x + iy."""

from dataclasses import dataclass, replace
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Chance = np.random.Generator


def point(place: complex, height: float = 0) -> Array:
    return np.array([place.real, place.imag, height])


def heading(chance: Chance) -> complex:
    return complex(np.exp(2j * np.pi * chance.random()))


def leaning(towards: complex, degrees: float) -> Array:
    """The rotation that tips the z axis that way."""
    return np.asarray(cv2.Rodrigues(point(1j * towards) * np.radians(degrees))[0])


def spun(turn: complex) -> Array:
    """The rotation about the z axis that points the x axis that way."""
    return np.column_stack([point(turn), point(1j * turn), point(0, 1)])


@dataclass(frozen=True)
class Lens:
    eye: Array
    matrix: Array  # from a direction in the world to homogeneous pixels
    size: tuple[int, int]

    def pixels(self, points: Array) -> Array:
        seen = (points - self.eye) @ self.matrix.T
        return np.asarray(seen[..., :2] / seen[..., 2:])

    def shows(self, points: Array) -> Array:
        return np.asarray((abs(self.pixels(points) / self.size - 0.5) < 0.5).all(axis=-1))

    def under(self, pixel: Array, height: float = 0) -> Array:
        """The point at that height which a pixel sees."""
        ray = np.linalg.solve(self.matrix, [*pixel, 1])
        return np.asarray(self.eye + ray * (height - self.eye[2]) / ray[2])

    def scaled(self, scale: float) -> Self:
        size = round(self.size[0] * scale), round(self.size[1] * scale)
        return replace(self, matrix=np.diag([scale, scale, 1]) @ self.matrix, size=size)

    def cutting(self, target: Array) -> Self:
        """Moved sideways until the picture's nearest edge runs through the target."""
        x, y = self.pixels(target)
        edges = np.array([(0, y), (self.size[0], y), (x, 0), (x, self.size[1])])
        shift = min((target - self.under(edge) for edge in edges), key=lambda shift: shift @ shift)
        return replace(self, eye=self.eye + shift)


def aim(points: Array, chance: Chance, overhead: bool, easy: bool) -> Lens:
    """A camera far enough away to show all the points."""
    width, height = size = (1920, 1080) if overhead else (2304, 1728)
    focal = width / 2 / np.tan(np.radians(chance.uniform(60, 74)) / 2)
    tilt = chance.uniform(0, 8 if overhead else 15 if easy else 35)
    side = heading(chance) if overhead else -1j * np.exp(1j * chance.normal(0, 0.3))
    axes = leaning(side, tilt) @ spun(np.exp(1j * chance.normal(0, 0.08)))
    matrix = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ (axes * [1, -1, -1]).T
    # The near half of a table looks larger, so a leaning camera aims short of the middle.
    target, distance = point(side * tilt + 10 * heading(chance)), 400.0
    while not Lens(target + axes[:, 2] * distance, matrix, size).shows(points).all():
        distance *= 1.02
    spare = 1 if easy else chance.uniform(1, 1.12 if overhead else 1.25)
    return Lens(target + axes[:, 2] * distance * spare, matrix, size)
