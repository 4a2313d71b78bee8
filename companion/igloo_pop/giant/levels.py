"""The Giant's levels, which differ in their ears alone."""

import math
import random
from collections.abc import Mapping

from companion.rules.igloo_pop.cards import COUNTS

LEVELS = (1, 2, 3)

# On the scale of log(count), as the cradle's own errors are: 12 and 13 are harder to tell apart than 2 and 3.
_EXTRA_NOISE = {1: 0.22, 2: 0.11}


def hear(probabilities: Mapping[int, float], level: int, chance: random.Random) -> dict[int, float]:
    """The cradle's probabilities as that level hears them. A lower level knows how badly it hears."""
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
