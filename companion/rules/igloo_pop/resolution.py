"""Scoring: who wins each card of a round, where each thaler goes, and who wins the game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from companion.rules.game import leaders
from companion.rules.igloo_pop.cards import Card
from companion.rules.schema import Json


@dataclass(frozen=True)
class Stake:
    """A player's thaler in an igloo on a card. `igloo` is its count, or None while that is not known."""

    player: int
    card: Card
    igloo: int | None
    estimated: bool = False
    revision: int = 0
    displaced: bool = False  # it had an estimate, which gave way to another claim

    @property
    def is_true(self) -> bool:
        return self.igloo is not None and not self.estimated

    def as_claim(self) -> Json:
        event = {"type": "claim", "player": self.player, "card": list(self.card.numbers), "igloo": self.igloo}
        if self.card.copy > 1:
            event["card_copy"] = self.card.copy
        return event | {"estimated": True} if self.estimated else event

    def view(self) -> Json:
        return {**vars(self), "card": self.card.view()}


@dataclass(frozen=True)
class Thaler:
    """What became of one staked thaler. `to` is the seat that has it now, or None if it left the game."""

    player: int
    igloo: int
    estimated: bool
    fate: Literal["home", "captured", "lost"]
    to: int | None
    why: Literal["highest-right", "right", "wrong", "winners-own-wrong", "nobody-right"]


@dataclass(frozen=True)
class CardResult:
    card: Card
    winner: int | None
    thalers: tuple[Thaler, ...]

    def view(self) -> Json:
        return {"card": self.card.view(), "winner": self.winner, "thalers": [*map(vars, self.thalers)]}


@dataclass(frozen=True)
class Resolution:
    round: int
    cards: tuple[CardResult, ...]
    gains: tuple[int, ...]  # by seat; negative for a loss

    def view(self) -> Json:
        return {"round": self.round, "cards": [card.view() for card in self.cards], "gains": list(self.gains)}


def resolve_cards(stakes: Sequence[Stake]) -> tuple[CardResult, ...]:
    """Cards and igloos come out sorted, so the order in which they were claimed leaves no trace."""
    cards = sorted({stake.card for stake in stakes})
    return tuple(_resolve_card(card, (stake for stake in stakes if stake.card == card)) for card in cards)


def _resolve_card(card: Card, stakes: Iterable[Stake]) -> CardResult:
    by_count = {stake.igloo: stake for stake in stakes if stake.igloo is not None}
    best = max(by_count.keys() & set(card.numbers), default=None)
    winner = None if best is None else by_count[best].player

    def follow(count: int, stake: Stake) -> Thaler:
        staked = (stake.player, count, stake.estimated)
        if count in card.numbers:
            return Thaler(*staked, "home", stake.player, "highest-right" if count == best else "right")
        if winner is None:
            return Thaler(*staked, "lost", None, "nobody-right")
        if winner == stake.player:
            return Thaler(*staked, "lost", None, "winners-own-wrong")
        return Thaler(*staked, "captured", winner, "wrong")

    thalers = (follow(count, by_count[count]) for count in sorted(by_count, reverse=True))
    return CardResult(card, winner, tuple(thalers))


THALERS_EACH = 10
LONG_GAME_POINTS = 100


@dataclass(frozen=True)
class Holdings:
    own: int = THALERS_EACH
    captured: int = 0
    lost: int = 0  # this player's thalers that left the game
    cards: tuple[Card, ...] = ()

    @property
    def card_points(self) -> int:
        return sum(card.points for card in self.cards)

    @property
    def score(self) -> int:
        return self.card_points + self.own + self.captured

    def after(self, seat: int, results: Sequence[CardResult]) -> "Holdings":
        thalers = [thaler for result in results for thaler in result.thalers]
        fates = [thaler.fate for thaler in thalers if thaler.player == seat]
        return Holdings(
            own=self.own - fates.count("captured") - fates.count("lost"),
            captured=self.captured + sum(t.fate == "captured" and t.to == seat for t in thalers),
            lost=self.lost + fates.count("lost"),
            cards=self.cards + tuple(result.card for result in results if result.winner == seat),
        )

    def view(self) -> Json:
        return {
            "own": self.own,
            "captured": self.captured,
            "cards": len(self.cards),
            "card_points": self.card_points,
            "score": self.score,
        }


def winners_of_game(seats: Sequence[Holdings]) -> tuple[tuple[int, ...], str]:
    """The winning seats, and what set them apart: "points", "cards", "captured", or nothing ("shared")."""
    merits = [(seat.score, len(seat.cards), seat.captured) for seat in seats]
    for tests, name in enumerate(("points", "cards", "captured"), start=1):
        if len(winners := leaders(merit[:tests] for merit in merits)) == 1:
            return winners, name
    return winners, "shared"
