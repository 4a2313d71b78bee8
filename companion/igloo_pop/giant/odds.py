"""What the igloos of a round may hold: those on the cards, and the one that the Giant hears at its level."""

import functools
import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop

LEVELS = (1, 2, 3)

# On the scale of log(count), as the cradle's own errors are: 12 and 13 are harder to tell apart than 2 and 3.
_EXTRA_NOISE = {1: 0.22, 2: 0.11}

# Assumed, not measured: another player hears a count to within 15%, and one stake in fifty is a wild guess.
_PLAYERS_EAR = 0.15
_WILD = 0.02
# About the chance from which the cradle calls a count sure.
_ESTIMATE_HOLDS = 0.9


def hear(probabilities: Mapping[int, float], level: int, chance: random.Random) -> dict[int, float]:
    """The cradle's probabilities as that level hears them. Levels differ in nothing else."""
    if level == LEVELS[-1]:
        return dict(probabilities)
    noise, cradle = _EXTRA_NOISE[level], normalised(probabilities)
    centre = sum(share * math.log(count) for count, share in cradle.items())
    doubt = sum(share * (math.log(count) - centre) ** 2 for count, share in cradle.items())
    return around(chance.gauss(centre, noise), math.sqrt(doubt + noise**2))


def around(reading: float, spread: float) -> dict[int, float]:
    """The chance of each count, given a reading of log(count) that strays so far."""
    return normalised(
        {count: math.exp(-(((math.log(count) - reading) / spread) ** 2) / 2) for count in COUNTS}
    )


def normalised(weights: Mapping[int, float]) -> dict[int, float]:
    """The counts that are possible, with chances that add up to 1. Empty if none is."""
    # Scaled first, so that the sum of huge weights cannot overflow.
    top = max(weights.values(), default=0.0)
    scaled = {count: weight / top for count, weight in weights.items() if weight > 0}
    total = sum(scaled.values())
    return {count: weight / total for count, weight in scaled.items()}


@dataclass(frozen=True)
class KnownStake:
    """A stake that is not yet a claim: the Giant's own, with what it heard, or another player's."""

    player: int
    card: Card
    belief: Mapping[int, float] | None = None


@dataclass(frozen=True)
class PlacedIgloo:
    """An igloo on a card, with the chance of each count."""

    player: int
    card: Card
    odds: Mapping[int, float]


def on_the_cards(state: IglooPop, told: Sequence[KnownStake]) -> list[PlacedIgloo]:
    known = {stake.igloo for stake in state.claimed if stake.is_true}

    def unsure(card: Card, belief: Mapping[int, float] | None) -> Mapping[int, float]:
        return _without(known, belief or {}) or _without(known, _staked_for(card.numbers))

    def odds_of(stake: Stake) -> Mapping[int, float]:
        if stake.igloo is None:
            return unsure(stake.card, None)
        return unsure(stake.card, _estimated(stake.igloo)) if stake.estimated else {stake.igloo: 1.0}

    return [PlacedIgloo(stake.player, stake.card, odds_of(stake)) for stake in state.claimed] + [
        PlacedIgloo(stake.player, stake.card, unsure(stake.card, stake.belief)) for stake in told
    ]


def in_the_cradle(belief: Mapping[int, float], placed: Sequence[PlacedIgloo]) -> dict[int, float]:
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
