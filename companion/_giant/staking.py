"""Which card gets the Giant's thaler, if any."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from companion._giant.odds import Placed, Told, in_the_cradle, on_the_cards
from companion._giant.prospects import Prospect, prospect
from companion.rules._igloo_pop.cards import COUNTS, FACE_UP, Card
from companion.rules._igloo_pop.state import IglooPop

Why = Literal[
    "game-over",
    "no-thaler",
    "no-card",
    "no-igloo",
    "already-claimed",
    "no-gain",
    "last-thaler",
    "most-points",
]

# In points: what it costs to end, for want of thalers, a game that is not being won.
_EARLY_END = 1.0
_DIGITS = 9  # so that rounding errors break no tie


@dataclass(frozen=True)
class Decision:
    card: Card | None
    why: Why
    odds: Mapping[int, float] = field(default_factory=dict)
    prospects: Sequence[Prospect] = ()  # most points first


def decide(state: IglooPop, seat: int, belief: Mapping[int, float], told: Sequence[Told] = ()) -> Card | None:
    """The card to stake on, or None to put the igloo back."""
    return weigh(state, seat, belief, told).card


def weigh(state: IglooPop, seat: int, belief: Mapping[int, float], told: Sequence[Told] = ()) -> Decision:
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

    prospects = [prospect(card, seat, odds, placed) for card in cards]
    prospects.sort(
        key=lambda each: (-round(each.points, _DIGITS), round(each.rivals_points, _DIGITS), -each.right)
    )
    if round(prospects[0].points, _DIGITS) <= 0:
        return Decision(None, "no-gain", odds, prospects)
    peril = _EARLY_END * _chance_that_a_miss_loses_the_game(state, seat, placed)

    def worth(each: Prospect) -> float:
        return round(each.points - peril * (1 - each.right), _DIGITS)

    best = max(prospects, key=worth)
    if worth(best) <= 0:
        return Decision(None, "last-thaler", odds, prospects)
    return Decision(best.card, "most-points" if best is prospects[0] else "last-thaler", odds, prospects)


def _chance_that_a_miss_loses_the_game(state: IglooPop, seat: int, placed: Sequence[Placed]) -> float:
    mine = [igloo for igloo in placed if igloo.player == seat]
    if len(mine) + 1 < state.seats[seat].own or len(state.unwon) < FACE_UP:
        return 0.0
    best_rival = max(score for rival, score in enumerate(state.scores) if rival != seat)
    if state.scores[seat] - state.seats[seat].own > best_rival:
        return 0.0
    return math.prod(1 - sum(igloo.odds.get(count, 0.0) for count in igloo.card.numbers) for igloo in mine)
