"""All that a referee has to remember: the board, the hands, and how far the turn has got."""

from dataclasses import dataclass, replace
from typing import Literal

from companion.rules.igloo_igloo.board import SUPPLY, Board, Species, without_one
from companion.rules.igloo_igloo.events import Kept, NameTile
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


Stage = Literal["start", "place", "melt", "drift", "step", "defend", "flee", "act", "over"]
ACTION_POINTS = 3


@dataclass(frozen=True)
class Danger:
    """A bear or a thaw on a square with Inuit."""

    square: str
    asked: tuple[int, ...]  # the seats that have yet to say whether they harpoon the bear
    fleeing: tuple[int, ...]  # a seat for each Inuk who must go if nobody does


@dataclass(frozen=True)
class Turn:
    seat: int
    melted: bool = False
    points: int = ACTION_POINTS
    played: frozenset[tuple[int, Kept]] = frozenset()  # with the seat, since defenders play too
    drifting: bool = False
    steps: int = 0  # those left of an animal move
    danger: Danger | None = None


@dataclass(frozen=True)
class Position:
    expert: bool
    board: Board
    hands: tuple[Hand, ...]
    phase: Literal["start", "place", "turns", "melted-out", "tallied"] = "start"
    turn: Turn = Turn(0)
    turns_done: int = 0
    supply: tuple[tuple[Species, int], ...] = SUPPLY

    @property
    def players(self) -> int:
        return len(self.hands)

    @property
    def stage(self) -> Stage:
        """What the game is waiting for."""
        turn = self.turn
        if self.phase == "start" or self.phase == "place":
            return self.phase
        if self.phase != "turns":
            return "over"
        if turn.danger is not None:
            return "defend" if turn.danger.asked else "flee"
        if turn.drifting:
            return "drift"
        if turn.steps:
            return "step"
        # A kept tile that is played first can leave nothing to melt.
        return "act" if turn.melted or not self.board.meltable else "melt"

    @property
    def actor(self) -> int:
        """The seat that must act next."""
        danger = self.turn.danger
        return danger.asked[0] if danger and danger.asked else self.turn.seat

    def in_supply(self, species: Species) -> list[int]:
        return [value for kind, value in self.supply if kind == species]

    def with_hand(self, seat: int, hand: Hand) -> "Position":
        return replace(self, hands=(*self.hands[:seat], hand, *self.hands[seat + 1 :]))

    def might_play(self, seat: int, kind: Kept) -> bool:
        """Whether the seat could play that tile, as far as others know."""
        return bool(self.hands[seat].tiles) and (seat, kind) not in self.turn.played

    def after_playing(self, seat: int, kind: Kept) -> "Position":
        if (seat, kind) in self.turn.played:
            raise Illegal("same-tile-twice", player=seat)
        position = self.with_hand(seat, self.hands[seat].spent(kind, seat))
        return replace(position, turn=replace(self.turn, played=self.turn.played | {(seat, kind)}))
