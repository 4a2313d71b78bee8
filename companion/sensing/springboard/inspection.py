"""Judges a newly built board from a few presses of it empty, and says what to adjust.

The limits are estimates, from the calculated board and from real beams.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log
from typing import TYPE_CHECKING

from companion.sentence import sentence

if TYPE_CHECKING:
    from companion.sensing.springboard.ring import Ring

PRESSES = 5

_SLOWEST, _FASTEST = 7.0, 14.0
_LEAST_HALF_LIFE = 0.8
_MOST_SCATTER = 0.06  # percent, which is a fifth of a 5 mm bead
_AN_IGLOO = 0.5
_MOST_FRICTION = 0.45

_TOO_SLOW = sentence("Shorten the leaves' free length, or lighten the nest.")
_TOO_FAST = sentence("Lengthen the leaves' free length, or use thinner leaves.")
_DAMPED = sentence("Tighten the clamps, see that nothing touches the nest, and stand it on a hard table.")
_SCATTERED = sentence("Tighten the clamps and the sensor, weigh the base down, and slacken the wires.")
_LOADED = sentence("Something was on the board for some of them. Try again with it empty.")
_RUBBING = sentence("Lead the wires in a slack loop that touches nothing, and check the gaps at the stops.")


@dataclass(frozen=True)
class Finding:
    name: str
    says: str
    fix: str
    """Empty if all is well."""


def inspect(rings: Sequence["Ring"]) -> list[Finding]:
    hertz = statistics.median(ring.hertz for ring in rings)
    half_life = log(2) / max(statistics.median(ring.decay for ring in rings), 0.01)
    # From each press to the next, so that warming up is not held against it.
    steps = [100 * log(later.hertz / earlier.hertz) for earlier, later in pairwise(rings)]
    scatter = (statistics.fmean(step**2 for step in steps) / 2) ** 0.5
    rubs = statistics.median(ring.friction for ring in rings) > _MOST_FRICTION
    return [
        Finding(
            "frequency",
            sentence("It rings {hertz:.1f} times a second.", hertz=hertz),
            _TOO_SLOW if hertz < _SLOWEST else _TOO_FAST if hertz > _FASTEST else "",
        ),
        Finding(
            "damping",
            sentence("Its swing halves in {seconds:.1f} s.", seconds=half_life),
            _DAMPED if half_life < _LEAST_HALF_LIFE else "",
        ),
        Finding(
            "repeatability",
            sentence("The presses agree to {percent:.3f}%.", percent=scatter),
            _LOADED if scatter > _AN_IGLOO else _SCATTERED if scatter > _MOST_SCATTER else "",
        ),
        Finding(
            "rubbing",
            sentence("It slows as if something rubbed.") if rubs else sentence("Nothing seems to rub."),
            _RUBBING if rubs else "",
        ),
    ]
