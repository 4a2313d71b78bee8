"""One player's board, cards and turn: what each event does to them, and what the page is told."""

from dataclasses import dataclass, field, replace
from typing import Self

from companion.rules.balloon_pop.board import CARDS, WHITE, Board, Series, pop_orders
from companion.rules.balloon_pop.events import Bid, Place, Pop
from companion.rules.refusals import Illegal
from companion.rules.schema import Json


@dataclass(frozen=True)
class Change:
    """The last thing that happened on a board."""

    revision: int
    before: Board
    popped: Series | None = None
    points: int = 0


@dataclass(frozen=True)
class Choice:
    """A player's last own decision, with the pops that followed from it by force."""

    type: str
    revisions: tuple[int, ...]


@dataclass(frozen=True)
class Seat:
    board: Board = field(default_factory=Board)
    series: tuple[Series, ...] = ()
    spent: tuple[int, ...] = ()  # the cards of earlier rounds
    gains: tuple[int, ...] = ()  # the points of each round in which a group has been placed
    card: int | None = None
    placed: bool = False
    pops: int = 0
    change: Change | None = None
    choice: Choice | None = None

    @property
    def done(self) -> bool:
        return self.placed and not self.series

    def bid(self, bid: Bid, revision: int) -> Self:
        self._check_not_placed(bid.player)
        if self.card is not None:
            raise Illegal("bid-twice", player=bid.player, number=self.card)
        self._check_in_hand(bid.card, bid.player)
        if not CARDS[bid.card].fits(self.board):
            raise Illegal("bid-cannot-fit", player=bid.player, number=bid.card)
        return replace(self, card=bid.card, choice=Choice(bid.type, (revision,)))

    def place(self, place: Place, revision: int) -> Self:
        self._check_not_placed(place.player)
        if self.card not in (None, place.card):
            raise Illegal("other-than-bid", player=place.player, number=self.card)
        self._check_in_hand(place.card, place.player)
        card = CARDS[place.card]
        if place.direction not in card.directions:
            upright = place.direction == "vertical"
            raise Illegal("only-horizontal" if upright else "only-vertical", number=place.card)
        if len(place.balloons) not in card.sizes:
            raise Illegal("drops-no-balloon", number=place.card)
        if place.column not in self.board.room_for(len(place.balloons), place.direction):
            raise Illegal("group-does-not-fit")
        board = self.board.with_group(place.balloons, place.direction, place.column)
        return replace(
            self,
            board=board,
            series=tuple(board.series()),
            gains=(*self.gains, 0),
            card=place.card,
            placed=True,
            change=Change(revision, self.board),
            choice=Choice(place.type, (revision,)),
        )

    def pop(self, pop: Pop, revision: int, bonus: int) -> Self:
        series = self.board.series_through((pop.at[0], pop.at[1]), pop.series)
        if series is None:
            raise Illegal("no-symbol-series" if pop.series == "symbol" else "no-colour-series")
        points = series.points + (bonus if self.pops else 0)
        board = self.board.without(series)
        choice = Choice(pop.type, (revision,))
        if len(self.series) == 1 and self.choice is not None:
            choice = replace(self.choice, revisions=(*self.choice.revisions, revision))
        return replace(
            self,
            board=board,
            series=tuple(board.series()),
            gains=(*self.gains[:-1], self.gains[-1] + points),
            pops=self.pops + 1,
            change=Change(revision, self.board, series, points),
            choice=choice,
        )

    def in_next_round(self) -> Self:
        assert self.card is not None
        return replace(self, spent=(*self.spent, self.card), card=None, placed=False, pops=0)

    def _check_not_placed(self, player: int) -> None:
        if self.placed:
            raise Illegal("series-left" if self.series else "placed-already", player=player)

    def _check_in_hand(self, card: int, player: int) -> None:
        if card not in CARDS:
            raise Illegal("no-such-balloon-card", number=card)
        if card in self.spent:
            raise Illegal("card-played-already", player=player, number=card)


CARDS_VIEW = [
    {"number": number, "directions": card.directions, "drops": card.drops} for number, card in CARDS.items()
]


def seat_view(seat: Seat, bonus: int, may_undo: bool) -> Json:
    step = "card" if seat.card is None else "place" if not seat.placed else "pop" if seat.series else "done"
    board, choice = seat.board, seat.choice
    return {
        "step": step,
        "columns": list(board.columns),
        "card": seat.card,
        "spent": sorted(seat.spent),
        "no_room": [number for number, card in CARDS.items() if not card.fits(board)],
        "placements": _placements(seat) if step == "place" else [],
        **_series_view(seat, bonus),
        "change": seat.change and _change_view(seat.change),
        "undo": {"type": choice.type, "revisions": choice.revisions[::-1]} if choice and may_undo else None,
        "gains": list(seat.gains),
        "balloons": board.balloons,
        "end_bonus": {"columns": board.empty_columns, "rows": board.end_bonus - board.empty_columns},
    }


def _placements(seat: Seat) -> list[Json]:
    assert seat.card is not None
    card = CARDS[seat.card]
    return [
        {"size": size, "direction": direction, "columns": seat.board.room_for(size, direction)}
        for size in card.sizes
        for direction in card.directions
    ]


def _series_view(seat: Seat, bonus: int) -> Json:
    ahead = pop_orders(seat.board, bonus)
    first_bonus = bonus if seat.pops else 0
    series = [
        {
            "series": first.kind,
            "cells": [list(cell) for cell in sorted(first.cells)],
            "orders": [
                {"total": total + first_bonus, "steps": _steps(order, seat.board, first_bonus, bonus)}
                for total, order in sorted(orders.items(), reverse=True)
            ],
        }
        for first, orders in ahead.by_first.items()
    ]
    return {"series": series, "all_totals": ahead.complete}


def _steps(order: tuple[Series, ...], board: Board, first_bonus: int, bonus: int) -> list[Json]:
    steps: list[Json] = []
    for series in order:
        white = all(board.columns[column][row] == WHITE for column, row in series.cells)
        points = series.points + (bonus if steps else first_bonus)
        steps.append({"kind": WHITE if white else series.kind, "size": len(series.cells), "points": points})
        board = board.without(series)
    return steps


def _change_view(change: Change) -> Json:
    return {
        "revision": change.revision,
        "before": list(change.before.columns),
        "popped": [list(cell) for cell in sorted(change.popped.cells)] if change.popped else [],
        "points": change.points,
    }
