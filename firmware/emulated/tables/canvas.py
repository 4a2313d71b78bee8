"""Paints shapes in perspective, each only within its own box of pixels."""

from collections.abc import Iterable

import cv2
import numpy as np

from firmware.emulated.tables.lens import Array, Chance, Lens, heading, leaning
from firmware.emulated.tables.shapes import Sheet, Solid

_COARSE = 4  # shadows are soft, so they are drawn this much smaller


class Canvas:
    def __init__(self, lens: Lens, table: Sheet, chance: Chance, easy: bool) -> None:
        self._lens = lens
        self._lamp = leaning(heading(chance), chance.uniform(5, 20 if easy else 48))[:, 2]
        self._darkness = 0.2 if easy else chance.uniform(0.15, 0.55)
        self._softness = chance.uniform(0.001, 0.004) * lens.size[0] / _COARSE
        self._gloss = 15 if easy else chance.uniform(5, 70)
        self._depth = np.full(lens.size[::-1], np.inf, np.float32)
        view = lens.matrix @ table.plane(lens.eye)
        self.picture: Array = cv2.warpPerspective(
            table.picture, view, lens.size, borderMode=cv2.BORDER_REFLECT
        )

    def lay(self, sheet: Sheet) -> None:
        """Paint a sheet over whatever is there."""
        corners = [sheet.centre + x * sheet.right + y * sheet.up for x in (-1, 1) for y in (-1, 1)]
        if box := self._box(np.array(corners)):
            where, view, size = box
            self._blend(where, cv2.warpPerspective(sheet.picture, view @ sheet.plane(self._lens.eye), size))

    def stand(self, solid: Solid, colour: Array, face: Array | None = None) -> None:
        """Paint a solid where no other is nearer, with a picture on its flat face."""
        if not (box := self._box(solid.hull())):
            return
        where, view, (width, height) = box
        eye, back = self._lens.eye, np.linalg.inv(view)
        pixels = np.vstack([np.indices((height, width))[::-1].reshape(2, -1), np.ones(width * height)])
        rays = back @ pixels
        depth, own = solid.cast(eye, rays)
        hit = np.flatnonzero(depth < cv2.resize(self._depth[where], (width, height), interpolation=0).ravel())
        own, flat = own[hit], own[hit, 2] > -1e-6
        normals = own * [1, 1, solid.domed]
        normals[flat | (own[:, 2] < -1 + 1e-6)] = (0, 0, 1)
        normals = normals @ np.linalg.inv(solid.axes)
        normals /= np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None]
        # A level face is as bright as the table.
        lit = 0.45 + 0.1 * normals[:, 2] + 0.45 * (normals @ self._lamp).clip(0) / self._lamp[2]
        halfway = self._lamp + (eye - solid.centre) / np.linalg.norm(eye - solid.centre)
        shine = self._gloss * (normals @ (halfway / np.linalg.norm(halfway))).clip(0.5) ** 40
        paint = np.tile(colour, (len(hit), 1))
        if face is not None:
            x, y = ((own[flat, :2] * [1, -1] + 1) / 2 * len(face)).astype(int).clip(0, len(face) - 1).T
            paint[flat] = face[y, x]
        layer = np.zeros((width * height, 4), np.uint8)
        layer[hit, :3], layer[hit, 3] = (paint * lit[:, None] + shine[:, None]).clip(0, 255), 255
        self._blend(where, layer.reshape(height, width, 4))
        # The farthest of four samples, so that what is behind still fills a pixel that an edge crosses.
        farthest = cv2.dilate(depth.reshape(height, width), np.ones((2, 2)))[1::2, 1::2]
        self._depth[where] = np.minimum(self._depth[where], farthest)

    def shadow(self, things: Iterable[Solid | Sheet]) -> None:
        """Darken what has been painted so far, as if it were all level with the table."""
        small = self._lens.scaled(1 / _COARSE)
        mask = np.zeros(small.size[::-1], np.uint8)
        falling = np.eye(3) - np.outer(self._lamp / self._lamp[2], [0, 0, 1])
        for thing in things:
            if isinstance(thing, Solid):
                outline = (small.pixels(thing.hull() @ falling.T) * 16).astype(np.int32)
                cv2.fillConvexPoly(mask, cv2.convexHull(outline), (255,), cv2.LINE_8, 4)
            else:
                fallen = Sheet(thing.picture, falling @ thing.centre, thing.right, thing.up)
                alpha = cv2.blur(thing.picture[..., 3], (15, 15))
                mask |= cv2.warpPerspective(alpha, small.matrix @ fallen.plane(small.eye), small.size)
        if mask.any():
            light = (255 - self._darkness * cv2.GaussianBlur(mask, (0, 0), self._softness)).astype(np.uint8)
            full = cv2.cvtColor(cv2.resize(light, self._lens.size), cv2.COLOR_GRAY2BGR)
            self.picture = cv2.multiply(self.picture, full, scale=1 / 255)

    def _box(self, points: Array) -> tuple[tuple[slice, slice], Array, tuple[int, int]] | None:
        """The pixels round the points, and the view and size of that box drawn twice as fine."""
        pixels = self._lens.pixels(points)
        left, top = (pixels.min(axis=0) - 3).clip(0, self._lens.size).astype(int).tolist()
        right, bottom = (pixels.max(axis=0) + 4).clip(0, self._lens.size).astype(int).tolist()
        if left == right or top == bottom:
            return None
        view = np.array([[2, 0, 0.5 - 2 * left], [0, 2, 0.5 - 2 * top], [0, 0, 1]]) @ self._lens.matrix
        return (slice(top, bottom), slice(left, right)), view, (2 * (right - left), 2 * (bottom - top))

    def _blend(self, where: tuple[slice, slice], fine: Array) -> None:
        layer = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        through = cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(self.picture[where], through, scale=1 / 255)
        self.picture[where] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))
