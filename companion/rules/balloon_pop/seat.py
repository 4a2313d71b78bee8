"""One player's board, cards and turn, and what each of their events does to them."""

from dataclasses import dataclass, field, replace
from typing import Self

from companion.rules.balloon_pop.board import Board, Series
from companion.rules.balloon_pop.cards import CARDS
from companion.rules.balloon_pop.events import Bid, Place, Pop
from companion.rules.refusals import Illegal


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
