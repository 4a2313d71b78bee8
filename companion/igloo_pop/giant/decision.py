"""Which card gets the Giant's thaler, if any, by what a stake on each is expected to gain."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from companion.igloo_pop.giant.odds import KnownStake, PlacedIgloo, in_the_cradle, on_the_cards
from companion.rules.igloo_pop.cards import COUNTS, FACE_UP, Card
from companion.rules.igloo_pop.resolution import LONG_GAME_POINTS, Holdings, resolve_cards
from companion.rules.igloo_pop.state import IglooPop

_NEXT_TO_NEVER = 1e-15

Why = Literal[
    "game-over",
    "no-thaler",
    "no-card",
    "no-igloo",
    "already-claimed",
    "no-gain",
    "close-call",
    "last-thaler",
    "most-points",
]

# In points: what it costs to end, for want of thalers, a game that is not being won.
_EARLY_END = 1.0
# A lost thaler also costs the stakes it would have made. That is a guess, so it settles only close calls.
_THALERS_USE = 1.0
_CLOSE = 0.2
_DIGITS = 9  # so that rounding errors break no tie


@dataclass(frozen=True)
class Prospect:
    """Expected points are counted against putting the igloo back, and as if nobody staked afterwards."""

    card: Card
    right: float  # the chance that the igloo's count is on the card
    points: float
    rivals_points: float  # all of them together


def prospect(card: Card, seat: int, odds: Mapping[int, float], placed: Sequence[PlacedIgloo]) -> Prospect:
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


def _ways(igloos: Sequence[PlacedIgloo], numbers: Sequence[int], in_cradle: int | None = None) -> list[_Way]:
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


@dataclass(frozen=True)
class Decision:
    card: Card | None
    why: Why
    odds: Mapping[int, float] = field(default_factory=dict)
    prospects: Sequence[Prospect] = ()  # most points first


def decide(
    state: IglooPop, seat: int, belief: Mapping[int, float], told: Sequence[KnownStake] = ()
) -> Card | None:
    """The card to stake on, or None to put the igloo back."""
    return weigh(state, seat, belief, told).card


def weigh(
    state: IglooPop, seat: int, belief: Mapping[int, float], told: Sequence[KnownStake] = ()
) -> Decision:
    placed = on_the_cards(state, told)
    cards = sorted(state.face_up.union(stake.card for stake in told))
    if state.ending is not None:
        return Decision(None, "game-over")
    if sum(igloo.player == seat for igloo in placed) >= state.seats[seat].own:
        return Decision(None, "no-thaler")
    if not cards:
        return Decision(None, "no-card")
    if len(placed) >= len(COUNTS):
        return Decision(None, "no-igloo")
    if not (odds := in_the_cradle(belief, placed)):
        return Decision(None, "already-claimed")

    prospects = sorted(
        (prospect(card, seat, odds, placed) for card in cards),
        key=lambda each: (-_worth(each), round(each.rivals_points, _DIGITS), -each.right),
    )
    settled = _after_the_known_claims(state)
    if state.cards_left < FACE_UP or any(held.own == 0 for held in settled):
        peril = thrift = 0.0  # the game ends with this round, whatever the Giant does
    else:
        peril, thrift = _EARLY_END * _chance_that_a_miss_loses(state, settled, seat, placed), _THALERS_USE

    # Passing comes first, so that it wins a tie.
    choices = [None, *prospects]
    richest = max(choices, key=_worth)
    safe = max(choices, key=lambda each: _worth(each, peril))
    close = [each for each in choices if round(_worth(safe, peril) - _worth(each, peril), _DIGITS) < _CLOSE]
    chosen = max(close, key=lambda each: _worth(each, peril + thrift))
    why: Why = "no-gain" if chosen is None else "most-points"
    if chosen is not richest:
        why = "last-thaler" if peril else "close-call"
    return Decision(None if chosen is None else chosen.card, why, odds, prospects)


def _worth(choice: Prospect | None, cost_of_a_miss: float = 0.0) -> float:
    return 0.0 if choice is None else round(choice.points - cost_of_a_miss * (1 - choice.right), _DIGITS)


def _after_the_known_claims(state: IglooPop) -> Sequence[Holdings]:
    results = resolve_cards([stake for stake in state.claimed if stake.is_true])
    return [held.after(seat, results) for seat, held in enumerate(state.seats)]


def _chance_that_a_miss_loses(
    state: IglooPop, settled: Sequence[Holdings], seat: int, placed: Sequence[PlacedIgloo]
) -> float:
    """The chance that this stake, if it is wrong, takes the Giant's last thaler while it has no lead."""
    mine = [igloo for igloo in placed if igloo.player == seat]
    if len(mine) + 1 < state.seats[seat].own:
        return 0.0
    scores = [banked + held.score for banked, held in zip(state.banked, settled, strict=True)]
    without_thalers = scores.pop(seat) - settled[seat].own
    if without_thalers > max(scores) or (state.options.long_game and max(scores) < LONG_GAME_POINTS):
        return 0.0
    return math.prod(1 - sum(igloo.odds.get(count, 0.0) for count in igloo.card.numbers) for igloo in mine)
