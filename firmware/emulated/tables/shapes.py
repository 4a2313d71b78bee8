"""The two shapes that everything is made of, and which points they hide."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from firmware.emulated.tables.lens import Array, Lens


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
