"""What each player holds, and who wins."""

from collections.abc import Sequence
from dataclasses import dataclass

from companion.rules.igloo_pop.cards import Card
from companion.rules.igloo_pop.resolution import CardResult
from companion.rules.schema import Json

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


def leaders(values: Sequence[int], among: Sequence[int]) -> tuple[int, ...]:
    best = max(values[seat] for seat in among)
    return tuple(seat for seat in among if values[seat] == best)


def winners_of_game(seats: Sequence[Holdings]) -> tuple[tuple[int, ...], str]:
    """The winning seats, and what set them apart: "points", "cards", "captured", or nothing ("shared")."""
    tests = {
        "points": [seat.score for seat in seats],
        "cards": [len(seat.cards) for seat in seats],
        "captured": [seat.captured for seat in seats],
    }
    winners = tuple(range(len(seats)))
    for name, values in tests.items():
        winners = leaders(values, winners)
        if len(winners) == 1:
            return winners, name
    return winners, "shared"
