"""A game of Igloo Igloo as the engine sees it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from companion.rules.game import Standing, count_players
from companion.rules.header import Header
from companion.rules.igloo_igloo import melting, referee, scoring
from companion.rules.igloo_igloo.actions import COSTS
from companion.rules.igloo_igloo.board import Board
from companion.rules.igloo_igloo.choices import choices
from companion.rules.igloo_igloo.events import MOVE_TYPES, Event, Move, NameTile, Options, tile_played
from companion.rules.igloo_igloo.hand import Hand
from companion.rules.igloo_igloo.pieces import IGLOOS_EACH, Tribe, inuit_each
from companion.rules.igloo_igloo.position import Position
from companion.rules.igloo_igloo.squares import CENTRE, SEA, in_order
from companion.rules.schema import Json, Strict, parse


@dataclass(frozen=True)
class IglooIgloo:
    position: Position

    @classmethod
    def start(cls, header: Header) -> Self:
        players = count_players(header, 2, 4)
        board = Board(SEA.difference(CENTRE), (Tribe(),) * players)
        return cls(Position(parse(Options, header.options).expert, board, (Hand(),) * players))

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        return MOVE_TYPES

    def play(self, move: Event, revision: int) -> Self:
        return type(self)(referee.play(self.position, move))

    @property
    def round(self) -> int:
        position = self.position
        # The turn in which nothing could melt was never played.
        return (position.turns_done - (position.phase == "melted-out")) // position.players + 1

    @property
    def finished(self) -> bool:
        return self.position.stage == "over"

    @property
    def count(self) -> scoring.Count:
        position = self.position
        # No score yet, or the first Inuk placed, alone on 56 tiles, would lead by 3,136.
        if position.stage in ("start", "place"):
            return scoring.Count((), (0,) * position.players)
        return scoring.count(position.board, position.expert)

    def standing(self) -> Standing:
        return Standing(self.finished, self.count.scores, self.count.winners if self.finished else ())

    @property
    def has_secrets(self) -> bool:
        return not self.finished

    def seen_by(self, seats: Collection[int]) -> Self:
        hands = (hand if seat in seats else hand.hidden() for seat, hand in enumerate(self.position.hands))
        return type(self)(replace(self.position, hands=tuple(hands)))

    def secret_of(self, move: Event) -> int | None:
        return move.player if isinstance(move, NameTile) and not self.finished else None

    def needs_seat(self, move: Event) -> int | None:
        if not isinstance(move, Move) or move.player not in range(self.position.players):
            return None
        draws_on_names = tile_played(move) and self.position.hands[move.player].ever_named
        return move.player if isinstance(move, NameTile) or draws_on_names else None

    def view(self) -> Json:
        position, board, turn = self.position, self.position.board, self.position.turn
        return {
            "stage": position.stage,
            "tallied": position.phase == "tallied",
            "expert": position.expert,
            "pieces": {"inuit": inuit_each(position.players), "igloos": IGLOOS_EACH},
            "costs": COSTS,
            "actor": position.actor,
            "points": turn.points,
            "steps": turn.steps,
            "danger": turn.danger and turn.danger.square,
            "ice": in_order(board.ice),
            "pack": in_order(board.pack),
            "animals": [animal._asdict() for animal in sorted(board.animals)],
            "tribes": [vars(tribe) for tribe in board.tribes],
            "hands": [list(hand.tiles) for hand in position.hands],
            "supply": {"fish": position.in_supply("fish"), "pack": position.in_supply("fox")},
            "draws": {tile: melting.draws(position, tile) for tile in ("fish", "pack")},
            "islands": [{**vars(each), "shares": [*map(vars, each.shares)]} for each in self.count.islands],
            "decided_by": self.count.decided_by if self.finished else None,
            "choices": choices(position),
        }
