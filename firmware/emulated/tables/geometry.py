"""A pinhole camera, the two shapes that everything is made of, and which points they hide.

The world is in millimetres, with z up. A place on the table is the complex number x + iy.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = np.random.Generator


def point(place: complex, height: float = 0) -> Array:
    return np.array([place.real, place.imag, height])


def heading(rng: Rng) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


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


def aim(points: Array, rng: Rng, overhead: bool, easy: bool) -> Lens:
    """A camera far enough away to show all the points."""
    width, height = size = (1920, 1080) if overhead else (2304, 1728)
    focal = width / 2 / np.tan(np.radians(rng.uniform(60, 74)) / 2)
    tilt = rng.uniform(0, 8 if overhead else 15 if easy else 35)
    side = heading(rng) if overhead else -1j * np.exp(1j * rng.normal(0, 0.3))
    axes = leaning(side, tilt) @ spun(np.exp(1j * rng.normal(0, 0.08)))
    matrix = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ (axes * [1, -1, -1]).T
    # The near half of a table looks larger, so a leaning camera aims short of the middle.
    target, distance = point(side * tilt + 10 * heading(rng)), 400.0
    while not Lens(target + axes[:, 2] * distance, matrix, size).shows(points).all():
        distance *= 1.02
    spare = 1 if easy else rng.uniform(1, 1.12 if overhead else 1.25)
    return Lens(target + axes[:, 2] * distance * spare, matrix, size)


@dataclass(frozen=True)
class Solid:
    """In its own axes, the half of a unit ball below z = 0, or the unit cylinder from there to z = -1."""

    centre: Array
    axes: Array
    domed: bool

    def cast(self, eye: Array, rays: Array) -> tuple[Array, Array]:
        """For rays with x, y and z first: how far along each the solid begins (or infinity), and where."""
        inverse = np.linalg.inv(self.axes)
        x, y, z = start = (inverse @ (eye - self.centre)).tolist()
        dx, dy, dz = along = np.tensordot(inverse, rays, 1)
        a = dx * dx + dy * dy + self.domed * dz * dz
        b = x * dx + y * dy + self.domed * z * dz
        with np.errstate(invalid="ignore", divide="ignore"):
            root = np.sqrt(b * b - a * (x * x + y * y + self.domed * z * z - 1))
            top, bottom = -z / dz, (-1 - z) / dz
            enters = np.maximum((-b - root) / a, np.minimum(top, bottom))
            hit = enters <= np.minimum((-b + root) / a, np.maximum(top, bottom))
        return np.where(hit, enters, np.inf), (np.where(hit, enters, 0) * along).T + start

    def hides(self, eye: Array, points: Array) -> Array:
        return self.cast(eye, (points - eye).T)[0] < 1 - 1e-6

    def hull(self) -> Array:
        turns = np.linspace(0, 2 * np.pi, 24)
        rings = [(np.cos(up), -np.sin(up)) for up in np.linspace(0, np.pi / 2, 6)]
        rings = rings if self.domed else [(1, 0), (1, -1)]
        own = np.vstack([np.c_[r * np.cos(turns), r * np.sin(turns), np.full(24, z)] for r, z in rings])
        return np.asarray(self.centre + own @ self.axes.T)


@dataclass(frozen=True)
class Sheet:
    """A flat BGRA picture. `right` and `up` run from its centre to its edges."""

    picture: Array
    centre: Array
    right: Array
    up: Array

    def plane(self, eye: Array) -> Array:
        """From the picture's homogeneous pixels to directions from the eye."""
        height, width = self.picture.shape[:2]
        across, down = 2 * self.right / width, -2 * self.up / height
        return np.column_stack([across, down, self.centre - self.right + self.up + (across + down) / 2 - eye])

    def hides(self, eye: Array, points: Array) -> Array:
        """Only for a sheet that is above the points."""
        seen = np.linalg.solve(self.plane(eye), (points - eye).T)
        x, y = np.rint(seen[:2] / seen[2]).astype(int) + 1
        alpha = np.pad(self.picture[..., 3], 1)
        return np.asarray(alpha[y.clip(0, alpha.shape[0] - 1), x.clip(0, alpha.shape[1] - 1)] > 127)


def patch(centre: Array, right: Array, up: Array, rounded: bool = False) -> Array:
    """Points spread over a square, edges included, or over a disc."""
    x, y = np.mgrid[-1:1:13j, -1:1:13j].reshape(2, -1, 1)
    return np.asarray((centre + x * right + y * up)[(np.hypot(x, y)[:, 0] < 1) | (not rounded)])


def share_seen(points: Array, lens: Lens, things: Iterable[Solid | Sheet]) -> float:
    seen = lens.shows(points)
    for thing in things:
        seen &= ~thing.hides(lens.eye, points)
    return float(seen.mean())
