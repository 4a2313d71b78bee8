"""The claim that is being put together at the station: first its card, then its colour, then its count."""

from dataclasses import replace
from typing import cast

from companion.igloo_pop.game import IglooPopGame
from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.refusals import Illegal
from companion.rules.schema import Json


class DraftClaim:
    """The colour comes before the count. Otherwise an igloo shaken once more would pass for the next one."""

    def __init__(self, game: IglooPopGame) -> None:
        self.card: Card | None = None
        self.player: int | None = None
        self.at_station: int | None = None  # the claim that further shakes, rings or a tag are about
        self.card_unused = False  # chosen, with no claim on it since
        self.began_at = self.colour_at = float("-inf")
        self._game = game

    def stake(self, claim: int | None) -> Stake | None:
        return next((stake for stake in self._game.state.stakes if stake.revision == claim), None)

    def refuse_if_over(self) -> None:
        if self._game.state.ending is not None:
            raise Illegal("game-over" if self._game.state.finished else "between-games")

    def refuse_if_half_entered(self) -> None:
        if self.player is not None:
            raise Illegal("half-entered", player=self.player)

    def choose_card(self, card: Card, at: float) -> None:
        self.refuse_if_over()
        self._game.log.check({"type": "deal", "cards": [list(card.numbers)]})  # refuses a tenth card at once
        if self.card is None:
            self.began_at = at
        if card != self.card:
            self._enter_uncounted()
            self.card_unused = True
        self.card, self.at_station = card, None

    def choose_colour(self, colour: str, at: float) -> None:
        if (seat := self._game.seat_of(colour)) is None:
            raise Illegal("colour-unseated", colour=colour)
        self._game.log.check(self._claim(seat))  # has this player a thaler left?
        if seat == self.player:
            self.refuse_if_half_entered()  # a second igloo must not take the first one's place
        self._enter_uncounted()
        self.player, self.at_station, self.colour_at = seat, None, at

    def enter(self, player: int, igloo: int | None, estimated: bool = False) -> int:
        """Returns the claim's revision."""
        self._game.submit(self._claim(player, igloo, estimated))
        self.player, self.at_station = None, self._game.log.revision
        return self._game.log.revision

    def recount(self, stake: Stake, at: float) -> None:
        """That claim's igloo is to be counted again."""
        self.refuse_if_half_entered()
        self.choose_card(stake.card, at)
        self.at_station, self.card_unused = stake.revision, False
        if stake.igloo is not None:
            self._game.submit(correction(stake, None))

    def view(self) -> Json:
        return {
            "card": self.card and self.card.view(),
            "player": self.player,
            "in_cradle": self.at_station,
            "card_unused": self.card_unused,
        }

    def resume(self, draft: Json) -> None:
        self.card = draft["card"] and Card(tuple(draft["card"]["numbers"]), draft["card"]["copy"])
        self.player, self.at_station = draft["player"], draft["in_cradle"]
        self.card_unused = draft["card_unused"]

    def _enter_uncounted(self) -> None:
        """A claim that the table leaves for the next one is kept, and its count is asked for later."""
        if self.player is not None:
            self.enter(self.player, None)

    def _claim(self, player: int, igloo: int | None = None, estimated: bool = False) -> Json:
        return Stake(player, cast(Card, self.card), igloo, estimated=estimated).as_claim()


def correction(stake: Stake, igloo: int | None, estimated: bool = False) -> Json:
    claim = replace(stake, igloo=igloo, estimated=estimated).as_claim()
    return {"type": "correct", "target": stake.revision, "event": claim}
