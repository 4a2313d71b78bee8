"""Igloo Pop's options and events, as recorded."""

from typing import Annotated, Literal

from pydantic import Field

from companion.rules.game import InRound
from companion.rules.igloo_pop.cards import DEFAULT_DECK, MAX_DECK
from companion.rules.refusals import Malformed
from companion.rules.schema import Strict

Face = Annotated[list[int], Field(max_length=12)]


class Giant(Strict):
    seat: int
    level: Annotated[int, Field(ge=1, le=3)]


class Aid(Strict):
    seat: int
    hint: Literal["picture", "range", "chances"]


class Options(Strict):
    ending: Literal["last-round", "stop"] = "last-round"
    long_game: bool = False
    deck: list[Face] = Field(default_factory=DEFAULT_DECK.copy)
    giant: Giant | None = None
    aids: Annotated[list[Aid], Field(max_length=6)] = Field(default_factory=list)

    def check_seats(self, players: int) -> None:
        seats = [aid.seat for aid in self.aids] + ([self.giant.seat] if self.giant else [])
        for seat in seats:
            if seat not in range(players):
                raise Malformed("no-such-seat", seat=seat, seats=players)
            if seats.count(seat) > 1:
                raise Malformed("seat-twice", seat=seat)


class Deal(InRound):
    type: Literal["deal"]
    cards: Annotated[list[Face], Field(max_length=MAX_DECK)]


class Claim(InRound):
    type: Literal["claim"]
    player: int
    card: Face
    card_copy: int | None = None
    igloo: int | None
    estimated: bool = False


class TurnDown(InRound):
    type: Literal["turn-down"]
    card: Face
    card_copy: int | None = None


class AddCard(InRound):
    """A card turns up that the deck lacks. The deck keeps its size, so some other card in it is not real."""

    type: Literal["add-card"]
    card: Face


class Resolve(InRound):
    type: Literal["resolve"]


class NextGame(InRound):
    type: Literal["next-game"]
    early: bool = False  # the table began it although the last game, once corrected, was not over


IglooPopMove = Deal | TurnDown | AddCard | Claim | Resolve | NextGame
MOVE_TYPES: dict[str, type[Strict]] = {
    "deal": Deal,
    "turn-down": TurnDown,
    "add-card": AddCard,
    "claim": Claim,
    "resolve": Resolve,
    "next-game": NextGame,
}
