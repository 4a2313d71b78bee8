"""A layout at one moment: its picture, and which claims that hides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from firmware.emulated.tables import art
from firmware.emulated.tables.canvas import Canvas
from firmware.emulated.tables.layout import Layout
from firmware.emulated.tables.lens import Array, Chance, Lens
from firmware.emulated.tables.pieces import Igloo, Staked, Thaler
from firmware.emulated.tables.shapes import Sheet, Solid, share_seen

_EDGE_ON = np.cos(np.radians(80))


@dataclass(frozen=True)
class Scene:
    layout: Layout
    lens: Lens
    upright: Collection[int]
    raised: Sequence[Sheet]  # a hand or a held card, the lowest first

    def paint(self, colours: Collection[str], chance: Chance, easy: bool) -> Array:
        canvas = Canvas(self.lens, art.table(chance, easy), chance, easy)
        paints = {name: art.shade(name, chance) for name in sorted({*colours, "igloo"})}
        for card in self.layout.won + self.layout.cards:
            canvas.lay(art.card_face(card, chance))
        canvas.shadow(thaler.solid for thaler in self._thalers())
        for thaler in self._thalers():
            canvas.stand(thaler.solid, paints[thaler.colour])
        canvas.shadow(solid for _, solid in self._igloos())
        for igloo, solid in sorted(self._igloos(), key=lambda pair: -self._distance(pair[1])):
            base = art.igloo_base(igloo.count, self.layout.sizes.igloo_radius, paints["igloo"])
            canvas.stand(solid, paints["igloo"], base)
        canvas.shadow(self.raised)
        for sheet in self.raised:
            canvas.lay(sheet)
        return canvas.picture

    def hides(self, staked: Staked) -> bool:
        if staked.thaler is None or staked.igloo.count in self.upright:
            return True
        base = staked.igloo.solid()
        facing = base.axes[:, 2] @ (self.lens.eye - base.centre) / self._distance(base)
        others = [thaler.solid for thaler in self._thalers() if thaler is not staked.thaler]
        things: list[Solid | Sheet] = [*others, *(solid for _, solid in self._igloos()), *self.raised]
        return bool(
            facing < _EDGE_ON * self.layout.sizes.igloo_height
            or share_seen(staked.card.sticker_points(), self.lens, [*things, staked.thaler.solid]) < 1
            or share_seen(staked.igloo.sticker_points(), self.lens, things) < 1
            or share_seen(staked.thaler.points(), self.lens, things) < 0.5
        )

    def _thalers(self) -> list[Thaler]:
        turned = [staked for staked in self.layout.staked if staked.igloo.count not in self.upright]
        return self.layout.stocks + [staked.thaler for staked in turned if staked.thaler]

    def _igloos(self) -> list[tuple[Igloo, Solid]]:
        staked = [staked.igloo for staked in self.layout.staked]
        standing = [(igloo, igloo.solid(upright=True)) for igloo in self.layout.unstaked]
        return standing + [(igloo, igloo.solid(igloo.count in self.upright)) for igloo in staked]

    def _distance(self, solid: Solid) -> float:
        return float(np.linalg.norm(solid.centre - self.lens.eye))
