"""The ten cards, and how each lets a group be placed."""

from dataclasses import dataclass

from companion.rules.balloon_pop.board import Board, Direction

GROUP = 4
_EITHER_WAY: tuple[Direction, ...] = ("vertical", "horizontal")


@dataclass(frozen=True)
class Card:
    directions: tuple[Direction, ...]
    drops: tuple[int, ...] = ()  # the places in the group, from 0, of which one may be dropped

    @property
    def sizes(self) -> tuple[int, ...]:
        return (GROUP, GROUP - 1) if self.drops else (GROUP,)

    def fits(self, board: Board) -> bool:
        return any(board.room_for(size, direction) for size in self.sizes for direction in self.directions)


CARDS = {
    **dict.fromkeys((1, 2), Card(_EITHER_WAY, drops=(1, 2))),
    **dict.fromkeys((3, 4), Card(_EITHER_WAY, drops=(0, 3))),
    **dict.fromkeys((5, 6), Card(_EITHER_WAY)),
    **dict.fromkeys((7, 8), Card(("horizontal",))),
    **dict.fromkeys((9, 10), Card(("vertical",))),
}
