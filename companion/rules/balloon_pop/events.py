"""Balloon Pop's options and events, as recorded."""

from typing import Annotated, Literal

from pydantic import Field

from companion.rules.balloon_pop.board import Direction, Kind
from companion.rules.game import InRound
from companion.rules.schema import Strict


class Options(Strict):
    bonus: bool = False


class ByPlayer(InRound):
    player: int


class Bid(ByPlayer):
    type: Literal["bid"]
    card: int


class Place(ByPlayer):
    type: Literal["place"]
    card: int
    balloons: Annotated[str, Field(pattern="^[rgbyRGBYw]{3,4}$")]
    direction: Direction
    column: int


class Pop(ByPlayer):
    type: Literal["pop"]
    series: Kind
    at: Annotated[list[int], Field(min_length=2, max_length=2)]


MOVE_TYPES: dict[str, type[Strict]] = {"bid": Bid, "place": Place, "pop": Pop}
