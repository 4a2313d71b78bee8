"""What one more stake on a card would change, once the round is resolved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from companion._giant.odds import Placed
from companion.rules._igloo_pop.cards import Card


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
    if not there:
        return Prospect(card, right, right * card.points - (1 - right), 0.0)
    points = rivals_points = 0.0
    for count, share in odds.items():
        ways = list(_ways(there, card.numbers, count))
        total = sum(weight for weight, _, _ in ways)
        for weight, owners, wrong in ways:
            chance = share * weight / total
            highest = max(owners, default=0)
            winner = owners.get(highest)
            if count not in card.numbers:
                points -= chance
                rivals_points += chance * (winner not in (None, seat))
            elif count > highest and winner != seat:
                points += chance * _prize(card, seat, wrong)
                rivals_points -= 0 if winner is None else chance * _prize(card, winner, wrong)
    return Prospect(card, right, points, rivals_points)


def _prize(card: Card, winner: int, wrong: Sequence[int]) -> int:
    return card.points + sum(player != winner for player in wrong)


def _ways(
    igloos: Sequence[Placed], numbers: Sequence[int], in_cradle: int
) -> Iterator[tuple[float, dict[int, int], tuple[int, ...]]]:
    """Each way for a card's igloos to turn out: its weight, who has each right count, and who is wrong."""
    if not igloos:
        yield 1.0, {}, ()
        return
    igloo = igloos[0]
    miss = sum(share for count, share in igloo.odds.items() if count not in numbers and count != in_cradle)
    for weight, owners, wrong in _ways(igloos[1:], numbers, in_cradle):
        if miss:
            yield weight * miss, owners, (*wrong, igloo.player)
        for count in numbers:
            if count in igloo.odds and count != in_cradle and count not in owners:
                yield weight * igloo.odds[count], {**owners, count: igloo.player}, wrong
