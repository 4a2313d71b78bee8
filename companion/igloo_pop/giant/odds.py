"""What the igloos of a round may hold: those on the cards, and the one in the cradle."""

import functools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from companion.igloo_pop.giant.levels import around, normalised
from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop

# Assumed, not measured: another player hears a count to within 15%, and one stake in fifty is a wild guess.
_PLAYERS_EAR = 0.15
_WILD = 0.02
# About the chance from which the cradle calls a count sure.
_ESTIMATE_HOLDS = 0.9


@dataclass(frozen=True)
class Told:
    """A stake that is not yet a claim: the Giant's own, with what it heard, or another player's."""

    player: int
    card: Card
    belief: Mapping[int, float] | None = None


@dataclass(frozen=True)
class Placed:
    """An igloo on a card, with the chance of each count."""

    player: int
    card: Card
    odds: Mapping[int, float]


def on_the_cards(state: IglooPop, told: Sequence[Told]) -> list[Placed]:
    known = {stake.igloo for stake in state.claimed if stake.is_true}

    def unsure(card: Card, belief: Mapping[int, float] | None) -> Mapping[int, float]:
        return _without(known, belief or {}) or _without(known, _staked_for(card.numbers))

    def odds_of(stake: Stake) -> Mapping[int, float]:
        if stake.igloo is None:
            return unsure(stake.card, None)
        return unsure(stake.card, _estimated(stake.igloo)) if stake.estimated else {stake.igloo: 1.0}

    return [Placed(stake.player, stake.card, odds_of(stake)) for stake in state.claimed] + [
        Placed(stake.player, stake.card, unsure(stake.card, stake.belief)) for stake in told
    ]


def in_the_cradle(belief: Mapping[int, float], placed: Sequence[Placed]) -> dict[int, float]:
    """There is one igloo of each count, so this one has none that lies on a card. Empty if it must have."""
    return normalised(
        {
            count: share * math.prod(1 - igloo.odds.get(count, 0.0) for igloo in placed)
            for count, share in normalised(belief).items()
        }
    )


def _without(counts: Collection[int | None], belief: Mapping[int, float]) -> dict[int, float]:
    return normalised({count: share for count, share in belief.items() if count not in counts})


@functools.cache
def _staked_for(numbers: tuple[int, ...]) -> Mapping[int, float]:
    """What an igloo holds, when all that is known is that a player chose a card with these numbers."""
    heard = [around(math.log(number), _PLAYERS_EAR) for number in numbers]
    return {
        count: (1 - _WILD) * sum(each.get(count, 0.0) for each in heard) / len(heard) + _WILD / len(COUNTS)
        for count in COUNTS
    }


def _estimated(estimate: int) -> dict[int, float]:
    otherwise = _without({estimate}, _staked_for((estimate,)))
    return {estimate: _ESTIMATE_HOLDS} | {n: (1 - _ESTIMATE_HOLDS) * share for n, share in otherwise.items()}
