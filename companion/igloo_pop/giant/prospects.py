"""What one more stake on a card would change, once the round is resolved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from companion.igloo_pop.giant.odds import Placed
from companion.rules.igloo_pop.cards import Card

_NEXT_TO_NEVER = 1e-15


@dataclass(frozen=True)
class Prospect:
    """Expected points are counted against putting the igloo back, and as if nobody staked afterwards."""

    card: Card
    right: float  # the chance that the igloo's count is on the card
    points: float
    rivals_points: float  # all of them together


def prospect(card: Card, seat: int, odds: Mapping[int, float], placed: Sequence[Placed]) -> Prospect:
    there = [igloo for igloo in placed if igloo.card == card]
    right = sum(odds.get(count, 0.0) for count in card.numbers)
    points = right - 1
    rivals_points = (1 - right) * sum(
        way.chance for way in _ways(there, card.numbers) if way.winner not in (None, seat)
    )
    for count in odds.keys() & card.numbers:
        for way in _ways(there, card.numbers, in_cradle=count):
            if way.winner != seat and count > max(way.owners, default=0):
                points += odds[count] * way.chance * way.prize(card, seat)
                if way.winner is not None:
                    rivals_points -= odds[count] * way.chance * way.prize(card, way.winner)
    return Prospect(card, right, points, rivals_points)


class _Way(NamedTuple):
    """One way for the igloos on a card to turn out."""

    chance: float
    owners: Mapping[int, int]  # of the right igloos, by count
    wrong: tuple[int, ...]  # the owners of the others

    @property
    def winner(self) -> int | None:
        return self.owners[max(self.owners)] if self.owners else None

    def prize(self, card: Card, winner: int) -> int:
        return card.points + len(self.wrong) - self.wrong.count(winner)


def _ways(igloos: Sequence[Placed], numbers: Sequence[int], in_cradle: int | None = None) -> list[_Way]:
    ways = [_Way(1.0, {}, ())]
    for igloo in igloos:
        # Never quite impossible, or two stakes that are sure of the same count would leave no way at all.
        miss = max(1 - sum(igloo.odds.get(count, 0.0) for count in numbers), _NEXT_TO_NEVER)
        ways = [_Way(way.chance * miss, way.owners, (*way.wrong, igloo.player)) for way in ways] + [
            _Way(way.chance * igloo.odds[count], {**way.owners, count: igloo.player}, way.wrong)
            for way in ways
            for count in numbers
            if count in igloo.odds and count != in_cradle and count not in way.owners
        ]
    total = sum(way.chance for way in ways)
    return [_Way(way.chance / total, way.owners, way.wrong) for way in ways]
