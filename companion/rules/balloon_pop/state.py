"""A game of Balloon Pop as it stands: the rounds, the picking order and the winner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from companion.rules.balloon_pop.events import MOVE_TYPES, Bid, Options, Place, Pop
from companion.rules.balloon_pop.seat import CARDS_VIEW, Seat, seat_view
from companion.rules.game import NoSecrets, Standing, check_seat, count_players, leaders
from companion.rules.header import Header
from companion.rules.refusals import Illegal
from companion.rules.schema import Json, Strict, parse

ROUNDS = 8


@dataclass(frozen=True)
class BalloonPop(NoSecrets):
    seats: tuple[Seat, ...]
    bonus: int  # for each series after a turn's first
    round: int = 1
    finished: bool = False

    @classmethod
    def start(cls, header: Header) -> Self:
        players = count_players(header, 2, 4)
        return cls((Seat(),) * players, bonus=int(parse(Options, header.options).bonus))

    @classmethod
    def move_types(cls) -> Mapping[str, type[Strict]]:
        return MOVE_TYPES

    @property
    def clockwise(self) -> list[int]:
        """The seats, beginning with this round's first player."""
        return [(self.round - 1 + step) % len(self.seats) for step in range(len(self.seats))]

    @property
    def picking_order(self) -> list[int] | None:
        """The seats in picking order, or None until every card is down."""
        cards = {number: seat.card for number, seat in enumerate(self.seats) if seat.card is not None}
        if len(cards) < len(self.seats):
            return None
        return sorted(self.clockwise, key=lambda number: -cards[number])

    @property
    def untouched(self) -> bool:
        """Whether nobody has done anything in this round."""
        return all(seat.card is None for seat in self.seats)

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(sum(seat.gains) + (seat.board.end_bonus if self.finished else 0) for seat in self.seats)

    @property
    def decided_by(self) -> Literal["points", "balloons", "shared"]:
        if len(self.standing().winners) > 1:
            return "shared"
        return "balloons" if self.scores.count(max(self.scores)) > 1 else "points"

    def standing(self) -> Standing:
        if not self.finished:
            return Standing(False, self.scores, ())
        fewest_balloons = (-seat.board.balloons for seat in self.seats)
        return Standing(True, self.scores, leaders(zip(self.scores, fewest_balloons, strict=True)))

    def play(self, move: Bid | Place | Pop, revision: int) -> Self:
        if self.finished:
            raise Illegal("game-over")
        move.check_round(self.round)
        check_seat(move.player, len(self.seats))
        seat = self.seats[move.player]
        if isinstance(move, Bid):
            seat = seat.bid(move, revision)
        elif isinstance(move, Place):
            seat = seat.place(move, revision)
        else:
            seat = seat.pop(move, revision, self.bonus)
        seats = (*self.seats[: move.player], seat, *self.seats[move.player + 1 :])
        if not all(seat.done for seat in seats):
            return replace(self, seats=seats)
        if self.round == ROUNDS:
            return replace(self, seats=seats, finished=True)
        return replace(self, seats=tuple(seat.in_next_round() for seat in seats), round=self.round + 1)

    def view(self) -> Json:
        return {
            "round": self.round,
            "rounds": ROUNDS,
            "cards": CARDS_VIEW,
            "clockwise": self.clockwise,
            "picking_order": self.picking_order,
            # Last round's move can be undone only until someone acts in this one.
            "seats": [
                seat_view(seat, self.bonus, may_undo=seat.card is not None or self.untouched)
                for seat in self.seats
            ],
            "decided_by": self.decided_by if self.finished else None,
        }
