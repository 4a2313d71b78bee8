"""A player's kept tiles. How many there are is public; what they are is not."""

from dataclasses import dataclass, replace

from companion.rules.igloo_igloo.events import Kept, NameTile
from companion.rules.igloo_igloo.pieces import without_one
from companion.rules.refusals import Illegal


@dataclass(frozen=True)
class Hand:
    tiles: tuple[Kept | None, ...] = ()  # None for one that has not been named
    # Never cleared, since that would tell others which tile was played.
    ever_named: bool = False

    def hidden(self) -> "Hand":
        return replace(self, tiles=(None,) * len(self.tiles))

    def drawn(self) -> "Hand":
        return replace(self, tiles=(*self.tiles, None))

    def named(self, move: NameTile) -> "Hand":
        if move.was not in self.tiles:
            raise Illegal("tile-not-held", player=move.player)
        index = self.tiles.index(move.was)
        return Hand((*self.tiles[:index], move.tile, *self.tiles[index + 1 :]), ever_named=True)

    def spent(self, kind: Kept, seat: int) -> "Hand":
        for tile in (kind, None):
            if tile in self.tiles:
                return replace(self, tiles=without_one(self.tiles, tile))
        raise Illegal("tile-not-held", player=seat)
